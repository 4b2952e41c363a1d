#include "kinds.h"

#include <gpulab/problem.h>

static void describe(gpulab::Job& job) {
    const FieldKind kind = fieldKinds[(job.size("kind") - 1) % fieldKinds.size()];
    const bool lattice = kind.mesh == "LatticeMesh";
    const std::size_t nodes = job.size("n") * (lattice ? 6 : 1); // A lattice is 3 x 2 x n.
    job.scalar("salt", static_cast<int>(job.random() % 1000000));
    const auto points = job.input<float>("points", {nodes, 3});
    const auto data = job.input<float>("data", {nodes, 3});
    for (float& value : data) {
        value = kind.data == "short" ? std::round(100 * value) : value;
    }
    job.output<float>("positions", {nodes, 3}, [=](std::size_t i) {
        const std::size_t onLattice[] = {i / 3 % 3, i / 9 % 2, i / 18};
        return gpulab::Expected{lattice ? static_cast<double>(onLattice[i % 3]) : points[i]};
    });
    job.output<float>("values", {nodes, 3}, [=](std::size_t i) {
        const bool threeParts = kind.data == "Vector" || kind.data.empty();
        return gpulab::Expected{kind.basis == "LinearBasis" && (threeParts || i % 3 == 0) ? data[i]
                                                                                          : 0};
    });
    job.needs(
        {.bytes = 48.0 * nodes}); // As the timed kind moves: a point and a vector, in and out.
}

gpulab::Problem defineProblem() {
    return {
        .sizes = {"n", "kind"},
        .cases =
            {{1, 1}, {5, 1}, {1, 2}, {7, 2}, {13, 3}, {13, 4}, {4, 5}, {9, 6}, {17, 7}, {10007, 3}},
        .countedCase = {1, 1},
        .timedCases = {{1 << 21, 3}},
        .describe = describe};
}
