#include <gpulab/problem.h>

#include <memory>
#include <numeric>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    // The signs are random, so every sum stays far inside an int.
    const auto in = job.input<int>("in", {n});
    const auto sums = std::make_shared<std::vector<int>>();
    job.output<int>("out", {n}, [=](std::size_t i) {
        if (sums->empty()) {
            sums->resize(n);
            std::exclusive_scan(in.begin(), in.end(), sums->begin(), 0);
        }
        return gpulab::Expected{static_cast<double>((*sums)[i])};
    });
    job.needs({.operations = 1.0 * n, .bytes = 8.0 * n, .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1},
                      {2},
                      {13},
                      {255},
                      {512},
                      {1023},
                      {1024},
                      {1025},
                      {4099},
                      {65537},
                      {1024 * 1024 + 1},
                      {2049 * 2048 + 5}}, // Three levels, even with tiles of 2048.
            .countedCase = {32768},
            .timedCases = {{1 << 22}, {1 << 24}},
            .describe = describe};
}
