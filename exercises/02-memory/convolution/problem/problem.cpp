#include <gpulab/problem.h>

namespace {

constexpr int radius = 3;
constexpr int width = 2 * radius + 1;

/// A house under the sun, from 0 for black to 1 for white. x and y are in heights of the picture.
float scene(double x, double y) {
    const auto inBox = [=](double left, double top, double right, double bottom) {
        return x >= left && x < right && y >= top && y < bottom;
    };
    if (std::hypot(x - 1.05, y - 0.22) < 0.12) {
        return 1.0F;
    }
    if (inBox(0.28, 0.62, 0.38, 0.85) || inBox(0.48, 0.58, 0.62, 0.72)) {
        return 0.1F;
    }
    if (inBox(0.2, 0.5, 0.7, 0.85)) {
        return 0.9F;
    }
    if (y < 0.5 && y - 0.22 > 0.9 * std::abs(x - 0.45)) {
        return 0.2F;
    }
    if (inBox(0.78, 0.68, 1.28, 0.85) && std::fmod(x - 0.78, 0.09) < 0.04) {
        return 0.95F;
    }
    return y > 0.8 + 0.02 * std::sin(9 * x) ? 0.3F : static_cast<float>(0.45 + 0.3 * y);
}

/// The scene, and a filter that embosses: it gives the slope downwards and a little to the right.
void drawExample(std::span<float> image, std::span<float> filter, int rows, int cols) {
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) {
            image[row * cols + col] = scene(1.0 * col / rows, 1.0 * row / rows);
        }
    }
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            filter[(dy + radius) * width + dx + radius] =
                static_cast<float>(0.05 * (dx + 3 * dy) * std::exp(-(dx * dx + dy * dy) / 4.0));
        }
    }
}

void describe(gpulab::Job& job) {
    const auto rows = static_cast<int>(job.size("rows"));
    const auto cols = static_cast<int>(job.size("cols"));
    const std::vector<std::size_t> shape{job.size("rows"), job.size("cols")};
    const auto image = job.input<float>("image", shape);
    // A random filter has no symmetry, so one that is flipped or transposed gives other results.
    const auto filter = job.input<float>("filter", {width, width});
    if (job.size("variant") == 1) {
        drawExample(image, filter, rows, cols);
    }
    job.output<float>("out", shape, [=](std::size_t i) {
        const int row = static_cast<int>(i) / cols;
        const int col = static_cast<int>(i) % cols;
        gpulab::Sum sum;
        for (int fy = 0; fy < width; ++fy) {
            for (int fx = 0; fx < width; ++fx) {
                const int y = std::clamp(row + fy - radius, 0, rows - 1);
                const int x = std::clamp(col + fx - radius, 0, cols - 1);
                sum.add(static_cast<double>(filter[fy * width + fx]) * image[y * cols + x]);
            }
        }
        return sum;
    });
    const double pixels = 1.0 * rows * cols;
    job.needs({.operations = 2 * width * width * pixels, .bytes = 8 * pixels + 4 * width * width});
}

} // namespace

gpulab::Problem defineProblem() {
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 3},
                      {1, 37},
                      {37, 1},
                      {7, 13},
                      {8, 32},
                      {16, 16},
                      {31, 33},
                      {64, 64},
                      {67, 35},
                      {263, 509}},
            .countedCase = {32, 64},
            .timedCases = {{1024, 1024}, {2048, 2048}},
            .describe = describe,
            .pictures = {{.title = "The image", .array = "image", .sizes = {240, 320}},
                         {.title = "Embossed", .array = "out", .sizes = {240, 320}}}};
}
