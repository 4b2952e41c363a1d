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

Fences fencesOf(std::uint32_t flags) {
    return {(flags & 1) != 0, (flags & 2) != 0}; // CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.
}

void forEachLane(std::uint64_t lanes, const auto& action) {
    for (; lanes != 0; lanes &= lanes - 1) {
        action(static_cast<std::uint32_t>(std::countr_zero(lanes)));
    }
}

} // namespace

Machine::Machine(Launch launch, std::span<const Argument> arguments, const LaunchPolicy& policy,
                 std::vector<Observer*> observers, Origins& origins, Fibers& fibers)
    : launch_(std::move(launch)), kernel_(*launch_.kernel), policy_(policy),
      observers_(std::move(observers)), origins_(origins), fibers_(fibers),
      originOfSite_(kernel_.sites.size()) {
    launch_.items.resize(launch_.grid.groupSize.volume());
    states_.resize(launch_.items.size());
    const std::size_t depths = std::ranges::max(kernel_.blocks, {}, &Block::depth).depth + 1;
    passes_.resize(launch_.items.size() * depths);
    for (std::uint32_t i = 0; i < launch_.items.size(); ++i) {
        launch_.items[i] = {i, i / launch_.warpWidth, i % launch_.warpWidth};
        launch_.items[i].passes = &passes_[i * depths];
        const Size3& size = launch_.grid.groupSize;
        localIds_.push_back({i % size.x, i / size.x % size.y, i / size.x / size.y});
    }
    bindArguments(arguments);
    placeRegions();
    for (Observer* observer : observers_) {
        observer->attach(launch_);
        observer->beginLaunch();
        if (observer->followsBlocks()) {
            follower_ = observer;
        }
        for (Region& region : launch_.regions) {
            if (region.space != Space::Private && observer->watches(region)) {
                region.observers.push_back(observer);
            }
        }
    }
    resetFibers();
}

void Machine::resetFibers() {
    fibers_.reset(
        [](void* self) {
            auto& machine = *static_cast<Machine*>(self);
            while (true) {
                machine.kernel_.entry(self, machine.slot(0), machine.argumentSlots_.data());
                machine.fibers_.release(machine.state_->fiber);
                machine.pause(State::Finished, nullptr);
            }
        },
        this, kernel_.frameBytes);
}

LaunchOutcome Machine::run(std::uint64_t stepLimit) {
    const std::vector<Observer*> everyone = observers_;
    const std::uint64_t groups = launch_.grid.groups.volume();
    sampled_ = policy_.sampleGroups != 0 && policy_.sampleGroups < groups;
    const std::uint64_t count = sampled_ ? policy_.sampleGroups : groups;
    outcome_.stopped = stepLimit == 0;
    for (std::uint64_t i = 0; i < count && !outcome_.stopped; ++i) {
        // A sample is the first group, the last, and an even spread between.
        const std::uint64_t gaps = std::max<std::uint64_t>(count - 1, 1);
        const std::uint64_t group = (groups - 1) / gaps * i + (groups - 1) % gaps * i / gaps;
        launch_.group = policy_.schedule == Schedule::Forward ? group : groups - 1 - group;
        outcome_.stopped = !runGroup(stepLimit);
        outcome_.groupsRun += outcome_.stopped ? 0 : 1;
    }
    for (Observer* observer : everyone) {
        observer->endLaunch();
    }
    if (outcome_.groupsRun < groups || guessing_) {
        markIncomplete();
    }
    outcome_.steps = steps_;
    return std::move(outcome_);
}

void Machine::markIncomplete() {
    for (const Region& region : launch_.regions) {
        if (region.argument != nullptr && region.mayBeWritten) {
            region.argument->buffer->incomplete = true;
        }
    }
}

void Machine::beginGroup() {
    const Size3& groups = launch_.grid.groups;
    groupId_ = {launch_.group % groups.x, launch_.group / groups.x % groups.y,
                launch_.group / groups.x / groups.y};
    std::memset(localData_.get(), 0, 2 * localBytes_);
    runnable_.assign(launch_.warpCount(), 0);
    atWarpCall_.assign(launch_.warpCount(), 0);
    for (Item& item : launch_.items) {
        item.state = State::New;
        runnable_[item.warp] |= 1ULL << item.lane;
    }
    if (std::exchange(trapped_, false)) {
        resetFibers();
    }
    copies_.clear();
    firstPendingCopy_ = 0;
    for (Observer* observer : observers_) {
        observer->beginGroup();
    }
}

