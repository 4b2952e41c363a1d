#include <gpulab/problem.h>

#include <memory>
#include <numeric>

// The keys to draw from. The largest is there because students pad with it. Every second one
// differs from its neighbour in a single bit, so that each of the 32 bits decides some order.
static std::vector<std::uint32_t> widePool(gpulab::Job& job, std::size_t count) {
    std::vector<std::uint32_t> pool{0xFFFFFFFF, 0};
    while (pool.size() < count) {
        const auto key = static_cast<std::uint32_t>(job.random());
        pool.insert(pool.end(), {key, key ^ (1U << (pool.size() / 2 % 32))});
    }
    return pool;
}

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const std::size_t distinct = job.size("distinct"); // At most this many different keys.
    const auto keys = job.input<std::uint32_t>("keys", {n});
    const auto values = job.input<std::uint32_t>("values", {n});
    // The first draw is easy to read when it fails: small keys, and positions for values.
    const std::vector<std::uint32_t> pool = widePool(job, distinct);
    for (std::size_t i = 0; i < n; ++i) {
        const std::size_t pick = job.random() % distinct;
        keys[i] = job.exact() ? static_cast<std::uint32_t>(pick) : pool[pick];
        values[i] = static_cast<std::uint32_t>(job.exact() ? i : job.random());
    }

    const auto order = std::make_shared<std::vector<std::uint32_t>>();
    const auto sorted = [=](std::span<const std::uint32_t> array) {
        return [=](std::size_t i) {
            if (order->empty()) {
                order->resize(n);
                std::iota(order->begin(), order->end(), 0);
                std::ranges::stable_sort(*order, {}, [=](std::uint32_t at) { return keys[at]; });
            }
            return gpulab::Expected{static_cast<double>(array[(*order)[i]])};
        };
    };
    job.output<std::uint32_t>("sortedKeys", {n}, sorted(keys));
    job.output<std::uint32_t>("sortedValues", {n}, sorted(values));
    // One operation puts one pair in its place, however many passes that takes.
    job.needs({.operations = 1.0 * n, .bytes = 16.0 * n, .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n", "distinct"},
            .cases = {{1, 1},
                      {2, 2},
                      {13, 4},
                      {61, 61},
                      {511, 100},
                      {512, 512},
                      {513, 3},
                      {1024, 1},
                      {4099, 66},
                      {70001, 1}, // More than 16 bits can count.
                      {200003, 200003}},
            .countedCase = {2048, 2048},
            .timedCases = {{1 << 18, 1 << 18}, {1 << 20, 1 << 20}},
            .describe = describe};
}
