#include <gpulab/problem.h>

template <typename T>
static void addFilter(gpulab::Job& job, const std::string& prefix, std::size_t n,
                      std::size_t radius) {
    const auto in = job.input<T>(prefix + "In", {n});
    const auto weights = job.input<T>(prefix + "Weights", {2 * radius + 1});
    job.output<T>(prefix + "Out", {n}, [=](std::size_t i) {
        gpulab::Sum sum;
        for (std::size_t j = 0; j < weights.size(); ++j) {
            if (i + j >= radius && i + j - radius < n) {
                sum.add(1.0 * weights[j] * in[i + j - radius]);
            }
        }
        return sum;
    });
}

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const std::size_t radius = n % 2 == 0 ? 4 : 1; // Few, because each is a compile.
    job.scalar("radius", static_cast<int>(radius));
    addFilter<float>(job, "float", n, radius);
    addFilter<int>(job, "int", n, radius);
    job.needs({.operations = 4.0 * (2 * radius + 1) * n, .bytes = 16.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {2}, {7}, {256}, {257}, {1022}, {60000}},
            .countedCase = {1024},
            .timedCases = {{1 << 23}},
            .describe = describe};
}