/// Returns whether the group came to its end.
bool Machine::runGroup(std::uint64_t stepLimit) {
    beginGroup();
    const std::uint64_t start = steps_;
    const std::uint32_t warps = launch_.warpCount();
    unsigned idleRounds = 0;
    for (bool busy = true; busy || releaseBarrier();) {
        const std::uint64_t changesBefore = changes_;
        busy = false;
        for (std::uint32_t i = 0; i < warps; ++i) {
            busy |= takeTurn(policy_.schedule == Schedule::Forward ? i : warps - 1 - i);
        }
        idleRounds = busy && changes_ == changesBefore && allSpin() ? idleRounds + 1 : 0;
        if (idleRounds > roundsOfAHang || (guessing_ && steps_ - start > stepsPerGuessedGroup)) {
            return false;
        }
        if (steps_ > stepLimit ||
            (policy_.stepsPerGroup != 0 && steps_ - start > policy_.stepsPerGroup)) {
            outcome_.stoppedAt = longestLoop();
            return false;
        }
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
    return true;
}

/// Runs each lane that can. Returns whether some lane could go on.
bool Machine::takeTurn(std::uint32_t warp) {
    lanesLeft_ = runnable_[warp];
    if (lanesLeft_ == 0) {
        return false;
    }
    resumeNext(&launch_.items[std::size_t{warp} * launch_.warpWidth]);
    if (runnable_[warp] == 0 && atWarpCall_[warp] != 0) {
        runnable_[warp] = releaseWarpCall(warp);
    }
    if (follower_ != nullptr) {
        follower_->endWarpTurn(warp, runnable_[warp] == 0);
    }
    return runnable_[warp] != 0;
}

/// Each lane of a turn hands over to the next, and the last one to the scheduler.
void Machine::resumeNext(Item* warp) {
    if (lanesLeft_ == 0) {
        fibers_.switchTo(Fibers::scheduler);
        return;
    }
    const int lane = policy_.schedule == Schedule::Forward ? std::countr_zero(lanesLeft_)
                                                           : 63 - std::countl_zero(lanesLeft_);
    lanesLeft_ &= ~(1ULL << lane);
    item_ = &warp[lane];
    state_ = &states_[item_->local];
    const bool isNew = item_->state == State::New;
    if (isNew) {
        *state_ = {.fiber = fibers_.create()};
        item_->block = &kernel_.blocks.front();
    }
    privateOffset_ = 2 * privateBytes_ * (state_->fiber - 1);
    if (isNew && privateBytes_ != 0) {
        std::memset(privateData_.get() + privateOffset_, 0, 2 * privateBytes_);
    }
    endOfSlice_ = steps_ + stepsPerSlice;
    fibers_.switchTo(state_->fiber);
}

void Machine::pause(State state, const Site* site) {
    Item& item = *item_;
    item.state = state;
    item.waitingAt = site;
    item.path = item.passes[item.block->depth].path;
    if (state == State::Finished) {
        const auto branch =
            std::find_if(launch_.turn.rbegin(), launch_.turn.rend(),
                         [](const BlockRun& run) { return run.block->branchLine != 0; });
        item.lastBranchLine = branch != launch_.turn.rend() ? branch->block->branchLine : 0;
    }
    if (follower_ != nullptr) {
        follower_->endTurn(item);
    }
    launch_.turn.clear();
    const std::uint64_t bit = 1ULL << item.lane;
    if (state != State::Ready) {
        runnable_[item.warp] &= ~bit;
    }
    if (state == State::AtWarpCall) {
        atWarpCall_[item.warp] |= bit;
    }
    resumeNext(&item - item.lane);
}

void Machine::enterBlock(const Block& block) {
    Item& item = *item_;
    const Block& previous = *std::exchange(item.block, &block);
    LoopPass& pass = item.passes[block.depth];
    if (block.isHeader) {
        pass.iteration = previous.id >= block.id ? pass.iteration + 1 : 0;
        pass.path = mixHash(item.passes[block.depth - 1].path, pass.iteration);
    }
    steps_ += block.steps;
    if (steps_ > endOfSlice_ || block.givesWay) [[unlikely]] {
        giveWay(item, block);
    } else {
        BlockRun& run = launch_.turn.emplace_back();
        run.block = &block;
        run.path = pass.path;
    }
}

[[gnu::noinline]] void Machine::giveWay(const Item& item, const Block& block) {
    // One failure shows whether a retry works. With more, n lanes would take n squared turns.
    const bool retries = block.loop != none && kernel_.loops[block.loop].retries &&
                         item.passes[block.depth].iteration > 0;
    if (steps_ > endOfSlice_ || (policy_.interleave && !retries)) {
        pause(State::Ready, nullptr);
    }
    launch_.turn.push_back({&block, item.passes[block.depth].path});
}

Shadow Machine::barrier(const Site& site) {
    std::memcpy(&state_->selector, slot(0), sizeof state_->selector);
    ++state_->changes;
    pause(State::AtBarrier, &site);
    return 0;
}

/// Returns whether any work-item was waiting.
bool Machine::releaseBarrier() {
    const auto first = std::ranges::find(launch_.items, State::AtBarrier, &Item::state);
    if (first == launch_.items.end()) {
        return false;
    }
    if (first->waitingAt->operation == Operation::WaitForCopies &&
        std::ranges::any_of(launch_.items, [&](const Item& item) {
            return item.waitingAt == first->waitingAt &&
                   states_[item.local].given != states_[first->local].given;
        })) {
        report(Incident::CopyMismatch, *first->waitingAt);
    }
    advanceCopies();
    for (Observer* observer : observers_) {
        observer->barrier(*first->waitingAt, fencesOf(states_[first->local].selector));
    }
    for (Item& item : launch_.items) {
        if (item.state == State::AtBarrier) {
            item.state = State::Ready;
            runnable_[item.warp] |= 1ULL << item.lane;
        }
    }
    return true;
}

/// Whether `one` is further on in the program, so that `other` may yet catch up with it.
bool Machine::isAhead(const Item& one, const Item& other) const {
    // Each goes up to the block that stands for it in the innermost loop that holds both.
    const Block* first = one.block;
    const Block* second = other.block;
    std::uint32_t firstLoop = first->loop;
    std::uint32_t secondLoop = second->loop;
    const auto depthOf = [&](std::uint32_t loop) {
        return loop != none ? kernel_.blocks[kernel_.loops[loop].header].depth : 0;
    };
    while (firstLoop != secondLoop) {
        const bool deeper = depthOf(firstLoop) >= depthOf(secondLoop);
        std::uint32_t& loop = deeper ? firstLoop : secondLoop;
        (deeper ? first : second) = &kernel_.blocks[kernel_.loops[loop].header];
        loop = kernel_.loops[loop].parent;
    }
    for (std::uint32_t depth = 1; depth <= depthOf(firstLoop); ++depth) {
        if (one.passes[depth].iteration != other.passes[depth].iteration) {
            return one.passes[depth].iteration > other.passes[depth].iteration;
        }
    }
    return first->id > second->id;
}

/// Carries out the call that the hindmost lanes wait at, and returns those lanes.
std::uint64_t Machine::releaseWarpCall(std::uint32_t warp) {
    const std::size_t first = std::size_t{warp} * launch_.warpWidth;
    Item* const items = &launch_.items[first];
    ItemState* const states = &states_[first];
    Item* hindmost = &items[std::countr_zero(atWarpCall_[warp])];
    const auto isWithHindmost = [&](const Item& item) {
        return item.waitingAt == hindmost->waitingAt && item.path == hindmost->path;
    };
    forEachLane(atWarpCall_[warp], [&](std::uint32_t lane) {
        if (!isWithHindmost(items[lane]) && isAhead(*hindmost, items[lane])) {
            hindmost = &items[lane];
        }
    });
    std::uint64_t active = 0;
    std::uint64_t votes = 0;
    Shadow ofVotes = 0;
    forEachLane(atWarpCall_[warp], [&](std::uint32_t lane) {
        if (isWithHindmost(items[lane])) {
            active |= 1ULL << lane;
            votes |= states[lane].given != 0 ? 1ULL << lane : 0;
            ofVotes = std::max(ofVotes, states[lane].ofGiven);
        }
    });
    atWarpCall_[warp] &= ~active;

    const Site& site = *hindmost->waitingAt;
    item_ = hindmost;
    if (site.operation == Operation::WarpBarrier) {
        if (static_cast<std::uint64_t>(std::popcount(active)) != query(Query::WarpSize, 0)) {
            report(Incident::PartialWarpBarrier, site);
        }
        for (Observer* observer : observers_) {
            observer->warpBarrier(warp, fencesOf(states[hindmost->lane].selector));
        }
    }
    forEachLane(active, [&](std::uint32_t lane) {
        ItemState& state = states[lane];
        items[lane].state = State::Ready;
        if (site.operation != Operation::Shuffle) {
            state.result = votes;
            state.ofResult = ofVotes;
        } else if (state.selector < 64 && (active >> state.selector & 1) != 0) {
            state.result = states[state.selector].given;
            state.ofResult = states[state.selector].ofGiven;
        } else {
            state.result = 0;
            state.ofResult = Shadow{originOf({&site, &items[lane]})} << originShift | 1;
        }
    });
    return active;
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
    LoopPass& pass = item_->passes[item_->block->depth];
    pass.idlePasses = pass.iteration > 0 && pass.state == state ? pass.idlePasses + 1 : 0;
    pass.state = state;
    // In a sample, it may only be waiting for a group that was left out.
    if (pass.idlePasses == passesOfASpin && !sampled_) {
        report(Incident::Spin, site);
    }
    if (pass.idlePasses >= passesOfASpin) {
        // Its turn ends ahead of the next block, or else at the atomic that it polls with.
        endOfSlice_ = 0;
    }
}

bool Machine::allSpin() const {
    bool all = true;
    for (std::uint32_t warp = 0; warp < runnable_.size() && all; ++warp) {
        forEachLane(runnable_[warp], [&](std::uint32_t lane) {
            const Item& item = launch_.items[std::size_t{warp} * launch_.warpWidth + lane];
            all =
                all && std::any_of(item.passes + 1, item.passes + 1 + item.block->depth,
                                   [](const LoopPass& p) { return p.idlePasses >= passesOfASpin; });
        });
    }
    return all;
}

SourceLocation Machine::longestLoop() const {
    std::uint32_t line = item_->block->costs.back().line; // A cycle of gotos is no loop.
    std::uint32_t most = 0;
    for (const Item& item : launch_.items) {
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

std::uint64_t Machine::query(Query what, std::uint32_t dimension) const {
    const Grid& grid = launch_.grid;
    if (dimension > 2) {
        return what == Query::GlobalSize || what == Query::LocalSize || what == Query::GroupCount;
    }
    const std::uint64_t local = localIds_[item_->local][dimension];
    const std::uint64_t items = launch_.items.size();
    switch (what) {
    case Query::GlobalId:
        return grid.offset[dimension] + groupId_[dimension] * grid.groupSize[dimension] + local;
    case Query::LocalId:
        return local;
    case Query::GroupId:
        return groupId_[dimension];
    case Query::GlobalSize:
        return grid.groups[dimension] * grid.groupSize[dimension];
    case Query::LocalSize:
        return grid.groupSize[dimension];
    case Query::GroupCount:
        return grid.groups[dimension];
    case Query::GlobalOffset:
        return grid.offset[dimension];
    case Query::Dimensions:
        return grid.dimensions;
    case Query::Warp:
        return item_->warp;
    case Query::Lane:
        return item_->lane;
    case Query::WarpSize:
        return std::min<std::uint64_t>(launch_.warpWidth, items - (item_->local - item_->lane));
    case Query::WarpWidth:
        return std::min<std::uint64_t>(launch_.warpWidth, items);
    case Query::WarpCount:
        break;
    }
    return launch_.warpCount();
}

} // namespace gpulab::engine
