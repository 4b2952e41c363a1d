// The union of half-open intervals: of times for the trace, and of bytes for the counters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpulab {

using Intervals = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

inline std::uint64_t coveredLength(Intervals intervals) {
    std::ranges::sort(intervals);
    std::uint64_t total = 0;
    std::uint64_t reached = 0;
    for (const auto& [start, end] : intervals) {
        const std::uint64_t from = std::max(start, reached);
        total += end > from ? end - from : 0;
        reached = std::max(reached, end);
    }
    return total;
}

/// Both are sorted and disjoint, and so is the result.
inline Intervals unionOf(const Intervals& a, const Intervals& b) {
    Intervals all(a.size() + b.size());
    std::ranges::merge(a, b, all.begin());
    Intervals joined;
    for (const auto& next : all) {
        if (joined.empty() || joined.back().second < next.first) {
            joined.push_back(next);
        }
        joined.back().second = std::max(joined.back().second, next.second);
    }
    return joined;
}

} // namespace gpulab
