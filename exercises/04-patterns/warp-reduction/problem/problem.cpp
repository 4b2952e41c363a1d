#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    // The first draw has only 18 different scores, so most of its rows have a tie.
    const auto scores = job.input<int>("scores", {rows, cols});
    const auto rowAt = [=](std::size_t row) { return scores.subspan(row * cols, cols); };

    // However long the rows are, the very last score decides one.
    scores.back() = std::ranges::max(rowAt(rows - 1)) + 1;
    // In every second row all scores are negative, so that a zero from an empty lane would win. The
    // second draw needs all 32 bits.
    const int scale = job.exact() ? 1 : 1000003;
    for (std::size_t row = 0; row < rows; ++row) {
        const int offset = row % 2 == 0 ? 0 : -1100;
        for (int& score : rowAt(row)) {
            score = (score + offset) * scale;
        }
    }

    job.output<int>("best", {rows}, [=](std::size_t row) {
        return gpulab::Expected{static_cast<double>(std::ranges::max(rowAt(row)))};
    });
    job.output<int>("winner", {rows}, [=](std::size_t row) {
        const std::span<int> all = rowAt(row);
        return gpulab::Expected{static_cast<double>(std::ranges::max_element(all) - all.begin())};
    });
    const double count = 1.0 * rows * cols;
    job.needs({.operations = count, .bytes = 4 * count + 8.0 * rows, .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 7},
                      {37, 1},
                      {13, 31},
                      {64, 32},
                      {131, 33},
                      {67, 101},
                      {1031, 5},
                      {5, 1031}},
            .countedCase = {256, 64},
            .timedCases = {{65536, 64}},
            .describe = describe};
}
