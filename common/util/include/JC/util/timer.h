/// @file
/// A stopwatch. Include <JC/util.h> to use it.
#pragma once

#include <chrono>
#include <ostream>

namespace jc {

/// A stopwatch on the steady clock. It reads zero until it is first started.
class Timer {
public:
    /// Starts again from zero.
    void start() {
        running_ = true;
        start_ = Clock::now();
    }

    /// Freezes the reading. Stopping a stopped timer does nothing.
    void stop() {
        stopped_ = elapsed();
        running_ = false;
    }

    /// Returns the time from start() to stop(), or to now while it runs.
    std::chrono::nanoseconds elapsed() const {
        if (running_) {
            return Clock::now() - start_;
        }
        return stopped_;
    }

    /// Returns elapsed() in whole microseconds.
    long long getTime() const {
        return std::chrono::duration_cast<std::chrono::microseconds>(elapsed()).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_;
    std::chrono::nanoseconds stopped_{0};
    bool running_ = false;
};

/// Prints the reading in microseconds, such as `1250 us`.
inline std::ostream& operator<<(std::ostream& out, const Timer& timer) {
    return out << timer.getTime() << " us";
}

} // namespace jc
