// What one warp's request costs on a modelled GPU.
#pragma once

#include "result/profile.h"

#include <span>

namespace gpulab {

struct Cost {
    std::uint32_t actual = 0, least = 0;
};

/// The sectors touched, and the fewest that could hold as many distinct bytes.
Cost sectorCost(std::span<const LaneAccess> lanes, const GpuModel& model);

/// The passes over the banks. A pass serves one word of each bank, to any number of lanes. Wide
/// accesses are served in phases of as many consecutive lanes as fill the banks: with 32 banks of
/// 4 bytes, a half-warp for 8 bytes and a quarter-warp for 16. The least is one pass a phase.
Cost bankCost(std::span<const LaneAccess> lanes, const GpuModel& model);
std::uint32_t lanesPerPhase(std::span<const LaneAccess> lanes, const GpuModel& model);

} // namespace gpulab
