#include "engine/checks/barriers.h"

#include <fmt/core.h>

namespace gpulab::engine {

void Barriers::barrier(const Site& site, Fences /*fences*/) {
    const std::vector<Item>& items = launch().items;
    const Item& first = *std::ranges::find(items, &site, &Item::waitingAt);
    if (first.block->depth > 0) {
        repeated_[site.line] |= first.passes[first.block->depth].iteration > 0;
    }
    const std::uint64_t path = first.path;
    const auto other = std::ranges::find_if(
        items, [&](const Item& item) { return item.waitingAt != &site || item.path != path; });
    if (other != items.end() && findings.empty()) {
        report(first, *other);
    }
}

void Barriers::incident(Incident what, const Item& /*item*/, const Site& site,
                        std::int64_t /*value*/) {
    if (!findings.empty() ||
        (what != Incident::CopyMismatch && what != Incident::PartialWarpBarrier)) {
        return;
    }
    Finding finding{.kind = FindingKind::BarrierDivergence, .places = {kernel().place(site.line)}};
    if (what == Incident::CopyMismatch) {
        finding.message =
            "not all of a group's work-items call " + site.name + " here with the same arguments";
        finding.advice = "The whole group makes one copy together. Give it the start and the "
                         "length of the whole tile, and do not put it under a condition.";
    } else {
        finding.message = "only some of a sub-group's work-items reach this sub_group_barrier";
    }
    findings.push_back(std::move(finding));
}

void Barriers::endLaunch() {
    for (const auto& [line, repeated] : repeated_) {
        repeatedInCase_[{kernel().lines[line].file, kernel().lines[line].line}] |= repeated;
    }
}

bool Barriers::someLoopRanOnce() const {
    return std::ranges::any_of(repeatedInCase_, [](const auto& line) { return !line.second; });
}

void Barriers::report(const Item& one, const Item& other) {
    const std::string oneName = launch().itemName(one.local);
    const std::string otherName = launch().itemName(other.local);
    Finding finding{.kind = FindingKind::BarrierDivergence};
    const auto addPlace = [&](std::uint32_t line, const std::string& note) {
        if (line != 0) {
            finding.places.push_back(kernel().place(line, note));
        }
    };
    const Site& here = *one.waitingAt;
    const Site* there = other.waitingAt;
    addPlace(here.line, oneName + " waits here");
    addPlace(here.callLine, "called from here by " + oneName);
    std::string instead = "reaches it in another iteration";
    if (there == nullptr) {
        instead = "ends without reaching it";
        addPlace(other.lastBranchLine, "the last turn that " + otherName + " took");
    } else if (there->line == here.line && there != &here && there->callLine != 0) {
        instead = "reaches it through another call";
        addPlace(there->callLine, "called from here by " + otherName);
    } else if (there != &here) {
        instead = fmt::format("waits at another, on line {}", kernel().lines[there->line].line);
        addPlace(there->line, otherName + " waits here");
    }
    finding.message = fmt::format("{} waits at {} on line {}, but {} {}",
                                  launch().itemName(one.local, launch().group),
                                  here.operation == Operation::Barrier ? "the barrier" : here.name,
                                  kernel().lines[here.line].line, otherName, instead);
    findings.push_back(std::move(finding));
}

} // namespace gpulab::engine
