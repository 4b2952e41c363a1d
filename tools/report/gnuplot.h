// Draws with gnuplot. The script goes through gnuplot-iostream, and the program through the kit's
// own process runner, so that no shell is involved and there is a time limit.
#pragma once

#include <string>
#include <vector>

namespace gpulab {

struct Series {
    std::string style; ///< What follows the data in a `plot` command: "with lines title 'x'".
    std::vector<std::pair<double, double>> points;
};

/// Returns what gnuplot draws. @throws MachineError if gnuplot is missing or fails.
std::string runGnuplot(const std::string& settings, const std::vector<Series>& series);

/// Any text as a gnuplot string in which nothing is expanded or run.
std::string gnuplotString(const std::string& text);

} // namespace gpulab
