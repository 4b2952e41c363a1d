#include "compare/patterns.h"

#include "problem/poison.h"
#include "result/units.h"

#include <fmt/format.h>

#include <ranges>

namespace gpulab {
namespace {

struct MarkGrid {
    const std::vector<Mark>& marks;
    std::size_t columns;
    std::size_t rows = marks.size() / columns;

    bool right(std::size_t row, std::size_t column) const {
        return marks[row * columns + column] == Mark::Right;
    }
};

bool allOf(std::size_t count, const auto& test) {
    for (std::size_t i = 0; i < count; ++i) {
        if (!test(i)) {
            return false;
        }
    }
    return true;
}

std::string poisonPattern(const Instance& instance, const JobArray& output,
                          std::span<const std::byte> got, std::size_t firstBad) {
    const detail::ElementType type = output.info.type;
    const std::uint64_t bits = bitsAt(got, type, firstBad);
    if (bits == poisonBits(type, outputPoison, true) && bits != poisonBits(type, outputPoison)) {
        return "the kernel adds to the output, which does not start as zeros";
    }
    for (std::size_t i = 0; i < instance.arrays().size(); ++i) {
        if (sizeOf(type) > 1 && (bits == poisonBits(type, guardPoison(i), true) ||
                                 bits == poisonBits(type, guardPoison(i)))) {
            return "values were read from outside `" + instance.arrays()[i].info.name + "`";
        }
    }
    return "";
}

/// The right elements form a rectangle in the top left corner. A few others may be right by chance.
std::string cornerPattern(const MarkGrid& grid, std::size_t bad) {
    std::size_t height = 0;
    std::size_t width = 0;
    for (std::size_t rows = 1, limit = grid.columns; rows <= grid.rows && limit > 0; ++rows) {
        std::size_t run = 0;
        while (run < limit && grid.right(rows - 1, run)) {
            ++run;
        }
        limit = run;
        if (rows * limit > height * width) {
            height = rows;
            width = limit;
        }
    }
    // "Only" must be true: a stencil whose border alone is right has a right last row too.
    const bool border = height < grid.rows && width > 1 && grid.right(grid.rows - 1, 0) &&
                        grid.right(grid.rows - 1, 1) && grid.right(grid.rows - 1, grid.columns - 1);
    if (border || height * width < 4 || bad * 10 < (grid.marks.size() - height * width) * 9) {
        return "";
    }
    if (grid.rows == 1) {
        return fmt::format("only the first {} are right", width);
    }
    const auto oneTile = [](std::size_t side, std::size_t whole) {
        return side == whole || side <= 64;
    };
    if (height < grid.rows && width < grid.columns && oneTile(height, grid.rows) &&
        height == width) {
        return fmt::format("only the first tile, of {}x{}, is right", height, width);
    }
    return fmt::format("only the first {} and {} are right", counted(height, "row"),
                       counted(width, "column"));
}

} // namespace

std::string patternOf(const Instance& instance, const JobArray& output,
                      std::span<const std::byte> got, const std::vector<Mark>& marks) {
    const MarkGrid grid{marks, output.info.shape.empty() ? 1 : output.info.shape.back()};
    const std::size_t count = marks.size();
    const auto value = [&](std::size_t i) { return elementAt(got, output.info.type, i); };
    const auto firstBad = static_cast<std::size_t>(
        std::ranges::find_if(marks, [](Mark mark) { return mark != Mark::Right; }) - marks.begin());
    if (allOf(count - firstBad,
              [&](std::size_t i) { return marks[firstBad + i] == Mark::Unwritten; })) {
        return firstBad == 0
                   ? "nothing was written"
                   : fmt::format("the tail, from element {} on, was never written", firstBad);
    }
    if (std::string pattern = poisonPattern(instance, output, got, firstBad); !pattern.empty()) {
        return pattern;
    }
    if (allOf(count, [&](std::size_t i) { return value(i) == 0; })) {
        return "the output is all zeros";
    }
    if (grid.rows > 1 && grid.columns > 1 && allOf(count, [&](std::size_t i) {
            return agrees(value(i % grid.columns * grid.rows + i / grid.columns),
                          output.reference(i));
        })) {
        return "the result is transposed, with rows and columns swapped";
    }
    return cornerPattern(grid,
                         count - static_cast<std::size_t>(std::ranges::count(marks, Mark::Right)));
}

std::string mapOf(const detail::ArrayInfo& info, const std::vector<Mark>& marks) {
    if (marks.size() == 1) {
        return "";
    }
    const MarkGrid grid{marks, info.shape.back()};
    const std::size_t cellHeight = (grid.rows + 11) / 12;
    const std::size_t cellWidth = (grid.columns + 63) / 64;
    std::vector<std::vector<Mark>> cells(
        (grid.rows + cellHeight - 1) / cellHeight,
        std::vector<Mark>((grid.columns + cellWidth - 1) / cellWidth));
    for (std::size_t i = 0; i < marks.size(); ++i) {
        Mark& cell = cells[i / grid.columns / cellHeight][i % grid.columns / cellWidth];
        cell = std::max(cell, marks[i]);
    }
    std::string text = "\n";
    for (const std::vector<Mark>& row : cells) {
        for (const Mark mark : row) {
            text += ".?#"[static_cast<int>(mark)];
        }
        text += '\n';
    }
    text += ". right   # wrong   ? never written";
    if (cellHeight * cellWidth > 1) {
        text += fmt::format("   (each mark is the worst of {}x{})", cellHeight, cellWidth);
    }
    return text + "\n";
}

} // namespace gpulab
