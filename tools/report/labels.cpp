#include "report/labels.h"

#include <algorithm>
#include <cmath>

namespace gpulab {

std::vector<std::optional<Box>> placeLabels(const std::vector<LabelRequest>& requests,
                                            std::vector<Box> marks, const std::vector<Box>& lines,
                                            const Box& area) {
    constexpr int directions[][2] = {{1, 0},  {-1, 0}, {0, -1},  {0, 1},
                                     {1, -1}, {1, 1},  {-1, -1}, {-1, 1}};
    std::vector<std::optional<Box>> placed;
    for (const LabelRequest& request : requests) {
        std::optional<Box> best;
        double bestCost = INFINITY;
        for (int gap = 10; gap < 160; gap += 8) {
            for (const auto& [across, up] : directions) {
                const double x = request.x + across * (gap + request.width / 2);
                const double y = request.y + up * (gap + request.height / 2);
                const Box box{x - request.width / 2, y - request.height / 2, x + request.width / 2,
                              y + request.height / 2};
                const auto hit = [&](const Box& other) { return box.overlaps(other); };
                const double cost = gap + (std::ranges::any_of(lines, hit) ? 45 : 0);
                if (cost < bestCost && box.left >= area.left && box.right <= area.right &&
                    box.bottom >= area.bottom && box.top <= area.top &&
                    std::ranges::none_of(marks, hit)) {
                    best = box;
                    bestCost = cost;
                }
            }
        }
        if (best) {
            marks.push_back(*best);
        }
        placed.push_back(best);
    }
    return placed;
}

} // namespace gpulab
