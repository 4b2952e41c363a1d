// What the checkers share while a kernel runs: its code, its work-items and their accesses.
// Oclgrind runs one group at a time, and each work-item in turn up to the next barrier.
#pragma once

#include "result/simulation.h"
#include "simulator/code.h"

#include <array>

namespace gpulab::simulator {

enum class Space : std::uint8_t { Private, Global, Local };

/// One allocation: a buffer, a local array or a private variable.
struct Region {
    Space space = Space::Private;
    std::size_t bytes = 0;
    std::uint64_t serial = 0; ///< Never reused, unlike addresses.
    const llvm::Value* owner = nullptr;
    bool output = false;
    llvm::SmallVector<std::uint16_t, 8> unset; ///< For each byte; see UnsetValues.
};

/// A load, a store, or an atomic, which is both.
struct Access {
    Region* region = nullptr; ///< Null if the address lies in none.
    std::int64_t offset = 0;
    std::size_t bytes = 0;
    bool store = false;
    bool atomic = false;
    bool keepsValue = false; ///< A store of what was there already.

    bool inside() const {
        return region != nullptr && offset >= 0 &&
               static_cast<std::size_t>(offset) + bytes <= region->bytes;
    }
};

/// Where a work-item is: its calls, and its iteration of each enclosing loop. Lanes of a warp
/// execute an instruction together only if they agree on all of this.
class Path {
public:
    void enter(const Block& block);
    void call(const Site& site) { frames_.push_back({nullptr, &site, mix(hash(), site.id), 0}); }

    /// Returns the call that it returns to, or null from the kernel.
    const Site* leaveFunction();

    std::uint64_t hash() const { return frames_.empty() ? 0 : frames_.back().hash; }

    /// The iteration of the innermost loop, if there is one.
    std::optional<unsigned> iteration() const;

    /// The header of the loop that has run longest, or null.
    const llvm::BasicBlock* longestLoop() const;

    /// The call in the kernel's own body that it is inside of, or null.
    const Site* outermostCall() const;

    static std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
        hash = (hash ^ (value + 0x9E3779B97F4A7C15)) * 0xBF58476D1CE4E5B9;
        return hash ^ (hash >> 29);
    }

private:
    struct Frame {
        const llvm::Loop* loop;
        const Site* call;
        std::uint64_t hash;
        unsigned iteration;
    };
    llvm::SmallVector<Frame, 6> frames_;
};

struct Item {
    std::uint32_t local = 0;  ///< Its place in the group, dimension 0 first.
    std::uint32_t number = 0; ///< Its place in the launch.
    std::uint32_t steps = 0;
    Path path;
    const Block* block = nullptr;
    const Block* previousBlock = nullptr;
};

/// The part of a buffer that a kernel parameter may reach.
struct Window {
    const llvm::Value* parameter;
    const Region* region;
    std::int64_t begin, end;
};

struct Launch {
    Launch(const llvm::Function& function, Lines& lineTable)
        : lines(lineTable), code(function, lineTable) {}

    Lines& lines;
    Code code;
    std::string kernel;
    std::size_t dimensions = 1;
    std::array<std::size_t, 3> groupSize{}, groups{};
    std::vector<Window> windows;

    std::uint32_t itemsPerGroup() const {
        return static_cast<std::uint32_t>(groupSize[0] * groupSize[1] * groupSize[2]);
    }

    /// "work-item (1,0)", followed by "of group (0,1)" if asked.
    std::string itemName(std::uint32_t number, bool withGroup) const;

    /// The variable behind an access, and its window if it is a kernel's parameter.
    static const llvm::Value* variableOf(const Site& site, const Access& access);
    const Window* windowOf(const Site& site, const Access& access) const;

    /// The first element that an access touches, and the length of its array.
    std::pair<std::int64_t, std::int64_t> indexOf(const Site& site, const Access& access) const;
};

/// The size of the elements of the array that `variable` is or points to, or 0 if it is not known.
std::size_t declaredElementBytes(const llvm::Value* variable);

} // namespace gpulab::simulator
