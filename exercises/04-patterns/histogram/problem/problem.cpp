#include <gpulab/problem.h>

#include <memory>

static void describe(gpulab::Job& job) {
    constexpr std::size_t bins = 256;
    const std::size_t n = job.size("n");
    const std::size_t skew = job.size("skew"); // The percentage of values forced into one bin.
    const auto values = job.input<std::uint8_t>("values", {n});
    const std::uint64_t crowded = job.random() % bins;
    for (std::uint8_t& value : values) {
        const std::uint64_t bits = job.random();
        value = static_cast<std::uint8_t>(bits / bins % 100 < skew ? crowded : bits % bins);
    }

    const auto counts = std::make_shared<std::vector<double>>();
    job.output<std::uint32_t>("counts", {bins}, [=](std::size_t bin) {
        if (counts->empty()) {
            counts->resize(bins);
            for (const std::uint8_t value : values) {
                ++(*counts)[value];
            }
        }
        return gpulab::Expected{(*counts)[bin]};
    });
    job.needs({.operations = 1.0 * n, .bytes = n + 4.0 * bins, .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n", "skew"},
            .cases = {{1, 1},
                      {7, 50},
                      {255, 1},
                      {256, 100},
                      {257, 1},
                      {1021, 95},
                      {4095, 1},
                      {4096, 100},
                      {4097, 50},
                      {70001, 100}, // More than 16 bits can count.
                      {1000003, 1},
                      {1000003, 99}},
            // Nearly even, so that skipping empty bins cannot hide a merge that is done too often.
            .countedCase = {131072, 1},
            .timedCases = {{1 << 22, 1}, {1 << 24, 1}},
            .describe = describe,
            .tracedCases = {{1 << 24, 1}, {1 << 24, 99}}};
}
