#include "engine/checks/unset_values.h"

#include <fmt/core.h>

namespace gpulab::engine {

void UnsetValues::unsetValue(Mark number, const Access& source) {
    const Site& site = *source.site;
    const std::string who = launch().actorName(source);
    Origin& origin = origins_[number];
    origin.place = kernel().place(site.line, "read here");
    origin.onlyCopied =
        site.operation == Operation::Copy || site.operation == Operation::AsyncCopy || site.isCopy;
    if (site.operation == Operation::Shuffle && site.hasMask) {
        origin.kind = FindingKind::BarrierDivergence;
        origin.array = std::to_string(number);
        origin.description =
            fmt::format("{} gets a value by `{}` from lane {}, which takes no part "
                        "in the call",
                        who, site.name, source.offset);
        origin.advice = "That gives any value. Let the whole warp make the call, with 0 where a "
                        "thread has nothing to add, and make the block a multiple of 32 threads.";
        return;
    }
    if (site.operation == Operation::Division || site.operation == Operation::Shuffle) {
        const bool divides = site.operation == Operation::Division;
        origin.array = std::to_string(number);
        origin.place.note = divides ? "divided here" : "read here";
        origin.description = who + (divides ? " divides an integer by zero, which gives any value"
                                            : " reads from a lane that takes no part in this call");
        origin.advice = divides ? "Test the divisor first."
                                : "Let all lanes of the sub-group make the call, and choose a lane "
                                  "that exists.";
        return;
    }
    origin.array =
        source.region != nullptr ? launch().arrayName(site, source.region) : quotedName(site.name);
    std::string what = origin.array;
    if (source.region != nullptr) {
        if (const auto [index, length] = Launch::indexOf(source); length > 1) {
            what = fmt::format("element {} of {} (which has {})", index, origin.array, length);
        }
        if (source.region->argument != nullptr && source.region->argument->buffer->isOutput) {
            origin.advice =
                "Outputs do not start as zeros. Sum in a private variable and assign it once, or " +
                std::string(launch().isCuda()
                                ? "clear all of it first with cudaMemset, whose size counts bytes."
                                : "clear the buffer first.");
        } else if (source.region->argument != nullptr && launch().isCuda()) {
            origin.advice = "cudaMalloc does not clear memory. Copy the data there or call "
                            "cudaMemset, and give both the size in bytes, not in elements.";
        }
    }
    origin.description = fmt::format("{} reads {} before anything has written it", who, what);
}

void UnsetValues::unsetUse(Mark number, const Site& site, UnsetUse use) {
    Origin& origin = origins_[number];
    if (!origin.use.empty() || (use == UnsetUse::Store && origin.inOutput) ||
        (origin.lastStore == &site && use == UnsetUse::Store)) {
        return;
    }
    origin.usedAt = kernel().place(site.line);
    origin.lastStore = &site;
    origin.inOutput |= use == UnsetUse::StoreInOutput;
    origin.onlyCopied &= site.laneBytes == 0 || site.isCopy; // Only the store of a value has lanes.
    origin.use = use == UnsetUse::Index    ? "is used as an index"
                 : use == UnsetUse::Branch ? "decides a branch"
                                           : "";
}

void UnsetValues::reachOutput(std::span<const Mark> marks) {
    for (const Mark mark : marks) {
        if (mark != setMark && origins_[mark].use.empty()) {
            origins_[mark].use = "reaches the output";
        }
    }
}

void UnsetValues::reachHost(std::span<const Mark> marks) {
    for (const Mark mark : marks) {
        if (mark != setMark && origins_[mark].use.empty() && !origins_[mark].onlyCopied) {
            origins_[mark].use = "reaches the host";
        }
    }
}

std::vector<Finding> UnsetValues::findings(const std::set<std::string>& racyArrays) const {
    std::vector<Finding> all;
    std::set<std::string> reported = racyArrays;
    for (const Origin& origin : origins_) {
        if (origin.description.empty() || origin.use.empty() ||
            !reported.insert(origin.array).second) {
            continue;
        }
        Finding finding{.kind = origin.kind,
                        .message = origin.description + ", and that value " + origin.use,
                        .places = {origin.place},
                        .advice = origin.advice};
        if (origin.usedAt.line != origin.place.line && origin.usedAt.line != 0) {
            finding.places.push_back(origin.usedAt);
            finding.places.back().note =
                origin.use == "reaches the host" ? "stored here" : origin.use + " here";
        }
        all.push_back(std::move(finding));
    }
    return all;
}

} // namespace gpulab::engine
