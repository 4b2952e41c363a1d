// Marks in memory, and what is reported. unset_flow.cpp follows them through instructions.
#include "simulator/unset_values.h"

#include <fmt/format.h>

namespace gpulab::simulator {
namespace {

std::size_t laneOf(const Site& site, const Access& access, std::size_t byte) {
    // vload_half4 has four lanes in eight bytes, and a float3 has three in sixteen.
    return site.lanes == 1
               ? 0
               : byte / std::min<std::size_t>(site.laneBytes, access.bytes / site.lanes);
}

} // namespace

void UnsetValues::mark(const Access& access, std::uint16_t value) {
    if (access.inside()) {
        std::fill_n(access.region->unset.begin() + access.offset, access.bytes, value);
    }
}

void UnsetValues::beginGroup(const Launch& launch) {
    states_.assign(launch.itemsPerGroup(), {});
}

void UnsetValues::copy(const Launch& launch, const Item& item, const Site& site, const Access& from,
                       const Access& to) {
    if (!from.inside() || !to.inside() || from.bytes != to.bytes) {
        return mark(to, set);
    }
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(from.bytes); ++i) {
        const std::uint16_t value = from.region->unset.begin()[from.offset + i];
        to.region->unset.begin()[to.offset + i] =
            value == neverWritten ? originOf(launch, item, site, from) : value;
    }
}

UnsetValues::Taint UnsetValues::load(const Launch& launch, const Item& item, const Site& site,
                                     const Access& access) {
    Taint taint;
    if (!access.inside()) {
        return taint;
    }
    const std::uint16_t* marks = access.region->unset.begin() + access.offset;
    for (std::size_t i = 0; i < access.bytes; ++i) {
        if (marks[i] != set && laneOf(site, access, i) < site.lanes) {
            if (taint.origin == 0) {
                Access first = access;
                first.offset += static_cast<std::int64_t>(i);
                taint.origin =
                    marks[i] == neverWritten ? originOf(launch, item, site, first) : marks[i];
            }
            taint.lanes |= static_cast<std::uint16_t>(1U << laneOf(site, access, i));
        }
    }
    return taint;
}

void UnsetValues::store(const Site& site, const Access& access, Taint taint) {
    mark(access, set);
    if (taint.lanes == 0 || !access.inside()) {
        return;
    }
    std::uint16_t* marks = access.region->unset.begin() + access.offset;
    for (std::size_t i = 0; i < access.bytes; ++i) {
        marks[i] = (taint.lanes >> laneOf(site, access, i) & 1) != 0 ? taint.origin : set;
    }
    if (Origin& origin = origins_[taint.origin]; access.region->output && origin.use.empty()) {
        origin.useLine = site.line;
    }
}

std::uint16_t UnsetValues::originOf(const Launch& launch, const Item& item, const Site& site,
                                    const Access& access) {
    const std::string array = nameOf(Launch::variableOf(site, access));
    const auto number = static_cast<std::uint16_t>(std::min<std::size_t>(origins_.size(), 0xFFFF));
    const auto [entry, added] = originNumbers_.try_emplace({site.line, array}, number);
    if (added) {
        const auto [index, length] = launch.indexOf(site, access);
        const std::string what =
            length > 1 ? fmt::format("element {} of {} (which has {})", index, array, length)
                       : array;
        origins_.push_back({site.line, array,
                            fmt::format("{} reads {} before anything has written it",
                                        launch.itemName(item.number, true), what),
                            access.region->output});
    }
    return entry->second;
}

void UnsetValues::matters(Taint taint, const Site& site, const char* use) {
    if (taint.lanes != 0 && origins_[taint.origin].use.empty()) {
        origins_[taint.origin].use = use;
        origins_[taint.origin].useLine = site.line;
    }
}

std::vector<Finding> UnsetValues::finish(const Lines& lines,
                                         const std::set<std::string>& racyArrays) {
    for (Region* region : regions_.global()) {
        for (std::uint16_t& value : region->unset) {
            if (value > neverWritten && region->output && origins_[value].use.empty()) {
                origins_[value].use = "reaches the output";
            }
            value = std::min(value, neverWritten); // The numbers mean nothing in the next case.
        }
    }
    std::vector<Finding> findings;
    std::set<std::string> reported = racyArrays;
    for (const Origin& origin : origins_) {
        if (origin.use.empty() || !reported.insert(origin.array).second) {
            continue;
        }
        Finding finding{.kind = FindingKind::UninitializedValue,
                        .message = origin.description + ", and that value " + origin.use,
                        .places = {lines.place(origin.line, "read here")}};
        if (origin.useLine != origin.line && origin.useLine != 0) {
            finding.places.push_back(lines.place(origin.useLine, origin.use + " here"));
        }
        if (origin.output) {
            finding.advice = "Outputs do not start as zeros. Sum in a private variable and assign "
                             "it once, or clear the buffer first.";
        }
        findings.push_back(std::move(finding));
    }
    return findings;
}

} // namespace gpulab::simulator
