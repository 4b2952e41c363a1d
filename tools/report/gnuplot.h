// Draws with gnuplot. The script goes through gnuplot-iostream, and the program through the kit's
// own process runner, so that no shell is involved and there is a time limit.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
inline constexpr std::array colors{"#0072B2", "#D55E00", "#009E73",
                                   "#CC79A7", "#E69F00", "#56B4E9"};

struct Series {
    std::string style; ///< What follows the data in a `plot` command: "with lines title 'x'".
    std::vector<std::pair<double, double>> points;
    std::vector<std::vector<double>> rows; ///< In the place of the points, for more columns.
};

struct Plot {
    std::string settings;
    std::vector<Series> series;
};

enum class PictureFormat : std::uint8_t { Terminal, Svg, Png, Pdf };

/// By the ending of a file's name, in either case.
std::optional<PictureFormat> pictureFormatOf(const std::string& file);

/// In the units of an SVG, of which a PDF has 100 to the inch. A PNG has twice as many dots.
struct PictureSize {
    int width = 1100, height = 660;
};

/// Returns the plots, drawn side by side. @throws MachineError if gnuplot is missing or fails.
std::string runGnuplot(PictureFormat format, const std::vector<Plot>& plots, PictureSize size = {});

/// Any text as a gnuplot string in which nothing is expanded or run.
std::string gnuplotString(const std::string& text);

} // namespace gpulab
