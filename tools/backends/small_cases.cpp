#include "backends/small_cases.h"

#include <cmath>
#include <map>

namespace gpulab {
namespace {

constexpr int widestTile = 4096;

/// A tile this wide may be that of a group whose work-items each take a whole cell of a matrix.
constexpr int wideTile = 256, widestCell = 32;

/// Above this many elements in the tiled sizes together, they are made ragged one at a time.
constexpr double largestGrid = 6000;

std::map<std::string, std::uint64_t> groupsOf(const std::vector<protocol::KernelUse>& launches) {
    std::map<std::string, std::uint64_t> groups;
    for (const protocol::KernelUse& use : launches) {
        groups[use.name] += use.groups;
    }
    return groups;
}

/// The largest value of one size at which some kernel still has as few groups as at 1.
int tileOf(std::size_t which, std::size_t sizeCount, const LaunchProbe& probe) {
    const auto groupsAt = [&](int value) {
        Sizes sizes(sizeCount, 1);
        sizes[which] = value;
        return groupsOf(probe(sizes));
    };
    auto least = groupsAt(1);
    auto growing = groupsAt(widestTile + 1);
    std::erase_if(growing, [&](const auto& entry) { return entry.second <= least[entry.first]; });
    // A kernel that starts only at large sizes says nothing of small ones.
    std::erase_if(growing, [&](const auto& entry) { return least[entry.first] == 0; });
    if (growing.empty()) {
        return 0;
    }
    const auto allGrew = [&](int value) {
        auto now = groupsAt(value);
        return std::ranges::all_of(
            growing, [&](const auto& entry) { return now[entry.first] != least[entry.first]; });
    };
    int low = 1;
    int high = widestTile + 1;
    // Most tiles divide the widest, and each probe may have to build the kernels anew.
    const auto& [kernel, groups] = *growing.begin();
    const auto guess = static_cast<int>(widestTile * least[kernel] / (groups - least[kernel]));
    for (const int value : {guess, guess + 1}) {
        if (low < value && value < high) {
            (allGrew(value) ? high : low) = value;
        }
    }
    while (high - low > 1) {
        const int middle = high > 4 * low ? 2 * low : (low + high) / 2;
        (allGrew(middle) ? high : low) = middle;
    }
    return low;
}

/// The elements of two sizes together that a group covers, if it does not cover so many of each.
/// That is so when a launch of one dimension covers a matrix, or the cells that it is cut into.
/// Else it is 0.
int sharedArea(const Sizes& tile, std::size_t wide, std::size_t other, const LaunchProbe& probe) {
    const bool mayHaveCells = tile[wide] >= wideTile;
    if (tile[other] < 2 || (tile[wide] != tile[other] && !mayHaveCells)) {
        return 0;
    }
    const auto groupsAt = [&](int wideValue, int otherValue) {
        Sizes sizes(tile.size(), 1);
        sizes[wide] = wideValue;
        sizes[other] = otherValue;
        return groupsOf(probe(sizes));
    };
    auto full = groupsAt(tile[wide], 1);
    for (int cell = 1; cell <= (mayHaveCells ? widestCell : 1); cell *= 2) {
        auto narrow = groupsAt(1, cell + 1);
        if (std::ranges::any_of(groupsAt(tile[wide], cell + 1), [&](const auto& entry) {
                return full[entry.first] == narrow[entry.first] && entry.second > full[entry.first];
            })) {
            return tile[wide] * cell;
        }
    }
    return 0;
}

/// Splits a shared tile into the most nearly square pair of sides that has the same area.
void splitSharedTiles(Sizes& tile, const LaunchProbe& probe) {
    for (std::size_t first = 0; first < tile.size(); ++first) {
        for (std::size_t second = first + 1; second < tile.size(); ++second) {
            const int area = tile[first] >= tile[second] ? sharedArea(tile, first, second, probe)
                                                         : sharedArea(tile, second, first, probe);
            if (area > 0) {
                tile[first] = static_cast<int>(std::sqrt(area));
                while (area % tile[first] != 0) {
                    --tile[first];
                }
                tile[second] = area / tile[first];
            }
        }
    }
}

} // namespace

SmallCases chooseSmallCases(const Problem& problem, const LaunchProbe& probe) {
    const std::size_t count = problem.sizes.size();
    SmallCases cases;
    for (std::size_t i = 0; i < count; ++i) {
        cases.tile.push_back(tileOf(i, count, probe));
    }
    splitSharedTiles(cases.tile, probe);
    const auto tiled = count - static_cast<std::size_t>(std::ranges::count(cases.tile, 0));
    // A tile is usually as deep as a group is wide. deeper() is for when it is not.
    std::uint64_t side = 16;
    for (const protocol::KernelUse& use : probe(Sizes(count, 1))) {
        side = std::clamp<std::uint64_t>(use.longestGroupSide, side, 32);
    }
    const auto depth = static_cast<int>(side);

    Sizes ragged;
    Sizes least;
    Sizes narrow;
    double grid = 1;
    for (std::size_t i = 0; i < count; ++i) {
        const int tile = cases.tile[i];
        const int odd = 1 + 2 * static_cast<int>(i); // So that no two sizes are equal.
        if (tile > 0) {
            const int span = tile * ((15 + tile) / tile); // At least 16, in whole tiles.
            ragged.push_back(count == 1 ? 2 * span + 3 : span + odd);
            grid *= ragged.back();
            cases.whole.push_back((problem.countedCase[i] + tile - 1) / tile * tile);
        } else {
            ragged.push_back((tiled > 0 ? depth : problem.countedCase[i]) + odd);
            cases.whole.push_back(problem.countedCase[i]);
        }
        least.push_back(2 + odd);
        narrow.push_back(tile > 0 ? least.back() : ragged.back());
    }
    // Groups that large are slow to simulate, so their inner sizes stay short: the deep case is
    // long.
    for (std::size_t i = 0; i < count && grid > largestGrid; ++i) {
        if (cases.tile[i] > 0) {
            cases.ragged.emplace_back(least)[i] = ragged[i];
        }
    }
    if (cases.ragged.empty()) {
        cases.ragged.push_back(ragged);
    }
    if (tiled > 0 && tiled < count) {
        cases.deep = deeper(cases, narrow);
    }
    return cases;
}

Sizes deeper(const SmallCases& cases, Sizes sizes) {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        sizes[i] = cases.tile[i] == 0 ? 2 * sizes[i] - 1 : sizes[i];
    }
    return sizes;
}

} // namespace gpulab
