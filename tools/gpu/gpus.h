// The one table of GPUs.
#pragma once

#include "result/gpu.h"

#include <span>
#include <string_view>

namespace gpulab {

std::span<const Gpu> allGpus();

/// @throws UsageError
const Gpu& gpuNamed(std::string_view id);

/// The GPU that stands for the family that `--model` or a rubric names. @throws UsageError
const Gpu& usualGpuOf(std::string_view family);

/// What is modelled unless another GPU is named.
const Gpu& usualGpu();

} // namespace gpulab
