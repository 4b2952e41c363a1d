#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto x = job.input<float>("x", {n});
    const float gain = job.exact() ? 1.5F : 0.75F;
    job.scalar("gain", gain);
    job.output<float>("y", {(n + 1) / 2}, [=](std::size_t i) {
        gpulab::Sum sum;
        for (std::size_t middle = 2 * i; middle < std::min(2 * i + 2, n); ++middle) {
            for (std::size_t j = middle > 0 ? middle - 1 : 0; j < std::min(middle + 2, n); ++j) {
                sum.add(double{gain} * gain * x[j])
                    .add(0); // Two multiplications, so two roundings.
            }
        }
        return sum;
    });
    job.needs({.operations = 4.0 * n, .bytes = 6.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {2}, {7}, {127}, {128}, {129}, {257}, {1021}, {100003}},
            .countedCase = {1024},
            .timedCases = {{1 << 24}},
            .describe = describe};
}
