#include "engine/checks/step_history.h"

namespace gpulab::engine {
namespace {

/// Enough to hold the other side of most races, in some tens of megabytes.
constexpr std::size_t rememberedWeight = 400'000;

/// A timeline has so many accesses on each side of the one that races.
constexpr std::size_t timelineReach = 3;

const LaneStep* partOf(const TraceStep& step, std::uint32_t lane) {
    const auto found = std::ranges::find(step.parts, lane, &LaneStep::lane);
    return found != step.parts.end() ? &*found : nullptr;
}

TraceStep withOnly(TraceStep step, const LaneStep& part) {
    step.parts = {part};
    step.lanes = 1ULL << part.lane;
    return step;
}

TracedArray describeArray(const Region& region) {
    return {region.name, region.space, region.bytes, region.elementBytes, region.shape};
}

} // namespace

void StepHistory::clear() {
    *this = StepHistory(traceWeight_);
}

void StepHistory::beginGroup(bool isResumed) {
    firstStep_ = count();
    weightAtStart_ = weight_;
    isResumed_ = isResumed;
}

std::uint64_t StepHistory::add(RecordedStep step) {
    weight_ += step.step.weight();
    steps_.push_back(std::move(step));
    while (weight_ - droppedWeight_ > std::max(rememberedWeight, 4 * traceWeight_)) {
        droppedWeight_ += steps_.front().step.weight();
        steps_.pop_front();
        ++dropped_;
    }
    return count() - 1;
}

std::uint64_t StepHistory::weightToCutAt() const {
    return std::max(weight_ + traceWeight_ / 3, weightAtStart_ + traceWeight_);
}

/// Only the last store to each place is kept, and no more than a trace's own weight.
void StepHistory::addEarlierStores(const Launch& launch, std::uint64_t end,
                                   GroupTrace& trace) const {
    std::set<std::pair<std::uint32_t, std::int64_t>> stored;
    std::size_t weight = 0;
    std::uint64_t at = end;
    for (; at > std::max(firstStep_, dropped_) && weight < traceWeight_ / 2; --at) {
        const TraceStep& step = (*this)[at - 1].step;
        if (!step.isAccess() || step.kind == StepKind::Load || step.array == noIndex ||
            launch.regions[step.array].space != Space::Local) {
            continue;
        }
        TraceStep latest = step;
        latest.parts.clear();
        latest.lanes = 0;
        for (auto part = step.parts.rbegin(); part != step.parts.rend(); ++part) {
            if (!part->strays && stored.emplace(step.array, part->offset).second) {
                latest.parts.insert(latest.parts.begin(), *part);
                latest.lanes |= 1ULL << part->lane;
            }
        }
        if (!latest.parts.empty()) {
            weight += latest.weight();
            trace.earlierStores.push_back(std::move(latest));
        }
    }
    std::ranges::reverse(trace.earlierStores);
    trace.hasAllEarlierStores = at == firstStep_ && !isResumed_;
}

GroupTrace StepHistory::cut(const Launch& launch, std::uint64_t step, TraceFocus focus,
                            bool groupHasEnded) const {
    const Kernel& kernel = *launch.kernel;
    std::uint64_t begin = count();
    for (std::size_t weight = 0;
         begin > std::max(firstStep_, dropped_) && (weight < traceWeight_ || begin > step);) {
        weight += (*this)[--begin].step.weight();
    }
    focus.step = static_cast<std::uint32_t>(step - begin);
    GroupTrace trace{.kernel = kernel.signature.name,
                     .grid = launch.grid,
                     .group = launch.group,
                     .lines = kernel.lines,
                     .focus = std::move(focus),
                     .stepsBefore = begin - firstStep_,
                     .isCutAfter = !groupHasEnded};
    for (const Loop& loop : kernel.loops) {
        trace.loops.push_back({loop.line, loop.parent});
    }
    std::ranges::transform(launch.regions, std::back_inserter(trace.arrays), describeArray);
    for (std::uint64_t at = begin; at < count(); ++at) {
        trace.steps.push_back((*this)[at].step);
    }
    addEarlierStores(launch, begin, trace);
    return trace;
}

Timeline StepHistory::timelineAt(std::uint64_t step, std::uint32_t item,
                                 std::uint32_t warpWidth) const {
    const RecordedStep& racing = (*this)[step];
    const std::uint32_t lane = item % warpWidth;
    Timeline timeline{item, racing.group};
    // Goes one way as far as a barrier or the group's end, and returns the accesses passed over.
    const auto walk = [&](int direction) {
        std::size_t accesses = 0;
        for (std::uint64_t at = step + direction;
             at >= dropped_ && at < count() && (*this)[at].group == racing.group; at += direction) {
            const TraceStep& other = (*this)[at].step;
            if (other.warp != item / warpWidth || (other.lanes >> lane & 1) == 0) {
                continue;
            }
            if (other.kind == StepKind::Wait || other.kind == StepKind::End) {
                timeline.steps.push_back(other);
                break;
            }
            if (other.isAccess() && ++accesses <= timelineReach) {
                timeline.steps.push_back(withOnly(other, *partOf(other, lane)));
            }
        }
        return accesses - std::min(accesses, timelineReach);
    };
    timeline.earlier = walk(-1);
    std::ranges::reverse(timeline.steps);
    timeline.racing = static_cast<std::uint32_t>(timeline.steps.size());
    timeline.steps.push_back(withOnly(racing.step, *partOf(racing.step, lane)));
    timeline.later = walk(1);
    return timeline;
}

Timeline StepHistory::timelineOf(const Racer& racer, std::uint64_t step, std::uint32_t lane,
                                 std::uint32_t warpWidth) const {
    const TraceStep& later = (*this)[step].step;
    const std::int64_t begin = partOf(later, lane)->offset;
    const auto overlaps = [&](const TraceStep& other, const LaneStep& part) {
        return other.array == later.array && part.offset < begin + later.bytes &&
               begin < part.offset + other.bytes;
    };
    // The other has run as far as its next barrier, so its access may come later in a warp's order.
    std::uint64_t end = step;
    while (end < count() && (*this)[end].step.kind != StepKind::Barrier) {
        ++end;
    }
    for (std::uint64_t at = end; at-- > dropped_;) {
        const RecordedStep& other = (*this)[at];
        if (other.site != racer.site || other.group != racer.group) {
            continue;
        }
        for (const LaneStep& part : other.step.parts) {
            if (!overlaps(other.step, part)) {
                continue;
            }
            if (other.step.warp == noIndex) {
                return {noIndex, racer.group, {withOnly(other.step, part)}};
            }
            if (other.step.warp * warpWidth + part.lane == racer.item) {
                return timelineAt(at, racer.item, warpWidth);
            }
        }
    }
    const StepKind kind = racer.site->operation == Operation::Atomic ? StepKind::Atomic
                          : racer.writes                             ? StepKind::Store
                                                                     : StepKind::Load;
    return {racer.item, racer.group, {{.kind = kind, .line = racer.site->line}}};
}

} // namespace gpulab::engine
