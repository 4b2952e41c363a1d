#include "report/chart.h"

#include "report/gnuplot.h"
#include "report/labels.h"
#include "report/text.h"
#include "result/prediction.h"
#include "result/units.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <utility>

namespace gpulab {
namespace {

constexpr double pageWidth = 1100, pageHeight = 660;
constexpr Box plotArea{96, 80, 810, 612};

/// Work with no arithmetic has no place on a logarithmic axis. It is drawn as if it had this
/// intensity, where its distance from the roof is still right.
constexpr double nominalIntensity = 1.0 / 24;

/// With more marks, their labels leave the limiter to the table.
constexpr std::size_t mostLongLabels = 6;

struct Position {
    double x, y;
};

/// A point has one mark, at the intensity of its own traffic. With no time, it is on the roof.
Position markOf(const Point& point, const Roof& roof) {
    const double operations =
        point.operations > 0 ? point.operations : nominalIntensity * point.bytes;
    const double intensity = operations / point.shownBytes();
    if (point.seconds > 0) {
        return {intensity, operations / point.seconds * 1e-9};
    }
    const Point own{"", operations, point.shownBytes(), 0, point.integer};
    return {intensity, place(own, roof).attainable};
}

/// The axes depend on the roofs alone, so that pictures compare, unless a point would fall off.
struct Axes {
    Box range{1.0 / 32, INFINITY, 1024, 0};

    explicit Axes(const Chart& chart) {
        for (const Roof& roof : chart.roofs) {
            include({roof.ridge(), roof.peak() * 2});
            include({1, roof.bandwidth() * nominalIntensity});
        }
        for (const std::vector<Point>* points : {&chart.points, &chart.trail}) {
            for (const Point& point : *points) {
                include(markOf(point, chart.roofs.front()));
            }
        }
    }

    void include(Position position) {
        range = {
            std::min(range.left, std::exp2(std::floor(std::log2(position.x / 1.1)))),
            std::min(range.bottom, std::pow(10, std::floor(std::log10(position.y / 1.1)))),
            std::max(range.right, std::exp2(std::ceil(std::log2(position.x * 1.1)))),
            std::max(range.top, std::pow(10, std::ceil(2 * std::log10(position.y * 1.1)) / 2))};
    }

    Position pixel(Position position) const {
        return {
            std::lerp(plotArea.left, plotArea.right,
                      std::log(position.x / range.left) / std::log(range.right / range.left)),
            std::lerp(plotArea.bottom, plotArea.top,
                      std::log(position.y / range.bottom) / std::log(range.top / range.bottom))};
    }
};

class Drawing {
public:
    Drawing(const Chart& chart, PictureFormat format)
        : chart_(chart), format_(format), axes_(chart) {}

    std::string draw() {
        setUpPage();
        for (std::size_t i = 0; i < chart_.roofs.size(); ++i) {
            addRoof(chart_.roofs[i], i);
        }
        addLesserCeilings();
        addTrails();
        if (terminal()) {
            addLetters();
        } else {
            addPoints();
        }
        return runGnuplot(format_, {{settings_, series_}});
    }

private:
    bool terminal() const { return format_ == PictureFormat::Terminal; }

    void setUpPage() {
        const Box& r = axes_.range;
        settings_ =
            fmt::format("set logscale xy\nset xrange [{}:{}]\nset yrange [{}:{}]\n"
                        "set format y '%.12g'\nset xlabel 'Operational intensity (FLOP/byte)'\nset "
                        "title {}\nset xtics (",
                        r.left, r.right, r.bottom, r.top,
                        gnuplotString(terminal() ? chart_.title + " (GFLOP/s)" : chart_.title));
        const int stride = 2 + 2 * static_cast<int>(std::log2(r.right / r.left) / 24);
        for (int power = -60; power <= 60; power += stride) {
            settings_ +=
                fmt::format("{}'{}{:.0f}' {:e}", power > -60 ? ", " : "", power < 0 ? "1/" : "",
                            std::exp2(std::abs(power)), std::exp2(power));
        }
        settings_ += ")\n";
        if (terminal()) {
            settings_ += "set tics nomirror scale 0\nset border 3\nset key bottom right\n";
            return;
        }
        settings_ +=
            fmt::format("set ylabel 'Performance (GFLOP/s)'\nset grid lt 1 lc '#e8e8e8'\nset "
                        "border 3 lc '#555555'\nset tics nomirror out\n"
                        "set lmargin at screen {}\nset bmargin at screen {}\nset rmargin at screen "
                        "{}\nset tmargin at screen {}\n"
                        "set key at screen {},{} top left Left reverse samplen 3 spacing 1.3\n",
                        plotArea.left / pageWidth, plotArea.bottom / pageHeight,
                        plotArea.right / pageWidth, plotArea.top / pageHeight,
                        (plotArea.right + 10) / pageWidth, plotArea.top / pageHeight);
    }

