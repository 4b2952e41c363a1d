// How a kernel's machine code and the runtime talk. The code never holds a real address of data: a
// pointer names a region and an offset, and every value passes through a small exchange area.
// One call of the code is one turn of one work-item, whose variables lie in a frame of its own.
#pragma once

#include "engine/compiler/kernel.h"

#include <bit>

namespace gpulab::engine {

/// A pointer is a region's number and an offset from the middle of that number's range, so that no
/// 32-bit index can stray into a neighbour. Region 0 is empty. They all lie above the addresses
/// that a host has, among which are those of CUDA's allocations.
constexpr unsigned regionShift = 40;
constexpr std::uint64_t firstRegionAddress = 1ULL << 49;

constexpr std::uint64_t addressOfRegion(std::uint64_t number) {
    return firstRegionAddress + (number << regionShift) + (1ULL << (regionShift - 1));
}

constexpr std::uint64_t regionNumberOf(std::uint64_t address) {
    return (address - firstRegionAddress) >> regionShift;
}

/// The regions of a kernel's parameters come first, and then those of its variables.
constexpr std::uint32_t firstParameterRegion = 1;

constexpr std::uint64_t mixHash(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ (value + 0x9E3779B97F4A7C15)) * 0xBF58476D1CE4E5B9;
    return hash ^ (hash >> 29);
}

/// A work-item's pass through one of the loops that it is in.
struct LoopPass {
    std::uint64_t path = 0; ///< A hash of this iteration and of those of the outer loops.
    std::uint32_t iteration = 0;
    std::uint32_t idlePasses = 0; ///< In a row, that changed nothing.
    std::uint64_t state = 0;      ///< A hash of what the last pass began with.
};

/// A work-item's way through one segment.
struct Leg {
    /// The bits below are 0 in a path. They have room for a kernel of the greatest length.
    static constexpr unsigned pathShift = 21;

    std::uint64_t key;    ///< The path of the pass that it is in, and what keyOf() gives.
    std::uint64_t blocks; ///< The bits of those that it has run.

    static std::uint64_t keyOf(const Block& first) { return first.segment << 1 | first.isHeader; }
    std::uint32_t segment() const { return key % (1U << pathShift) >> 1; }
    bool beginsPass() const { return (key & 1) != 0; }
    bool operator==(const Leg&) const = default;
};

/// How a frame begins. A LoopPass follows for each depth, and then the variables.
struct Frame {
    std::uint64_t resumeAt; ///< 0 before the first turn, and after the last.
};

constexpr std::size_t offsetOfPass(std::size_t depth) {
    return sizeof(Frame) + depth * sizeof(LoopPass);
}

constexpr std::size_t slotBytes = 128, slotCount = 64;

struct Exchange {
    /// One for each argument of a call. A result comes back in the first. After a wait, its shadow
    /// comes in the second.
    std::array<std::byte, slotBytes * slotCount> slots;

    /// A turn ends where it goes round a loop with more steps than `endOfSlice`.
    std::uint64_t steps, endOfSlice;

    /// There must be room for a leg for each step of the slice, and one for each block. The one
    /// before it gets `blocksOfLeg` when the next begins.
    Leg* nextLeg;
    std::uint64_t blocksOfLeg;
};

/// Those of Kernel::entry.
enum EntryArgument : unsigned {
    ContextArgument,
    ExchangeArgument,
    SlotsArgument,
    FrameArgument,
    RunsArgument,
    EntryArgumentCount
};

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
    Clock,
    IsCooperative,
};

/// The only functions that a kernel can call, apart from built-ins that compute a value.
struct Hooks {
    using Load = Shadow (*)(void* context, const Site* site, std::uint64_t address,
                            Shadow ofAddress);
    using Store = void (*)(void* context, const Site* site, std::uint64_t address, Shadow ofAddress,
                           Shadow ofValue);

    /// The first load and store suit any site. The others move all of 1, 2, 4, 8 or 16 bytes.
    static std::size_t variantFor(const Site& site) {
        const bool isPlain = !site.partial && std::has_single_bit(site.bytes) && site.bytes <= 16;
        return isPlain ? std::bit_width(site.bytes) : 0;
    }

    std::array<Load, 6> load;
    std::array<Store, 6> store;
    std::uint64_t (*query)(void* context, Query what, std::uint32_t dimension);

    /// For the checks from Operation::Variable to Member. With a shadow of 0 it returns 0.
    Shadow (*inspect)(void* context, const Site* site, Shadow shadow);

    /// Every other operation. `ofValue` is that of the argument that it stores or passes on.
    /// After one at which work-items meet, and after a trap, the turn ends.
    Shadow (*call)(void* context, const Site* site, Shadow ofOthers, Shadow ofValue);
};

struct HookSets {
    Hooks checked;   ///< For kernels as they are written.
    Hooks optimized; ///< These know nothing of unset values.
};

} // namespace gpulab::engine
