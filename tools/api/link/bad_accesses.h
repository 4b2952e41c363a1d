// Lets a driver see the host's accesses to memory that is closed or not there.
#pragma once

#include <cstdint>

namespace gpulab::api {

/// Returns whether the access may be tried again. If not, the program crashes as it would have.
using BadAccessHandler = bool (*)(std::uintptr_t address, std::uintptr_t instruction);

/// The first call's handler stays. Returns false if the program has put one of its own over it, or
/// blocks the signal: no memory may be closed then.
bool catchBadAccesses(BadAccessHandler handler);

} // namespace gpulab::api
