#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const auto in = job.input<float>("in", {rows, cols});
    const auto weights = job.input<float>("weights", {cols});
    const auto weighted = [=](std::size_t i) {
        return static_cast<double>(in[i]) * weights[i % cols];
    };

    job.output<float>("shifted", {rows, cols}, [=](std::size_t i) {
        return gpulab::Sum().add(in[i]).add(weights[i % cols]);
    });
    job.output<float>("mirrored", {rows, cols}, [=](std::size_t i) {
        return gpulab::Expected{in[i / cols * cols + cols - 1 - i % cols]};
    });
    job.output<float>("slopes", {rows, cols}, [=](std::size_t i) -> gpulab::Expected {
        if (i % cols == cols - 1) {
            return {};
        }
        return gpulab::Sum().add(in[i + 1]).add(-in[i]);
    });
    job.output<float>("scaled", {rows, cols},
                      [=](std::size_t i) { return gpulab::Sum().add(weighted(i)); });
    job.output<float>("sums", {cols}, [=](std::size_t col) {
        gpulab::Sum sum;
        for (std::size_t row = 0; row < rows; ++row) {
            sum.add(in[row * cols + col]);
        }
        return sum;
    });
    job.output<float>("dots", {rows}, [=](std::size_t row) {
        gpulab::Sum sum;
        for (std::size_t col = 0; col < cols; ++col) {
            sum.add(weighted(row * cols + col));
        }
        return sum;
    });
    job.needs(
        {.operations = 6.0 * rows * cols, .bytes = 4.0 * (5 * rows * cols + 2 * cols + rows)});
}

gpulab::Problem defineProblem() {
    // The first case is small, since its printf output is the one shown. The next are small enough
    // to print from, too.
    return {.sizes = {"rows", "cols"},
            .cases = {{2, 3},
                      {1, 1},
                      {3, 37},
                      {37, 1},
                      {7, 13},
                      {16, 16},
                      {31, 33},
                      {64, 64},
                      {67, 35},
                      {263, 509}},
            .countedCase = {48, 48},
            .timedCases = {{1024, 1024}},
            .describe = describe};
}
