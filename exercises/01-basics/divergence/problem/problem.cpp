#include <gpulab/problem.h>

namespace {

constexpr double rate = 1.0 / 256;

/// The share of its temperature that a body loses in one step, over the rate.
double lossOf(std::size_t kind, double t) {
    if (kind == 0) {
        return 1;
    }
    return kind == 1 ? t : t * t * t;
}

void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const std::size_t steps = job.size("steps");
    const auto before = job.input<float>("before", {n});
    // From 1.5 to 2.5, where the three laws differ clearly from the first step.
    for (float& t : before) {
        t = 2 + t / (job.exact() ? 32.0F : 2.0F);
    }
    job.output<float>("after", {n}, [=](std::size_t i) {
        double t = before[i];
        double tolerance = 0;
        for (std::size_t step = 0; step < steps; ++step) {
            // A step makes two roundings of t's size at most, and a few of the loss, which is far
            // smaller. Later steps only bring two temperatures closer, so errors at worst add up.
            tolerance += 3 * std::numeric_limits<float>::epsilon() * t;
            t -= rate * lossOf(i % 3, t) * t;
        }
        return gpulab::Expected{.value = t, .tolerance = tolerance};
    });
    // The three kinds of step take 2, 3 and 4 operations.
    job.needs({.operations = 3.0 * n * steps, .bytes = 8.0 * n});
}

} // namespace

gpulab::Problem defineProblem() {
    return {.sizes = {"n", "steps"},
            .cases = {{1, 1},
                      {2, 3},
                      {3, 1},
                      {7, 2},
                      {97, 256},
                      {191, 5},
                      {192, 16},
                      {193, 33},
                      {1021, 7},
                      {10007, 10}},
            .countedCase = {3072, 32},
            .timedCases = {{1 << 18, 256}},
            .describe = describe};
}
