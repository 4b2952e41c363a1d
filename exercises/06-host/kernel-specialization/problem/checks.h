// Calls the student's functions, and holds them to the lab sheet.
#pragma once

namespace checks {

inline void requirePayOff(double compile, double generic, double specialized, long expected) {
    if (const long calls = callsToPayOff(compile, generic, specialized); calls != expected) {
        throw gpulab::Objection("callsToPayOff(" + std::to_string(compile) + ", " +
                                std::to_string(generic) + ", " + std::to_string(specialized) +
                                ") is " + std::to_string(calls) + ", but should be " +
                                std::to_string(expected));
    }
}

inline double bestSeconds(gpulab::Resources& resources, int runs, const auto& enqueue) {
    double best = 1e9;
    for (int run = 0; run < runs; ++run) {
        jc::Timer timer;
        timer.start();
        enqueue();
        resources.queue().finish();
        best = std::min(best, std::chrono::duration<double>(timer.elapsed()).count());
    }
    return best;
}

/// Times a radius that nothing has asked for yet. A driver may compile at the first launch.
inline void showPayOff(gpulab::Resources& resources, const Args& args) {
    const int radius = args.radius - 1;
    const Signal<float> signal{args.floats.in, args.floats.weights,
                               resources.allocate<float>(args.n)};
    const auto specialized = [&] {
        applyFilter(resources, filterFor<float>(resources, radius), signal);
    };
    const double first = bestSeconds(resources, 1, specialized);
    const double quick = bestSeconds(resources, 9, specialized);

    using In = gpulab::Buffer<const float>;
    const gpulab::KernelRef<void(In, In, gpulab::Buffer<float>, int, int)> generic(
        resources, "problem/generic.cl", "anyRadius");
    const double slow = bestSeconds(resources, 9, [&] {
        launchKernel(resources, gpulab::groupsCovering(args.n, 256), 256, generic, signal.in,
                     signal.weights, signal.out, args.n, radius);
    });
    std::cout << "compile " << (first - quick) * 1e3 << " ms; a call " << slow * 1e3
              << " ms generic and " << quick * 1e3
              << " ms specialised; calls to pay off: " << callsToPayOff(first - quick, slow, quick)
              << '\n';
}

} // namespace checks

inline void solve(gpulab::Resources& resources, const Args& args) {
    const Filter<float> filter = filterFor<float>(resources, args.radius);
    applyFilter(resources, filter, args.floats);
    applyFilter(resources, filterFor<int>(resources, args.radius), args.ints);
    resources.queue().finish();

    const gpulab::Aside aside;
    if (filterFor<float>(resources, args.radius).kernel()() != filter.kernel()()) {
        throw gpulab::Objection("filterFor() makes a new kernel for a type and radius that it has "
                                "seen: keep them in a map");
    }
    // Every number here is exact in binary.
    checks::requirePayOff(args.n * 0.25, 0.5, 0.25, args.n);
    checks::requirePayOff(args.n * 0.25 + 0.125, 0.5, 0.25, args.n + 1);
    checks::requirePayOff(1, 0.5, 0.5, -1);
    checks::requirePayOff(1, 0.25, 0.5, -1);
    static bool shown = false;
    if (args.n == 60000 && !std::exchange(shown, true)) {
        checks::showPayOff(resources, args);
    }
}
