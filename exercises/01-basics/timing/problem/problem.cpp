#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto launches = static_cast<double>(job.size("launches"));
    const auto in = job.input<float>("in", {n});
    const double tolerance =
        job.exact() ? 0 : launches * (launches + 1) * std::numeric_limits<float>::epsilon();
    job.output<float>("out", {n}, [=](std::size_t i) {
        return gpulab::Expected{in[i] + launches, tolerance};
    });
    job.needs({.operations = launches * n, .bytes = 8.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n", "launches"},
            .cases = {{1, 1}, {63, 2}, {65, 7}, {4096, 1000}, {4000037, 5}},
            .countedCase = {64, 16},
            .timedCases = {{4096, 1000}},
            .describe = describe,
            .arraysOnHost = true,
            .timelineCase = {16384, 20}};
}
