#include <gpulab/problem.h>

#include <numeric>

namespace {

constexpr int mostGiB = 9;

void describe(gpulab::Job& job) {
    const std::size_t platforms = job.size("platforms");
    const std::size_t devices = job.size("devices");
    const auto machine = job.input<int>("machine", {devices, 5});
    for (std::size_t i = 0; i < devices; ++i) {
        const auto row = machine.subspan(5 * i);
        row[0] = static_cast<int>((i + 1) * platforms / (devices + 1)); // Some platforms have none.
        row[1] = static_cast<int>(job.random() % 4);                    // 2 and 3 are GPUs.
        row[2] = 4 << job.random() % 3;
        row[3] = 600 << job.random() % 3;
        row[4] = static_cast<int>(1 + job.random() % (mostGiB - 1));
    }

    // chosen[g] is for a need of g GiB.
    const auto needed = job.input<int>("neededGiB", {mostGiB + 1});
    std::iota(needed.begin(), needed.end(), 0);
    job.output<int>("chosen", {needed.size()}, [=](std::size_t gib) {
        int best = -1;
        std::pair bestRank(-1, 0);
        for (std::size_t i = 0; i < devices; ++i) {
            const auto row = machine.subspan(5 * i);
            const std::pair rank(std::max(row[1], 1), row[2] * row[3]);
            if (row[4] >= needed[gib] && rank > bestRank) {
                bestRank = rank;
                best = static_cast<int>(i);
            }
        }
        return gpulab::Expected{static_cast<double>(best)};
    });
    job.needs({.bytes = 20.0 * devices});
}

} // namespace

gpulab::Problem defineProblem() {
    gpulab::Problem problem{.sizes = {"platforms", "devices"},
                            .cases = {{1, 1}, {1, 2}, {2, 2}, {3, 1}, {2, 3}, {5, 3}},
                            .countedCase = {2, 3},
                            .describe = describe};
    // So many machines that every rule of the choice decides on some of them.
    for (int devices = 4; devices <= 14; ++devices) {
        problem.cases.insert(problem.cases.end(), {{2, devices}, {3, devices}, {4, devices}});
    }
    return problem;
}
