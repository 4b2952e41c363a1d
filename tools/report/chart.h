// A roofline as a table, as numbers and as a picture.
#pragma once

#include "report/gnuplot.h"
#include "roofline/roof.h"

namespace gpulab {

struct Chart {
    std::string title;
    std::vector<Roof> roofs; ///< The points are placed under the first.
    std::vector<Point> points;
    /// A student's earlier attempts, the oldest first. Each has the label of its latest point.
    std::vector<Point> trail;
    bool allCeilings = false; ///< If not, only those are drawn that explain a mark.
};

std::string chartTable(const Chart& chart);
std::string chartCsv(const Chart& chart);

/// @throws MachineError if gnuplot is missing or fails.
std::string chartPicture(const Chart& chart, PictureFormat format);

/// "GB/s", "GOP/s" or "GFLOP/s".
const char* unitOf(const Ceiling& ceiling);

/// A point's letter in the table and in the terminal's picture.
std::string letterOf(std::size_t index);

/// A quoted cell that a spreadsheet will not take for a formula.
std::string csvCell(const std::string& text);

} // namespace gpulab
