// The peer of nbody's CPU solution: the same loop in C++, shaped for the vectoriser.
#include "bench/bench.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

namespace gpulab::bench {
namespace {

/// Writes the accelerations of the bodies from `first` up to `end`. Both arrays are n x 4: x, y, z
/// and the mass, or a zero. `softening` is not yet squared.
[[gnu::noinline]] void accelerate(const float* bodies, float* accelerations, int n, int first,
                                  int end, float softening) {
    constexpr int block = 16; // Bodies at a time, one in each lane.
    const float softening2 = softening * softening;
    for (; first < end; first += block) {
        float x[block], y[block], z[block];
        float ax[block] = {}, ay[block] = {}, az[block] = {};
        for (int i = 0; i < block; ++i) {
            const float* body = bodies + 4 * std::min(first + i, end - 1);
            x[i] = body[0];
            y[i] = body[1];
            z[i] = body[2];
        }
        for (const float* other = bodies; other != bodies + 4 * n; other += 4) {
            for (int i = 0; i < block; ++i) {
                const float dx = other[0] - x[i];
                const float dy = other[1] - y[i];
                const float dz = other[2] - z[i];
                const float inverse = 1 / std::sqrt(softening2 + dx * dx + dy * dy + dz * dz);
                const float pull = other[3] * inverse * inverse * inverse;
                ax[i] += pull * dx;
                ay[i] += pull * dy;
                az[i] += pull * dz;
            }
        }
        for (int i = 0; i < block && first + i < end; ++i) {
            float* to = accelerations + 4 * (first + i);
            to[0] = ax[i];
            to[1] = ay[i];
            to[2] = az[i];
            to[3] = 0;
        }
    }
}

} // namespace

double nativeNbodySeconds(unsigned threads, int n) {
    std::mt19937 random(1);
    std::vector<float> bodies(4 * static_cast<std::size_t>(n));
    std::vector<float> accelerations(bodies.size());
    std::ranges::generate(bodies,
                          [&] { return std::uniform_real_distribution(0.0F, 1.0F)(random); });
    const int share = (n + static_cast<int>(threads) - 1) / static_cast<int>(threads);
    return inTurn(7, {[&] {
                      return secondsOf([&] {
                          std::vector<std::jthread> team;
                          for (int first = 0; first < n; first += share) {
                              team.emplace_back(accelerate, bodies.data(), accelerations.data(), n,
                                                first, std::min(first + share, n), 0.03125F);
                          }
                      });
                  }})[0];
}

} // namespace gpulab::bench
