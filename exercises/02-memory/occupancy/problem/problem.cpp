#include <gpulab/problem.h>

#include <memory>

static std::vector<int> levelsOf(std::span<const int> flow, std::size_t cols) {
    std::vector<int> levels(flow.size());
    for (std::size_t i = 0; i < flow.size(); ++i) {
        const int before = i % cols == 0 ? 0 : levels[i - 1];
        levels[i] = std::max(before + flow[i], 0);
    }
    return levels;
}

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    // The signs are random, so a tank runs dry now and then, and every level stays inside an int.
    const auto flow = job.input<int>("flow", {rows, cols});
    flow[0] = std::abs(flow[0]); // Even the smallest case has some water.
    const auto levels = std::make_shared<std::vector<int>>();
    job.output<int>("level", {rows, cols}, [=](std::size_t i) {
        if (levels->empty()) {
            *levels = levelsOf(flow, cols);
        }
        return gpulab::Expected{static_cast<double>((*levels)[i])};
    });
    const double cells = 1.0 * rows * cols;
    job.needs({.operations = 2 * cells, .bytes = 8 * cells, .integer = true});
}

gpulab::Problem defineProblem() {
    // The rows of the last two cases are longer than the starter's tile.
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {2, 7},
                      {37, 1},
                      {31, 17},
                      {128, 32},
                      {257, 33},
                      {1031, 15},
                      {3, 257},
                      {67, 523}},
            .countedCase = {256, 64},
            .timedCases = {{40960, 256}},
            .describe = describe};
}
