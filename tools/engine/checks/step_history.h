// The latest steps of a launch, from which a trace is cut.
#pragma once

#include "engine/checks/race_report.h"
#include "engine/checks/warp_steps.h"

namespace gpulab::engine {

class StepHistory {
public:
    /// A trace may have so much of TraceStep::weight(). Several times as much is remembered.
    explicit StepHistory(std::size_t traceWeight) : traceWeight_(traceWeight) {}

    void clear();

    /// What follows is one group's. A group that is resumed has lost its earlier steps.
    void beginGroup(bool isResumed);

    /// Returns its number, which counts from the launch's first step.
    std::uint64_t add(RecordedStep step);

    std::uint64_t count() const { return dropped_ + steps_.size(); }
    const RecordedStep& operator[](std::uint64_t number) const { return steps_[number - dropped_]; }

    /// The weight of all the steps so far.
    std::uint64_t weight() const { return weight_; }

    /// The weight() at which a trace around the latest step has all the steps that it can hold.
    std::uint64_t weightToCutAt() const;

    /// The group's latest steps, which must include that of the focus. `focus.step` is ignored.
    GroupTrace cut(const Launch& launch, std::uint64_t step, TraceFocus focus,
                   bool groupHasEnded) const;

    /// Of the work-item that makes this step.
    Timeline timelineAt(std::uint64_t step, std::uint32_t item, std::uint32_t warpWidth) const;

    /// Of the other party to a race, which has touched the same bytes as `lane` in that step.
    Timeline timelineOf(const Racer& racer, std::uint64_t step, std::uint32_t lane,
                        std::uint32_t warpWidth) const;

private:
    void addEarlierStores(const Launch& launch, std::uint64_t end, GroupTrace& trace) const;

    std::size_t traceWeight_;
    std::deque<RecordedStep> steps_;
    std::uint64_t dropped_ = 0, weight_ = 0, droppedWeight_ = 0;

    // Of the group.
    std::uint64_t firstStep_ = 0, weightAtStart_ = 0;
    bool isResumed_ = false;
};

} // namespace gpulab::engine
