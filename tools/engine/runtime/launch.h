// A kernel at work, as observers see it: its memory, the group that is running, and its work-items.
#pragma once

#include "engine/compiler/abi.h"
#include "engine/runtime/buffer.h"
#include "result/intervals.h"

namespace gpulab::engine {

/// What the host passes for one parameter. The parameter's kind says which members count.
struct Argument {
    std::string value;              ///< Of a Value, or the four bytes of a Sampler's CLK_ flags.
    std::shared_ptr<Buffer> buffer; ///< Null for a null pointer.
    std::uint64_t offset = 0, bytes = 0;   ///< The part of `buffer`, or the size of Local memory.
    bool readable = true, writable = true; ///< By the flags that the buffer was made with.
    Intervals mappedForReading, mappedForWriting; ///< By the host, in bytes of `buffer`.
    ImageLayout image;
};

/// What one pointer may reach: an argument, a variable, or one of CUDA's allocations.
struct Region {
    std::byte* data = nullptr;
    Mark* marks = nullptr; ///< Null if all of it is set.
    std::uint64_t address = 0, bytes = 0;
    Space space = Space::Private;
    bool incomplete = false;
    bool mayBeWritten = false; ///< In this launch, through this region or another of its buffer.
    bool isFreed = false;      ///< It then has no bytes.
    std::uint32_t number = 0;
    std::uint32_t alignment = 1;    ///< What is promised for its start.
    std::uint32_t elementBytes = 0; ///< 0 if it is not known.
    std::string name;
    std::vector<std::uint64_t> shape;   ///< Of an array that the kernel declares.
    const Argument* argument = nullptr; ///< If it is a part of a buffer.
};

struct Item {
    enum class State : std::uint8_t { New, Ready, AtBarrier, AtFence, AtWarpCall, Finished };

    std::uint32_t local = 0; ///< Its place in the group, dimension 0 first.
    std::uint32_t warp = 0, lane = 0;
    State state = State::New;
    const Block* block = nullptr;
    const Site* waitingAt = nullptr;
    std::uint32_t lastBranchLine = 0; ///< Once it has finished.
    LoopPass* passes = nullptr;       ///< By depth. The first stands for the kernel's body.

    /// That of its innermost pass, when it last paused. Lanes run a block together only if they
    /// agree on it.
    std::uint64_t path = 0;
};

/// A load, a store, or an atomic, which is both.
struct Access {
    const Site* site = nullptr;
    const Item* item = nullptr;     ///< Null for an asynchronous copy.
    const Region* region = nullptr; ///< Null if the address lies in none.
    std::int64_t offset = 0;        ///< Then it is the address itself.
    std::uint64_t bytes = 0;
    bool store = false, atomic = false;
    bool keepsValue = false; ///< A store of what was there already.
    bool pending = false;    ///< Of a copy that is not awaited yet: it might happen now.
    std::uint32_t leg = 0;   ///< Into Turn::legs.
};

/// What a work-item has done since it last went on.
struct Turn {
    std::span<const Leg> legs;
    std::span<const Access> accesses; ///< Those to private memory are left out.
};

struct Launch {
    const Kernel* kernel = nullptr;
    Grid grid;
    std::uint32_t warpWidth = 1;
    std::deque<Region> regions; ///< By their numbers. An allocation gets one at its first use.
    std::uint64_t group = 0;    ///< Its place in the grid, dimension 0 first.
    std::vector<Item> items;
    std::vector<std::uint64_t> runs; ///< Of each block, by all work-items so far.

    bool isCuda() const { return kernel->language == Language::Cuda; }

    std::uint32_t warpCount() const {
        return static_cast<std::uint32_t>((items.size() + warpWidth - 1) / warpWidth);
    }

    /// "work-item (1,0)".
    std::string itemName(std::uint32_t local) const;

    /// The same, followed by "of group (0,1)".
    std::string itemName(std::uint32_t local, std::uint64_t inGroup) const;

    /// Who makes an access, with the group.
    std::string actorName(const Access& access) const;

    /// The student's name for the array, in backquotes.
    std::string arrayName(const Site& site, const Region* region) const;

    /// The first element that an access touches, and the length of its array.
    static std::pair<std::int64_t, std::int64_t> indexOf(const Access& access);
};

/// The student's name for a variable, in backquotes.
std::string quotedName(const std::string& name);

void forEachBit(std::uint64_t bits, const auto& action) {
    for (; bits != 0; bits &= bits - 1) {
        action(static_cast<std::uint32_t>(std::countr_zero(bits)));
    }
}

} // namespace gpulab::engine
