#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto in = job.input<float>("in", {n});
    job.output<float>("sum", {1}, [in, exact = job.exact()](std::size_t) {
        gpulab::Sum sum;
        for (const float term : in) {
            sum.add(term);
        }
        // Sum allows for partial sums as large as all the magnitudes together, which in a long sum
        // is a bound wider than the answer. But the signs are random, so in any order that does not
        // sort the terms, partial sums stay within 7 standard deviations. For the integers that is
        // 40 sqrt(n), far below 2^24, so they are exact. For the reals it is 4 sqrt(n).
        gpulab::Expected expected = sum;
        const auto terms = static_cast<double>(in.size());
        const double bound = terms * std::numeric_limits<float>::epsilon() * 4 * std::sqrt(terms);
        expected.tolerance = exact ? 0 : std::min(expected.tolerance, bound);
        return expected;
    });
    job.needs({.operations = 1.0 * n, .bytes = 4.0 * n + 4});
}

gpulab::Problem defineProblem() {
    // The largest cases leave more partial sums than one group has work-items.
    return {.sizes = {"n"},
            .cases = {{1},
                      {2},
                      {7},
                      {33},
                      {255},
                      {256},
                      {257},
                      {1021},
                      {1024},
                      {1025},
                      {4099},
                      {65537},
                      {1000003},
                      {4194319}},
            .countedCase = {32768},
            .timedCases = {{1 << 25}},
            .describe = describe};
}
