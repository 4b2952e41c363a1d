#include <gpulab/problem.h>

namespace {

void describe(gpulab::Job& job) {
    const std::size_t fields = job.size("fields");
    const std::size_t depth = job.size("depth");
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    job.scalar("ranks", 2);

    const std::size_t plane = rows * cols;
    const std::size_t perRank = fields * depth * plane;
    const auto before = job.input<double>("before", {2, fields, depth, rows, cols});
    job.output<double>("after", {2, fields, depth, rows, cols}, [=](std::size_t i) {
        const std::size_t field = i % perRank / (depth * plane);
        const bool onFace = i / plane % depth == 0 && i % plane / cols >= field % 2 &&
                            i % cols < cols - field / 2 % 2;
        // With one plane, rank 1 sends back what it has just received.
        const std::size_t sender = depth > 1 && i < perRank ? 1 : 0;
        return gpulab::Expected{
            before[onFace ? sender * perRank + i % perRank + (depth - 1) * plane : i]};
    });

    // Each of a trip's two messages is read once and written once.
    std::size_t elements = 0;
    for (std::size_t field = 0; field < fields; ++field) {
        elements += (rows - field % 2) * (cols - field / 2 % 2);
    }
    job.needs({.bytes = 4.0 * sizeof(double) * elements * job.size("trips")});
}

gpulab::Sweep sweep(const char* title, const char* axis,
                    const std::vector<std::pair<double, gpulab::Sizes>>& points) {
    return {title,
            axis,
            {{"yours", points, 0},
             {"library: DeepCopy", points, 1},
             {"library: MpiDatatype", points, 2}}};
}

/// One face of side x side elements, each `stride` elements from the next.
gpulab::Sizes oneFace(int side, int stride) {
    return {1, stride, side, side, std::clamp((1 << 20) / (side * side), 4, 400)};
}

} // namespace

gpulab::Problem defineProblem() {
    std::vector<std::pair<double, gpulab::Sizes>> bySize;
    std::vector<std::pair<double, gpulab::Sizes>> byStride;
    for (int step = 0; step < 7; ++step) {
        const int side = 8 << step;
        bySize.emplace_back(8.0 * side * side, oneFace(side, 2));
        byStride.emplace_back(8 << step, oneFace(96, 1 << step));
    }
    return {.sizes = {"fields", "depth", "rows", "cols", "trips"},
            .cases = {{1, 2, 1, 1, 1},
                      {1, 3, 2, 5, 1},
                      {2, 2, 3, 4, 1},
                      {4, 2, 1, 6, 1},
                      {4, 3, 5, 1, 1},
                      {3, 2, 4, 4, 2},
                      {6, 3, 7, 9, 1},
                      {4, 3, 61, 97, 2}},
            .countedCase = {4, 4, 6, 5, 2},
            .timedCases = {{4, 2, 384, 384, 4}},
            .describe = describe,
            .sweeps = {sweep("At a stride of 16 bytes", "Size of the message", bySize),
                       sweep("For a message of 72 KiB", "Stride between elements", byStride)}};
}
