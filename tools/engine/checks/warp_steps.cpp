#include "engine/checks/warp_steps.h"

namespace gpulab::engine {
namespace {

/// A line's blocks, and a line and its own access, would be several steps that look the same.
void appendStep(std::vector<RecordedStep>& steps, RecordedStep next) {
    if (!steps.empty() && steps.back().step.line == next.step.line) {
        TraceStep& last = steps.back().step;
        if (next.step.kind == StepKind::Line && (next.step.lanes & ~last.lanes) == 0 &&
            (last.kind != StepKind::Line || next.step.iterations == last.iterations)) {
            return;
        }
        if (last.kind == StepKind::Line && last.lanes == next.step.lanes) {
            steps.pop_back();
        }
    }
    steps.push_back(std::move(next));
}

} // namespace

RecordedStep stepFor(const LaneEvent& event) {
    const Site& site = *event.site;
    TraceStep step{.kind = event.kind, .line = site.line, .bytes = event.bytes};
    if (step.isAccess()) {
        step.array = event.region != nullptr ? event.region->number : noIndex;
        step.scalarBytes = site.isCopy ? 0 : site.laneBytes;
        step.isFloat = site.isFloat;
    } else {
        step.scalarBytes = event.bytes;
        step.isFloat = event.bytes != 0 && site.arguments.at(0).kind == ValueType::Kind::Float;
        step.name = site.name;
    }
    return {std::move(step), &site};
}

std::vector<std::uint32_t> iterationsOf(const Item& item, const Block& block) {
    std::vector<std::uint32_t> iterations;
    for (std::uint32_t depth = 1; depth <= block.depth; ++depth) {
        iterations.push_back(item.passes[depth].iteration);
    }
    return iterations;
}

WarpSteps::WarpSteps(const Kernel& kernel, std::span<const Item> lanes) : kernel_(&kernel) {
    for (const Item& item : lanes) { // A group that is resumed is under way already.
        const bool isUnderWay =
            item.state != Item::State::New && item.state != Item::State::Finished;
        lanes_.push_back(isUnderWay ? Lane{item.block, iterationsOf(item, *item.block)} : Lane());
    }
}

WarpSteps::Visit& WarpSteps::enter(std::uint32_t lane, const Block& block, std::uint64_t path) {
    Lane& state = lanes_[lane];
    state.iterations.resize(block.depth);
    if (block.isHeader) {
        const bool goesRound =
            state.block != nullptr && kernel_->encloses(block.loop, state.block->loop);
        state.iterations.back() = goesRound ? state.iterations.back() + 1 : 0;
    }
    state.block = &block;

    const std::uint64_t key = path << Leg::pathShift | block.id;
    const std::uint64_t bit = 1ULL << lane;
    // A cycle made with goto may be no loop, and then its passes all look alike.
    const auto suits = [&](std::uint32_t index) {
        return index != none && visits_[index].key == key && (visits_[index].lanes & bit) == 0;
    };
    std::uint32_t at = state.visit != none ? visits_[state.visit].next : none;
    if (!suits(at)) {
        std::uint32_t& known = index_.try_emplace(key, none).first->second;
        if (!suits(known)) {
            known = static_cast<std::uint32_t>(visits_.size());
            Visit& visit = visits_.emplace_back(Visit{&block, key});
            visit.position.resize(2 * block.depth + 1, block.id);
            std::size_t depth = block.depth;
            for (std::uint32_t loop = block.loop; depth-- > 0; loop = kernel_->loops[loop].parent) {
                visit.position[2 * depth] = kernel_->loops[loop].header;
                visit.position[2 * depth + 1] = state.iterations[depth];
            }
        }
        at = known;
        if (state.visit != none) {
            visits_[state.visit].next = at;
        }
    }
    state.visit = at;
    visits_[at].lanes |= bit;
    return visits_[at];
}

void WarpSteps::add(Visit& visit, const LaneEvent& event) const {
    const std::uint64_t bit = 1ULL << event.part.lane;
    const std::uint64_t key = std::uint64_t{event.site->id} << 48 |
                              std::uint64_t{event.piece} << 32 |
                              (event.region != nullptr ? event.region->number : 0);
    // A sampler reads several pixels at one site.
    auto found = std::ranges::find_if(visit.steps, [&](const auto& entry) {
        return entry.first == key && (entry.second.step.lanes & bit) == 0;
    });
    if (found == visit.steps.end()) {
        found = visit.steps.emplace(found, key, stepFor(event));
        // The lanes mostly come in order.
        found->second.step.parts.reserve(event.bytes != 0 ? lanes_.size() - event.part.lane : 0);
    }
    TraceStep& step = found->second.step;
    step.lanes |= bit;
    if (event.bytes != 0) {
        step.parts.push_back(event.part);
    }
}

void WarpSteps::addTurn(const Item& item, const Turn& turn, std::span<const LaneEvent> events) {
    auto event = events.begin();
    for (std::uint32_t index = 0; index < turn.legs.size(); ++index) {
        const Leg leg = turn.legs[index];
        forEachBit(leg.blocks, [&](std::uint32_t bit) {
            const Block& block = *kernel_->segments[leg.segment()].blocks[bit];
            Visit& visit = enter(item.lane, block, leg.key >> Leg::pathShift);
            for (; event != events.end() && event->leg == index && event->site->block == block.id;
                 ++event) {
                add(visit, *event);
            }
        });
    }
    const std::uint32_t last = lanes_[item.lane].visit;
    if (item.state == Item::State::Finished && last != none) {
        visits_[last].ended |= 1ULL << item.lane;
    } else if (item.state == Item::State::AtBarrier) {
        addCall({.kind = StepKind::Wait,
                 .site = item.waitingAt,
                 .part = {static_cast<std::uint8_t>(item.lane)}});
    }
}

void WarpSteps::addCall(const LaneEvent& event) {
    Lane& lane = lanes_[event.part.lane];
    if (lane.visit == none) { // The steps that led here have been taken.
        add(enter(event.part.lane, kernel_->blocks[event.site->block], ~0ULL), event);
    } else {
        add(visits_[lane.visit], event);
    }
}

/// The block's lines and its accesses, in the order of the code.
void WarpSteps::addSteps(Visit& visit, std::vector<RecordedStep>& steps) const {
    const Block& block = *visit.block;
    std::vector<std::uint32_t> iterations;
    for (std::size_t at = 1; at < visit.position.size(); at += 2) {
        iterations.push_back(visit.position[at]);
    }
    const auto append = [&](RecordedStep recorded) {
        recorded.step.loop = block.loop;
        recorded.step.iterations = iterations;
        appendStep(steps, std::move(recorded));
    };
    auto line = block.lines.begin();
    const auto addLinesUpTo = [&](auto end) {
        for (; line < end; ++line) {
            append({{.lanes = visit.lanes, .line = *line}});
        }
    };
    std::ranges::stable_sort(visit.steps, {}, [](const auto& entry) { return entry.first; });
    for (auto& [key, recorded] : visit.steps) {
        if (const auto own = std::find(line, block.lines.end(), recorded.step.line);
            own != block.lines.end()) {
            addLinesUpTo(own);
            ++line;
        }
        std::ranges::sort(recorded.step.parts, {}, &LaneStep::lane);
        append(std::move(recorded));
    }
    addLinesUpTo(block.lines.end());
    if (visit.ended != 0) {
        const std::uint32_t last = block.lines.empty() ? 0 : block.lines.back();
        append({{.kind = StepKind::End, .lanes = visit.ended, .line = last}});
    }
}

std::vector<RecordedStep> WarpSteps::take() {
    if (!std::ranges::is_sorted(visits_, {}, &Visit::position)) {
        std::ranges::stable_sort(visits_, {}, &Visit::position);
    }
    std::vector<RecordedStep> steps;
    for (Visit& visit : visits_) {
        addSteps(visit, steps);
    }
    visits_.clear();
    index_.clear();
    for (Lane& lane : lanes_) {
        lane.visit = none;
    }
    return steps;
}

} // namespace gpulab::engine
