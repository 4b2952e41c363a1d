// A CUDA group that waits for another is set aside, with all its state, until that might help.
#include "engine/runtime/machine.h"

namespace gpulab::engine {
namespace {

bool isAtGridBarrier(const SuspendedGroup& group) {
    return group.state.waitingAt != nullptr &&
           group.state.waitingAt->operation == Operation::GridBarrier;
}

} // namespace

/// The running group gets items and memory of its own.
void Machine::makeGroupState() {
    const auto items = static_cast<std::uint32_t>(localIds_.size());
    launch_.items.clear();
    group_ = {.states = std::vector<ItemState>(items),
              .frames = ZeroedArray<std::byte>(items * kernel_.frameBytes),
              .localData = ZeroedArray<std::byte>(2 * localBytes_),
              .privateData = ZeroedArray<std::byte>(2 * privateBytes_ * items)};
    for (std::uint32_t i = 0; i < items; ++i) {
        launch_.items.push_back({i, i / launch_.warpWidth, i % launch_.warpWidth});
        group_.freeSeats.push_back(items - 1 - i);
    }
    placeGroupMemory();
}

Machine::Progress Machine::suspendGroup() {
    for (Observer* observer : observers_) {
        observer->suspendGroup();
    }
    group_.steps = exchange_.steps - stepsBeforeGroup_;
    suspended_.push_back(
        {launch_.group, std::exchange(launch_.items, {}), std::exchange(group_, {}), changes_});
    return Progress::Suspended;
}

Machine::Progress Machine::awaitGrid(const Site& site) {
    group_.waitingAt = &site;
    group_.waiter = 0;
    if (!launch_.grid.cooperative) {
        reportWait(Incident::NotCooperative);
        giveUp(LaunchFault::Trap);
        return Progress::Stopped;
    }
    ++atGridBarrier_;
    return suspendGroup();
}

/// Returns false if some group has ended instead of coming.
bool Machine::releaseGrid() {
    if (someGroupEnded_) {
        return false;
    }
    for (Observer* observer : observers_) {
        observer->gridBarrier();
    }
    for (SuspendedGroup& group : suspended_) {
        group.state.waitingAt = nullptr;
    }
    atGridBarrier_ = 0;
    ++changes_;
    return true;
}

void Machine::takeUp(const std::deque<SuspendedGroup>::iterator& group) {
    launch_.group = group->number;
    launch_.items = std::move(group->items);
    group_ = std::move(group->state);
    suspended_.erase(group);
    placeGroupMemory();
    stepsBeforeGroup_ = exchange_.steps - group_.steps;
    idleRounds_ = 0;
    for (Observer* observer : observers_) {
        observer->resumeGroup();
    }
}

void Machine::reportWait(Incident what, std::int64_t value) {
    // In a sample, it may only be waiting for a group that was left out.
    if (!sampled_ || what == Incident::NotCooperative) {
        item_ = &launch_.items[group_.waiter];
        report(what, *group_.waitingAt, value);
    }
}

bool Machine::resumeGroup(bool allHaveBegun) {
    const bool isMissed = atGridBarrier_ == suspended_.size() && !(allHaveBegun && releaseGrid());
    const auto mightGoOn = std::ranges::find_if(suspended_, [&](const SuspendedGroup& group) {
        return !isAtGridBarrier(group) && group.changes != changes_;
    });
    if (mightGoOn != suspended_.end()) {
        takeUp(mightGoOn);
        return true;
    }
    const auto count = static_cast<std::int64_t>(suspended_.size());
    takeUp(isMissed ? suspended_.begin() : std::ranges::find_if_not(suspended_, isAtGridBarrier));
    reportWait(isMissed       ? Incident::MissedGridBarrier
               : allHaveBegun ? Incident::Spin
                              : Incident::WaitForAbsentGroup,
               count);
    giveUp(sampled_ ? LaunchFault::None : LaunchFault::Hang);
    return false;
}

} // namespace gpulab::engine
