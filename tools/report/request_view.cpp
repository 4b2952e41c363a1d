// A request as a grid with lane numbers in it: a row for each sector touched and a column for each
// of its words, or a row for each pass and a column for each bank.
#include "report/profile_view.h"

#include "gpu/request_cost.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

struct Cell {
    std::uint32_t lane;
    bool shared; ///< Other lanes want the same word.
};

struct Row {
    std::string label;
    std::map<std::uint64_t, Cell> cells; ///< By column.
    bool wasteful = false;
};

/// With no rows, it is only its title.
struct LaneGrid {
    std::string title, caption, columnName;
    std::uint32_t columns = 0;
    std::vector<Row> rows;
};

std::string titleOf(const Request& request, const char* memory, const char* unit) {
    return oneLine(fmt::format("Worst {} request: {}:{} {} {} in {} {}, where {} would do", memory,
                               request.file, request.line, request.store ? "writes" : "reads",
                               request.array, request.cost, unit, request.leastCost));
}

void put(Row& row, std::uint64_t column, std::uint32_t lane) {
    const auto [cell, added] = row.cells.try_emplace(column, Cell{lane, false});
    cell->second.shared |= !added;
}

LaneGrid sectorGrid(const Request& request, const GpuModel& model) {
    const std::uint32_t words = std::max(1U, model.sectorBytes / 4);
    std::map<std::uint64_t, Row> sectors;
    for (const LaneAccess& lane : request.lanes) {
        for (std::uint64_t word = lane.offset / 4; word * 4 < lane.offset + lane.bytes; ++word) {
            put(sectors[word / words], word % words, lane.lane);
        }
    }
    LaneGrid grid{
        titleOf(request, "global", "sectors"),
        "Each number is a lane; an empty cell is fetched for nothing. + marks a word that "
        "several lanes share.",
        "word",
        words,
        {}};
    for (auto& [number, row] : sectors) {
        row.label = fmt::format("sector {}", number);
        row.wasteful = row.cells.size() < words;
        grid.rows.push_back(row);
    }
    return grid;
}

LaneGrid bankGrid(const Request& request, const GpuModel& model, const char* memory) {
    LaneGrid grid{titleOf(request, memory, "passes"),
                  "Each number is a lane; a bank serves one word in a pass. + marks a word that is "
                  "broadcast.",
                  "bank",
                  model.banks,
                  {}};
    for (const ServedWord& served : bankPasses(request.lanes, request.store, model)) {
        if (served.pass == grid.rows.size()) {
            grid.rows.push_back({fmt::format("pass {}", served.pass + 1), {}, served.waits});
        }
        put(grid.rows[served.pass], served.word % model.banks, served.lane);
    }
    return grid;
}

std::vector<LaneGrid> gridsOf(const Profile& profile) {
    std::vector<LaneGrid> grids;
    if (const Request& worst = profile.worstGlobal; worst.cost > worst.leastCost) {
        grids.push_back(sectorGrid(worst, profile.model));
    } else if (!worst.lanes.empty()) {
        grids.push_back(
            {"All global requests are ideal: none touches more sectors than its bytes need."});
    }
    const char* memory = profile.language == Language::Cuda ? "shared" : "local";
    if (const Request& worst = profile.worstLocal; worst.cost > worst.leastCost) {
        grids.push_back(bankGrid(worst, profile.model, memory));
    } else if (!worst.lanes.empty()) {
        grids.push_back(
            {fmt::format("All {} requests are ideal: none has a bank conflict.", memory)});
    }
    if (grids.empty()) {
        grids.push_back({fmt::format("No request to global or {} memory was counted.", memory)});
    }
    return grids;
}

std::string cellText(const Row& row, std::uint32_t column, const char* empty) {
    const auto cell = row.cells.find(column);
    return cell == row.cells.end()
               ? empty
               : fmt::format("{}{}", cell->second.lane, cell->second.shared ? "+" : "");
}

