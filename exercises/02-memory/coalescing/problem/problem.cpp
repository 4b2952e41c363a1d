#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = job.size("n");
    const auto particles = job.input<float>("particles", {n, 8});
    for (std::size_t i = 0; i < n; ++i) {
        particles[8 * i + 6] = std::abs(particles[8 * i + 6]); // The mass.
    }
    job.output<float>("energy", {n}, [=](std::size_t i) {
        const auto particle = particles.subspan(8 * i, 8);
        const double vx = particle[3];
        const double vy = particle[4];
        const double vz = particle[5];
        const double energy = 0.5 * particle[6] * (vx * vx + vy * vy + vz * vz);
        // No term is negative, so the error is relative. OpenCL allows pow() alone 16 epsilons.
        return gpulab::Expected{energy, 32 * std::numeric_limits<float>::epsilon() * energy};
    });
    // Four fields are read and one result is written. The other fields need not move at all.
    job.needs({.operations = 7.0 * n, .bytes = 20.0 * n});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"n"},
            .cases = {{1}, {2}, {7}, {8}, {33}, {255}, {256}, {257}, {1021}, {4096}, {100003}},
            .countedCase = {2048},
            .timedCases = {{2000000}},
            .describe = describe};
}
