// The state of one launch, shared by the parts of the runtime: its memory (memory.cpp), the turns
// of its work-items (scheduler.cpp), and the built-ins that only it can supply (library.cpp).
#pragma once

#include "engine/runtime/executor.h"
#include "engine/runtime/fibers.h"

#include <cstring>
#include <utility>

namespace gpulab::engine {

/// What observers need not know of a work-item.
struct ItemState {
    std::uint32_t fiber = 0;
    std::uint32_t copiesIssued = 0;
    std::uint64_t changes = 0; ///< Counts its stores of new values, and its barriers.
    // For a barrier or a call that the lanes of a warp make together.
    std::uint64_t given = 0, result = 0;
    std::uint32_t selector = 0; ///< The flags, or the lane to read.
    Shadow ofGiven = 0, ofResult = 0;
};

struct AsyncCopy {
    const Site* site = nullptr;
    std::uint64_t to = 0, from = 0, count = 0, stride = 1, event = 0;
    std::size_t askers = 0;
    bool awaited = false, done = false;
};

class Machine {
public:
    Machine(Launch launch, std::span<const Argument> arguments, const LaunchPolicy& policy,
            std::vector<Observer*> observers, Origins& origins, Fibers& fibers);

    /// Runs the groups that the policy picks, for at most `stepLimit` steps.
    LaunchOutcome run(std::uint64_t stepLimit);

    // The hooks of abi.h.
    void enterBlock(const Block& block);
    std::uint64_t query(Query what, std::uint32_t dimension) const;
    Shadow load(const Site& site, std::uint64_t address, Shadow ofAddress);
    void store(const Site& site, std::uint64_t address, Shadow ofAddress, Shadow ofValue);
    Shadow inspect(const Site& site, Shadow shadow);
    Shadow call(const Site& site, Shadow ofOthers, Shadow ofValue);

    /// The commonest call, by a shorter way.
    Shadow barrier(const Site& site);

private:
    /// Where an access leads. `data` is null if it strays.
    struct Target {
        Access access;
        std::byte* data = nullptr;
        Mark* marks = nullptr;
    };

    // memory.cpp
    void bindArguments(std::span<const Argument> arguments);
    void bindBuffer(std::size_t parameter, std::span<const Argument> arguments);
    void placeRegions();
    Target locate(const Site& site, std::uint64_t address, std::uint64_t bytes, bool store);
    bool admit(const Target& target);
    static void announce(const Access& access);
    Shadow loadLanes(const Target& target);
    void storeLanes(Target& target, Shadow ofValue);
    Shadow shadowOfBytes(const Target& target, std::uint64_t begin, std::uint64_t count);
    void writeBytes(Target& target, const std::byte* data, Shadow ofValue);
    void moveBytes(const Target& from, Target& to);
    void noteGarbage(const Target& target, Mark origin);
    Mark originOf(const Access& source);
    void use(Shadow shadow, const Site& site, UnsetUse how);
    void stopFindingFaults();

    // scheduler.cpp
    bool runGroup(std::uint64_t stepLimit);
    void resetFibers();
    void beginGroup();
    bool takeTurn(std::uint32_t warp);
    void giveWay(const Item& item, const Block& block);
    void resumeNext(Item* warp);
    void pause(Item::State state, const Site* site);
    bool releaseBarrier();
    std::uint64_t releaseWarpCall(std::uint32_t warp);
    bool isAhead(const Item& one, const Item& other) const;
    bool allSpin() const;
    SourceLocation longestLoop() const;
    void poll(const Site& site);
    void markIncomplete();

    // library.cpp
    Shadow meet(const Site& site, Shadow ofValue);
    void copy(const Site& site);
    void fill(const Site& site, Shadow ofValue);
    void forget(const Site& site);
    void startCopy(const Site& site);
    void awaitCopies(const Site& site);
    void advanceCopies();
    void runCopy(const AsyncCopy& copy);
    void print(const Site& site);
    std::optional<std::string> stringAt(const Site& site, std::uint64_t address);
    const ImageLayout* imageAt(std::uint64_t address) const;
    Shadow readImage(const Site& site);
    void writeImage(const Site& site, Shadow ofValue);
    void queryImage(const Site& site);
    void report(Incident what, const Site& site, std::int64_t value = 0);

