// Whose turn it is. A work-item runs until it must wait, comes to an atomic, or has used up a slice
// of steps. Nothing here depends on the clock, so every run takes the same turns.
#include "engine/runtime/machine.h"

#include <algorithm>
#include <bit>

namespace gpulab::engine {
namespace {

using State = Item::State;

constexpr std::uint64_t stepsPerSlice = 200'000;

/// With data that is not the real one, a loop may well never end.
constexpr std::uint64_t stepsPerGuessedGroup = 50'000'000;

/// A loop that has changed nothing in so many passes can only be ended by another work-item.
constexpr std::uint32_t passesOfASpin = 2;

/// If nothing but spinning has happened for so many rounds, nothing else ever will.
constexpr unsigned roundsOfAHang = 16;

/// After so many, a CUDA group makes way for others.
constexpr unsigned roundsOfAWait = 8;

std::uint32_t lastBranchLineOf(const Kernel& kernel, std::span<const Leg> legs) {
    std::uint32_t line = 0;
    for (auto leg = legs.rbegin(); leg != legs.rend() && line == 0; ++leg) {
        forEachBit(leg->blocks, [&](std::uint32_t bit) {
            const Block& block = *kernel.segments[leg->segment()].blocks[bit];
            line = block.branchLine != 0 ? block.branchLine : line;
        });
    }
    return line;
}

} // namespace

Machine::Machine(Launch launch, std::span<const Argument> arguments, const CudaContext& cuda,
                 const LaunchPolicy& policy, std::vector<Observer*> observers, Origins& origins)
    : launch_(std::move(launch)), kernel_(*launch_.kernel), policy_(policy),
      observers_(std::move(observers)), origins_(origins), originOfSite_(kernel_.sites.size()),
      cuda_(cuda) {
    const Size3& size = launch_.grid.groupSize;
    for (std::uint64_t i = 0; i < size.volume(); ++i) {
        localIds_.push_back({i % size.x, i / size.x % size.y, i / size.x / size.y});
    }
    const std::uint64_t groups = launch_.grid.groups.volume();
    sampled_ = policy_.groupsToRun(groups) < groups;
    legs_ = std::make_unique_for_overwrite<Leg[]>(stepsPerSlice + kernel_.blocks.size() + 2);
    launch_.runs.resize(kernel_.blocks.size());
    bindArguments(arguments);
    bindVariables();
    if (cuda_.heap != nullptr) {
        traceCudaPointers(arguments);
    }
    makeGroupState();
    for (Observer* observer : observers_) {
        observer->attach(launch_);
        observer->beginLaunch();
        for (const Region& region : launch_.regions) {
            observer->addRegion(region);
        }
        if (observer->followsBlocks()) {
            followers_.push_back(observer);
        }
        if (observer->watchesValues()) {
            valueWatcher_ = observer;
        }
        if (observer->watchesAccesses()) {
            watchers_.push_back(observer);
        }
    }
}

void Machine::beginGroup(std::uint64_t group) {
    if (launch_.items.empty()) { // The last group has taken them along.
        makeGroupState();
    }
    launch_.group = group;
    group_.waitingAt = nullptr;
    group_.steps = 0;
    stepsBeforeGroup_ = exchange_.steps;
    idleRounds_ = 0;
    const Size3& groups = launch_.grid.groups;
    group_.id = {launch_.group % groups.x, launch_.group / groups.x % groups.y,
                 launch_.group / groups.x / groups.y};
    std::memset(group_.localData.get(), 0, 2 * localBytes_);
    group_.runnable.assign(launch_.warpCount(), 0);
    group_.atWarpCall.assign(launch_.warpCount(), 0);
    group_.leftEarly.assign(launch_.warpCount(), 0);
    for (Item& item : launch_.items) {
        item.state = State::New;
        group_.runnable[item.warp] |= 1ULL << item.lane;
    }
    copies_.clear();
    firstPendingCopy_ = 0;
    for (Observer* observer : observers_) {
        observer->beginGroup();
    }
}

Machine::Progress Machine::runRound(std::uint64_t stepLimit) {
    const std::uint32_t warps = launch_.warpCount();
    const std::uint64_t changesBefore = changes_;
    bool busy = false;
    for (std::uint32_t i = 0; i < warps; ++i) {
        busy |= takeTurn(policy_.schedule == Schedule::Forward ? i : warps - 1 - i);
    }
    const std::uint64_t steps = exchange_.steps - stepsBeforeGroup_;
    idleRounds_ = busy && changes_ == changesBefore && allSpin() ? idleRounds_ + 1 : 0;
    if (fault_ != LaunchFault::None || tooDeepAt_ || idleRounds_ > roundsOfAHang ||
        (guessing_ && steps > stepsPerGuessedGroup)) {
        return Progress::Stopped;
    }
    if (exchange_.steps > stepLimit ||
        (policy_.stepsPerGroup != 0 && steps > policy_.stepsPerGroup)) {
        stoppedAt_ = longestLoop();
        return Progress::Stopped;
    }
    if (busy) {
        return launch_.isCuda() && idleRounds_ > roundsOfAWait ? suspendGroup()
                                                               : Progress::UnderWay;
    }
    if (const Site* barrier = releaseBarrier()) {
        return barrier->operation == Operation::GridBarrier ? awaitGrid(*barrier)
                                                            : Progress::UnderWay;
    }
    for (AsyncCopy& copy : copies_) {
        if (!std::exchange(copy.awaited, true)) {
            report(Incident::CopyNotAwaited, *copy.site);
        }
    }
    advanceCopies();
    for (Observer* observer : observers_) {
        observer->endGroup();
    }
    if (group_.steps != 0 && !launch_.grid.cooperative) { // It has been suspended.
        reportWait(Incident::WaitForLaterGroup);
    }
    someGroupEnded_ = true;
    return Progress::Ended;
}

void Machine::finish(LaunchOutcome& outcome) {
    outcome.steps += exchange_.steps;
    outcome.guessed |= guessing_;
    outcome.stoppedAt = stoppedAt_ ? stoppedAt_ : outcome.stoppedAt;
    if (undo_ != nullptr) {
        return;
    }
    // The groups that were left out might have written to what the others never touched.
    for (const auto& [allocation, name] : namesOfAllocations_) {
        if (allocation != nullptr && outcome.groupsRun < launch_.grid.groups.volume()) {
            bindAllocation(*allocation);
        }
    }
    outcome.printed += printed_;
    outcome.fault = std::max(outcome.fault, fault_);
    outcome.failedAssertions += failedAssertions_;
    outcome.tooDeepAt = tooDeepAt_ ? tooDeepAt_ : outcome.tooDeepAt;
    // Without the checks, no mark says which values were made from data that is not all there.
    const bool passesOnGaps =
        !policy_.checks && std::ranges::any_of(launch_.regions, [](const Region& region) {
            return region.incomplete && !region.mayBeWritten;
        });
    for (const Region& region : launch_.regions) {
        if (region.argument != nullptr && region.mayBeWritten) {
            region.argument->buffer->incomplete |=
                outcome.groupsRun < launch_.grid.groups.volume() || guessing_ || passesOnGaps;
        }
    }
}

/// Runs each lane that can. Returns whether some lane could go on.
bool Machine::takeTurn(std::uint32_t warp) {
    if (group_.runnable[warp] == 0) {
        return false;
    }
    Item* const items = &launch_.items[std::size_t{warp} * launch_.warpWidth];
    const bool forward = policy_.schedule == Schedule::Forward;
    for (std::uint64_t left = group_.runnable[warp]; left != 0;) {
        const int lane = forward ? std::countr_zero(left) : 63 - std::countl_zero(left);
        left &= ~(1ULL << lane);
        runTurn(items[lane]);
    }
    if (group_.atWarpCall[warp] != 0) {
        const std::uint64_t released = releaseWarpCalls(warp);
        group_.runnable[warp] |= released;
    }
    for (Observer* follower : followers_) {
        follower->endWarpTurn(warp, group_.runnable[warp] == 0);
    }
    return group_.runnable[warp] != 0;
}

/// The seat that was left last is still in the CPU's cache.
void Machine::seat(Item& item, ItemState& state) {
    state = {.seat = group_.freeSeats.back()};
    group_.freeSeats.pop_back();
    std::byte* frame = group_.frames.get() + state.seat * kernel_.frameBytes;
    state.frame = reinterpret_cast<Frame*>(frame);
    state.frame->resumeAt = 0;
    item.passes = reinterpret_cast<LoopPass*>(frame + offsetOfPass(0));
    if (privateBytes_ != 0) {
        std::memset(group_.privateData.get() + 2 * privateBytes_ * state.seat, 0,
                    2 * privateBytes_);
    }
}

[[gnu::always_inline]] inline void Machine::runTurn(Item& item) {
    ItemState& state = group_.states[item.local];
    if (item.state == State::New) {
        seat(item, state);
    }
    item_ = &item;
    state_ = &state;
    item.state = State::Ready;
    item.waitingAt = nullptr;
    privateOffset_ = 2 * privateBytes_ * state.seat;
    setResult(state.result);
    std::memcpy(slot(1), &state.ofResult, sizeof state.ofResult);
    exchange_.endOfSlice = exchange_.steps + stepsPerSlice;
    exchange_.nextLeg = &legs_[1];

    Frame* const frame = state.frame;
    do {
        item.block = &kernel_.blocks[kernel_.entry(this, &exchange_, argumentSlots_.data(), frame,
                                                   launch_.runs.data())];
        if (frame->resumeAt == 0) {
            item.state = State::Finished;
        }
    } while (item.state == State::Ready && !mustGiveWay(item));

    exchange_.nextLeg[-1].blocks = exchange_.blocksOfLeg;
    const Turn turn{{&legs_[1], exchange_.nextLeg}, {accesses_.data(), nextAccess_}};
    item.path = item.passes[item.block->depth].path;
    if (item.state == State::Finished) {
        group_.freeSeats.push_back(state.seat);
        item.lastBranchLine = lastBranchLineOf(kernel_, turn.legs);
    }
    for (Observer* follower : followers_) {
        follower->endTurn(item, turn);
    }
    if (!turn.accesses.empty()) {
        publishAccesses();
    }
    if (item.state == State::AtFence) [[unlikely]] {
        item.state = State::Ready;
        for (Observer* observer : observers_) {
            observer->fence(item, state.given != 0);
        }
    }
    const std::uint64_t bit = 1ULL << item.lane;
    if (item.state != State::Ready) {
        group_.runnable[item.warp] &= ~bit;
    }
    if (item.state == State::AtWarpCall) {
        group_.atWarpCall[item.warp] |= bit;
    }
}

/// The work-item has paused at the end of its slice, or ahead of an atomic.
bool Machine::mustGiveWay(const Item& item) const {
    // One failure shows whether a retry works. With more, n lanes would take n squared turns.
    const Block& block = *item.block;
    const bool retries = block.loop != none && kernel_.loops[block.loop].retries &&
                         item.passes[block.depth].iteration > 0;
    return exchange_.steps > exchange_.endOfSlice || (policy_.interleave && !retries);
}

/// Returns where the first work-item was waiting, if any was.
const Site* Machine::releaseBarrier() {
    const auto first = std::ranges::find(launch_.items, State::AtBarrier, &Item::state);
    if (first == launch_.items.end()) {
        return nullptr;
    }
    if (first->waitingAt->operation == Operation::WaitForCopies &&
        std::ranges::any_of(launch_.items, [&](const Item& item) {
            return item.waitingAt == first->waitingAt &&
                   group_.states[item.local].given != group_.states[first->local].given;
        })) {
        report(Incident::CopyMismatch, *first->waitingAt);
    }
    advanceCopies();
    for (Observer* observer : observers_) {
        observer->barrier(*first->waitingAt, Fences::of(group_.states[first->local].selector));
    }
    for (Item& item : launch_.items) {
        if (item.state == State::AtBarrier) {
            item.state = State::Ready;
            group_.runnable[item.warp] |= 1ULL << item.lane;
        }
    }
    if (first->waitingAt->arguments.size() > 1 && launch_.isCuda()) {
        countVotes();
    }
    return first->waitingAt;
}

/// For a barrier that tells each work-item how many have given it true.
void Machine::countVotes() {
    std::uint64_t votes = 0;
    Shadow ofVotes = 0;
    for (const Item& item : launch_.items) {
        if (item.state == State::Ready) {
            votes += group_.states[item.local].given != 0 ? 1 : 0;
            ofVotes = std::max(ofVotes, group_.states[item.local].ofGiven);
        }
    }
    for (ItemState& state : group_.states) {
        state.result = votes;
        state.ofResult = ofVotes;
    }
}

void Machine::poll(const Site& site) {
    std::uint64_t state = state_->changes;
    for (std::size_t i = 0; i < site.arguments.size(); ++i) {
        const std::size_t bytes =
            std::size_t{site.arguments[i].lanes} * site.arguments[i].laneBytes;
        for (const std::byte byte : std::span(slot(i), std::min(bytes, slotBytes))) {
            state = mixHash(state, static_cast<std::uint64_t>(byte));
        }
    }
    LoopPass& pass = item_->passes[kernel_.blocks[site.block].depth];
    pass.idlePasses = pass.iteration > 0 && pass.state == state ? pass.idlePasses + 1 : 0;
    pass.state = state;
    // In a sample, it may only be waiting for a group that was left out.
    // CUDA promises that the others go on meanwhile, so there only a wait without end is a fault.
    if (pass.idlePasses == passesOfASpin && !sampled_ && !launch_.isCuda()) {
        report(Incident::Spin, site);
    }
    if (pass.idlePasses >= passesOfASpin) {
        group_.waitingAt = &site;
        group_.waiter = item_->local;
        // Its turn ends at the atomic that it polls with, or else ahead of the next pass.
        exchange_.endOfSlice = 0;
    }
}

bool Machine::allSpin(std::uint32_t warp) const {
    bool all = true;
    forEachBit(group_.runnable[warp], [&](std::uint32_t lane) {
        const Item& item = launch_.items[std::size_t{warp} * launch_.warpWidth + lane];
        all = all && std::any_of(item.passes + 1, item.passes + 1 + item.block->depth,
                                 [](const LoopPass& p) { return p.idlePasses >= passesOfASpin; });
    });
    return all;
}

bool Machine::allSpin() const {
    bool all = true;
    for (std::uint32_t warp = 0; warp < group_.runnable.size() && all; ++warp) {
        all = allSpin(warp);
    }
    return all;
}

SourceLocation Machine::longestLoop() const {
    std::uint32_t line = item_->block->costs.back().line; // A cycle of gotos is no loop.
    std::uint32_t most = 0;
    for (const Item& item : launch_.items) {
        if (item.state == State::Finished) {
            continue;
        }
        std::uint32_t depth = item.block->depth;
        for (std::uint32_t loop = item.block->loop; loop != none;
             loop = kernel_.loops[loop].parent) {
            if (const std::uint32_t iteration = item.passes[depth--].iteration; iteration > most) {
                most = iteration;
                line = kernel_.loops[loop].line;
            }
        }
    }
    return kernel_.place(line);
}

} // namespace gpulab::engine
