#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t n = 8 * job.size("vectors");
    const auto rounds = static_cast<double>(job.size("rounds"));
    const float a = -0.999F; // A round too few changes the sign, and no value grows.
    const float b = 0.25F;
    job.scalar("a", a);
    job.scalar("b", b);
    const auto in = job.input<float>("in", {n});
    const double limit = b / (1.0 - a);
    const double factor = std::pow(a, rounds);
    job.output<float>("out", {n}, [=](std::size_t i) {
        return gpulab::Expected{limit + factor * (in[i] - limit),
                                2 * rounds * (std::abs(in[i]) + 1) *
                                    std::numeric_limits<float>::epsilon()};
    });
    const gpulab::Work work{.operations = 2 * rounds * n, .bytes = 8.0 * n};
    job.needs(work);

    const double intensity = work.operations / work.bytes;
    const double ridge = 1030.0 / 115;
    const auto peak = static_cast<int>(1000 + job.random() % 1000);
    const auto bandwidth = static_cast<int>(100 + job.random() % 100);
    job.scalar("ridge", ridge);
    job.scalar("ridgeRounds", static_cast<int>(std::ceil(ridge * rounds / intensity)));
    job.scalar("peak", peak);
    job.scalar("bandwidth", bandwidth);
    job.scalar("attainable", std::min<double>(peak, intensity * bandwidth));
}

gpulab::Problem defineProblem() {
    constexpr int large = 1 << 21; // 64 MiB in each array.
    return {.sizes = {"vectors", "rounds"},
            .cases = {{1, 1}, {7, 2}, {64, 3}, {511, 5}, {512, 36}, {513, 101}, {10007, 256}},
            .countedCase = {2048, 32},
            .timedCases = {{large, 32}},
            .describe = describe,
            .tracedCases = {
                {large, 1}, {large, 4}, {large, 16}, {large, 32}, {large, 64}, {large, 256}}};
}
