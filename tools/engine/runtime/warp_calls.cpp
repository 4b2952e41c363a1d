// The calls that lanes of one warp make together. In OpenCL, whoever comes takes part. In CUDA a
// mask says who must come, and the lanes may come from different places.
#include "engine/runtime/machine.h"

namespace gpulab::engine {

/// Carries out the calls that need wait no longer, and returns their lanes.
std::uint64_t Machine::releaseWarpCalls(std::uint32_t warp) {
    std::uint64_t unmasked = group_.atWarpCall[warp];
    if (launch_.isCuda()) {
        if (const std::uint64_t released = releaseMaskedCalls(warp, false)) {
            return released;
        }
        forEachBit(unmasked, [&](std::uint32_t lane) {
            const Item& item = launch_.items[std::size_t{warp} * launch_.warpWidth + lane];
            unmasked &= item.waitingAt->hasMask ? ~(1ULL << lane) : ~0ULL;
        });
    }
    // Lanes that can still run may yet come. In CUDA, those that spin hold nobody up.
    const bool othersRun = group_.runnable[warp] != 0;
    if (unmasked == 0 || (othersRun && !(launch_.isCuda() && allSpin(warp)))) {
        return othersRun ? 0 : releaseMaskedCalls(warp, true);
    }
    const std::uint64_t active = hindmostOf(warp, unmasked);
    item_ = &launch_.items[std::size_t{warp} * launch_.warpWidth + std::countr_zero(active)];
    if (item_->waitingAt->operation == Operation::WarpBarrier &&
        static_cast<std::uint64_t>(std::popcount(active)) != query(Query::WarpSize, 0)) {
        report(Incident::PartialWarpBarrier, *item_->waitingAt);
    }
    carryOut(warp, active);
    return active;
}

/// With `evenIncomplete`, no lane of the warp can go on, so whoever is missing will never come.
std::uint64_t Machine::releaseMaskedCalls(std::uint32_t warp, bool evenIncomplete) {
    const std::size_t first = std::size_t{warp} * launch_.warpWidth;
    const std::size_t lanes =
        std::min<std::size_t>(launch_.warpWidth, launch_.items.size() - first);
    const std::uint64_t present = ((1ULL << lanes) - 1) & ~group_.leftEarly[warp];
    std::uint64_t released = 0;
    for (std::uint64_t left = group_.atWarpCall[warp]; left != 0;) {
        item_ = &launch_.items[first + std::countr_zero(left)];
        const Site& site = *item_->waitingAt;
        const std::uint32_t mask = group_.states[item_->local].mask;
        std::uint64_t alike = 0;
        forEachBit(left, [&](std::uint32_t lane) {
            const Site& other = *launch_.items[first + lane].waitingAt;
            const bool isAlike = other.operation == site.operation &&
                                 other.hasMask == site.hasMask &&
                                 group_.states[first + lane].mask == mask;
            alike |= isAlike ? 1ULL << lane : 0;
        });
        left &= ~alike;
        const std::uint64_t absent = mask & present & ~alike;
        if (!site.hasMask || (absent != 0 && !evenIncomplete)) {
            continue;
        }
        if (const std::uint64_t strangers = alike & ~std::uint64_t{mask}; strangers != 0) {
            item_ = &launch_.items[first + std::countr_zero(strangers)];
            report(Incident::NotInOwnMask, *item_->waitingAt, mask);
        } else if (absent != 0 && fault_ == LaunchFault::None) {
            report(Incident::AbsentLane, site, std::int64_t{mask} << 8 | std::countr_zero(absent));
        }
        carryOut(warp, alike);
        released |= alike;
    }
    return released;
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

/// Those of `lanes` that wait together at the call that is furthest back.
std::uint64_t Machine::hindmostOf(std::uint32_t warp, std::uint64_t lanes) const {
    const Item* const items = &launch_.items[std::size_t{warp} * launch_.warpWidth];
    const Item* hindmost = &items[std::countr_zero(lanes)];
    const auto isWithHindmost = [&](const Item& item) {
        return item.waitingAt == hindmost->waitingAt && item.path == hindmost->path;
    };
    forEachBit(lanes, [&](std::uint32_t lane) {
        if (!isWithHindmost(items[lane]) && isAhead(*hindmost, items[lane])) {
            hindmost = &items[lane];
        }
    });
    std::uint64_t together = 0;
    forEachBit(lanes, [&](std::uint32_t lane) {
        together |= isWithHindmost(items[lane]) ? 1ULL << lane : 0;
    });
    return together;
}

/// Gives each lane its result, and lets it go on.
void Machine::carryOut(std::uint32_t warp, std::uint64_t active) {
    const std::size_t first = std::size_t{warp} * launch_.warpWidth;
    Item* const items = &launch_.items[first];
    ItemState* const states = &group_.states[first];
    const Site& site = *items[std::countr_zero(active)].waitingAt;
    group_.atWarpCall[warp] &= ~active;

    const auto lanesWhere = [&](const auto& holds) {
        std::uint64_t lanes = 0;
        forEachBit(active, [&](std::uint32_t lane) {
            lanes |= holds(states[lane].given) ? 1ULL << lane : 0;
        });
        return lanes;
    };
    const std::uint64_t votes = lanesWhere([](std::uint64_t given) { return given != 0; });
    Shadow ofAll = 0;
    forEachBit(active, [&](std::uint32_t lane) { ofAll = std::max(ofAll, states[lane].ofGiven); });

    if (site.operation == Operation::WarpBarrier) {
        const std::uint32_t flags = site.hasMask ? ~0U : states[std::countr_zero(active)].selector;
        for (Observer* observer : observers_) {
            observer->warpBarrier(warp, active, Fences::of(flags));
        }
    }
    forEachBit(active, [&](std::uint32_t lane) {
        ItemState& state = states[lane];
        items[lane].state = Item::State::Ready;
        if (site.operation != Operation::Shuffle) {
            const auto isSame = [&](std::uint64_t given) { return given == state.given; };
            state.result = site.operation == Operation::Match ? lanesWhere(isSame) : votes;
            state.ofResult = ofAll;
        } else if (state.selector < 64 && (active >> state.selector & 1) != 0) {
            state.result = states[state.selector].given;
            state.ofResult = states[state.selector].ofGiven;
        } else {
            const Access source{items[lane].waitingAt, &items[lane], nullptr, state.selector};
            state.result = 0;
            state.ofResult = Shadow{originOf(source)} << originShift | 1;
        }
        if (valueWatcher_ != nullptr) {
            valueWatcher_->warpCall(items[lane], {state.given, state.result, state.ofGiven,
                                                  state.ofResult, state.selector});
        }
    });
}

} // namespace gpulab::engine
