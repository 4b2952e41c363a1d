#include <gpulab/problem.h>

// One case: its random inputs, the right value of each output element, and the work that it needs.
static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto in = job.input<float>("in", {n});
    job.output<float>("out", {n},
                      [=](std::size_t i) { return gpulab::Sum().add(1.0 * in[i] * in[i]); });
    job.needs({.operations = 1.0 * n, .bytes = 8.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {7}, {255}, {256}, {257}, {100003}}, // Around a group, and primes.
            .countedCase = {4096},
            .timedCases = {{1 << 24}},
            .describe = describe};
}
