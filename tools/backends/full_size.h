// Runs sampled groups of a submission's largest case on the model of a GPU.
#pragma once

#include "backends/analysis.h"

namespace gpulab {

/// `cudaUnits` is the bitcode of an answer in CUDA. What goes wrong only leaves a part of the
/// result out: the other runs say what is at fault.
FullSize runAtFullSize(const JudgeContext& context, const AnalysisRequest& request,
                       const std::vector<std::string>& cudaUnits = {});

} // namespace gpulab
