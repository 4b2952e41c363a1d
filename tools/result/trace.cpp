#include "result/trace.h"

namespace gpulab {
namespace {

bool names(const Finding& finding, const SourceLocation& line) {
    return std::ranges::any_of(finding.places, [&](const SourceLocation& place) {
        return place.file == line.file && place.line == line.line;
    });
}

/// A trace of the very finding, if there is one.
const GroupTrace* traceOf(std::span<const GroupTrace> traces, const Finding& finding) {
    const GroupTrace* found = nullptr;
    for (const GroupTrace& trace : traces) {
        if (trace.shows(finding) && (found == nullptr || trace.focus.kind == finding.kind)) {
            found = &trace;
        }
    }
    return found;
}

/// A copy of a request's trace in which the finding's main line runs, with its focus on the
/// costliest step of that line.
std::optional<GroupTrace> traceThrough(std::span<const GroupTrace> traces, const Finding& finding) {
    const auto rank = [](const TraceStep& step) {
        return std::pair(step.cost - step.leastCost, step.isAccess());
    };
    const Finding main{.places = {finding.places.front()}};
    for (const GroupTrace& trace : traces) {
        if (!trace.focus.isRequest()) {
            continue;
        }
        const TraceStep* best = nullptr;
        for (const TraceStep& step : trace.steps) {
            if (names(main, trace.lines.at(step.line)) &&
                (best == nullptr || rank(step) > rank(*best))) {
                best = &step;
            }
        }
        if (best != nullptr) {
            GroupTrace moved = trace;
            moved.focus.step = static_cast<std::uint32_t>(best - trace.steps.data());
            moved.focus.line = best->line;
            return moved;
        }
    }
    return std::nullopt;
}

/// How much more than the least its focus costs, and then how much.
std::pair<double, std::uint32_t> wasteOf(const GroupTrace& trace) {
    const TraceStep& step = trace.steps.at(trace.focus.step);
    if (!trace.focus.isRequest()) {
        return {0, 0};
    }
    return {static_cast<double>(std::max(step.cost, 1U)) / std::max(step.leastCost, 1U), step.cost};
}

} // namespace

bool GroupTrace::shows(const Finding& found) const {
    const bool fits = focus.isRequest() ? focus.kind == found.kind : caseName == found.caseName;
    return fits && names(found, lines.at(focus.line));
}

std::vector<LaneAccess> accessesOf(const TraceStep& step) {
    std::vector<LaneAccess> lanes;
    lanes.reserve(step.parts.size());
    for (const LaneStep& part : step.parts) {
        if (!part.strays) {
            lanes.push_back({part.lane, static_cast<std::uint64_t>(part.offset), step.bytes});
        }
    }
    return lanes;
}

std::optional<GroupTrace> chooseTrace(std::span<const GroupTrace> traces,
                                      std::span<const Finding> findings) {
    for (const Finding& finding : findings) {
        std::optional<GroupTrace> chosen;
        if (const GroupTrace* own = traceOf(traces, finding)) {
            chosen = *own;
        } else if (!finding.places.empty()) {
            chosen = traceThrough(traces, finding);
        }
        if (chosen) {
            chosen->finding = finding;
            return chosen;
        }
    }
    const auto costliest = std::ranges::max_element(traces, {}, wasteOf);
    if (costliest == traces.end() || !costliest->focus.isRequest()) {
        return std::nullopt;
    }
    return *costliest;
}

} // namespace gpulab
