// Predicts the time of each launch of a case, and adds them up.
#pragma once

#include "engine/server/launch_sample.h"
#include "result/simulation.h"

namespace gpulab::engine {

class Program;

class Predictor {
public:
    Predictor(const Gpu& gpu, const LaunchPolicy& policy)
        : gpu_(gpu), policy_(policy), l2_(gpu.l2Bytes) {}

    /// To be called ahead of the launch, whose buffers it leaves as they are. Returns nothing if
    /// the launch cannot be sampled.
    std::optional<LaunchPrediction> predict(Program& program, const std::string& symbol,
                                            const Grid& grid, std::span<const Argument> arguments,
                                            const CudaContext& cuda);

    /// The buffers that the last launch with a prediction loads from.
    const std::vector<const Buffer*>& lastLoaded() const { return lastLoaded_; }

    /// For when programs may have gone, and others have taken their place in memory.
    void forgetKernels();

    void fillIn(Simulation& simulation) const;

private:
    /// How the launches so far have read one array.
    struct Reading {
        const void* array;
        double bytes = 0; ///< The distinct ones of each group, summed over the largest launch.
        double times = 0; ///< That a group loads each of those, summed over the launches.
    };

    void noteReadings(const LaunchSample& sample, double groups);
    const LaunchSample& sampleOf(const Kernel& kernel, const Grid& grid,
                                 std::span<const Argument> arguments, const CudaContext& cuda);
    Demand demandOf(const LaunchSample& sample, const Grid& grid);
    LaunchPrediction add(const Kernel& kernel, const Grid& grid, const LaunchSample& sample);

    const Gpu& gpu_;
    LaunchPolicy policy_;
    L2Cache l2_;
    std::map<std::string, LaunchSample> samples_; ///< By all that they depend on.
    std::map<std::pair<const Program*, std::string>, std::string> refusals_;
    std::uint64_t steps_ = 0;
    std::vector<Reading> readings_;
    std::vector<const Buffer*> lastLoaded_;
    Profile profile_;
    Prediction prediction_;
    std::string whyNotAll_;
};

} // namespace gpulab::engine
