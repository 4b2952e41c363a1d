// Which cases a submission is analysed on, in either language.
#pragma once

#include "backends/simulator.h"
#include "backends/small_cases.h"

namespace gpulab {

/// About what the engine's limits allow, so that a hopeless case is not even begun.
bool fitsEngine(const Instance& instance);

/// The cases that follow from the student's launch shape, and the kernels that showed that shape.
struct CasePlan {
    SmallCases cases;
    std::set<KernelId> kernels;
};

CasePlan planCases(Simulator& simulator, const Problem& problem);

/// Unless `safety`, only the counted case runs.
Analysis analyzeAsGpu(Simulator& simulator, const JudgeContext& context, const SmallCases& cases,
                      bool safety);

/// For code that picks other kernels or other text for the device than for a plain GPU. Nothing is
/// counted.
Analysis analyzeAsDevice(Simulator& simulator, const JudgeContext& context);

/// Samples the case on which the device ran a kernel, if `analysis` has not met that kernel yet.
/// It goes by name alone, because the build options may hold the sizes themselves. `simulator` may
/// be null.
void coverKernels(Simulator* simulator, const KernelCases& kernels, const Rubric& rubric,
                  Analysis& analysis);

} // namespace gpulab
