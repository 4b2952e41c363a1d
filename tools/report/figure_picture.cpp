#include "report/figure_picture.h"

#include "report/text.h"
#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gpulab {

namespace {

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

/// The least and the greatest finite value, which differ.
std::pair<double, double> rangeOf(const ImagePanel& panel) {
    double least = INFINITY;
    double most = -least;
    for (const double value : panel.values) {
        if (std::isfinite(value)) {
            least = std::min(least, value);
            most = std::max(most, value);
        }
    }
    if (least > most) {
        return {0, 1};
    }
    return {least, most > least ? most : least + 1 + std::abs(least)};
}

Plot plotOf(const ImagePanel& panel) {
    const auto [least, most] = rangeOf(panel);
    Plot plot{fmt::format("set title {}\nset size ratio -1\nunset tics\nunset key\nset xrange "
                          "[-0.5:{}]\nset yrange [{}:-0.5]\nset cbrange [{}:{}]\n{}\n",
                          gnuplotString(panel.title), static_cast<double>(panel.cols) - 0.5,
                          static_cast<double>(panel.rows) - 0.5, least, most,
                          panel.heat ? "set cbtics\nset palette defined (0 '#000004', 1 '#57106e', "
                                       "2 '#bc3754', 3 '#f98e09', 4 '#fcffa4')"
                                     : "set palette gray\nunset colorbox"),
              {{panel.colors.empty() ? "with image" : "with rgbimage"}}};
    for (std::size_t i = 0; i < panel.values.size(); ++i) {
        const std::size_t row = i / panel.cols;
        std::vector element{static_cast<double>(i % panel.cols), static_cast<double>(row)};
        if (panel.colors.empty()) {
            element.push_back(std::isfinite(panel.values[i]) ? panel.values[i] : least);
        } else {
            for (const double channel : panel.colors[i]) {
                element.push_back(channel > 0 ? std::round(255 * std::min(channel, 1.0)) : 0);
            }
        }
        plot.series[0].rows.push_back(std::move(element));
    }
    return plot;
}

std::string titleOf(const Differences& differences) {
    const auto& [wrong, unwritten] = differences;
    if (unwritten.empty()) {
        return wrong.empty() ? "Differences: none"
                             : fmt::format("Differences: {} wrong", wrong.size());
    }
    return fmt::format("Differences: {}{} never written",
                       wrong.empty() ? "" : fmt::format("{} wrong, ", wrong.size()),
                       unwritten.size());
}

/// The output in pale greys, with its bad elements in colour. One element may be smaller than a dot
/// of the picture, so each also gets a mark of a fixed size, which is larger the fewer they are.
Plot plotOf(const ImagePanel& panel, const Differences& differences) {
    const auto [least, most] = rangeOf(panel);
    const auto cols = static_cast<double>(panel.cols), rows = static_cast<double>(panel.rows);
    const double border = 0.5 + 0.02 * std::max(cols, rows); // Faults are most often at an edge.
    Plot plot{
        fmt::format("set title {}\nset size ratio -1\nunset tics\nunset border\nunset colorbox\n"
                    "set key outside bottom center horizontal Left reverse samplen 1\n"
                    "set xrange [{}:{}]\nset yrange [{}:{}]\nset cbrange [0:3]\n"
                    "set palette defined (0 '#c8c8c8', 1 '#f0f0f0', 2 '{}', 3 '{}')\n",
                    gnuplotString(titleOf(differences)), -border, cols - 1 + border,
                    rows - 1 + border, -border, colors[1], colors[0]),
        {{"with image notitle"}}};
    for (std::size_t i = 0; i < panel.values.size(); ++i) {
        const std::size_t row = i / panel.cols;
        const double level = (panel.values[i] - least) / (most - least);
        plot.series[0].rows.push_back({static_cast<double>(i % panel.cols),
                                       static_cast<double>(row), std::isfinite(level) ? level : 0});
    }
    const std::size_t count = differences.wrong.size() + differences.unwritten.size();
    const auto mark = [&](const std::vector<std::size_t>& indices, double level, const char* color,
                          const char* name) {
        constexpr std::size_t mostMarks = 2000;
        Series marks{fmt::format("with points pt 5 ps {} lc '{}' title '{}'",
                                 count <= 30 ? 0.8 : 0.3, color, name)};
        for (std::size_t i = 0; i < indices.size(); ++i) {
            std::vector<double>& element = plot.series[0].rows[indices[i]];
            element[2] = level;
            if (i % (indices.size() / mostMarks + 1) == 0) {
                marks.points.emplace_back(element[0], element[1]);
            }
        }
        if (!indices.empty()) {
            plot.series.push_back(marks);
        }
    };
    mark(differences.wrong, 2, colors[1], "wrong");
    mark(differences.unwritten, 3, colors[0], "never written");
    return plot;
}

/// The columns of an image that one character stands for. It stands for twice as many rows.
std::size_t columnsPerCharacter(const ImagePanel& panel) {
    return (panel.cols + 71) / 72;
}

/// A character shows the worst of its elements, so that no fault falls between two.
std::string textOf(const ImagePanel& panel, const Differences& differences) {
    std::string text = titleOf(differences) + "\n";
    if (differences.wrong.empty() && differences.unwritten.empty()) {
        return text;
    }
    const std::size_t step = columnsPerCharacter(panel);
    std::vector<std::string> lines((panel.rows - 1) / (2 * step) + 1,
                                   std::string((panel.cols - 1) / step + 1, '.'));
    for (const auto& [indices, mark] :
         {std::pair{&differences.unwritten, '?'}, {&differences.wrong, '#'}}) {
        for (const std::size_t i : *indices) {
            lines[i / panel.cols / (2 * step)][i % panel.cols / step] = mark;
        }
    }
    for (const std::string& line : lines) {
        text += "|" + line + "|\n";
    }
    return text +
           fmt::format(". right   # wrong   ? never written   (each mark is the worst of {}x{})\n",
                       2 * step, step);
}

/// gnuplot draws no image in a terminal.
std::string textOf(const ImagePanel& panel) {
    constexpr std::string_view shades = " .:-=+*#%@";
    const auto [least, most] = rangeOf(panel);
    const std::size_t step = columnsPerCharacter(panel);
    std::string text = oneLine(panel.title) + "\n";
    for (std::size_t row = 0; row < panel.rows; row += 2 * step) {
        text += '|';
        for (std::size_t col = 0; col < panel.cols; col += step) {
            const double level = (panel.values[row * panel.cols + col] - least) / (most - least);
            text += std::isfinite(level) ? shades[static_cast<std::size_t>(level * 9.99)] : '?';
        }
        text += "|\n";
    }
    return text;
}

constexpr std::array barKinds{"upload", "kernel", "download"};

double endOf(const std::vector<Bar>& bars) {
    return std::max(std::ranges::max(bars, {}, &Bar::endSeconds).endSeconds, 1e-9);
}

std::size_t queuesOf(const std::vector<Bar>& bars) {
    return std::min<std::size_t>(std::ranges::max(bars, {}, &Bar::queue).queue, 31) + 1;
}

Plot plotOf(const std::vector<Bar>& bars) {
    Plot plot{fmt::format(
        "set title 'Commands, by their events'\nset xlabel 'Milliseconds'\nset xrange [0:{}]\nset "
        "yrange [{}:-0.9]\nset ytics 0, 1 scale 0\nset format y 'queue %.0f'\nset border 1\nset "
        "xtics nomirror out\nset grid x lt 1 lc '#e8e8e8'\nset key top center horizontal Left "
        "reverse\nset style fill solid border lc 'white'\n",
        1e3 * endOf(bars), static_cast<double>(queuesOf(bars)) - 0.4)};
    for (std::size_t k = 0; k < barKinds.size(); ++k) {
        Series series{fmt::format("using 1:2:3:(0.3) with boxxyerror lc '{}' title '{}'", colors[k],
                                  barKinds[k])};
        for (const Bar& bar : bars) {
            if (bar.kind == barKinds[k]) {
                series.rows.push_back({500 * (bar.startSeconds + bar.endSeconds),
                                       static_cast<double>(bar.queue),
                                       500 * (bar.endSeconds - bar.startSeconds)});
            }
        }
        if (!series.rows.empty()) {
            plot.series.push_back(series);
        }
    }
    return plot;
}

std::string textOf(const std::vector<Bar>& bars) {
    constexpr std::size_t width = 84;
    std::vector<std::string> lanes(queuesOf(bars), std::string(width, '.'));
    const double end = endOf(bars);
    const auto column = [&](double seconds) {
        return std::min(static_cast<std::size_t>(seconds / end * width), width - 1);
    };
    for (const Bar& bar : bars) {
        for (std::size_t i = column(bar.startSeconds);
             i <= column(bar.endSeconds) && bar.queue < lanes.size(); ++i) {
            lanes[bar.queue][i] = bar.kind == "kernel" ? '#' : bar.kind[0];
        }
    }
    std::string text = "u: upload   #: kernel   d: download\n";
    for (std::size_t queue = 0; queue < lanes.size(); ++queue) {
        text += fmt::format("queue {:<2}  {}\n", queue, lanes[queue]);
    }
    return text + fmt::format("{:10}0{:>{}}\n", "", secondsText(end), width - 1);
}

/// One panel below the other, since a terminal is too narrow for two side by side.
std::string textOf(const Figure& figure) {
    std::string text;
    for (const ImagePanel& panel : figure.images) {
        text += textOf(panel) + "\n";
        if (panel.differences) {
            text += textOf(panel, *panel.differences) + "\n";
        }
    }
    if (!figure.timeline.empty()) {
        text += textOf(figure.timeline);
    }
    for (const BandwidthPanel& panel : figure.bandwidths) {
        text += runGnuplot(PictureFormat::Terminal, {plotOf(panel, true)}) + "\n";
    }
    return text;
}

} // namespace

std::string figurePicture(const Figure& figure, PictureFormat format) {
    if (format == PictureFormat::Terminal) {
        return textOf(figure);
    }
    std::vector<Plot> plots;
    plots.reserve(2 * figure.images.size() + figure.bandwidths.size() + 1);
    for (const ImagePanel& panel : figure.images) {
        plots.push_back(plotOf(panel));
        if (panel.differences) {
            plots.push_back(plotOf(panel, *panel.differences));
        }
    }
    if (!figure.timeline.empty()) {
        plots.push_back(plotOf(figure.timeline));
    }
    for (const BandwidthPanel& panel : figure.bandwidths) {
        plots.push_back(plotOf(panel, false));
    }
    return runGnuplot(format, plots);
}

} // namespace gpulab
