// Runs sampled groups of a submission's largest case on the model of a GPU.
#pragma once

#include "backends/analysis.h"

#include <future>

namespace gpulab {

/// `cudaUnits` is the bitcode of an answer in CUDA. What goes wrong only leaves a part of the
/// result out: the other runs say what is at fault.
FullSize runAtFullSize(const JudgeContext& context, const AnalysisRequest& request,
                       const std::vector<std::string>& cudaUnits = {});

/// Makes that run once, on the first thread that is free for it. Its arguments must outlive it.
class FullSizeRun {
public:
    FullSizeRun() = default;
    FullSizeRun(const JudgeContext& context, const AnalysisRequest& request,
                std::vector<std::string> cudaUnits = {});

    /// For the thread that has analysed the small cases. It goes on to the run if those were
    /// right, and passes their analysis on.
    Analysis follow(Analysis small) const;

    /// It is empty if the device has shown the answer to be wrong.
    FullSize resultFor(const DeviceSummary& device) const;

private:
    std::shared_future<FullSize> result_;
};

} // namespace gpulab
