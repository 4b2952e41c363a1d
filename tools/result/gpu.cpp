#include "result/gpu.h"

#include <array>

namespace gpulab {
namespace {

constexpr std::uint64_t registersOfScheduler =
    Multiprocessor::registers / Multiprocessor::schedulers;

std::uint64_t unitsIn(std::uint64_t amount, std::uint64_t unit) {
    return (amount + unit - 1) / unit;
}

} // namespace

Occupancy Gpu::occupancy(const GroupNeeds& needs) const {
    const Multiprocessor& room = multiprocessor;
    const auto fit = [](std::uint64_t all, std::uint64_t each) {
        return each > 0 ? all / each : UINT32_MAX;
    };
    const std::uint64_t warps = warpsOf(needs.items);
    const std::uint64_t registersOfWarp =
        unitsIn(std::uint64_t{needs.registers} * model.warpWidth, Multiprocessor::registerUnit) *
        Multiprocessor::registerUnit;
    // In the order of OccupancyLimit.
    const std::array<std::uint64_t, 4> groups{
        room.maxWarps / warps, room.maxGroups,
        fit(registersOfScheduler, registersOfWarp) * Multiprocessor::schedulers / warps,
        fit(room.localBytes / room.unitBytes,
            unitsIn(needs.localBytes + room.reservedBytes, room.unitBytes))};
    const auto* least = std::ranges::min_element(groups);
    return {static_cast<std::uint32_t>(*least), static_cast<double>(*least * warps) / room.maxWarps,
            static_cast<OccupancyLimit>(least - groups.begin())};
}

std::uint32_t Gpu::registersFor(std::uint64_t items, std::uint64_t groups) const {
    const std::uint64_t warps = unitsIn(warpsOf(items) * groups, Multiprocessor::schedulers);
    const std::uint64_t units = registersOfScheduler / warps / Multiprocessor::registerUnit;
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>(units * Multiprocessor::registerUnit / model.warpWidth,
                                Multiprocessor::mostRegistersOfItem));
}

} // namespace gpulab
