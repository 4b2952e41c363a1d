// The one table of GPUs: how each counts memory requests, its limits, and its ceilings.
#pragma once

#include "result/multiprocessor.h"
#include "result/profile.h"

#include <string_view>

namespace gpulab {

/// The maker's nominal figures, not measurements.
struct Gpu {
    std::string_view id, name;
    const GpuModel& model; ///< The counting rules and limits of its family.
    double cores;          ///< FP32 lanes, without tensor cores.
    double clockGigahertz; ///< The boost clock.
    double gigabytesPerSecond;
    std::uint32_t multiprocessors;
    const Multiprocessor* multiprocessor; ///< Null if the engine's CUDA is not for this GPU.

    std::uint32_t clockMegahertz() const;
};

/// The GPU that `--gpu` names. @throws UsageError
const Gpu& gpuNamed(std::string_view id);

/// What a CUDA program runs on unless another is named.
const Gpu& usualCudaGpu();

/// The family that `--model` or a rubric names. @throws UsageError
const GpuModel& gpuModelNamed(std::string_view name);

} // namespace gpulab
