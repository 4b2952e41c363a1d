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

void Barriers::incident(Incident what, const Item& item, const Site& site, std::int64_t value) {
    if (!findings.empty()) {
        return;
    }
    const auto add = [&](std::string message, const char* advice) {
        findings.push_back({.kind = FindingKind::BarrierDivergence,
                            .message = std::move(message),
                            .places = {kernel().place(site.line)},
                            .advice = advice});
    };
    switch (what) {
    case Incident::CopyMismatch:
        return add("not all of a group's work-items call " + site.name +
                       " here with the same arguments",
                   "The whole group makes one copy together. Give it the start and the length of "
                   "the whole tile, and do not put it under a condition.");
    case Incident::PartialWarpBarrier:
        return add("only some of a sub-group's work-items reach this sub_group_barrier", "");
    case Incident::NotInOwnMask:
        return add(fmt::format("{} calls `{}` with the mask {:#010x}, which leaves out its own "
                               "lane, {}",
                               launch().itemName(item.local, launch().group), site.name, value,
                               item.lane),
                   "The mask has a bit for each lane that makes the call, and all give the same. "
                   "For a whole warp it is 0xffffffff.");
    case Incident::AbsentLane:
        return reportAbsentLane(item, site, value);
    case Incident::MissedGridBarrier:
        return add(launch().itemName(item.local, launch().group) +
                       " waits here for the whole grid, but another group ends without coming",
                   "Every thread of the grid must call sync() as often as the others, or a GPU "
                   "hangs. Guard the work, and not the call.");
    default:
        break;
    }
}

void Barriers::reportAbsentLane(const Item& item, const Site& site, std::int64_t value) {
    const auto lane = static_cast<std::uint32_t>(value % 256);
    const Item& other = launch().items[item.local - item.lane + lane];
    const std::string otherName = launch().itemName(other.local);
    Finding finding{
        .kind = FindingKind::BarrierDivergence,
        .places = {kernel().place(site.line, launch().itemName(item.local) + " waits here")},
        .advice = "Every lane in the mask must make the call, with that same mask, or "
                  "a GPU may hang or give any value. Let the whole warp make it and "
                  "guard only the loads and stores, or get the mask from "
                  "__ballot_sync ahead of the branch."};
    std::string instead = "ends without making it";
    if (other.state != Item::State::Finished && other.waitingAt != nullptr) {
        const std::uint32_t line = other.waitingAt->line;
        instead = other.waitingAt == &site
                      ? "gives it another mask"
                      : fmt::format("waits on line {}", kernel().lines[line].line);
        if (line != site.line) {
            finding.places.push_back(kernel().place(line, otherName + " waits here"));
        }
    }
    if (!site.name.starts_with(
            "__")) { // It is a cooperative group's, and the student wrote no mask.
        finding.message = fmt::format("{} calls `{}`, but {}, which belongs to the same tile, {}",
                                      launch().itemName(item.local, launch().group), site.name,
                                      otherName, instead);
        finding.advice = "All threads of the tile must make the call together, or a GPU may hang "
                         "or give any value. Guard only the loads and stores.";
        return findings.push_back(std::move(finding));
    }
    finding.message = fmt::format("{} calls `{}` with the mask {:#010x}, but lane {} of that mask, "
                                  "{}, {}",
                                  launch().itemName(item.local, launch().group), site.name,
                                  value >> 8, lane, otherName, instead);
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
