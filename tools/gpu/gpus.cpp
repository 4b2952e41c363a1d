#include "gpu/gpus.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpulab {
namespace {

const GpuModel nvidia{.name = "nvidia",
                      .warpWidth = 32,
                      .sectorBytes = 32,
                      .banks = 32,
                      .bankBytes = 4,
                      .maxGroupSize = 1024,
                      .localBytes = 48 << 10,
                      .maxGroupDepth = 64,
                      .bufferAlignment = 512,
                      .macros = {"__NV_CL_C_VERSION=120"}};

// After GCN and CDNA: a wavefront of 64, and cache lines of 64 bytes. The hardware runs groups of
// 1024, but AMD's OpenCL driver allows 256.
const GpuModel amd{.name = "amd",
                   .warpWidth = 64,
                   .sectorBytes = 64,
                   .banks = 32,
                   .bankBytes = 4,
                   .maxGroupSize = 256,
                   .localBytes = 64 << 10,
                   .maxGroupDepth = 256,
                   .bufferAlignment = 256,
                   .macros = {"__AMD__=1", "__AMDGPU__=1", "__AMDGCN__=1", "__gfx908__=1"}};

constexpr Multiprocessor volta{7, 0, 64, 32, 96 << 10, 0, 256};
constexpr Multiprocessor turing{7, 5, 32, 16, 64 << 10, 0, 256};
constexpr Multiprocessor largeAmpere{8, 0, 64, 32, 164 << 10, 1024, 128};
constexpr Multiprocessor ampere{8, 6, 48, 16, 100 << 10, 1024, 128};
constexpr Multiprocessor ada{8, 9, 48, 24, 100 << 10, 1024, 128};
constexpr Multiprocessor hopper{9, 0, 64, 32, 228 << 10, 1024, 128};

const Gpu gpus[] = {
    // Textbooks often give it 115 GB/s, with ECC on.
    {"c2050", "Tesla C2050", nvidia, 448, 1.15, 144, 14, nullptr},
    {"t4", "NVIDIA T4", nvidia, 2560, 1.59, 320, 40, &turing},
    {"v100", "NVIDIA V100 SXM2", nvidia, 5120, 1.53, 900, 80, &volta},
    {"a100", "NVIDIA A100 40 GB", nvidia, 6912, 1.41, 1555, 108, &largeAmpere},
    {"h100", "NVIDIA H100 SXM", nvidia, 16896, 1.98, 3350, 132, &hopper},
    {"rtx2080ti", "GeForce RTX 2080 Ti", nvidia, 4352, 1.545, 616, 68, &turing},
    {"rtx3080", "GeForce RTX 3080 10 GB", nvidia, 8704, 1.71, 760, 68, &ampere},
    {"rtx3090", "GeForce RTX 3090", nvidia, 10496, 1.70, 936, 82, &ampere},
    {"a6000", "NVIDIA RTX A6000", nvidia, 10752, 1.80, 768, 84, &ampere},
    {"rtx4090", "GeForce RTX 4090", nvidia, 16384, 2.52, 1008, 128, &ada},
    {"mi100", "AMD Instinct MI100", amd, 7680, 1.502, 1229, 120, nullptr},
};

/// The first GPU whose `keyOf` is `key`. `what` names the key in the error.
const Gpu& findGpu(const char* what, std::string_view key, std::string_view (*keyOf)(const Gpu&)) {
    std::vector<std::string_view> known;
    for (const Gpu& gpu : gpus) {
        if (keyOf(gpu) == key) {
            return gpu;
        }
        if (std::ranges::count(known, keyOf(gpu)) == 0) {
            known.push_back(keyOf(gpu));
        }
    }
    throw UsageError(fmt::format("there is no {} '{}'{}", what, key, suggestion(key, known)));
}

} // namespace

std::uint32_t Gpu::clockMegahertz() const {
    return static_cast<std::uint32_t>(std::lround(1e3 * clockGigahertz));
}

const Gpu& gpuNamed(std::string_view id) {
    return findGpu("gpu", id, [](const Gpu& gpu) { return gpu.id; });
}

const Gpu& usualCudaGpu() {
    return gpuNamed("t4");
}

const GpuModel& gpuModelNamed(std::string_view name) {
    const auto modelName = [](const Gpu& gpu) -> std::string_view { return gpu.model.name; };
    return findGpu("model", name, modelName).model;
}

} // namespace gpulab
