#include "report/figure_picture.h"

#include <fmt/format.h>

#include <array>

namespace gpulab {

namespace {

constexpr std::array colors{"#0072B2", "#D55E00", "#009E73", "#CC79A7"};

Plot plotOf(const BandwidthPanel& panel, bool terminal) {
    Plot plot{fmt::format("set title {}\nset xlabel {}\nset logscale x 2\nset format x '%.0b %BB'\n"
                          "set yrange [0:*]\nset border 3\nset offsets 0, 0, graph 0.2, 0\n",
                          gnuplotString(panel.title + (terminal ? " (GB/s)" : "")),
                          gnuplotString(panel.axis))};
    plot.settings += terminal ? "set tics nomirror scale 0\nset key outside right\n"
                              : "set ylabel 'Bandwidth (GB/s)'\nset tics nomirror out\n"
                                "set grid lt 1 lc '#e8e8e8'\nset key top center Left reverse\n";
    for (std::size_t i = 0; i < panel.lines.size(); ++i) {
        const std::string look =
            terminal ? fmt::format("lt {}", i + 1)
                     : fmt::format("lw 2 pt {} lc '{}'", 5 + 2 * i, colors[i % colors.size()]);
        plot.series.push_back(
            {fmt::format("with linespoints {} title {}", look, gnuplotString(panel.lines[i].label)),
             panel.lines[i].points});
    }
    return plot;
}

} // namespace

std::string figurePicture(const Figure& figure, PictureFormat format) {
    const bool terminal = format == PictureFormat::Terminal;
    std::vector<Plot> plots;
    plots.reserve(figure.bandwidths.size());
    for (const BandwidthPanel& panel : figure.bandwidths) {
        plots.push_back(plotOf(panel, terminal));
    }
    if (!terminal) {
        return runGnuplot(format, plots);
    }
    std::string text; // A terminal is too narrow for two side by side.
    for (const Plot& plot : plots) {
        text += runGnuplot(format, {plot}) + "\n";
    }
    return text;
}

} // namespace gpulab
