// The engine in the place of a device: for CUDA with no GPU, and for OpenCL that few drivers take.
#pragma once

#include "backends/analysis.h"

#include <memory>

namespace gpulab {

std::unique_ptr<WorkerProcess> startWorkerOnEngine(const JudgeContext& context);

/// For an answer that has no other device's macros or kernels to be analysed with.
std::unique_ptr<Analyzer> engineAnalyzer(const RunOptions& run, const AnalysisRequest& request);

} // namespace gpulab
