#include <gpulab/problem.h>

#include <memory>

namespace {

/// A plate at 20 degrees with a hot disc in it, a heater on its left edge and a cold bottom edge.
void drawPlate(std::span<float> grid, std::size_t rows, std::size_t cols) {
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t col = 0; col < cols; ++col) {
            const double x = 1.0 * col / rows;
            const double y = 1.0 * row / rows;
            const bool heater = col == 0 && y > 0.2 && y < 0.7;
            const bool disc = std::hypot(x - 0.85, y - 0.45) < 0.22;
            const float elsewhere = row == rows - 1 ? 0.0F : 20.0F;
            grid[row * cols + col] = heater || disc ? 100.0F : elsewhere;
        }
    }
}

std::vector<double> relax(std::span<const float> grid, std::size_t cols, std::size_t steps) {
    std::vector<double> now(grid.begin(), grid.end());
    std::vector<double> next = now;
    for (std::size_t step = 0; step < steps; ++step) {
        for (std::size_t line = cols; line + cols < now.size(); line += cols) {
            for (std::size_t i = line + 1; i + 1 < line + cols; ++i) {
                next[i] = (now[i - cols] + now[i + cols] + now[i - 1] + now[i + 1]) / 4;
            }
        }
        now.swap(next);
    }
    return now;
}

void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const std::size_t steps = job.size("steps");
    const auto grid = job.input<float>("grid", {rows, cols}, /*overwritable=*/true);
    if (job.size("variant") == 1) {
        drawPlate(grid, rows, cols);
    }
    // A step's roundings come to less than 4 epsilons of the largest value, in any order. Averaging
    // magnifies neither the values nor the earlier errors, so the steps' errors only add up.
    float largest = 0;
    for (const float value : grid) {
        largest = std::max(largest, std::abs(value));
    }
    const double tolerance = 4.0 * std::numeric_limits<float>::epsilon() * largest * steps;
    const auto relaxed = std::make_shared<std::vector<double>>();
    job.output<float>("result", {rows, cols}, [=](std::size_t i) {
        if (relaxed->empty()) {
            *relaxed = relax(grid, cols, steps);
        }
        return gpulab::Expected{(*relaxed)[i], tolerance};
    });
    // Each step counts as a pass over the grid, in which only the inner cells need arithmetic.
    const double inner = rows > 2 && cols > 2 ? (rows - 2.0) * (cols - 2.0) : 0;
    job.needs({.operations = 4 * inner * steps, .bytes = 8.0 * rows * cols * steps});
}

} // namespace

gpulab::Problem defineProblem() {
    const gpulab::Sizes plate{90, 120, 500};
    return {.sizes = {"rows", "cols", "steps"},
            .cases = {{1, 1, 1},
                      {3, 3, 1},
                      {4, 5, 1},
                      {4, 5, 2},
                      {5, 4, 3},
                      {1, 37, 2},
                      {37, 2, 3},
                      {7, 13, 4},
                      {8, 32, 5},
                      {31, 33, 6},
                      {34, 66, 7},
                      {67, 35, 100},
                      {263, 509, 33}},
            .countedCase = {128, 256, 8},
            .timedCases = {{2048, 2048, 7}},
            .describe = describe,
            .pictures = {
                {.title = "At the start", .array = "grid", .sizes = plate, .heat = true},
                {.title = "After 500 steps", .array = "result", .sizes = plate, .heat = true}}};
}
