#include "judge/access_advice.h"

#include "gpu/request_cost.h"
#include "result/units.h"

#include <fmt/format.h>

#include <bit>
#include <optional>

namespace gpulab {
namespace {

/// The lanes of a request, as runs in each of which the addresses are one stride apart.
struct AccessPattern {
    std::uint64_t bytes = 0;    ///< Of one lane.
    std::uint64_t stride = 0;   ///< In bytes, up or down. It is 0 if lanes share an address.
    std::uint32_t laneStep = 1; ///< More than 1 if idle lanes lie between the working ones.
    std::size_t longestRun = 1; ///< In lanes.
    std::vector<std::uint64_t> runStarts; ///< The lowest offset of each.

    bool hasGaps() const { return stride > bytes; }
};

std::uint64_t distanceBetween(std::uint64_t a, std::uint64_t b) {
    return std::max(a, b) - std::min(a, b);
}

/// Nothing unless at least half of all neighbours lie the same distance apart.
std::optional<AccessPattern> accessPatternOf(const std::vector<LaneAccess>& lanes) {
    AccessPattern pattern{
        .bytes = lanes[0].bytes, .stride = lanes[0].bytes, .runStarts = {lanes[0].offset}};
    if (lanes.size() == 1) {
        return pattern;
    }
    using Step = std::pair<std::uint64_t, std::uint32_t>;
    const auto stepTo = [&](std::size_t i) {
        return Step(distanceBetween(lanes[i].offset, lanes[i - 1].offset),
                    lanes[i].lane - lanes[i - 1].lane);
    };
    std::map<Step, std::size_t> votes;
    for (std::size_t i = 1; i < lanes.size(); ++i) {
        ++votes[stepTo(i)];
    }
    const auto usual =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    if (2 * usual->second < lanes.size()) {
        return std::nullopt;
    }
    std::tie(pattern.stride, pattern.laneStep) = usual->first;
    for (std::size_t i = 1, run = 1; i < lanes.size(); ++i) {
        if (stepTo(i) == usual->first) {
            pattern.longestRun = std::max(pattern.longestRun, ++run);
            pattern.runStarts.back() = std::min(pattern.runStarts.back(), lanes[i].offset);
        } else {
            run = 1;
            pattern.runStarts.push_back(lanes[i].offset);
        }
    }
    return pattern;
}

/// An access of another width than 4 bytes may be of several elements, so it counts in bytes.
std::string lengthText(std::uint64_t bytes, const AccessPattern& pattern) {
    return pattern.bytes == 4 && bytes % 4 == 0 ? counted(bytes / 4, "element")
                                                : counted(bytes, "byte");
}

/// Such as "On line 7, neighbouring work-items read `tile`".
std::string whoDoesWhat(const Request& request, const std::string& who) {
    return fmt::format("On line {}, {} {} {}", request.line, who, request.store ? "write" : "read",
                       request.array);
}

std::string strideText(const Request& request, const AccessPattern& pattern) {
    return fmt::format("{} {} apart", whoDoesWhat(request, "neighbouring work-items"),
                       lengthText(pattern.stride, pattern));
}

/// Whether the line has had three strides, each twice the last, as the rounds of a tree have.
bool strideDoubles(const WastefulRequests& seen, const AccessPattern& pattern) {
    return pattern.hasGaps() && std::has_single_bit(pattern.stride) &&
           (seen.strides & seen.strides >> 1 & seen.strides >> 2) != 0;
}

std::string treeAdvice(const Request& request, const std::string& effect) {
    return fmt::format(
        "{} at a stride that doubles or halves from one round to the next, {}. Use sequential "
        "addressing: let work-item i combine elements i and i + d, and halve d in each round. "
        "Neighbouring work-items "
        "then take neighbouring elements.",
        whoDoesWhat(request, "neighbouring work-items"), effect);
}

constexpr const char* interleavingCure = "let work-item i take elements i, i + n, i + 2n and so "
                                         "on, where n is the number of work-items that share them";

std::string globalStrideAdvice(const Request& request, const AccessPattern& pattern,
                               const GpuModel& model) {
    const std::string effect =
        fmt::format("so a warp moves {} sectors of {} bytes where {} would do", request.cost,
                    model.sectorBytes, request.leastCost);
    if (pattern.laneStep > 1 && pattern.stride == pattern.laneStep * pattern.bytes) {
        return fmt::format("{}, but only one in {} takes part, {}. Give the work to neighbouring "
                           "work-items, and let them take neighbouring elements.",
                           whoDoesWhat(request, "the work-items"), pattern.laneStep, effect);
    }
    const std::string seen = strideText(request, pattern) + ", " + effect;
    constexpr std::uint64_t largestStruct = 64;
    if (pattern.stride <= largestStruct) {
        return fmt::format("{}. If that is one field of an array of structs, give each field an "
                           "array of its own. If each "
                           "work-item has a short run of elements, {}.",
                           seen, interleavingCure);
    }
    if (request.groupWidth == 1) {
        return seen + ". A group is only 1 wide in dimension 0, so a warp runs down a column. Make "
                      "it wider, and let dimension 0 run along a row.";
    }
    if (request.groupWidth > 0) {
        return seen + ". They walk down a column. Swap the roles of the dimensions, so that "
                      "dimension 0 runs along a row. If that only moves "
                      "the stride to another access, as in a transpose, turn a tile round in local "
                      "memory.";
    }
    return fmt::format(
        "{}. Each has a row or a long run to itself. Let them go through it side by side: {}.",
        seen, interleavingCure);
}

/// For lanes that lie side by side within each run.
std::string globalRunsAdvice(const Request& request, const AccessPattern& pattern,
                             const GpuModel& model) {
    const std::uint64_t runBytes = pattern.stride * (pattern.longestRun - 1) + pattern.bytes;
    if (pattern.runStarts.size() > 1 && runBytes < model.sectorBytes) {
        const char* cure = "Let more neighbouring work-items take neighbouring elements.";
        if (pattern.stride == 0) {
            cure = "Let the group load these values side by side into local memory, and read them "
                   "there.";
        } else if (request.groupWidth == pattern.longestRun) {
            cure = "Make the group wider in dimension 0, so that a row of it covers whole sectors.";
        }
        return fmt::format("{} in {} places, and use only {} in each, but a GPU moves whole "
                           "sectors of {} bytes. {}",
                           whoDoesWhat(request, "a warp's work-items"), pattern.runStarts.size(),
                           counted(runBytes, "byte"), model.sectorBytes, cure);
    }
    for (const std::uint64_t start : pattern.runStarts) {
        if (start % model.sectorBytes != 0) {
            return fmt::format(
                "{} side by side, but begin {} into a sector of {}, so the sectors at the ends are "
                "partly wasted. "
                "Let each warp begin at a multiple of {} from the array's start: look for an "
                "offset in the index, or rows whose length is no such multiple.",
                whoDoesWhat(request, "neighbouring work-items"),
                counted(start % model.sectorBytes, "byte"), model.sectorBytes,
                lengthText(model.sectorBytes, pattern));
        }
    }
    return "";
}

struct Padding {
    std::uint64_t bytes = 0;
    std::uint32_t passes = 0;
};

/// Tries each padding of rows of that length, and returns the least of those that do best.
Padding bestPadding(const Request& request, std::uint64_t rowBytes, const GpuModel& model) {
    const std::uint64_t unit = std::max(request.lanes[0].bytes, model.bankBytes);
    Padding best{0, request.cost};
    for (std::uint64_t bytes = unit; bytes < std::uint64_t{model.banks} * model.bankBytes;
         bytes += unit) {
        std::vector<LaneAccess> lanes = request.lanes;
        for (LaneAccess& lane : lanes) {
            lane.offset += lane.offset / rowBytes * bytes;
        }
        if (const std::uint32_t passes = bankCost(lanes, request.store, model).actual;
            passes < best.passes) {
            best = {bytes, passes};
        }
    }
    return best;
}

/// Empty if no padding helps.
std::string paddingCure(const Request& request, const AccessPattern& pattern,
                        std::uint64_t rowBytes, const GpuModel& model) {
    const Padding padding = rowBytes > 0 ? bestPadding(request, rowBytes, model) : Padding();
    if (padding.bytes == 0) {
        return "";
    }
    return fmt::format(
        " If the array has rows of {}, pad each by {}: this request then takes {} {}.",
        lengthText(rowBytes, pattern), lengthText(padding.bytes, pattern), padding.passes,
        padding.passes == 1 ? "pass" : "passes");
}

} // namespace

std::string sectorAdvice(const WastefulRequests& seen, const GpuModel& model) {
    const Request& request = seen.worst;
    if (request.lanes.empty()) {
        return "";
    }
    const std::optional<AccessPattern> pattern = accessPatternOf(request.lanes);
    if (!pattern) {
        return fmt::format("{} at scattered places, with no one stride, and touch {} sectors where "
                           "{} would do. If each walks a stretch of its own, let neighbouring "
                           "work-items take neighbouring entries instead. If the index comes from "
                           "the data, order the data so that neighbours get nearby indices.",
                           whoDoesWhat(request, "a warp's work-items"), request.cost,
                           request.leastCost);
    }
    if (strideDoubles(seen, *pattern)) {
        return treeAdvice(request, "so most of each sector that a warp moves is wasted");
    }
    return pattern->hasGaps() ? globalStrideAdvice(request, *pattern, model)
                              : globalRunsAdvice(request, *pattern, model);
}

std::string bankAdvice(const WastefulRequests& seen, const GpuModel& model) {
    const Request& request = seen.worst;
    if (request.lanes.empty()) {
        return "";
    }
    const std::string effect = fmt::format(
        "so several want different words of one bank, and take turns: {} passes where {} would do",
        request.cost, request.leastCost);
    const std::optional<AccessPattern> pattern = accessPatternOf(request.lanes);
    if (!pattern || (!pattern->hasGaps() && pattern->runStarts.size() == 1)) {
        return fmt::format("{} at scattered places, {}. Word w lies in bank w % {}. Arrange the "
                           "array so that the words that a warp wants at once are neighbours.",
                           whoDoesWhat(request, "a warp's work-items"), effect, model.banks);
    }
    if (strideDoubles(seen, *pattern)) {
        return treeAdvice(request, "so several want different words of one bank, and take turns") +
               fmt::format(" If the pairs are fixed, as in a scan, keep word w at w + w / {}.",
                           model.banks);
    }
    if (!pattern->hasGaps()) {
        const std::uint64_t apart = distanceBetween(pattern->runStarts[0], pattern->runStarts[1]);
        const std::string cure = paddingCure(request, *pattern, apart, model);
        return fmt::format("{} in {} places that lie {} apart, {}.{}",
                           whoDoesWhat(request, "a warp's work-items"), pattern->runStarts.size(),
                           lengthText(apart, *pattern), effect,
                           cure.empty() ? " Let a whole warp take neighbouring words." : cure);
    }
    const std::string seenText = strideText(request, *pattern) + ", " + effect + ".";
    const bool isColumn =
        pattern->stride % (std::uint64_t{model.banks} * model.bankBytes) == 0 ||
        (request.groupWidth > 0 && pattern->stride >= request.groupWidth * model.bankBytes);
    if (const std::string cure =
            isColumn ? paddingCure(request, *pattern, pattern->stride, model) : "";
        !cure.empty()) {
        return seenText + " That is how a column of a tile lies." + cure +
               " Or let dimension 0 run along a row.";
    }
    return fmt::format("{} Let neighbouring work-items take neighbouring words, which is called "
                       "sequential addressing: {}.",
                       seenText, interleavingCure);
}

} // namespace gpulab