    std::byte* slot(std::size_t index) { return exchange_.data() + index * slotBytes; }

    /// The argument in a slot, as an unsigned number of its own width.
    std::uint64_t argument(const Site& site, std::size_t index) {
        std::uint64_t value = 0;
        if (index < site.arguments.size()) {
            std::memcpy(&value, slot(index), std::min(site.arguments[index].laneBytes, 8U));
        }
        return value;
    }
    void setResult(const auto& value) { std::memcpy(slot(0), &value, sizeof value); }

    alignas(64) std::array<std::byte, slotBytes * slotCount> exchange_{};
    Item* item_ = nullptr; ///< The one that is running.
    ItemState* state_ = nullptr;
    const Site* atomicSite_ = nullptr; ///< The load of the atomic that is under way.
    std::uint64_t privateOffset_ = 0;
    std::uint64_t steps_ = 0, endOfSlice_ = 0;
    std::uint64_t changes_ = 0; ///< Counts the stores of new values.
    Observer* follower_ = nullptr;

    Launch launch_;
    const Kernel& kernel_;
    const LaunchPolicy& policy_;
    std::vector<Observer*> observers_;
    Origins& origins_;
    Fibers& fibers_;

    std::vector<std::byte> argumentSlots_;
    std::uint64_t localBytes_ = 0, privateBytes_ = 0;
    ZeroedArray<std::byte> localData_, privateData_; ///< The marks follow the data.
    std::vector<std::pair<const Region*, Mark>> originOfSite_;

    std::vector<ItemState> states_;
    std::vector<std::array<std::uint64_t, 3>> localIds_;
    std::vector<LoopPass> passes_;
    std::vector<std::uint64_t> runnable_; ///< For each warp, a bit for each lane.
    std::vector<std::uint64_t> atWarpCall_;
    std::uint64_t lanesLeft_ = 0; ///< Of the warp whose turn it is.
    std::array<std::uint64_t, 3> groupId_{};
    std::vector<AsyncCopy> copies_;
    std::size_t firstPendingCopy_ = 0;
    bool sampled_ = false;
    bool trapped_ = false;  ///< Whether a fiber of this group has stopped inside the kernel.
    bool guessing_ = false; ///< Whether unknown data has decided an index or a branch.
    LaunchOutcome outcome_;
};

// Every access takes these three steps.

[[gnu::always_inline]] inline Machine::Target
Machine::locate(const Site& site, std::uint64_t address, std::uint64_t bytes, bool store) {
    const std::uint64_t number = address >> regionShift;
    const std::uint64_t offset = address - addressOfRegion(number);
    Target target{{&site, item_, nullptr, static_cast<std::int64_t>(offset), bytes, store}};
    if (number == 0 || number >= launch_.regions.size()) [[unlikely]] {
        return target;
    }
    const Region& region = launch_.regions[number];
    target.access.region = &region;
    if (offset <= region.bytes && bytes <= region.bytes - offset && (!store || region.mayBeWritten))
        [[likely]] {
        const std::uint64_t at = offset + (region.space == Space::Private ? privateOffset_ : 0);
        target.data = region.data + at;
        target.marks = region.marks != nullptr ? region.marks + at : nullptr;
    }
    return target;
}

/// Tells the observers if the access cannot be made as it is. Returns whether to make it.
[[gnu::always_inline]] inline bool Machine::admit(const Target& target) {
    const Access& access = target.access;
    if (target.data == nullptr) [[unlikely]] {
        for (Observer* observer : observers_) {
            observer->strayAccess(access);
        }
        return false;
    }
    if (((access.offset | access.region->alignment) & (access.site->alignment - 1)) != 0)
        [[unlikely]] {
        for (Observer* observer : observers_) {
            observer->misalignedAccess(access);
        }
    }
    return true;
}

[[gnu::always_inline]] inline void Machine::announce(const Access& access) {
    for (Observer* observer : access.region->observers) {
        observer->access(access);
    }
}

} // namespace gpulab::engine
