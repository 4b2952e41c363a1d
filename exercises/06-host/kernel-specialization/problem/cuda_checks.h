// Calls the student's functions in CUDA, and holds them to the lab sheet.
#pragma once

namespace checks {

template <typename... Values>
[[noreturn]] void object(const char* format, Values... values) {
    char message[200];
    std::snprintf(message, sizeof message, format, values...);
    throw gpulab::Objection(message);
}

inline void requirePayOff(double compile, double generic, double specialized, long expected) {
    if (const long calls = callsToPayOff(compile, generic, specialized); calls != expected) {
        object("callsToPayOff(%g, %g, %g) is %ld, but should be %ld", compile, generic, specialized,
               calls, expected);
    }
}

template <typename T>
void requireInstances(const char* type) {
    for (int radius = 1; radius <= maxRadius; ++radius) {
        const Filter<T> kernel = filterFor<T>(radius);
        if (kernel == nullptr) {
            object("filterFor<%s>(%d) is nullptr, but each radius from 1 to %d needs a kernel",
                   type, radius, maxRadius);
        }
        for (int smaller = 1; smaller < radius; ++smaller) {
            if (filterFor<T>(smaller) == kernel) {
                object("filterFor<%s>() gives one kernel for the radii %d and %d, but each needs "
                       "its own instance",
                       type, smaller, radius);
            }
        }
    }
    const int unsupported[] = {0, maxRadius + 1};
    for (const int radius : unsupported) {
        if (filterFor<T>(radius) != nullptr) {
            object("filterFor<%s>(%d) should be nullptr, since the radius is not from 1 to %d",
                   type, radius, maxRadius);
        }
    }
}

} // namespace checks

inline void solve(const Args& args) {
    checks::requireInstances<float>("float");
    checks::requireInstances<int>("int");
    applyFilter(filterFor<float>(args.radius), args.floats, args.n);
    applyFilter(filterFor<int>(args.radius), args.ints, args.n);

    // Every number here is exact in binary.
    checks::requirePayOff(args.n * 0.25, 0.5, 0.25, args.n);
    checks::requirePayOff(args.n * 0.25 + 0.125, 0.5, 0.25, args.n + 1);
    checks::requirePayOff(1, 0.5, 0.5, -1);
    checks::requirePayOff(1, 0.25, 0.5, -1);
}
