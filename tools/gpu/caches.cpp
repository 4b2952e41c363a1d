#include "gpu/caches.h"

#include <bit>
#include <map>

namespace gpulab {
namespace {

/// An array that is read and written is mostly so in the same places.
std::map<const void*, double> bytesByArray(const std::vector<ArrayUse>& uses, double groups,
                                           const Size3& grid) {
    std::map<const void*, double> bytes;
    for (const ArrayUse& use : uses) {
        bytes[use.array] = std::max(bytes[use.array], use.bytesOf(groups, grid));
    }
    return bytes;
}

} // namespace

std::size_t ReuseTimes::classOf(std::uint64_t time) {
    return static_cast<std::size_t>(std::bit_width(time));
}

double ReuseTimes::missedShare(double lines, std::uint64_t duration) const {
    const auto timeOf = [](std::size_t c) {
        return c <= 1 ? static_cast<double>(c) : 0.7 * std::ldexp(1.0, static_cast<int>(c));
    };
    double missed = 0;
    double all = 0;
    for (std::size_t reuse = 0; reuse <= classOf(duration); ++reuse) {
        // A use of a line is the first in a window of this length for as many windows as it has
        // been since the last use. That gives the mean number of distinct lines in a window.
        const double window = timeOf(reuse);
        double distinct = firstUses_ * window;
        for (std::size_t other = 0; other <= classOf(duration); ++other) {
            distinct += lines_[other] * std::min(timeOf(other), window);
        }
        distinct /= static_cast<double>(std::max<std::uint64_t>(duration, 1));
        // A real cache does not drop just the oldest line, so it keeps a part of what is too much.
        missed += sectors_[reuse] * (distinct > lines ? 1 - lines / distinct : 0);
        all += sectors_[reuse];
    }
    return all > 0 ? missed / all : 0;
}

double l1LinesOfGroup(const Gpu& gpu, std::uint64_t localBytes, std::uint32_t groups) {
    const Multiprocessor& room = gpu.multiprocessor;
    const double local =
        room.localIsInL1 ? static_cast<double>((localBytes + room.reservedBytes) * groups) : 0;
    return (room.l1Bytes - std::min<double>(local, room.localBytes)) / cacheLineBytes / groups;
}

double ArrayUse::bytesOf(double groups, const Size3& grid) const {
    double bytes = groupBytes;
    for (std::size_t d = 0; d < 3; ++d) {
        const double along = std::clamp(groups, 1.0, static_cast<double>(grid[d]));
        bytes *= 1 + (along - 1) * fresh.at(d);
        groups /= along;
    }
    return std::min(bytes, arrayBytes);
}

double footprintOf(const std::vector<ArrayUse>& uses, double groups, const Size3& grid) {
    std::vector<double> parts;
    for (const auto& [array, bytes] : bytesByArray(uses, groups, grid)) {
        parts.push_back(bytes);
    }
    std::ranges::sort(parts); // So that the sum does not depend on where the arrays lie.
    double sum = 0;
    for (const double bytes : parts) {
        sum += bytes;
    }
    return sum;
}

DramTraffic L2Cache::launch(const std::vector<ArrayUse>& uses, const Size3& grid, double wave) {
    const auto groups = static_cast<double>(grid.volume());
    // Groups share what they touch if they run at once, or so soon that L2 still has it.
    double sharing = std::min(wave, groups);
    while (sharing < groups &&
           footprintOf(uses, std::min(1.25 * sharing, groups), grid) <= bytes_) {
        sharing = std::min(1.25 * sharing, groups);
    }
    const std::map<const void*, double> touched = bytesByArray(uses, groups, grid);
    const bool fits = footprintOf(uses, groups, grid) <= bytes_;
    DramTraffic traffic;
    for (const ArrayUse& use : uses) {
        const auto kept = std::ranges::find(kept_, use.array, &decltype(kept_)::value_type::first);
        const double there = fits && kept != kept_.end() ? kept->second : 0;
        (use.stores ? traffic.storedBytes : traffic.loadedBytes) +=
            std::max(use.bytesOf(sharing, grid) * groups / sharing - there, 0.0);
    }
    if (!fits) {
        kept_.clear();
        return traffic;
    }
    for (const ArrayUse& use : uses) {
        kept_.remove_if([&](const auto& entry) { return entry.first == use.array; });
        kept_.emplace_front(use.array, touched.at(use.array));
    }
    double room = bytes_;
    kept_.remove_if([&](const auto& entry) { return (room -= entry.second) < 0; });
    constexpr std::size_t mostArrays = 256;
    kept_.resize(std::min(kept_.size(), mostArrays));
    return traffic;
}

} // namespace gpulab
