// How a CUDA file is compiled: by Clang for the engine, twice, or by nvcc for a GPU.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "gpu/gpus.h"
#include "protocol/engine_control.h"

#include <gpulab/jit/compile_cache.h>

namespace gpulab {

struct CudaSource {
    fs::path folder, file;
    std::vector<std::string> flags; ///< That all three compilers take, such as -I and -D.
    std::stop_token stop;
};

/// Gives the bitcode of its kernels.
CompileJob cudaDeviceJob(const Kit& kit, const CudaSource& source);

/// Compiles its host code. `mark` is a file that holds cudaUnitMark() of its place in the program.
CompileJob cudaHostJob(const Kit& kit, const CudaSource& source, const fs::path& mark);
std::string cudaUnitMark(std::size_t unit);

/// Makes a host job link with the engine's runtime. It comes after the other libraries.
/// @throws MachineError if that is missing.
void addCudaRuntime(const Kit& kit, CompileJob& job);

/// @throws UsageError unless the engine can run CUDA as this GPU.
void requireCuda(const Gpu& gpu);

struct NvidiaGpu {
    fs::path nvcc;
    std::string architecture; ///< Such as "sm_86".
};

/// `GPULAB_NVCC`, or else the one on the PATH or in its usual place. Empty if there is none.
fs::path findNvcc();

/// The first GPU that nvidia-smi names, if nvcc is installed too. It is asked for once.
const std::optional<NvidiaGpu>& findNvidiaGpu();

CompileJob nvccJob(const NvidiaGpu& gpu, const CudaSource& source);

/// nvcc refuses a file whose ending it does not know, as that of libfmt.so.9.1.0.
void passLibrariesToLinker(CompileJob& job);

} // namespace gpulab