/// The columns from `first` to before `end`, each wide enough for "63+" and a space.
std::string columnsText(const LaneGrid& grid, std::uint32_t first, std::uint32_t end,
                        std::size_t shownRows) {
    const std::span rows = std::span(grid.rows).first(std::min(shownRows, grid.rows.size()));
    const std::size_t labelWidth = std::max<std::size_t>(11, rows.back().label.size() + 2);
    if (std::ranges::none_of(grid.rows, [&](const Row& row) {
            return row.cells.lower_bound(first) != row.cells.lower_bound(end);
        })) {
        return fmt::format("{:>{}}s {} to {} are not used\n", grid.columnName, labelWidth, first,
                           end - 1);
    }
    std::string text = fmt::format("{:>{}}", grid.columnName, labelWidth);
    for (std::uint32_t column = first; column < end; ++column) {
        text += fmt::format("{:>4}", column);
    }
    for (const Row& row : rows) {
        text += fmt::format("\n{:>{}}", row.label, labelWidth);
        for (std::uint32_t column = first; column < end; ++column) {
            text += fmt::format("{:>4}", cellText(row, column, "."));
        }
    }
    if (grid.rows.size() > rows.size()) {
        text += fmt::format("\n  and {} more", grid.rows.size() - rows.size());
    }
    return text + "\n";
}

/// Lays grids out one below the other, in a plot whose units are those of the picture.
class GridDrawing {
public:
    void add(const LaneGrid& grid) {
        y_ += lineHeight;
        label(margin, grid.title, "left");
        if (grid.rows.empty()) {
            y_ += cellHeight / 2;
            return;
        }
        y_ += cellHeight;
        label(margin, grid.caption, faint);
        y_ += lineHeight;
        label(margin, grid.columnName, faint);
        for (std::uint32_t column = 0; column < grid.columns; ++column) {
            label(centerOf(column), std::to_string(column), "center tc '#555555'");
        }
        for (const Row& row : grid.rows) {
            y_ += cellHeight;
            addRow(row, grid.columns);
        }
        y_ += cellHeight;
        width_ = std::max(width_, centerOf(grid.columns) + margin);
    }

    std::string picture(PictureFormat format) const {
        const PictureSize size{static_cast<int>(width_), static_cast<int>(y_ + margin)};
        Plot plot{fmt::format("set margins 0, 0, 0, 0\nunset tics\nunset border\nunset key\n"
                              "set xrange [0:{}]\nset yrange [{}:0]\n{}",
                              size.width, size.height, labels_),
                  {{"with dots lc 'white'", {{0, 0}}}}}; // gnuplot draws no labels without data.
        for (const auto& [color, centers] : cells_) {
            plot.series.push_back(
                {fmt::format("using 1:2:({}):({}) with boxxyerror fs solid noborder lc '{}'",
                             cellWidth / 2 - 1, cellHeight / 2 - 1, color),
                 centers});
        }
        return runGnuplot(format, {plot}, size);
    }

private:
    static constexpr double margin = 20, left = 150, lineHeight = 26, cellWidth = 32,
                            cellHeight = 20;
    static constexpr const char* faint = "left tc '#555555'";

    static double centerOf(std::uint32_t column) { return left + (column + 0.5) * cellWidth; }

    void label(double x, const std::string& text, const char* style) {
        labels_ +=
            fmt::format("set label {} at {}, {} front {}\n", gnuplotString(text), x, y_, style);
    }

    void addRow(const Row& row, std::uint32_t columns) {
        label(margin, row.label, faint);
        for (std::uint32_t column = 0; column < columns; ++column) {
            const std::string lane = cellText(row, column, "");
            const char* used = row.wasteful ? "#f6c7a1" : "#a9d8f3";
            cells_[lane.empty() ? "#eeeeee" : used].emplace_back(centerOf(column), y_);
            if (!lane.empty()) {
                label(centerOf(column), lane, "center");
            }
        }
    }

    double y_ = 0, width_ = 900;
    std::string labels_;
    std::map<std::string, std::vector<std::pair<double, double>>> cells_; ///< Centers, by colour.
};

} // namespace

std::string requestsText(const Profile& profile, std::size_t shownRows) {
    constexpr std::uint32_t columnsInLine = 16;
    std::string text;
    for (const LaneGrid& grid : gridsOf(profile)) {
        text += grid.title + "\n";
        for (std::uint32_t first = 0; first < grid.columns; first += columnsInLine) {
            text +=
                columnsText(grid, first, std::min(first + columnsInLine, grid.columns), shownRows);
        }
        text += wrapped(grid.caption, 2) + "\n";
    }
    return text;
}

std::string requestsPicture(const Profile& profile, PictureFormat format) {
    if (format == PictureFormat::Terminal) {
        return requestsText(profile, SIZE_MAX);
    }
    GridDrawing drawing;
    for (const LaneGrid& grid : gridsOf(profile)) {
        drawing.add(grid);
    }
    return drawing.picture(format);
}

} // namespace gpulab
