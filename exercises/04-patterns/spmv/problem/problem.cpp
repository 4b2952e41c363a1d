#include <gpulab/problem.h>

// The lengths depend on the sizes alone, so that every draw of a case is the same amount of work.
static std::size_t lengthOf(std::size_t row, std::size_t rows, std::size_t cols) {
    // The longest row grows with the matrix. It is then about a seventh of the counted case,
    // however far that is rounded up to the student's groups.
    if (row == rows / 2) {
        return std::min(cols, 100 + 3 * rows);
    }
    if (row % 11 < 2) {
        return 0;
    }
    const std::size_t scrambled = row * 2654435761U >> 16;
    return std::min(cols, 1 + scrambled % (row % 4 == 3 ? 120 : 24));
}

// Ascending columns, in short runs with random gaps between them.
static void scatter(gpulab::Job& job, std::span<int> row, std::size_t cols) {
    std::size_t skipped = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (i == 0 || job.random() % 4 == 0) {
            const std::size_t spare = cols - row.size() - skipped;
            skipped += job.random() % (1 + std::min(spare, 8 * spare / (row.size() - i)));
        }
        row[i] = static_cast<int>(skipped + i);
    }
}

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const auto rowStart = job.input<int>("rowStart", {rows + 1});
    rowStart[0] = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        rowStart[row + 1] = rowStart[row] + static_cast<int>(lengthOf(row, rows, cols));
    }
    const std::size_t entries = rowStart[rows];
    job.scalar("entries", rowStart[rows]);

    const auto columns = job.input<int>("columns", {entries});
    for (std::size_t row = 0; row < rows; ++row) {
        scatter(job, columns.subspan(rowStart[row], rowStart[row + 1] - rowStart[row]), cols);
    }
    const auto values = job.input<float>("values", {entries});
    const auto x = job.input<float>("x", {cols});
    job.output<float>("y", {rows}, [=](std::size_t row) {
        gpulab::Sum sum;
        for (int i = rowStart[row]; i < rowStart[row + 1]; ++i) {
            sum.add(static_cast<double>(values[i]) * x[columns[i]]);
        }
        return sum;
    });
    job.needs({.operations = 2.0 * entries,
               .bytes = 8.0 * entries + 8.0 * rows + 4.0 * std::min(cols, entries)});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 3},
                      {1, 97},
                      {37, 1},
                      {13, 17},
                      {32, 32},
                      {33, 31},
                      {64, 257},
                      {255, 64},
                      {257, 1031},
                      {4099, 20011},
                      {70001, 509}},
            .countedCase = {128, 16384},
            .timedCases = {{1 << 18, 1 << 18}},
            .describe = describe};
}
