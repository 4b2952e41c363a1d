// What a check or a count is told while a kernel runs. Groups run one at a time. Within a group,
// each work-item runs in turn up to its next barrier or atomic. A CUDA group that waits for another
// is suspended, and resumed later.
#pragma once

#include "engine/runtime/launch.h"

namespace gpulab::engine {

/// Something that the runtime cannot carry out as it is written.
enum class Incident : std::uint8_t {
    MemberOverrun, ///< The value is the offset in the member, in bytes.
    OutsideImage,
    DivisionByZero,
    OutOfRange,
    BadFormat,
    Trap,
    Spin,
    CopyMismatch,
    CopyNotAwaited,
    PartialWarpBarrier,
    // In CUDA only.
    FailedAssertion,
    NotInOwnMask,       ///< The value is the mask.
    AbsentLane,         ///< The value is the mask times 256, plus the lane that never comes.
    MissedGridBarrier,  ///< Another group has ended without it.
    NotCooperative,     ///< A grid's barrier in a plain launch.
    WaitForLaterGroup,  ///< It has ended, since there was room for that group.
    WaitForAbsentGroup, ///< There is no room for more. The value is how many there are.
};

enum class UnsetUse : std::uint8_t { Index, Branch, Store, StoreInOutput };

/// One lane's part in a call that the lanes of a warp make together.
struct WarpCall {
    std::uint64_t given = 0, result = 0;
    Shadow ofGiven = 0, ofResult = 0;
    std::uint32_t source = 0; ///< The lane that a shuffle reads.
};

class Observer {
public:
    virtual ~Observer() = default;

    /// One that finds faults hears nothing more of a launch once that depends on unknown data.
    virtual bool findsFaults() const { return true; }

    /// Whether accesses() is to be called in this launch. It is asked after beginLaunch().
    virtual bool watchesAccesses() const { return false; }

    /// Whether endTurn() and endWarpTurn() are to be called.
    virtual bool followsBlocks() const { return false; }

    /// Whether beforeStore(), afterAccess() and warpCall() are to be called, which slows every
    /// access down. Only one observer may ask for that.
    virtual bool watchesValues() const { return false; }

    /// The launch stays valid until endLaunch(), which every observer hears.
    void attach(const Launch& launch) { launch_ = &launch; }
    virtual void beginLaunch() {}
    virtual void endLaunch() {}
    virtual void beginGroup() {}
    virtual void endGroup() {}
    virtual void suspendGroup() {}
    virtual void resumeGroup() {}

    /// It hears of each region after beginLaunch(), and before the first access to it.
    virtual void addRegion(const Region& /*region*/) {}

    /// The work-item pauses or ends.
    virtual void endTurn(const Item& /*item*/, const Turn& /*turn*/) {}

    /// Each lane of the warp has had its turn. With `settled`, they all wait or have finished.
    virtual void endWarpTurn(std::uint32_t /*warp*/, bool /*settled*/) {}

    /// Every work-item waits at a barrier or has finished, and now they go on.
    virtual void barrier(const Site& /*site*/, Fences /*fences*/) {}
    virtual void warpBarrier(std::uint32_t /*warp*/, std::uint64_t /*lanes*/, Fences /*fences*/) {}

    /// Every group is suspended after a barrier for the whole grid, and now they go on.
    virtual void gridBarrier() {}

    /// It follows the work-item's accesses so far.
    virtual void fence(const Item& /*item*/, bool /*forAllGroups*/) {}

    /// Those of a turn that has ended, or of a part of an asynchronous copy. There is at least one.
    virtual void accesses(std::span<const Access> /*all*/) {}

    /// These two come at once, so that the values can be read from the region. They leave out
    /// private memory.
    virtual void beforeStore(const Access& /*access*/) {}
    virtual void afterAccess(const Access& /*access*/) {}

    /// The work-item still waits at the call, and has its result.
    virtual void warpCall(const Item& /*item*/, const WarpCall& /*call*/) {}

    /// It is not carried out. A load gives zeros.
    virtual void strayAccess(const Access& /*access*/) {}

    /// Its address, or the start of its array, is less aligned than its type.
    virtual void misalignedAccess(const Access& /*access*/) {}

    virtual void incident(Incident /*what*/, const Item& /*item*/, const Site& /*site*/,
                          std::int64_t /*value*/) {}

    /// Garbage arises at `source`, for the first time in this case. Its region is null unless it
    /// is read from memory.
    virtual void unsetValue(Mark /*origin*/, const Access& /*source*/) {}
    virtual void unsetUse(Mark /*origin*/, const Site& /*site*/, UnsetUse /*use*/) {}

protected:
    const Launch& launch() const { return *launch_; }
    const Kernel& kernel() const { return *launch_->kernel; }

private:
    const Launch* launch_ = nullptr;
};

} // namespace gpulab::engine