    void addLine(const std::vector<Position>& corners, const std::string& style,
                 const std::string& title) {
        Series& line = series_.emplace_back();
        line.style = fmt::format("with lines {} title {}", style, gnuplotString(title));
        for (std::size_t i = 0; i < corners.size(); ++i) {
            line.points.emplace_back(corners[i].x, corners[i].y);
            const Position from = axes_.pixel(corners[i > 0 ? i - 1 : 0]);
            const Position to = axes_.pixel(corners[i]);
            for (int step = 0; step <= 200; ++step) {
                const Position at{std::lerp(from.x, to.x, step / 200.0),
                                  std::lerp(from.y, to.y, step / 200.0)};
                lines_.push_back({at.x - 1, at.y - 1, at.x + 1, at.y + 1});
            }
        }
    }

    void addRoof(const Roof& roof, std::size_t index) {
        const std::vector<Position> corners{{axes_.range.left, axes_.range.left * roof.bandwidth()},
                                            {roof.ridge(), roof.peak()},
                                            {axes_.range.right, roof.peak()}};
        const std::string rates =
            fmt::format("{} GFLOP/s, {} GB/s", roughly(roof.peak()), roughly(roof.bandwidth()));
        if (chart_.roofs.size() == 1) {
            addLine(corners, terminal() ? "lt 1" : "lw 3 lc 'black'", "Roof: " + rates);
        } else if (terminal()) {
            addLine(corners, fmt::format("lt {}", index + 1), roof.name);
        } else {
            addLine(corners,
                    fmt::format("lw 3 lc '{}' dt {}", colors[index % colors.size()], index % 5 + 1),
                    shortened(roof.name));
            series_.push_back({"with lines lc 'white' title " + gnuplotString("  " + rates),
                               {{roof.ridge(), roof.peak()}}});
        }
    }

    void addLesserCeilings() {
        const Roof& roof = chart_.roofs.front();
        std::size_t index = 0;
        for (const Ceiling& c : roof.ceilings) {
            const auto needsIt = [&](const Point& point) {
                return ceilingThatExplains(point, roof) == &c;
            };
            if (c.id == ceilings::fp32 || c.id == ceilings::memory ||
                !((chart_.allCeilings && !terminal()) ||
                  std::ranges::any_of(chart_.points, needsIt))) {
                continue;
            }
            std::vector<Position> corners{{c.rate / roof.bandwidth(), c.rate},
                                          {axes_.range.right, c.rate}};
            if (c.kind == CeilingKind::Bandwidth) {
                const double ridge = roof.peak() / c.rate;
                corners = {{axes_.range.left, axes_.range.left * c.rate},
                           {ridge, roof.peak()},
                           {std::max(ridge, roof.ridge()), roof.peak()}};
            }
            addLine(corners,
                    terminal() ? fmt::format("lt {}", chart_.roofs.size() + 1 + index)
                               : fmt::format("lw 1.3 lc '{}' dt {}", colors[index % colors.size()],
                                             2 + index % 4),
                    fmt::format("{}: {} {}", c.label, roughly(c.rate), unitOf(c)));
            ++index;
        }
    }

    /// Attempts whose traffic is not known are spread out to the left of the latest, in their
    /// order.
    void addTrails() {
        bool titled = false;
        for (const Point& point : chart_.points) {
            Series trail{terminal() ? "with points pt 'o'"
                                    : "with linespoints pt 7 ps 0.6 lw 1 lc '#888888'"};
            const auto count =
                static_cast<double>(std::ranges::count(chart_.trail, point.label, &Point::label));
            const Position now = markOf(point, chart_.roofs.front());
            for (const Point& earlier : chart_.trail) {
                if (earlier.label == point.label) {
                    const double back =
                        (count - static_cast<double>(trail.points.size())) / std::max(count, 4.0);
                    const Position position = markOf(earlier, chart_.roofs.front());
                    trail.points.emplace_back(
                        earlier.trafficBytes > 0
                            ? position.x
                            : std::max(now.x * std::exp2(-0.4 * back), axes_.range.left),
                        position.y);
                }
            }
            if (count > 0) {
                trail.points.emplace_back(now.x, now.y);
                trail.style += titled ? " notitle" : " title 'your earlier attempts'";
                titled = true;
                series_.push_back(std::move(trail));
            }
        }
    }

    /// Letters that would fall on one cell stand side by side.
    void addLetters() {
        std::vector<std::pair<Position, std::string>> cells;
        for (std::size_t i = 0; i < chart_.points.size(); ++i) {
            const Position at = markOf(chart_.points[i], chart_.roofs.front());
            const auto cell = std::ranges::find_if(cells, [&](const auto& other) {
                const Position one = axes_.pixel(at);
                const Position two = axes_.pixel(other.first);
                return std::abs(one.x - two.x) < 9 && std::abs(one.y - two.y) < 26;
            });
            if (cell == cells.end()) {
                cells.emplace_back(at, letterOf(i));
            } else {
                cell->second += letterOf(i);
            }
        }
        for (const auto& [at, letters] : cells) {
            settings_ += fmt::format("set label '{}' at {:e},{:e} front\n", letters.substr(0, 6),
                                     at.x, at.y);
        }
    }

