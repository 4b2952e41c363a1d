#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto a = job.input<float>("a", {n});
    const auto b = job.input<float>("b", {n});
    job.output<float>("c", {n}, [=](std::size_t i) { return gpulab::Sum().add(a[i]).add(b[i]); });
    job.needs({.operations = 1.0 * n, .bytes = 12.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {2}, {7}, {255}, {256}, {257}, {1021}, {4096}, {65537}, {1000003}},
            .countedCase = {4096},
            .timedCases = {{1 << 24}},
            .describe = describe};
}
