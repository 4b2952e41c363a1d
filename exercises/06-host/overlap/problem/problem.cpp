#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto in = job.input<float>("in", {n});
    job.output<float>("out", {n}, [=](std::size_t i) {
        return gpulab::Sum()
            .add(0.25 * in[i > 0 ? i - 1 : 0])
            .add(0.5 * in[i])
            .add(0.25 * in[std::min(i + 1, n - 1)]);
    });
    job.needs({.operations = 5.0 * n, .bytes = 8.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {2}, {7}, {9}, {64}, {1021}, {4096}, {1000003}},
            .countedCase = {4096},
            .timedCases = {{1 << 24}},
            .describe = describe,
            .arraysOnHost = true,
            .timelineCase = {1 << 23}};
}
