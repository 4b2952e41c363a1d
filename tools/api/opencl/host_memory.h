// Moves data between the host's memory and the engine, and watches the memory of a non-blocking
// transfer until the host has waited for it.
#pragma once

#include "api/opencl/memory.h"

namespace gpulab::opencl {

struct HostRegion {
    char* base = nullptr;
    Region region;

    std::span<char> bounds() const { return {base + region.offset, base + region.end()}; }
};

enum class ReadPurpose : std::uint8_t {
    Read,
    Update,    ///< A mapping that the host may write to.
    Overwrite, ///< A mapping that shows no data.
};

/// These do the work of `event`'s command. With Reads::Late, the data of a non-blocking read
/// arrives only when the command is complete.
void readToHost(Event& event, const Part& from, const HostRegion& to, ReadPurpose purpose);
void writeFromHost(Event& event, const HostRegion& from, const Part& to,
                   request::Write::Purpose purpose);

/// For a command that has become complete.
void settleHostMemory(const Event& event);

/// For one that solve() has not waited for.
void abandonHostMemory(const Event& event);

} // namespace gpulab::opencl
