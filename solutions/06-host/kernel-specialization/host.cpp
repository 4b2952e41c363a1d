#include "args.h"

template <typename T>
Filter<T> filterFor(gpulab::Resources& resources, int radius) {
    static std::map<int, Filter<T>> cache; // Each T has its own.
    if (const auto found = cache.find(radius); found != cache.end()) {
        return found->second;
    }
    const std::string type = std::is_same_v<T, int> ? "int" : "float";
    const std::string options = "-D TYPE=" + type + " -D RADIUS=" + std::to_string(radius);
    auto filter = Filter<T>(resources, "kernel.cl", "filter", options);
    cache.emplace(radius, filter);
    return filter;
}

template <typename T>
void applyFilter(gpulab::Resources& resources, const Filter<T>& filter, const Signal<T>& signal) {
    const std::size_t n = signal.in.size();
    launchKernel(resources, gpulab::groupsCovering(n, 256), 256, filter, signal.in, signal.weights,
                 signal.out, n);
}

long callsToPayOff(double compileSeconds, double genericSeconds, double specializedSeconds) {
    const double saved = genericSeconds - specializedSeconds;
    return saved <= 0 ? -1 : static_cast<long>(std::ceil(compileSeconds / saved));
}
