// A request as a grid with lane numbers in it: a row for each sector touched and a column for each
// of its words, or a row for each pass and a column for each bank.
#include "report/profile_view.h"

#include "gpu/request_cost.h"

#include <boost/algorithm/string/replace.hpp>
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

struct LaneGrid {
    std::string title, caption, columnName;
    std::uint32_t columns;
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
        titleOf(request, "global", request.cost == 1 ? "sector" : "sectors"),
        "Each number is a lane; an empty cell is fetched for nothing. + marks a word that "
        "several lanes share.",
        "word",
        words,
        {}};
    for (auto& [number, row] : sectors) {
        row.label = fmt::format("sector {}", number);
        row.wasteful = request.cost > request.leastCost && row.cells.size() < words;
        grid.rows.push_back(row);
    }
    return grid;
}

/// A word goes into the first pass of its phase in which its bank is free, or serves that word.
void addPasses(std::vector<Row>& rows, std::span<const LaneAccess> phase, const GpuModel& model) {
    const std::size_t firstRow = rows.size();
    std::map<std::uint64_t, std::vector<std::uint64_t>> wordsByBank;
    for (const LaneAccess& lane : phase) {
        for (std::uint64_t word = lane.offset / model.bankBytes;
             word * model.bankBytes < lane.offset + lane.bytes; ++word) {
            std::vector<std::uint64_t>& words = wordsByBank[word % model.banks];
            const auto pass =
                static_cast<std::size_t>(std::ranges::find(words, word) - words.begin());
            if (pass == words.size()) {
                words.push_back(word);
            }
            if (firstRow + pass == rows.size()) {
                rows.push_back({fmt::format("pass {}", rows.size() + 1), {}, pass > 0});
            }
            put(rows[firstRow + pass], word % model.banks, lane.lane);
        }
    }
}

LaneGrid bankGrid(const Request& request, const GpuModel& model, Language language) {
    LaneGrid grid{titleOf(request, language == Language::Cuda ? "shared" : "local",
                          request.cost == 1 ? "pass" : "passes"),
                  "Each number is a lane; a bank serves one word in a pass. + marks a word that is "
                  "broadcast.",
                  "bank",
                  model.banks,
                  {}};
    for (const std::vector<LaneAccess>& phase : bankPhases(request.lanes, request.store, model)) {
        addPasses(grid.rows, phase, model);
    }
    return grid;
}

std::vector<LaneGrid> gridsOf(const Profile& profile) {
    std::vector<LaneGrid> grids;
    if (!profile.worstGlobal.lanes.empty()) {
        grids.push_back(sectorGrid(profile.worstGlobal, profile.model));
    }
    if (!profile.worstLocal.lanes.empty()) {
        grids.push_back(bankGrid(profile.worstLocal, profile.model, profile.language));
    }
    return grids;
}

std::string cellText(const Row& row, std::uint32_t column, const char* empty) {
    const auto cell = row.cells.find(column);
    return cell == row.cells.end()
               ? empty
               : fmt::format("{}{}", cell->second.lane, cell->second.shared ? "+" : "");
}

std::string svgText(double x, double y, const char* style, std::string text) {
    boost::replace_all(text, "&", "&amp;");
    boost::replace_all(text, "<", "&lt;");
    boost::replace_all(text, ">", "&gt;");
    return fmt::format("  <text x=\"{}\" y=\"{}\" class=\"{}\">{}</text>\n", x, y, style, text);
}

} // namespace

std::string requestsText(const Profile& profile) {
    constexpr std::size_t shownRows = 8;
    std::string text;
    for (const LaneGrid& grid : gridsOf(profile)) {
        const int width = grid.columns > 16 ? 3 : 4;
        text += fmt::format("{}\n{:>11}", grid.title, grid.columnName);
        for (std::uint32_t column = 0; column < grid.columns; ++column) {
            text += fmt::format("{:>{}}", column, width);
        }
        for (std::size_t row = 0; row < std::min(shownRows, grid.rows.size()); ++row) {
            text += fmt::format("\n{:>11}", grid.rows[row].label);
            for (std::uint32_t column = 0; column < grid.columns; ++column) {
                text += fmt::format("{:>{}}", cellText(grid.rows[row], column, "."), width);
            }
        }
        if (grid.rows.size() > shownRows) {
            text += fmt::format("\n  and {} more", grid.rows.size() - shownRows);
        }
        text += "\n" + wrapped(grid.caption, 2) + "\n";
    }
    return text;
}

std::string requestsSvg(const Profile& profile, const std::string& page) {
    constexpr double left = 100, cellWidth = 26, cellHeight = 17;
    std::string body;
    double width = 760;
    double y = 10;
    for (const LaneGrid& grid : gridsOf(profile)) {
        width = std::max(width, left + cellWidth * grid.columns + 20);
        body +=
            svgText(20, y + 18, "title", grid.title) + svgText(20, y + 36, "caption", grid.caption);
        y += 64;
        body += svgText(20, y - 5, "caption", grid.columnName);
        for (std::uint32_t column = 0; column < grid.columns; ++column) {
            body +=
                svgText(left + (column + 0.5) * cellWidth, y - 5, "axis", std::to_string(column));
        }
        for (const Row& row : grid.rows) {
            body += svgText(20, y + 12.5, "caption", row.label);
            for (std::uint32_t column = 0; column < grid.columns; ++column) {
                const std::string lane = cellText(row, column, "");
                const double x = left + column * cellWidth;
                const char* used = row.wasteful ? "wasteful" : "useful";
                body += fmt::format(
                    "  <rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" class=\"{}\"/>\n", x, y,
                    cellWidth - 2, cellHeight - 2, lane.empty() ? "unused" : used);
                if (!lane.empty()) {
                    body += svgText(x + cellWidth / 2 - 1, y + 11.5, "lane", lane);
                }
            }
            y += cellHeight;
        }
        y += 16;
    }
    std::string svg = page;
    boost::replace_all(svg, "{width}", fmt::format("{}", width));
    boost::replace_all(svg, "{height}", fmt::format("{}", y));
    boost::replace_all(svg, "{body}", body);
    return svg;
}

} // namespace gpulab
