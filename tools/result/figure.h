// What `gpulab show` draws.
#pragma once

#include <array>
#include <optional>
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

/// The elements of an output that the judge does not accept, by their row-major indices.
struct Differences {
    std::vector<std::size_t> wrong, unwritten;
};

struct ImagePanel {
    std::string title;
    bool heat = false;
    std::size_t rows = 0, cols = 0;
    std::vector<double> values;             ///< Row-major. Those that were not written are NaN.
    std::optional<Differences> differences; ///< Only an output has them.
    /// Red, green and blue from 0 to 1, if it is in colour. The values are then their means.
    std::vector<std::array<double, 3>> colors;
};

/// One command of a timeline.
struct Bar {
    std::string kind; ///< "kernel", "upload" or "download".
    std::size_t queue = 0;
    double startSeconds = 0, endSeconds = 0;
};

struct Figure {
    std::vector<ImagePanel> images;
    std::vector<Bar> timeline;
    std::vector<BandwidthPanel> bandwidths;
    std::vector<std::string> notes; ///< What is left out, and why.

    bool empty() const { return images.empty() && timeline.empty() && bandwidths.empty(); }
};

} // namespace gpulab
