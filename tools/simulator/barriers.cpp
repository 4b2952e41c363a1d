#include "simulator/barriers.h"

#include <fmt/format.h>

namespace gpulab::simulator {

void Barriers::beginGroup(const Launch& launch, std::uint32_t firstItem) {
    arrivals_.assign(launch.itemsPerGroup(), {});
    firstItem_ = firstItem;
}

void Barriers::arrive(const Item& item, const Site& site) {
    Arrival& arrival = arrivals_[item.local];
    arrival.barrier = &site;
    arrival.call = item.path.outermostCall();
    arrival.path = item.path.hash();
    if (const auto iteration = item.path.iteration(); iteration && item.local == 0) {
        repeatedByLine_[site.line] |= *iteration > 0;
    }
}

const Site* Barriers::release(const Launch& launch) {
    const auto waiting =
        std::ranges::find_if(arrivals_, [](const Arrival& a) { return a.barrier != nullptr; });
    if (waiting == arrivals_.end()) {
        return nullptr;
    }
    const auto other = std::ranges::find_if(arrivals_, [&](const Arrival& a) {
        return a.barrier != waiting->barrier || a.path != waiting->path;
    });
    // After the first, the group is out of step, and what follows is no new cause.
    if (other != arrivals_.end() && findings_.empty()) {
        report(launch, *waiting, *other);
    }
    const Site* barrier = waiting->barrier;
    for (Arrival& arrival : arrivals_) {
        arrival.barrier = nullptr;
    }
    return barrier;
}

bool Barriers::someLoopRanOnce() const {
    return std::ranges::any_of(repeatedByLine_, [](const auto& line) { return !line.second; });
}

void Barriers::report(const Launch& launch, const Arrival& one, const Arrival& other) {
    const auto name = [&](const Arrival& arrival, bool withGroup) {
        return launch.itemName(firstItem_ + static_cast<std::uint32_t>(&arrival - arrivals_.data()),
                               withGroup);
    };
    Finding finding{.kind = FindingKind::BarrierDivergence};
    const auto addPlace = [&](const Site* site, const std::string& note) {
        if (site != nullptr && site->line != 0) {
            finding.places.push_back(launch.lines.place(site->line, note));
        }
    };
    addPlace(one.barrier, name(one, false) + " waits here");
    addPlace(one.call, "called from here by " + name(one, false));
    std::string instead;
    if (other.barrier == nullptr) {
        instead = "ends without reaching it";
        addPlace(other.lastBranch, "the last turn that " + name(other, false) + " took");
    } else if (other.barrier != one.barrier) {
        instead = fmt::format("waits at another, on line {}",
                              launch.lines.place(other.barrier->line).line);
        addPlace(other.barrier, name(other, false) + " waits here");
    } else if (other.call != one.call) {
        instead = "reaches it through another call";
        addPlace(other.call, "called from here by " + name(other, false));
    } else {
        instead = "reaches it in another iteration or through another call";
    }
    finding.message =
        fmt::format("{} waits at the barrier on line {}, but {} {}", name(one, true),
                    launch.lines.place(one.barrier->line).line, name(other, false), instead);
    findings_.push_back(std::move(finding));
}

} // namespace gpulab::simulator
