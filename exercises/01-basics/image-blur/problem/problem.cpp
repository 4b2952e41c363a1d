#include <gpulab/problem.h>

#include <array>

namespace {

constexpr int radius = 2;
constexpr int channels = 3;

using Color = std::array<std::uint8_t, channels>;

/// A striped balloon over checkered fields. x and y are in heights of the picture.
Color scene(double x, double y) {
    const double fromAxis = x - 0.5;
    const double fromEquator = y - 0.32;
    if (std::hypot(fromAxis, fromEquator) < 0.26) {
        constexpr std::array<Color, 3> stripes{{{220, 30, 40}, {255, 215, 0}, {20, 60, 190}}};
        const double halfWidth = std::sqrt(0.26 * 0.26 - fromEquator * fromEquator);
        return stripes.at(static_cast<std::size_t>(3.5 * (1 + fromAxis / halfWidth)) % 3);
    }
    if (std::abs(fromAxis) < 0.06 && y > 0.66 && y < 0.74) {
        return {120, 70, 20};
    }
    if (y > 0.5 && y <= 0.66 && std::abs(std::abs(fromAxis) - 0.05 - 0.6 * (0.66 - y)) < 0.007) {
        return {0, 0, 0};
    }
    if (std::hypot(x - 1.1, y - 0.18) < 0.09) {
        return {255, 250, 200};
    }
    if (y > 0.8) {
        const bool isDark = (static_cast<int>(12 * x) + static_cast<int>(15 * y)) % 2 == 0;
        return isDark ? Color{20, 110, 40} : Color{190, 220, 70};
    }
    return {130, 195, 250};
}

void drawScene(std::span<std::uint8_t> image, int rows, int cols) {
    auto next = image.begin();
    for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) {
            next = std::ranges::copy(scene(1.0 * col / rows, 1.0 * row / rows), next).out;
        }
    }
}

void describe(gpulab::Job& job) {
    const auto rows = static_cast<int>(job.size("rows"));
    const auto cols = static_cast<int>(job.size("cols"));
    const std::vector<std::size_t> shape{job.size("rows"), job.size("cols"), channels};
    const auto image = job.input<std::uint8_t>("image", shape);
    if (job.size("variant") == 1) {
        drawScene(image, rows, cols);
    }
    job.output<std::uint8_t>("out", shape, [=](std::size_t i) {
        const int channel = static_cast<int>(i % channels);
        const int row = static_cast<int>(i / channels) / cols;
        const int col = static_cast<int>(i / channels) % cols;
        double sum = 0;
        int count = 0;
        for (int y = std::max(row - radius, 0); y <= std::min(row + radius, rows - 1); ++y) {
            for (int x = std::max(col - radius, 0); x <= std::min(col + radius, cols - 1); ++x) {
                sum += image[(y * cols + x) * channels + channel];
                ++count;
            }
        }
        // To round either way is less than 1 off. It is just 1 if a whole mean comes out a little
        // low in float, and is then rounded down. A pixel that is left out makes up to 10.
        return gpulab::Expected{.value = sum / count, .tolerance = 1};
    });
    const double bytes = 1.0 * rows * cols * channels;
    constexpr int window = (2 * radius + 1) * (2 * radius + 1);
    job.needs({.operations = window * bytes, .bytes = 2 * bytes, .integer = true});
}

} // namespace

gpulab::Problem defineProblem() {
    return {.sizes = {"rows", "cols"},
            .cases =
                {{1, 1}, {2, 3}, {7, 5}, {1, 37}, {37, 1}, {16, 16}, {15, 17}, {67, 35}, {37, 263}},
            .countedCase = {16, 96},
            .timedCases = {{768, 1024}},
            .describe = describe,
            .pictures = {{.title = "The image", .array = "image", .sizes = {90, 120}},
                         {.title = "Blurred", .array = "out", .sizes = {90, 120}}}};
}
