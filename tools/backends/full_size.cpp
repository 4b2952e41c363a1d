#include "backends/full_size.h"

#include "backends/simulator.h"
#include "roofline/roof.h"

namespace gpulab {
namespace {

void placeUnder(const Gpu& gpu, Prediction& prediction) {
    const Point point{"", prediction.operations, prediction.bytes, prediction.seconds,
                      prediction.integerWork};
    prediction.roofFraction = place(point, nominalRoof(gpu)).fraction;
}

/// The largest timed case, or else the smallest if a group of that takes too long to follow.
Simulator::Sampled sampleLargest(Simulator& simulator, const Problem& problem) {
    Simulator::Sampled sampled = simulator.predict(problem.timedCases.back());
    if (!sampled.prediction && sampled.finished && problem.timedCases.size() > 1) {
        const std::uint64_t mostGroups = sampled.profile.mostGroups;
        sampled = simulator.predict(problem.timedCases.front());
        sampled.profile.mostGroups = mostGroups;
    }
    return sampled;
}

} // namespace

FullSize runAtFullSize(const JudgeContext& context, const AnalysisRequest& request,
                       const std::vector<std::string>& cudaUnits) {
    FullSize result;
    if (!request.predicts || context.problem.timedCases.empty()) {
        return result;
    }
    for (const Gpu& gpu : request.gpus) {
        protocol::control::Setup setup = setupAs(gpu);
        setup.cudaUnits = cudaUnits;
        Simulator simulator(context, std::move(setup));
        Simulator::Sampled sampled = sampleLargest(simulator, context.problem);
        if (&gpu == &request.gpus.front() && sampled.finished) {
            result.mostGroups = sampled.profile.mostGroups;
        }
        if (!sampled.prediction) {
            result.whyNone = std::move(sampled.whyNone);
            continue;
        }
        if (&gpu == &request.gpus.front() && !sampled.prediction->guessed) {
            result.profile = std::move(sampled.profile);
        }
        if (const auto& kernels = sampled.prediction->kernels;
            &gpu == &request.gpus.front() && !kernels.empty()) {
            result.longestKernel = std::ranges::max(kernels, {}, &KernelTime::seconds);
        }
        placeUnder(gpu, result.predictions[gpu.id] = std::move(*sampled.prediction));
        for (const Sizes& sizes : context.problem.tracedCases) {
            if (gpu.id == request.tracedOn) {
                if (std::optional<Prediction> traced = simulator.predict(sizes).prediction) {
                    placeUnder(gpu, result.traced.emplace_back(std::move(*traced)));
                }
            }
        }
    }
    return result;
}

FullSizeRun::FullSizeRun(const JudgeContext& context, const AnalysisRequest& request,
                         std::vector<std::string> cudaUnits)
    : result_(std::async(std::launch::deferred, runAtFullSize, std::cref(context),
                         std::cref(request), std::move(cudaUnits))) {}

Analysis FullSizeRun::follow(Analysis small) const {
    if (small.profile && small.findings.empty() && !small.wrongResult && !small.skipReason) {
        std::shared_future(result_).wait(); // Each thread needs its own copy.
    }
    return small;
}

FullSize FullSizeRun::resultFor(const DeviceSummary& device) const {
    return device.right && device.workerAlive ? std::shared_future(result_).get() : FullSize();
}

} // namespace gpulab
