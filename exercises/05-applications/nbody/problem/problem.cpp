#include <gpulab/problem.h>

#include <array>
#include <memory>

using Acceleration = std::array<gpulab::Expected, 4>;

static Acceleration accelerationOf(std::span<const float> bodies, std::size_t i, double softening) {
    Acceleration result;
    std::array<double, 3> magnitude{};
    for (std::size_t j = 0; j < bodies.size(); j += 4) {
        std::array<double, 3> d{};
        double squared = softening * softening;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            d[axis] = static_cast<double>(bodies[j + axis]) - bodies[4 * i + axis];
            squared += d[axis] * d[axis];
        }
        const double pull = bodies[j + 3] / (squared * std::sqrt(squared));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            result[axis].value += pull * d[axis];
            magnitude[axis] += pull * std::abs(d[axis]);
        }
    }
    // native_rsqrt may be good to only 11 bits, and it is cubed. That also covers a term's other
    // roundings. A body that is left out still shows, since it pulls hard on its nearest neighbors.
    const double ofTerms = 3 * 0x1p-11;
    const double ofSum = bodies.size() / 4.0 * std::numeric_limits<float>::epsilon();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        result[axis].tolerance = (ofTerms + ofSum) * magnitude[axis];
    }
    return result;
}

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto bodies = job.input<float>("bodies", {n, 4});
    for (std::size_t i = 0; i < n; ++i) {
        bodies[4 * i + 3] = 0.5F + std::abs(bodies[4 * i + 3]);
    }
    // The draw of integers fills a larger box, and puts some bodies in the very same place.
    const float softening = job.exact() ? 0.5F : 0.03125F;
    job.scalar("softening", softening);

    const auto last = std::make_shared<std::pair<std::size_t, Acceleration>>(n, Acceleration{});
    job.output<float>("accelerations", {n, 4}, [=](std::size_t i) {
        if (last->first != i / 4) {
            *last = {i / 4, accelerationOf(bodies, i / 4, softening)};
        }
        return last->second[i % 4];
    });
    job.needs({.operations = 20.0 * n * n, .bytes = 32.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {2}, {3}, {31}, {63}, {64}, {65}, {128}, {257}, {1024}, {4099}},
            .countedCase = {128},
            .timedCases = {{4096}, {8192}, {16384}},
            .describe = describe};
}
