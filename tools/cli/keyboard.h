// Single keys from standard input.
#pragma once

#include <termios.h>

#include <chrono>
#include <optional>

namespace gpulab {

/// While this object exists, a terminal passes keys on at once and does not echo them.
class Keyboard {
public:
    Keyboard();
    Keyboard(const Keyboard&) = delete;
    Keyboard& operator=(const Keyboard&) = delete;
    ~Keyboard();

    /// Waits that long for a key. After the end of the input there is never one.
    std::optional<char> next(std::chrono::milliseconds timeout);

private:
    std::optional<termios> originalMode_;
    bool ended_ = false;
};

} // namespace gpulab
