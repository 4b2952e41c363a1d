#include "cli/keyboard.h"

#include <poll.h>
#include <unistd.h>

namespace gpulab {

namespace {

/// A job in the background would be stopped for touching the terminal.
bool inBackground() {
    return isatty(STDIN_FILENO) != 0 && tcgetpgrp(STDIN_FILENO) > 0 &&
           tcgetpgrp(STDIN_FILENO) != getpgrp();
}

} // namespace

Keyboard::Keyboard() {
    if (termios mode{}; !inBackground() && tcgetattr(STDIN_FILENO, &mode) == 0) {
        originalMode_ = mode;
    }
}

Keyboard::~Keyboard() {
    if (originalMode_ && !inBackground()) {
        tcsetattr(STDIN_FILENO, TCSANOW, &*originalMode_);
    }
}

std::optional<char> Keyboard::next(std::chrono::milliseconds timeout) {
    const bool listening = !ended_ && !inBackground();
    if (originalMode_ && listening) { // Each time, since the shell resets it after Ctrl-Z.
        termios mode = *originalMode_;
        mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        mode.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    }
    pollfd input{listening ? STDIN_FILENO : -1, POLLIN, 0};
    if (poll(&input, 1, static_cast<int>(timeout.count())) <= 0) {
        return std::nullopt;
    }
    char key = 0;
    ended_ = read(STDIN_FILENO, &key, 1) != 1;
    if (ended_) {
        return std::nullopt;
    }
    return key;
}

} // namespace gpulab
