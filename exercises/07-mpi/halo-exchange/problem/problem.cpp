#include <gpulab/problem.h>

#include <memory>

namespace {

void describe(gpulab::Job& job) {
    const std::size_t nx = job.size("nx");
    const std::size_t ny = job.size("ny");
    const std::size_t nz = job.size("nz");
    const std::size_t steps = job.size("steps");
    const std::size_t ranks = job.size("ranks");
    if (std::min({nx, ny, nz}) < (ranks == 4 ? 2 : ranks)) {
        throw std::invalid_argument("each rank needs at least one cell in each dimension");
    }
    const auto start = job.input<double>("start", {nz + 2, ny + 2, nx + 2});

    const std::size_t row = nx + 2;
    const std::size_t plane = row * (ny + 2);
    const auto padded = [=](std::size_t i) {
        return (i / (nx * ny) + 1) * plane + (i / nx % ny + 1) * row + i % nx + 1;
    };
    const auto solved = std::make_shared<std::vector<double>>();
    const auto solve = [=] {
        std::vector<double> u(start.begin(), start.end());
        std::vector<double> next = u;
        for (std::size_t step = 0; step < steps; ++step) {
            for (std::size_t line = 0; line < ny * nz; ++line) {
                for (std::size_t i = padded(line * nx), end = i + nx; i < end; ++i) {
                    next[i] = (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] + u[i - plane] +
                               u[i + plane]) /
                              6;
                }
            }
            u.swap(next);
        }
        return u;
    };
    job.output<double>("result", {nz, ny, nx}, [=](std::size_t i) {
        if (solved->empty()) {
            *solved = solve();
        }
        // Averaging does not magnify an error, and no value is above 9.
        return gpulab::Expected{(*solved)[padded(i)],
                                9 * 8 * std::numeric_limits<double>::epsilon() * steps};
    });
    const double updates = 1.0 * nx * ny * nz * steps;
    job.needs({.operations = 6 * updates, .bytes = 16 * updates});
}

} // namespace

gpulab::Problem defineProblem() {
    // For each number of ranks, the sums of the sizes cut each dimension in turn.
    return {.sizes = {"ranks", "nx", "ny", "nz", "steps"},
            .cases = {{1, 1, 1, 1, 1},
                      {1, 4, 3, 5, 2},
                      {2, 5, 3, 4, 1},
                      {2, 4, 7, 2, 2},
                      {2, 3, 4, 7, 3},
                      {3, 3, 3, 3, 2},
                      {3, 4, 8, 4, 3},
                      {3, 5, 5, 7, 4},
                      {4, 5, 7, 3, 3},
                      {4, 4, 5, 7, 2},
                      {4, 7, 2, 5, 5},
                      {4, 21, 17, 19, 7}},
            .countedCase = {4, 9, 7, 5, 4},
            .timedCases = {{2, 160, 160, 160, 4}},
            .describe = describe};
}
