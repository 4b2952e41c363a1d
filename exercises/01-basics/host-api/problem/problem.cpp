#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto a = static_cast<float>(2 + job.random() % 7);
    job.scalar("a", a);
    const auto x = job.input<float>("x", {n});
    const auto y = job.input<float>("y", {n});
    job.output<float>("z", {n},
                      [=](std::size_t i) { return gpulab::Sum().add(1.0 * a * x[i]).add(y[i]); });
    job.needs({.operations = 2.0 * n, .bytes = 12.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {7}, {256}, {257}, {1021}, {100003}},
            .countedCase = {1024},
            .timedCases = {{1 << 23}},
            .describe = describe,
            .arraysOnHost = true,
            .timelineCase = {1 << 23}};
}
