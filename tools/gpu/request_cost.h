// What one warp's request costs on a modelled GPU. A request names each of its lanes once, in any
// order, and their numbers are below 64. The model's sizes are powers of two.
#pragma once

#include "result/profile.h"

#include <span>

namespace gpulab {

struct Cost {
    std::uint32_t actual = 0, least = 0;
};

/// The sectors touched, and the fewest that could hold as many distinct bytes.
Cost sectorCost(std::span<const LaneAccess> lanes, const GpuModel& model);

/// The passes over the banks. A pass serves one word of each bank, to any number of lanes. The
/// least is one pass for each of the request's bankPhases().
Cost bankCost(std::span<const LaneAccess> lanes, bool store, const GpuModel& model);

/// The parts of a local request that are served one after another. Only accesses of one phase can
/// conflict.
///
/// A phase has as many consecutive lanes as fill the banks: with 32 banks of 4 bytes, that is 32
/// lanes for 4 bytes, 16 for 8 bytes and 8 for 16 bytes. Loads have two exceptions:
/// - On NVIDIA a phase has twice the lanes if every lane shares its address with lane^1, or every
///   lane with lane^2. A partner that is not active counts as sharing.
/// - On AMD a phase of 16-byte loads has two runs of four lanes, such as 0-3 and 20-23.
///
/// No instruction moves more than 16 bytes, or a size that is not a power of two. Such an access is
/// cut into the largest equal pieces that one can move, and each piece has phases of its own.
std::vector<std::vector<LaneAccess>> bankPhases(std::span<const LaneAccess> lanes, bool store,
                                                const GpuModel& model);

/// A word that a lane wants, and the pass in which it is served.
struct ServedWord {
    std::uint32_t lane = 0;
    std::uint64_t word = 0; ///< Its offset, in words of a bank.
    std::uint32_t pass = 0; ///< From 0, over all the phases.
    bool waits = false;     ///< Whether that is not the first pass of its phase.
};

/// A word goes into the first pass of its phase in which its bank is free, or serves that word.
std::vector<ServedWord> bankPasses(std::span<const LaneAccess> lanes, bool store,
                                   const GpuModel& model);

} // namespace gpulab
