// The pictures under a lab sheet.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "course/course.h"

namespace gpulab {

struct LabPlot {
    std::string name; ///< Tells an exercise's plots apart.
    std::string caption;
    std::string svg;
};

/// If `timed` and the solution runs here: its place under this device's roof, and the problem's own
/// pictures. Otherwise the job's place under a GPU's roof, for which nothing is run.
/// @throws MachineError if gnuplot is missing.
std::vector<LabPlot> plotsOf(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                             bool timed);

} // namespace gpulab
