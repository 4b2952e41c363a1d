#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const auto in = job.input<float>("in", {rows, cols});
    job.output<float>("out", {cols, rows}, [=](std::size_t i) {
        return gpulab::Expected{in[i % rows * cols + i / rows]};
    });
    job.needs({.bytes = 8.0 * rows * cols});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 3},
                      {1, 37},
                      {37, 1},
                      {7, 13},
                      {32, 32},
                      {31, 33},
                      {64, 64},
                      {65, 97},
                      {128, 32},
                      {509, 263}},
            .countedCase = {64, 64},
            .timedCases = {{2048, 2048}, {4096, 4096}},
            .describe = describe};
}
