#include <gpulab/problem.h>

/// An F and a disc on a slope, from 0 for black to 1 for white. No mirror or turn leaves it as it
/// is. x and y are in heights of the picture.
static float sign(double x, double y) {
    const bool stem = x >= 0.2 && x < 0.35 && y >= 0.15 && y < 0.85;
    const bool arms =
        x >= 0.2 && ((x < 0.75 && y >= 0.15 && y < 0.3) || (x < 0.6 && y >= 0.45 && y < 0.58));
    if (stem || arms) {
        return 1.0F;
    }
    return std::hypot(x - 1.05, y - 0.68) < 0.185 ? 0.75F : static_cast<float>(0.25 * x + 0.1 * y);
}

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const auto in = job.input<float>("in", {rows, cols});
    if (job.size("variant") == 1) {
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t col = 0; col < cols; ++col) {
                in[row * cols + col] = sign(1.0 * col / rows, 1.0 * row / rows);
            }
        }
    }
    job.output<float>("out", {cols, rows}, [=](std::size_t i) {
        return gpulab::Expected{in[i % rows * cols + i / rows]};
    });
    job.needs({.bytes = 8.0 * rows * cols});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 3},
                      {1, 37},
                      {37, 1},
                      {7, 13},
                      {32, 32},
                      {31, 33},
                      {64, 64},
                      {65, 97},
                      {128, 32},
                      {509, 263}},
            .countedCase = {64, 64},
            .timedCases = {{2048, 2048}, {4096, 4096}},
            .describe = describe,
            .pictures = {{.title = "in", .array = "in", .sizes = {100, 140}},
                         {.title = "out", .array = "out", .sizes = {100, 140}}}};
}
