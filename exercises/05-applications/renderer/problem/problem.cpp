#include <gpulab/problem.h>

#include <array>
#include <numbers>

namespace {

constexpr std::size_t channels = 3;

struct Scene {
    int rows = 0;
    int cols = 0;
    std::span<float> circles;
    std::span<float> colors;

    std::size_t count() const { return circles.size() / 4; }

    void set(std::size_t i, std::array<int, 3> circle, std::array<double, 4> color) const {
        std::ranges::copy(circle, circles.subspan(4 * i).begin());
        circles[4 * i + 3] = 0;
        std::ranges::copy(color, colors.subspan(4 * i).begin());
    }

    /// Calls `visit` with the index of each pixel that circle `i` covers.
    void forEachPixel(std::size_t i, const auto& visit) const {
        const auto x = static_cast<int>(circles[4 * i]);
        const auto y = static_cast<int>(circles[4 * i + 1]);
        const auto radius = static_cast<int>(circles[4 * i + 2]);
        for (int row = std::max(y - radius, 0); row < std::min(y + radius, rows); ++row) {
            for (int col = std::max(x - radius, 0); col < std::min(x + radius, cols); ++col) {
                // The sum of the squares ends in .5, so it never ties with the radius squared.
                const double dx = col + 0.5 - x;
                const double dy = row + 0.5 - y;
                if (dx * dx + dy * dy < 1.0 * radius * radius) {
                    visit(static_cast<std::size_t>(row) * cols + col);
                }
            }
        }
    }
};

/// The circles stay small beside a large image, so that a tile can ignore most of them on the
/// counted case as at full size. The draw of integers is never counted, and has some huge ones.
void scatterCircles(gpulab::Job& job, const Scene& scene) {
    const auto below = [&](int limit) { return static_cast<int>(job.random() % limit); };
    const int side = std::max(scene.rows, scene.cols);
    for (std::size_t i = 0; i < scene.count(); ++i) {
        const bool isHuge = job.exact() && i % 32 == 2;
        const int radius = 1 + below(isHuge ? std::min(side, 512) : std::clamp(side / 16, 16, 32));
        const int margin = radius / 2; // A centre may lie this far outside the image.
        const int x = below(scene.cols + 2 * margin + 1) - margin;
        const int y = below(scene.rows + 2 * margin + 1) - margin;
        scene.set(
            i, {x, y, radius},
            {below(256) / 255.0, below(256) / 255.0, below(256) / 255.0, (10 + below(60)) / 100.0});
    }
}

/// A flower, laid from its rim inwards, in which a circle out of its turn is easy to see.
void arrangeFlower(const Scene& scene) {
    constexpr double turn = 2 * std::numbers::pi;
    const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
    for (std::size_t i = 0; i < scene.count(); ++i) {
        const auto seed = static_cast<double>(scene.count() - i);
        const double out = std::sqrt(seed / static_cast<double>(scene.count()));
        const double angle = seed * turn / (std::numbers::phi * std::numbers::phi);
        const double distance = 0.62 * scene.cols * out;
        const auto tint = [&](double shift) {
            return 0.5 + 0.5 * std::cos(turn * (0.9 * out + shift) + 0.7 * std::sin(seed));
        };
        scene.set(i,
                  {whole(scene.cols / 2.0 + distance * std::cos(angle)),
                   whole(scene.rows / 2.0 + distance * std::sin(angle)),
                   whole(scene.cols * (0.025 + 0.045 * out))},
                  {tint(0), tint(-1 / 3.0), tint(1 / 3.0), 0.6});
    }
}

/// Paints one circle after another on white.
std::vector<gpulab::Expected> paint(const Scene& scene) {
    // A blend rounds at most four times, and no value in it is above 1. It never enlarges an
    // earlier error, so the errors at worst add up. That also holds from the front to the back.
    constexpr double ofBlend = 4 * std::numeric_limits<float>::epsilon();
    // No alpha is below 0.1, so what lies under 160 circles shows by less than one rounding.
    constexpr double ofAllBlends = 160 * ofBlend;
    std::vector<gpulab::Expected> image(channels * scene.rows * scene.cols,
                                        {.value = 1, .tolerance = ofBlend});
    for (std::size_t i = 0; i < scene.count(); ++i) {
        const double alpha = scene.colors[4 * i + 3];
        scene.forEachPixel(i, [&](std::size_t pixel) {
            for (std::size_t channel = 0; channel < channels; ++channel) {
                gpulab::Expected& shade = image[channels * pixel + channel];
                shade.value = alpha * scene.colors[4 * i + channel] + (1 - alpha) * shade.value;
                shade.tolerance = std::min(shade.tolerance + ofBlend, ofAllBlends);
            }
        });
    }
    return image;
}

void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const std::size_t n = job.size("n");
    const Scene scene{static_cast<int>(rows), static_cast<int>(cols),
                      job.input<float>("circles", {n, 4}), job.input<float>("colors", {n, 4})};
    if (job.size("variant") == 1) {
        arrangeFlower(scene);
    } else {
        scatterCircles(job, scene);
    }

    // Many runs compare nothing, so the picture is painted only when it is first asked for.
    const auto image = std::make_shared<std::vector<gpulab::Expected>>();
    job.output<float>("image", {rows, cols, channels}, [=](std::size_t i) {
        if (image->empty()) {
            *image = paint(scene);
        }
        return (*image)[i];
    });

    // A pixel that a circle covers takes 6 operations to test, and 9 to blend.
    double covered = 0;
    for (std::size_t i = 0; i < n; ++i) {
        scene.forEachPixel(i, [&](std::size_t) { ++covered; });
    }
    job.needs({.operations = 15 * covered, .bytes = 32.0 * n + 12.0 * rows * cols});
}

} // namespace

gpulab::Problem defineProblem() {
    // One pixel meets more circles than local memory has room for indices.
    const gpulab::Sizes pile{1, 1, 13001};
    return {
        .sizes = {"rows", "cols", "n"},
        .cases = {{2, 3, 1},
                  {7, 5, 9},
                  {1, 37, 7},
                  {37, 1, 33},
                  {16, 16, 256},
                  {15, 17, 257},
                  {67, 35, 255},
                  {83, 131, 521},
                  pile},
        .countedCase = {192, 192, 96},
        .timedCases = {{512, 512, 2048}},
        .describe = describe,
        .pictures = {{.title = "A flower of circles", .array = "image", .sizes = {240, 320, 400}}},
        .safetyCases = {pile}};
}
