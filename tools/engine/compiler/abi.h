// How a kernel's machine code and the runtime talk. The code never holds a real address of data: a
// pointer names a region and an offset, and every value passes through a small exchange area.
#pragma once

#include "engine/compiler/kernel.h"

namespace gpulab::engine {

/// A pointer is a region's number and an offset from the middle of that number's range, so that no
/// 32-bit index can stray into a neighbour. Region 0 is empty, and null lies in it.
constexpr unsigned regionShift = 40;
constexpr std::uint64_t regionMiddle = 1ULL << (regionShift - 1);

constexpr std::uint64_t addressOfRegion(std::uint64_t number) {
    return (number << regionShift) + regionMiddle;
}

/// The regions of a kernel's parameters come first, and then those of its variables.
constexpr std::uint32_t firstParameterRegion = 1;

/// The exchange area has a slot for each argument of a call. A result comes back in the first.
constexpr std::size_t slotBytes = 128, slotCount = 64;

/// Goes with each value: 0 if all its lanes are set. Otherwise the low half has a bit for each lane
/// that is not, and the high half says where the garbage comes from. Of two origins, the higher
/// one is kept.
using Shadow = std::uint32_t;
constexpr unsigned originShift = 16;
constexpr Shadow laneBits = 0xFFFF;

/// The origin of a variable that nothing has assigned or read yet.
constexpr Shadow unassigned = 0xFFU << originShift;

constexpr Shadow lowLanes(unsigned count) {
    return count >= 16 ? laneBits : (1U << count) - 1;
}

enum class Query : std::uint32_t {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
    Dimensions,
    Warp,
    Lane,
    WarpSize,
    WarpWidth,
    WarpCount,
};

/// The only functions that a kernel can call, apart from built-ins that compute a value.
struct Hooks {
    void (*enterBlock)(void* context, const Block* block);
    std::uint64_t (*query)(void* context, Query what, std::uint32_t dimension);
    Shadow (*load)(void* context, const Site* site, std::uint64_t address, Shadow ofAddress);
    void (*store)(void* context, const Site* site, std::uint64_t address, Shadow ofAddress,
                  Shadow ofValue);

    /// For the checks from Operation::Variable to Member. With a shadow of 0 it returns 0.
    Shadow (*inspect)(void* context, const Site* site, Shadow shadow);

    /// Every other operation. `ofValue` is that of the argument that it stores or passes on.
    Shadow (*call)(void* context, const Site* site, Shadow ofOthers, Shadow ofValue);
};

} // namespace gpulab::engine
