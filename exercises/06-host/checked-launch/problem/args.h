#pragma once

#include <gpulab/exercise.h>

struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> x = named("x"); ///< n elements.
    gpulab::Buffer<float> y = named("y");       ///< (n + 1) / 2 elements.
    float gain = named("gain");
    int n = named("n");
};

/// Enqueues amplify, smooth, halve and amplify again, from x to y. `resources` may be a dry run.
void pipeline(gpulab::Resources& resources, const Args& args);

/// Returns the most pool memory that pipeline() will hold at once, without doing any device work.
std::size_t predictPeakBytes(gpulab::Resources& resources, const Args& args);

/// Runs the pipeline, and then holds both functions to the lab sheet.
inline void solve(gpulab::Resources& resources, const Args& args) {
    resources.resetPeak();
    pipeline(resources, args);
    resources.queue().finish();
    const std::size_t used = resources.peakBytes();

    const gpulab::Aside aside;
    const auto require = [](bool kept, const std::string& otherwise) {
        if (!kept) {
            throw gpulab::Objection(otherwise);
        }
    };
    require(used > 0,
            "pipeline() takes no memory from the pool: use resources.allocate<float>(count)");
    require(used <= 2 * args.x.bytes(), "pipeline() holds " + std::to_string(used) +
                                            " bytes at once, but twice the size of x is " +
                                            std::to_string(2 * args.x.bytes()) +
                                            ": let go of each temporary after its last launch");

    // With a marked buffer in the place of y, real work shows.
    Args rehearsal = args;
    std::vector<float> marks(std::min<std::size_t>(args.y.size(), 16), -12345.0F);
    rehearsal.y = {cl::Buffer(resources.context(), CL_MEM_READ_WRITE, args.y.bytes()),
                   args.y.size()};
    const gpulab::Buffer<float> head(rehearsal.y, marks.size());
    resources.upload(head, marks);
    const auto untouched = [&] {
        std::vector<float> now(marks.size());
        resources.download(now, head);
        return now == marks;
    };

    resources.resetPeak();
    const std::size_t predicted = predictPeakBytes(resources, rehearsal);
    require(resources.peakBytes() == 0 && untouched(),
            "predictPeakBytes() does real work: run the pipeline on resources.dryRun()");
    require(predicted == used, "predictPeakBytes() says " + std::to_string(predicted) +
                                   ", but the pipeline holds up to " + std::to_string(used) +
                                   " bytes");

    gpulab::Resources dry = resources.dryRun();
    pipeline(dry, rehearsal);
    require(
        untouched(),
        "pipeline() writes y in a dry run: make every launch through launchKernel(resources, ...)");
}
