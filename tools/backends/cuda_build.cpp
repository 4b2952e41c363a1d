#include "backends/cuda_build.h"

#include "backends/build.h"
#include "backends/engine_process.h"

#include <gpulab/base/errors.h>
#include <toolchain.h>

namespace gpulab {
namespace {

CompileJob clangJob(const Kit& kit, const CudaSource& source) {
    CompileJob job{.compiler = clangProgram(),
                   .folder = source.folder,
                   .source = source.file,
                   .flags = {"-isystem", kit.cudaHeaders(), "-include", "cuda_runtime.h"},
                   .stop = source.stop};
    appendList(job.flags, toolchain::cudaFlags);
    job.flags.insert(job.flags.end(), source.flags.begin(), source.flags.end());
    appendList(job.flags, "-ferror-limit=8;-fno-color-diagnostics;-fno-crash-diagnostics");
    return job;
}

} // namespace

CompileJob cudaDeviceJob(const Kit& kit, const CudaSource& source) {
    CompileJob job = clangJob(kit, source);
    // Nothing is optimised: an optimiser deletes stray accesses and invents values.
    appendList(job.flags, "--cuda-device-only;--cuda-feature=+ptx70;-emit-llvm;-c;-O0;-Xclang;"
                          "-disable-O0-optnone;-Xclang;-disable-llvm-passes;-ffp-contract=on;"
                          "-gline-tables-only;-fdebug-compilation-dir=.;-fno-discard-value-names");
    return job;
}

CompileJob cudaHostJob(const Kit& kit, const CudaSource& source, const fs::path& mark) {
    CompileJob job = clangJob(kit, source);
    appendList(job.flags,
               "--cuda-host-only;-gdwarf-4;-gline-tables-only;-fno-optimize-sibling-calls;"
               "-Xclang;-fcuda-include-gpubinary;-Xclang");
    job.flags.push_back(mark);
    return job;
}

std::string cudaUnitMark(std::size_t unit) {
    return std::to_string(unit) + "\n";
}

void addCudaRuntime(const Kit& kit, CompileJob& job) {
    const fs::path runtime = kit.cudaRuntime();
    if (!fs::exists(runtime)) {
        throw MachineError(runtime.string() + " is missing. Build or install the kit again.");
    }
    // By name, since a program need not be linked again when the library changes.
    job.libraries.insert(job.libraries.end(),
                         {"-L" + runtime.parent_path().string(), "-lgpulab_cuda", "-Xlinker",
                          "-rpath=" + runtime.parent_path().string(), "-pthread"});
    appendList(job.libraries, toolchain::standardLibraryFlags);
}

void requireCuda(const Gpu& gpu) {
    if (!gpu.runsCuda()) {
        throw UsageError("the engine's CUDA is that of NVIDIA's GPUs from the V100 on, so it "
                         "cannot model the " +
                         gpu.name);
    }
}

fs::path findNvcc() {
    const std::string named = environmentValue("GPULAB_NVCC");
    const fs::path found = findProgram(named.empty() ? "nvcc" : named);
    return found.empty() && named.empty() ? findProgram("/usr/local/cuda/bin/nvcc") : found;
}

const std::optional<NvidiaGpu>& findNvidiaGpu() {
    static const auto gpu = []() -> std::optional<NvidiaGpu> {
        const fs::path nvcc = findNvcc();
        if (nvcc.empty() || findProgram("nvidia-smi").empty()) {
            return std::nullopt;
        }
        const ProcessResult answer = runCommand(
            {.arguments = {"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"}});
        std::string capability = answer.output.substr(0, answer.output.find('\n'));
        if (!answer.succeeded() || std::erase(capability, '.') != 1 ||
            capability.find_first_not_of("0123456789") != capability.npos) {
            return std::nullopt;
        }
        return NvidiaGpu{nvcc, "sm_" + capability};
    }();
    return gpu;
}

CompileJob nvccJob(const NvidiaGpu& gpu, const CudaSource& source) {
    CompileJob job{.compiler = gpu.nvcc,
                   .folder = source.folder,
                   .source = source.file,
                   .flags = {"-arch=" + gpu.architecture},
                   .stop = source.stop};
    appendList(job.flags, "-std=c++17;--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-g1;"
                          "--forward-unknown-to-host-compiler");
    job.flags.insert(job.flags.end(), source.flags.begin(), source.flags.end());
    return job;
}

void passLibrariesToLinker(CompileJob& job) {
    for (const std::string& library : std::exchange(job.libraries, {})) {
        if (library.starts_with('/') && !library.ends_with(".a")) {
            job.libraries.emplace_back("-Xlinker");
        }
        job.libraries.push_back(library);
    }
}

} // namespace gpulab
