// What `gpulab show` draws.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace gpulab {

struct Line {
    std::string label;
    std::vector<std::pair<double, double>> points;
};

/// Gigabytes a second against `axis`.
struct BandwidthPanel {
    std::string title, axis;
    std::vector<Line> lines;
};

struct Figure {
    std::vector<BandwidthPanel> bandwidths;
    std::vector<std::string> notes; ///< What is left out, and why.

    bool empty() const { return bandwidths.empty(); }
};

} // namespace gpulab
