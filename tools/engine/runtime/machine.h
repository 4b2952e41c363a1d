// The state of one launch, shared by the parts of the runtime: what its code calls (hooks.cpp), its
// memory (regions.cpp and memory.cpp), the turns of its work-items (scheduler.cpp, warp_calls.cpp
// and suspension.cpp), and the built-ins that only it can supply (library.cpp).
#pragma once

#include "engine/runtime/executor.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

namespace gpulab::engine {

template <typename Word>
Word wordAt(const void* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

inline bool isAligned(const Site& site, const Region& region, std::uint64_t offset) {
    return ((offset | region.alignment) & (site.alignment - 1)) == 0;
}

/// What observers need not know of a work-item.
struct ItemState {
    Frame* frame = nullptr;
    std::uint32_t seat = 0; ///< Which frame and private memory it has while it is under way.
    std::uint32_t copiesIssued = 0;
    std::uint64_t changes = 0; ///< Counts its stores of new values, and its barriers.
    // For a barrier or a call that the lanes of a warp make together.
    std::uint64_t given = 0, result = 0;
    std::uint32_t selector = 0; ///< The flags, or the lane to read.
    std::uint32_t mask = 0;
    Shadow ofGiven = 0, ofResult = 0;
};

/// What observers need not know of a group.
struct GroupState {
    std::array<std::uint64_t, 3> id{};
    std::vector<ItemState> states;
    ZeroedArray<std::byte> frames;
    ZeroedArray<std::byte> localData, privateData; ///< The marks follow the data.
    std::vector<std::uint32_t> freeSeats;
    std::vector<std::uint64_t> runnable; ///< For each warp, a bit for each lane.
    std::vector<std::uint64_t> atWarpCall, leftEarly;
    std::uint64_t steps = 0; ///< Before it last began or was resumed.

    // The last loop in which it was seen to wait for another group, or the grid's barrier.
    const Site* waitingAt = nullptr;
    std::uint32_t waiter = 0;
};

struct SuspendedGroup {
    std::uint64_t number;
    std::vector<Item> items;
    GroupState state;
    std::uint64_t changes; ///< The machine's count of them, when it could not go on.
};

struct AsyncCopy {
    const Site* site = nullptr;
    std::uint64_t to = 0, from = 0, count = 0, stride = 1, event = 0;
    std::size_t askers = 0;
    bool awaited = false, done = false;
};

class Machine {
public:
    Machine(Launch launch, std::span<const Argument> arguments, const CudaContext& cuda,
            const LaunchPolicy& policy, std::vector<Observer*> observers, Origins& origins);

    enum class Progress : std::uint8_t { UnderWay, Suspended, Ended, Stopped };

    /// For a Rehearsal, which leaves no trace in the buffers.
    void undoWith(UndoLog& log) { undo_ = &log; }

    /// It runs one group at a time.
    void beginGroup(std::uint64_t group);

    bool hasRoomForGroup() const { return suspended_.size() < cuda_.residentGroups; }
    bool hasSuspendedGroups() const { return !suspended_.empty(); }

    /// Takes up a suspended group that might now go on. Returns false if the launch hangs.
    bool resumeGroup(bool allHaveBegun);

    /// Gives each of the group's work-items a turn. `stepLimit` is for all groups together.
    Progress runRound(std::uint64_t stepLimit);

    /// Adds to `outcome`, whose count of groups must be complete.
    void finish(LaunchOutcome& outcome);

    // The hooks of abi.h.
    std::uint64_t query(Query what, std::uint32_t dimension) const;
    Shadow load(const Site& site, std::uint64_t address, Shadow ofAddress);
    void store(const Site& site, std::uint64_t address, Shadow ofAddress, Shadow ofValue);
    Shadow inspect(const Site& site, Shadow shadow);
    Shadow call(const Site& site, Shadow ofOthers, Shadow ofValue);

    /// These take the usual case by a short way, and leave the rest to load() and store().
    template <std::size_t bytes>
    Shadow loadWhole(const Site& site, std::uint64_t address, Shadow ofAddress);
    template <std::size_t bytes>
    void storeWhole(const Site& site, std::uint64_t address, Shadow ofAddress, Shadow ofValue);

    /// For an optimised kernel, which may only want the access recorded.
    void rehearse(const Site& site, std::uint64_t address, bool store);

private:
    /// Where an access leads. `data` is null if it strays.
    struct Target {
        Access access;
        std::byte* data = nullptr;
        Mark* marks = nullptr;
    };

    // hooks.cpp
    template <std::size_t bytes>
    const Region* plainRegion(const Site& site, std::uint64_t address, bool store) const;

    // regions.cpp
    void bindArguments(std::span<const Argument> arguments);
    void bindBuffer(std::size_t parameter, std::span<const Argument> arguments);
    void bindVariables();
    void traceCudaPointers(std::span<const Argument> arguments);
    const Region& bindAllocation(const Allocation& allocation);
    const Region* regionAt(std::uint64_t address);
    void placeGroupMemory();

    /// Where `recentRegions_` has the region of an address, if it has it.
    static std::size_t recentIndexOf(std::uint64_t address) {
        return address >= firstRegionAddress ? (address >> regionShift) % 512
                                             : 512 + (address >> 24) % 512;
    }

    // memory.cpp
    Target locate(const Site& site, std::uint64_t address, std::uint64_t bytes, bool store);
    bool admit(const Target& target);
    void rehearseInFull(const Site& site, std::uint64_t address, bool store);
    void announce(const Access& access);
    void announceStore(Access access);
    void publishAccesses();
    Shadow loadLanes(const Target& target);
    void storeLanes(Target& target, Shadow ofValue);
    Shadow shadowOfBytes(const Target& target, std::uint64_t begin, std::uint64_t count);
    void writeBytes(Target& target, const std::byte* data, Shadow ofValue);
    void moveBytes(const Target& from, Target& to);
    void noteGarbage(const Target& target, Mark origin);
    Mark originOf(const Access& source);
    void use(Shadow shadow, const Site& site, UnsetUse how);
    void stopFindingFaults();
    void giveUp(LaunchFault fault);

    // scheduler.cpp
    bool takeTurn(std::uint32_t warp);
    void seat(Item& item, ItemState& state);
    void runTurn(Item& item);
    bool mustGiveWay(const Item& item) const;
    const Site* releaseBarrier();
    void countVotes();
    bool allSpin(std::uint32_t warp) const;
    bool allSpin() const;
    SourceLocation longestLoop() const;
    void poll(const Site& site);

    // warp_calls.cpp
    std::uint64_t releaseWarpCalls(std::uint32_t warp);
    std::uint64_t releaseMaskedCalls(std::uint32_t warp, bool evenIncomplete);
    std::uint64_t hindmostOf(std::uint32_t warp, std::uint64_t lanes) const;
    bool isAhead(const Item& one, const Item& other) const;
    void carryOut(std::uint32_t warp, std::uint64_t active);

    // suspension.cpp
    void makeGroupState();
    Progress suspendGroup();
    Progress awaitGrid(const Site& site);
    bool releaseGrid();
    void takeUp(const std::deque<SuspendedGroup>::iterator& group);
    void reportWait(Incident what, std::int64_t value = 0);

    // library.cpp
    void meet(const Site& site, Shadow ofValue);
    void copy(const Site& site);
    void fill(const Site& site, Shadow ofValue);
    void forget(const Site& site);
    void startCopy(const Site& site);
    void awaitCopies(const Site& site);
    void advanceCopies();
    void runCopy(const AsyncCopy& copy);
    void print(const Site& site);
    void endAbruptly(const Site& site);
    std::optional<std::string> stringAt(const Site& site, std::uint64_t address);
    const ImageLayout* imageAt(std::uint64_t address) const;
    Shadow readImage(const Site& site);
    void writeImage(const Site& site, Shadow ofValue);
    void queryImage(const Site& site);
    void report(Incident what, const Site& site, std::int64_t value = 0);

    std::byte* slot(std::size_t index) { return exchange_.slots.data() + index * slotBytes; }

    /// The argument in a slot, as an unsigned number of its own width.
    std::uint64_t argument(const Site& site, std::size_t index) {
        if (index >= site.arguments.size()) {
            return 0;
        }
        const unsigned unused = 64 - 8 * std::clamp(site.arguments[index].laneBytes, 1U, 8U);
        return wordAt<std::uint64_t>(slot(index)) << unused >> unused;
    }
    std::uint32_t currentLeg() const {
        return static_cast<std::uint32_t>(exchange_.nextLeg - legs_.get() - 2);
    }
    void countChange(bool changed) {
        state_->changes += changed ? 1 : 0;
        changes_ += changed ? 1 : 0;
    }
    void setResult(const auto& value) { std::memcpy(slot(0), &value, sizeof value); }

    alignas(64) Exchange exchange_{};
    Item* item_ = nullptr; ///< The one that is running.
    ItemState* state_ = nullptr;
    const Site* atomicSite_ = nullptr; ///< The load of the atomic that is under way.
    std::uint64_t privateOffset_ = 0;
    std::uint64_t changes_ = 0; ///< Counts the stores of new values.
    Observer* valueWatcher_ = nullptr;

    // The record of the turn.
    std::unique_ptr<Leg[]> legs_; ///< The first is no real one.
    std::vector<Access> accesses_;
    Access* nextAccess_ = nullptr;

    Launch launch_;
    const Kernel& kernel_;
    const LaunchPolicy& policy_;
    std::vector<Observer*> observers_, watchers_, followers_;
    Origins& origins_;
    UndoLog* undo_ = nullptr;

    std::vector<std::byte> argumentSlots_;
    std::uint64_t localBytes_ = 0, privateBytes_ = 0;
    std::size_t ownRegions_ = 0; ///< Those of the parameters and variables.
    std::array<const Region*, 1024> recentRegions_{};
    std::vector<std::pair<const Region*, Mark>> originOfSite_;

    CudaContext cuda_;
    std::map<const Allocation*, const Region*> regionOfAllocation_;
    std::map<const Allocation*, std::string> namesOfAllocations_;
    std::set<const Buffer*> writtenBuffers_;
    std::deque<SuspendedGroup> suspended_;
    std::size_t atGridBarrier_ = 0; ///< How many of those.
    bool someGroupEnded_ = false;
    LaunchFault fault_ = LaunchFault::None;
    std::string failedAssertions_;
    std::optional<SourceLocation> tooDeepAt_;

    GroupState group_;
    std::vector<std::array<std::uint64_t, 3>> localIds_;
    std::vector<AsyncCopy> copies_;
    std::size_t firstPendingCopy_ = 0;
    bool sampled_ = false;
    bool guessing_ = false;              ///< Whether unknown data has decided an index or a branch.
    std::uint64_t stepsBeforeGroup_ = 0; ///< Less its own, if it has been resumed.
    unsigned idleRounds_ = 0;
    std::string printed_;
    std::optional<SourceLocation> stoppedAt_;
};

} // namespace gpulab::engine
