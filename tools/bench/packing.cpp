#include "backends/backend.h"
#include "bench/bench.h"
#include "ranks/launcher.h"

#include <fmt/format.h>

#include <sstream>

namespace gpulab::bench {

void benchPacking(const Kit& kit) {
    if (const auto reason = mpiBackend().skipReason(kit, Stage::Build)) {
        return fmt::print("packing: SKIPPED: {}\n", (*reason));
    }
    const ScratchFolder scratch;
    const ProcessResult outcome =
        runCommand(ranks::onRanks(2, {kit.helper("gpulab-bench-packing")}, scratch.path()));
    if (!outcome.succeeded()) {
        throw std::runtime_error("the ranks failed: " + outcome.output);
    }
    std::istringstream lines(outcome.output);
    double ours = 0;
    double peer = 0;
    for (std::string name; lines >> ours >> peer >> std::ws && std::getline(lines, name);) {
        printRatio(name, ours * 1e3, peer * 1e3, "ms", {0, 1.1});
    }
}

} // namespace gpulab::bench
