#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t m = job.size("m");
    const std::size_t n = job.size("n");
    const std::size_t k = job.size("k");
    const auto a = job.input<float>("a", {m, k});
    const auto b = job.input<float>("b", {k, n});
    job.output<float>("c", {m, n}, [=](std::size_t index) {
        const std::size_t row = index / n;
        const std::size_t col = index % n;
        gpulab::Sum sum;
        for (std::size_t i = 0; i < k; ++i) {
            sum.add(double{a[row * k + i]} * b[i * n + col]);
        }
        return sum;
    });
    job.needs({.operations = 2.0 * m * n * k, .bytes = 4.0 * (m * k + k * n + m * n)});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"m", "n", "k"},
            .cases = {{1, 1, 1},
                      {2, 3, 4},
                      {7, 5, 3},
                      {1, 37, 13},
                      {37, 1, 19},
                      {16, 16, 16},
                      {15, 17, 16},
                      {33, 17, 40},
                      {3, 5, 2053},
                      {64, 64, 64},
                      {67, 131, 37},
                      {263, 271, 5},
                      {128, 128, 128},
                      {131, 67, 521}},
            .countedCase = {32, 32, 32},
            .timedCases = {{256, 256, 256},
                           {512, 512, 512},
                           {1024, 1024, 1024},
                           {2048, 2048, 2048},
                           {4096, 4096, 4096}},
            .describe = describe};
}
