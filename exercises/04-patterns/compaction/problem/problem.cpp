#include <gpulab/problem.h>

#include <iterator>
#include <memory>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const std::size_t oneIn = job.size("oneIn"); // About one element in so many passes.
    const auto below = [&](std::size_t end) { return static_cast<int>(job.random() % end); };

    // The first draw is easy to read when it fails: an element that passes is its own position. Its
    // threshold is negative, so that a zero from beyond the end would pass too.
    const int threshold = job.exact() ? -1 : 1 + below(1000);
    job.scalar("threshold", threshold);
    const auto in = job.input<int>("in", {n});
    const std::size_t certain = job.random() % n; // `out` cannot be empty.
    for (std::size_t i = 0; i < n; ++i) {
        if (i == certain || below(oneIn) == 0) {
            in[i] = job.exact() ? static_cast<int>(i) : threshold + 1 + below(1000);
        } else {
            in[i] = threshold - below(job.exact() ? 3 : 2000);
        }
    }

    const auto kept = std::make_shared<std::vector<int>>();
    std::ranges::copy_if(in, std::back_inserter(*kept), [=](int x) { return x > threshold; });
    const auto count = static_cast<double>(kept->size());
    job.output<int>("out", {kept->size()}, [=](std::size_t i) {
        return gpulab::Expected{static_cast<double>((*kept)[i])};
    });
    job.output<int>("count", {1}, [=](std::size_t) { return gpulab::Expected{count}; });
    job.needs({.operations = 1.0 * n, .bytes = 4 * (n + count + 1), .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n", "oneIn"},
            .cases = {{1, 1},
                      {13, 2},
                      {32, 1},
                      {33, 3},
                      {1023, 2},
                      {1025, 1},
                      {4096, 2},
                      {9001, 2000}, // Some tiles keep nothing.
                      {70001, 1}},  // More than 16 bits can count.
            .countedCase = {16384, 2},
            .timedCases = {{1 << 22, 2}},
            .describe = describe};
}
