#include "judge/occupancy_budget.h"

#include "result/units.h"

#include <fmt/format.h>

namespace gpulab {
namespace {

std::string adviceOnLimit(const KernelTime& kernel) {
    switch (kernel.occupancy.limit) {
    case OccupancyLimit::Registers:
        return fmt::format("Registers are the limit: each work-item takes about {}. Keep fewer "
                           "values alive at a time, as by giving each work-item fewer results.",
                           kernel.registers);
    case OccupancyLimit::LocalMemory:
        return fmt::format("Local memory is the limit: each group takes {}. Use less of it, or let "
                           "more work-items share it.",
                           bytesText(static_cast<double>(kernel.localBytes)));
    case OccupancyLimit::Groups:
        return "A multiprocessor takes no more groups than that, however small they are. Make them "
               "larger.";
    case OccupancyLimit::Grid:
        return "The launch has too few groups to fill the GPU. Let their number grow with the "
               "input.";
    case OccupancyLimit::Warps:
        break;
    }
    return "A multiprocessor takes only whole groups, and one more of this size would not fit. "
           "Choose a size such as 128 or 256, which leaves no room unused.";
}

} // namespace

std::optional<Finding> checkOccupancy(double budget, const KernelTime& kernel) {
    const Occupancy& occupancy = kernel.occupancy;
    if (occupancy.fraction >= budget) {
        return std::nullopt;
    }
    return Finding{.kind = FindingKind::LowOccupancy,
                   .message = fmt::format(
                       "kernel '{}' has an occupancy of {:.3g}%, with {} of {} on a "
                       "multiprocessor, and the budget is at least {:g}%",
                       kernel.name, 100 * occupancy.fraction, counted(occupancy.groups, "group"),
                       counted(kernel.groupSize, "work-item"), 100 * budget),
                   .places = {{"kernel.cl", 0}},
                   .advice = adviceOnLimit(kernel)};
}

} // namespace gpulab
