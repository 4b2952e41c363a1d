#include "gpu/request_cost.h"

#include "result/intervals.h"

#include <algorithm>
#include <bit>

namespace gpulab {
namespace {

template <typename T>
void makeDistinct(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

} // namespace

Cost sectorCost(std::span<const LaneAccess> lanes, const GpuModel& model) {
    Intervals ranges;
    std::vector<std::uint64_t> sectors;
    for (const LaneAccess& lane : lanes) {
        ranges.emplace_back(lane.offset, lane.offset + lane.bytes);
        for (std::uint64_t sector = lane.offset / model.sectorBytes;
             sector * model.sectorBytes < lane.offset + lane.bytes; ++sector) {
            sectors.push_back(sector);
        }
    }
    makeDistinct(sectors);
    const std::uint64_t bytes = coveredLength(std::move(ranges));
    return {static_cast<std::uint32_t>(sectors.size()),
            static_cast<std::uint32_t>((bytes + model.sectorBytes - 1) / model.sectorBytes)};
}

std::uint32_t lanesPerPhase(std::span<const LaneAccess> lanes, const GpuModel& model) {
    std::uint32_t width = model.bankBytes;
    for (const LaneAccess& lane : lanes) {
        width = std::max(width, std::bit_ceil(lane.bytes));
    }
    return std::max(1U, model.banks * model.bankBytes / width);
}

Cost bankCost(std::span<const LaneAccess> lanes, const GpuModel& model) {
    const std::uint32_t perPhase = lanesPerPhase(lanes, model);
    std::vector<std::pair<std::uint32_t, std::uint64_t>> words; // With their phases.
    for (const LaneAccess& lane : lanes) {
        for (std::uint64_t word = lane.offset / model.bankBytes;
             word * model.bankBytes < lane.offset + lane.bytes; ++word) {
            words.emplace_back(lane.lane / perPhase, word);
        }
    }
    makeDistinct(words);
    Cost cost;
    for (auto word = words.begin(); word != words.end(); ++cost.least) {
        std::vector<std::uint32_t> wanted(model.banks);
        for (const std::uint32_t phase = word->first; word != words.end() && word->first == phase;
             ++word) {
            ++wanted[word->second % model.banks];
        }
        cost.actual += std::ranges::max(wanted);
    }
    return cost;
}

} // namespace gpulab
