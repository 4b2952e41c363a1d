// The sources of the figures, by the names that the comments use:
//
//   Guide  NVIDIA's CUDA C++ Programming Guide and Best Practices Guide
//   ROCm   github.com/ROCm/ROCm, docs/conceptual/gpu-arch/mi100.md and reference/gpu-arch-specs.rst
//   RRZE   github.com/RRZE-HPC/gpu-benches at 1038c5d, with the benchmark's name
//   Sync   github.com/burtscher/SyncPerformance, its results of cuda_atomicadd_array_v2
//   Jia    Jia et al., arxiv.org/abs/1903.07486 (Turing) and 1804.06826 (Volta)
//   Luo    Luo et al., arxiv.org/abs/2402.13499
//   Sim    github.com/accel-sim/gpgpu-sim_distribution, configs/tested-cfgs
//
// "As X" marks a figure that nobody was found to have measured on this GPU, and that is taken from
// its nearest relative. The A40 has the chip of the A6000, and the L40 that of the RTX 4090.
#include "gpu/gpus.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

namespace gpulab {
namespace {

constexpr std::uint32_t kib = 1 << 10;
constexpr double mib = 1 << 20;

/// The Guide's.
GpuModel nvidia() {
    return {.name = "nvidia",
            .warpWidth = 32,
            .sectorBytes = 32,
            .banks = 32,
            .bankBytes = 4,
            .maxGroupSize = 1024,
            .localBytes = 48 * kib,
            .maxGroupDepth = 64,
            .bufferAlignment = 512,
            .macros = {"__NV_CL_C_VERSION=120"}};
}

/// After GCN and CDNA: a wavefront of 64, and cache lines of 64 bytes. The hardware runs groups of
/// 1024, but AMD's OpenCL driver allows 256.
GpuModel amd() {
    return {.name = "amd",
            .warpWidth = 64,
            .sectorBytes = 64,
            .banks = 32,
            .bankBytes = 4,
            .maxGroupSize = 256,
            .localBytes = 64 * kib,
            .maxGroupDepth = 256,
            .bufferAlignment = 256,
            .macros = {"__AMD__=1", "__AMDGPU__=1", "__AMDGCN__=1", "__gfx908__=1"}};
}

// Limits and lanes: the Guide, and ROCm. The size of L1: Sim, and RRZE's README. The cycles of a
// request: RRZE gpu-strides and gpu-cache, and Jia for Turing, whose L1 has half the width. All
// vector instructions of AMD's go through the same lanes, so only one can be issued in a cycle.
// clang-format off
//                                  capability, warps, groups, local memory, reserved, unit; L1, and whether local memory is in it;
//                                  issue; lanes for FP32, FP64, integers, special functions; L1's bytes a cycle, cycles a request
constexpr Multiprocessor volta       {7, 0, 64, 32,  96 * kib,    0, 256, 128 * kib, true,  4,  64, 32, 64, 16, 128, 1};
constexpr Multiprocessor turing      {7, 5, 32, 16,  64 * kib,    0, 256,  96 * kib, true,  4,  64,  2, 64, 16,  64, 2};
constexpr Multiprocessor largeAmpere {8, 0, 64, 32, 164 * kib, 1024, 128, 192 * kib, true,  4,  64, 32, 64, 16, 128, 1};
constexpr Multiprocessor ampere      {8, 6, 48, 16, 100 * kib, 1024, 128, 128 * kib, true,  4, 128,  2, 64, 16, 128, 2};
constexpr Multiprocessor ada         {8, 9, 48, 24, 100 * kib, 1024, 128, 128 * kib, true,  4, 128,  2, 64, 16, 128, 2};
constexpr Multiprocessor hopper      {9, 0, 64, 32, 228 * kib, 1024, 128, 256 * kib, true,  4, 128, 64, 64, 16, 128, 1};
constexpr Multiprocessor cdna        {0, 0, 40, 16,  64 * kib,    0, 256,  16 * kib, false, 1,  64, 32, 64, 16,  64, 2};
// clang-format on

/// PCIe x16 by its specification, less a fifth for the packets' headers.
constexpr double pcie3 = 0.8 * 15.75, pcie4 = 2 * pcie3, pcie5 = 2 * pcie4;

// The first line of each GPU, and the sizes of its L2 and its memory, are the maker's figures.
// Latencies of global memory are RRZE gpu-latency's, so that one method holds for all, and those of
// local memory Jia's or Luo's. A group's own cycles and the shares of DRAM's bandwidth are from
// RRZE gpu-stream, L2's bandwidth from gpu-l2-cache, the launch from gpu-small-kernels, and the
// atomics from Sync.

std::vector<Gpu> voltaAndTuring() {
    // L2: Jia. Latencies: Jia, but DRAM's and a group's as the V100. DRAM's shares and the launch:
    // github.com/sylvia-ymlin/CUDA-Kernel-Optimization. Atomics as the RTX 2070 Super.
    const Gpu t4{"t4",    "NVIDIA T4", nvidia(),
                 40,      1.59,        320,
                 turing, //
                 4 * mib, 800,         {19, 32, 188, 430, 360},
                 0.90,    0.79,        18,
                 2.3e-6,  pcie3,       16};
    // DRAM's shares, a group's cycles, the atomics and the launch as the A100.
    const Gpu v100{"v100",
                   "NVIDIA V100 SXM2",
                   nvidia(),
                   80,
                   1.53,
                   897,
                   volta, //
                   6 * mib,
                   1720,
                   {19, 28, 212, 430, 364},
                   0.96,
                   0.89,
                   41,
                   2.7e-6,
                   pcie3,
                   16};
    // Latencies as the RTX 2070 (github.com/sjfeng1999/gpu-arch-microbenchmark), and DRAM's as the
    // V100. L2 and the atomics as the T4, in proportion to the width of the bus. The rest as the
    // T4.
    const Gpu rtx2080ti{"rtx2080ti",
                        "GeForce RTX 2080 Ti",
                        nvidia(),
                        68,
                        1.545,
                        616,
                        turing, //
                        5.5 * mib,
                        1100,
                        {23, 32, 236, 430, 360},
                        0.90,
                        0.79,
                        25,
                        2.3e-6,
                        pcie3,
                        11};
    return {t4, v100, rtx2080ti};
}

/// As the A40, with L2's bandwidth in proportion to the width of the bus. Local memory's latency
/// and the atomics as the RTX 4090.
Gpu withGa102(const char* id, const char* name, std::uint32_t multiprocessors, double gigahertz,
              double gigabytesPerSecond, double l2Mebibytes, double gibibytes) {
    return {id,
            name,
            nvidia(),
            multiprocessors,
            gigahertz,
            gigabytesPerSecond,
            ampere, //
            l2Mebibytes * mib,
            1430 * l2Mebibytes / 6,
            {30, 33, 250, 552, 360},
            0.98,
            0.94,
            23,
            2.0e-6,
            pcie4,
            gibibytes};
}

std::vector<Gpu> laterGpus() {
    // The L2 of these two is in halves, and data that all read fits only one (RRZE's README).
    const Gpu a100{"a100",
                   "NVIDIA A100 40 GB",
                   nvidia(),
                   108,
                   1.41,
                   1555,
                   largeAmpere, //
                   20 * mib,
                   3830,
                   {29, 33, 206, 552, 364},
                   0.96,
                   0.89,
                   41,
                   2.7e-6,
                   pcie4,
                   40};
    // Latencies as the GH200, L2 and the launch as the H200, and atomics as the A100. DRAM's
    // shares: github.com/pranjalssh/fast.cu and yencal.github.io, "GPU memory throughput".
    const Gpu h100{"h100",
                   "NVIDIA H100 SXM",
                   nvidia(),
                   132,
                   1.98,
                   3352,
                   hopper, //
                   25 * mib,
                   5000,
                   {29, 32, 280, 689, 437},
                   0.97,
                   0.91,
                   41,
                   2.5e-6,
                   pcie5,
                   80};
    // As the L40, but for local memory's latency and the atomics.
    const Gpu rtx4090{"rtx4090",
                      "GeForce RTX 4090",
                      nvidia(),
                      128,
                      2.52,
                      1008,
                      ada, //
                      72 * mib,
                      2190,
                      {30, 34, 274, 625, 562},
                      0.98,
                      0.92,
                      23,
                      1.6e-6,
                      pcie4,
                      24};
    // Local memory's latency is taken as half of L1's. Atomics and the launch as the A100.
    const Gpu mi100{"mi100",
                    "AMD Instinct MI100",
                    amd(),
                    120,
                    1.502,
                    1228,
                    cdna, //
                    8 * mib,
                    1800,
                    {67, 134, 265, 590, 720},
                    0.72,
                    0.64,
                    41,
                    2.7e-6,
                    pcie4,
                    32};
    // A roof only, for the textbooks' exercises. They often give it 115 GB/s, with ECC on.
    const Gpu c2050{"c2050", "Tesla C2050", nvidia(), 14, 1.15, 144, {.fp32Lanes = 32}};
    return {a100,
            h100,
            withGa102("rtx3080", "GeForce RTX 3080 10 GB", 68, 1.71, 760, 5, 10),
            withGa102("rtx3090", "GeForce RTX 3090", 82, 1.70, 936, 6, 24),
            withGa102("a6000", "NVIDIA RTX A6000", 84, 1.80, 768, 6, 48),
            rtx4090,
            mi100,
            c2050};
}

/// The first GPU whose `keyOf` is `key`. `what` names the key in the error.
const Gpu& findGpu(const char* what, std::string_view key, std::string_view (*keyOf)(const Gpu&)) {
    std::vector<std::string_view> known;
    for (const Gpu& gpu : allGpus()) {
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

std::span<const Gpu> allGpus() {
    static const std::vector<Gpu> gpus = [] {
        std::vector<Gpu> all = voltaAndTuring();
        std::ranges::move(laterGpus(), std::back_inserter(all));
        return all;
    }();
    return gpus;
}

const Gpu& gpuNamed(std::string_view id) {
    return findGpu("gpu", id, [](const Gpu& gpu) -> std::string_view { return gpu.id; });
}

const Gpu& usualGpuOf(std::string_view family) {
    return findGpu("model", family,
                   [](const Gpu& gpu) -> std::string_view { return gpu.model.name; });
}

const Gpu& usualGpu() {
    return gpuNamed("t4");
}

} // namespace gpulab
