// The peers of the roof: the same loops in C++.
#include "bench/bench.h"

#include <algorithm>
#include <thread>

namespace gpulab::bench {
namespace {

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif
using Vector = float __attribute__((vector_size(lanes * sizeof(float))));

constexpr int chains = 12;
constexpr int rounds = 20'000'000;

// The compiler cannot know these, nor drop what is stored in them.
volatile float factor = 0.5F;
volatile float sink = 0;

double bestSeconds(int runs, unsigned threads, const std::function<void(unsigned)>& work) {
    double best = 1e9;
    for (int run = 0; run < runs; ++run) {
        best = std::min(best, secondsOf([&] {
                            std::vector<std::jthread> team(threads);
                            for (unsigned i = 0; i < threads; ++i) {
                                team[i] = std::jthread(work, i);
                            }
                        }));
    }
    return best;
}

void multiplyAdd(unsigned /*thread*/) {
    const Vector a = Vector{} + factor;
    const Vector b = Vector{} + factor;
    Vector values[chains];
    for (Vector& value : values) {
        value = Vector{} + factor;
    }
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
        for (Vector& value : values) {
            value = value * a + b;
        }
    }
    for (const Vector& value : values) {
        sink = value[0];
    }
}

} // namespace

double nativeGflops(unsigned threads) {
    return 2e-9 * lanes * chains * rounds * threads / bestSeconds(20, threads, multiplyAdd);
}

double nativeTriadGBs(unsigned threads, std::size_t arrayBytes) {
    const std::size_t share = arrayBytes / sizeof(float) / threads;
    std::vector<float> a(share * threads, 1);
    std::vector<float> b(a.size(), 2);
    std::vector<float> c(a.size());
    const double seconds = bestSeconds(10, threads, [&](unsigned thread) {
        for (std::size_t i = thread * share; i < (thread + 1) * share; ++i) {
            c[i] = a[i] + 3 * b[i];
        }
    });
    sink = c.back();
    return 3e-9 * static_cast<double>(a.size() * sizeof(float)) / seconds;
}

} // namespace gpulab::bench
