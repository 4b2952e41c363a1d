// Places labels beside their marks so that they cover nothing. All lengths are in pixels.
#pragma once

#include <optional>
#include <vector>

namespace gpulab {

struct Box {
    double left, bottom, right, top;

    bool overlaps(const Box& other) const {
        return left < other.right && other.left < right && bottom < other.top && other.bottom < top;
    }
};

struct LabelRequest {
    double x, y, width, height;
};

/// A label stays inside `area` and off the marks and the other labels, and off `lines` if it can.
/// One for which there is no room at all is left out.
std::vector<std::optional<Box>> placeLabels(const std::vector<LabelRequest>& requests,
                                            std::vector<Box> marks, const std::vector<Box>& lines,
                                            const Box& area);

} // namespace gpulab
