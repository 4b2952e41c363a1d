// Where in the student's code a call came from. The judge turns the addresses into lines.
#pragma once

#include <execinfo.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

namespace gpulab {

/// Return addresses, the innermost first.
using Stack = std::vector<std::uint64_t>;

inline Stack callStack() {
    std::array<void*, 48> frames{};
    Stack stack(static_cast<std::size_t>(backtrace(frames.data(), frames.size())));
    for (std::size_t i = 0; i < stack.size(); ++i) {
        stack[i] = reinterpret_cast<std::uint64_t>(frames[i]);
    }
    return stack;
}

inline bool onThisStack(std::uintptr_t address) {
    const auto here = reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
    return std::abs(static_cast<std::intptr_t>(address) - here) < (8 << 20);
}

inline void catchSignals(std::initializer_list<int> numbers, void (*handler)(int), int flags) {
    callStack(); // The first backtrace loads a library, which a signal handler must not.
    static std::array<char, 1 << 16> room; // So that a stack overflow is located too.
    const stack_t stack{.ss_sp = room.data(), .ss_flags = 0, .ss_size = room.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = flags | SA_ONSTACK;
    for (const int number : numbers) {
        sigaction(number, &action, nullptr);
    }
}

/// For the handler of catchSignals().
[[gnu::always_inline]] inline void noteInterruptedStack(std::span<std::uint64_t> stack) {
    backtrace(reinterpret_cast<void**>(stack.data()), static_cast<int>(stack.size()));
    // After the handler's own return address comes an instruction, not a return address.
    const auto handlerReturn = reinterpret_cast<std::uint64_t>(__builtin_return_address(0));
    for (std::size_t i = 1; i < stack.size(); ++i) {
        if (stack[i - 1] == handlerReturn) {
            ++stack[i];
            break;
        }
    }
}

} // namespace gpulab
