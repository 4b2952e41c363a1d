#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const auto a = job.input<float>("a", {rows, cols});
    const auto x = job.input<float>("x", {cols});
    job.output<float>("y", {rows}, [=](std::size_t row) {
        gpulab::Sum sum;
        for (std::size_t col = 0; col < cols; ++col) {
            sum.add(static_cast<double>(a[row * cols + col]) * x[col]);
        }
        return sum;
    });
    job.needs({.operations = 2.0 * rows * cols, .bytes = 4.0 * (rows * cols + cols + rows)});
}

gpulab::Problem defineProblem() {
    // The counted case has rows enough that a work-item for each is uncoalesced, not serial. Its
    // rows are long enough that an honest tree idles few lanes, as in the timed case.
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 3},
                      {1, 37},
                      {37, 1},
                      {7, 13},
                      {32, 32},
                      {5, 127},
                      {4, 128},
                      {6, 129},
                      {33, 257},
                      {1031, 67},
                      {263, 1021},
                      {3, 20011}},
            .countedCase = {64, 2048},
            .timedCases = {{4096, 8192}},
            .describe = describe};
}