    /// Each point has a shape and a colour. It is hollow if it has no time, and is only a bound.
    void addPoints() {
        // In gnuplot, a shape's hollow form has the number before.
        constexpr std::array filledShapes{7, 5, 9, 13, 11};
        std::vector<LabelRequest> requests;
        std::vector<Box> taken;
        std::vector<std::string> texts;
        for (std::size_t i = 0; i < chart_.points.size(); ++i) {
            const Point& point = chart_.points[i];
            const Position position = markOf(point, chart_.roofs.front());
            series_.push_back(
                {fmt::format("with points pt {} ps 1.2 lw 1.5 lc '{}' notitle",
                             filledShapes[i % filledShapes.size()] - (point.seconds > 0 ? 0 : 1),
                             colors[i % colors.size()]),
                 {{position.x, position.y}}});
            const Position at = axes_.pixel(position);
            taken.push_back({at.x - 7, at.y - 7, at.x + 7, at.y + 7});
            if (const std::string text = labelOf(point); !text.empty()) {
                texts.push_back(text);
                requests.push_back({at.x, at.y, 7.4 * static_cast<double>(displayWidth(text)), 16});
            }
        }
        explainMarks();
        const auto boxes = placeLabels(requests, taken, lines_, plotArea);
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            if (const std::optional<Box>& box = boxes[i]) {
                addLabel(texts[i], *box, {requests[i].x, requests[i].y});
            }
        }
    }

    void explainMarks() {
        const auto addToKey = [&](int shape, const std::string& text) {
            // It lies outside the axes, and so appears in the key alone.
            series_.push_back({fmt::format("with points pt {} lc '{}' title {}", shape,
                                           shape > 0 ? "black" : "white", gnuplotString(text)),
                               {{axes_.range.left / 2, axes_.range.bottom / 2}}});
        };
        const auto any = [&](const auto& test) { return std::ranges::any_of(chart_.points, test); };
        if (any([](const Point& point) { return point.isPredicted(); })) {
            addToKey(7, fmt::format("predicted (median error {:g}%)", modelErrorPercent));
        }
        if (any([](const Point& point) { return point.seconds > 0 && !point.isPredicted(); })) {
            addToKey(7, "measured");
        }
        if (any([](const Point& point) { return point.seconds > 0; })) {
            addToKey(0, "% of the most that the job allows");
        }
        if (any([](const Point& point) { return point.seconds == 0; })) {
            addToKey(6, "no time: the most it could reach");
        }
    }

    void addLabel(const std::string& text, const Box& box, Position mark) {
        const auto screen = [](Position at) {
            return fmt::format("screen {}, screen {}", at.x / pageWidth, at.y / pageHeight);
        };
        const Position nearest{std::clamp(mark.x, box.left, box.right),
                               std::clamp(mark.y, box.bottom, box.top)};
        const char* side = "center";
        if (mark.x < box.left) {
            side = "left";
        } else if (mark.x > box.right) {
            side = "right";
        }
        settings_ += fmt::format("set label {} at {} {} front\n", gnuplotString(text),
                                 screen({nearest.x, (box.bottom + box.top) / 2}), side);
        if (std::hypot(nearest.x - mark.x, nearest.y - mark.y) > 16) {
            settings_ += fmt::format("set arrow from {} to {} nohead lc '#555555' lw 0.7\n",
                                     screen(mark), screen(nearest));
        }
    }

    std::string labelOf(const Point& point) const {
        if (point.label.empty()) {
            return "";
        }
        const Placement p = place(point, chart_.roofs.front());
        std::string text = shortened(point.label);
        if (point.seconds > 0) {
            text += fmt::format(" {:.{}f}%", 100 * p.fraction, p.fraction < 0.1 ? 1 : 0);
        }
        if (point.isPredicted() && chart_.points.size() <= mostLongLabels) {
            text += ", " + point.limiter;
        }
        if (point.operations == 0) {
            text += " (no arithmetic)";
        }
        if (!p.note.empty()) {
            text += " (above the roof)";
        }
        return text;
    }

    static std::string shortened(const std::string& name) {
        return displayWidth(name) <= 34 ? name : firstColumns(name, 32) + "...";
    }

    const Chart& chart_;
    PictureFormat format_;
    Axes axes_;
    std::string settings_;
    std::vector<Series> series_;
    std::vector<Box> lines_;
};

} // namespace

std::string chartPicture(const Chart& chart, PictureFormat format) {
    std::string picture = Drawing(chart, format).draw();
    if (format != PictureFormat::Terminal) {
        return picture;
    }
    std::erase(picture, '\f');
    std::istringstream rows(printable(picture));
    picture.clear();
    for (std::string row; std::getline(rows, row);) {
        row.erase(row.find_last_not_of(' ') + 1);
        if (!row.empty()) {
            picture += row + "\n";
        }
    }
    return picture;
}

} // namespace gpulab
