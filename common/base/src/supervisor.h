// The process that stands between the kit and a child. It adopts the child's orphans, so that not
// even a daemon gets away, and kills them all when the child ends or the lifeline closes.
#pragma once

#include <cstddef>

namespace gpulab {

/// Prepared before the fork, since the caller may have other threads.
struct Launch {
    const char* program;
    char* const* arguments;
    char* const* environment;
    const char* folder;
    std::size_t fileBytes;
    int channel, output, lifeline;
    int passed; ///< Negative if there is none.
    bool foreground;
};

/// What the supervisor writes to the lifeline before it exits.
struct ExitReport {
    int waitStatus;
    long peakKilobytes;
};

[[noreturn]] void supervise(const Launch& launch);

struct Usage {
    std::size_t processes = 0, memoryBytes = 0;
};

Usage descendantUsage(int ancestor);

} // namespace gpulab
