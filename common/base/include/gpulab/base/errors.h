// The failures that are not the fault of the code being judged.
#pragma once

#include <stdexcept>

namespace gpulab {

/// A wrong argument or a bad course file. The message names the cause and the cure.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Something that this machine lacks or refuses. The message names the cause and the cure.
struct MachineError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Unwinds the stack after Ctrl-C. It is no std::exception, so that no handler swallows it.
struct Interrupted {};

} // namespace gpulab
