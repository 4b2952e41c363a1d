#include "backends/backend.h"
#include "backends/cuda_build.h"
#include "backends/devices.h"
#include "backends/engine_process.h"
#include "cli/invocation.h"
#include "gpu/gpus.h"
#include "judge/program_run.h"
#include "ranks/launcher.h"

#if GPULAB_INSTRUCTOR_COMMANDS
#include "authoring/doxygen.h"
#endif

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>
#include <gpulab/jit/compile_cache.h>

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <cstring>
#include <fstream>
#include <optional>

namespace gpulab {
namespace {

StatusRow passedRow(const char* name, const std::string& detail) {
    return {"machine", name, CheckStatus::Passed, detail};
}

StatusRow failedRow(const char* name, const std::string& problem) {
    return {"machine", name, CheckStatus::Failed, problem};
}

StatusRow programRow(const char* name, const std::string& program, const char* package) {
    const fs::path found = findProgram(program);
    if (found.empty()) {
        return failedRow(
            name, fmt::format("{} is not installed. Install the package {}.", program, package));
    }
    return passedRow(name, found);
}

StatusRow folderRow(const char* name, const fs::path& folder, const char* cure) {
    try {
        const ScratchFolder writeTest(writableFolder(folder));
        return passedRow(name, folder);
    } catch (const MachineError& error) {
        return failedRow(name, fmt::format("{}. {}", error.what(), cure));
    }
}

StatusRow loaderRow() {
    const char* name = "OpenCL loader";
    if (dlopen("libOpenCL.so.1", RTLD_LAZY) == nullptr) {
        return failedRow(name, "there is no OpenCL loader: libOpenCL.so.1 does not load. Install "
                               "the package ocl-icd-libopencl1.");
    }
    return passedRow(name, "libOpenCL.so.1");
}

/// The loader does not say why it skips a driver. A child process tries it, since it may crash.
std::string whyNotLoaded(const fs::path& vendorFile) {
    std::string library;
    std::getline(std::ifstream(vendorFile), library);
    const ProcessResult outcome = runCommand(
        {.arguments = {"true"},
         .environment = {{"LD_PRELOAD", fmt::format("libstdc++.so.6:{}", trimmed(library))}}});
    return outcome.output.substr(0, outcome.output.find('\n')) + " ";
}

fs::path vendorFolder() {
    for (const char* variable : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
        if (std::string folder = environmentValue(variable); !folder.empty()) {
            return folder;
        }
    }
    return "/etc/OpenCL/vendors";
}

StatusRow driversRow(const ProbeAnswer& answer) {
    const char* name = "OpenCL drivers";
    if (!answer.platforms.empty()) {
        return passedRow(name, fmt::format("{}", fmt::join(answer.platforms, ", ")));
    }
    const fs::path folder = vendorFolder();
    std::vector<std::string> files;
    std::string reasons;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
        if (file.extension() == ".icd") {
            files.push_back(file.filename());
            reasons += whyNotLoaded(file);
        }
    }
    if (files.empty()) {
        return failedRow(name, fmt::format("there is no vendor file (*.icd) in {}, so the loader "
                                           "knows no driver. Install your GPU's OpenCL driver, or "
                                           "the package pocl-opencl-icd to use the CPU.",
                                           folder.string()));
    }
    return failedRow(
        name, fmt::format("{} has {}, but no driver that they name loads. Install that "
                          "driver again, or the package pocl-opencl-icd to use the CPU. {}{}",
                          folder.string(), fmt::join(files, ", "), reasons, answer.error));
}

StatusRow deviceRow(const Kit& kit, const RunOptions& run, const ProbeAnswer& answer,
                    bool cacheWorks) {
    const char* name = "OpenCL device";
    if (answer.devices.empty() && !cacheWorks) {
        return failedRow(name, "the driver offers no device, as PoCL does when it cannot write its "
                               "kernel cache. Mend that first.");
    }
    if (answer.devices.empty()) {
        return failedRow(name,
                         "a driver is installed, but it offers no device. For a GPU, see that "
                         "its kernel module is loaded and that you may open its files in "
                         "/dev; or install the package pocl-opencl-icd to use the CPU.");
    }
    const DeviceFacts& device = answer.devices[chooseDevice(answer.devices, run.deviceSelector)];
    const std::string error = probe(kit, run, ProbeTask::TryKernel).error;
    if (!error.empty()) {
        return failedRow(name, fmt::format("{} cannot run a kernel: {}. Install its driver again, "
                                           "or pick another with --device.",
                                           device.name, error));
    }
    return passedRow(name, device.name + " runs a kernel");
}

StatusRow engineRow(const Kit& kit, const RunOptions& run) {
    const char* name = "engine";
    std::string problem;
    try {
        problem = tryKernelOnEngine(kit, run, usualGpu());
    } catch (const MachineError& error) {
        problem = error.what();
    }
    if (!problem.empty()) {
        return failedRow(name, "`run` and the safety and technique stages cannot work: " + problem);
    }
    return passedRow(name, "runs a kernel, with " + findProgram(clangProgram()).string());
}

/// Empty if a small CUDA program gives the right result on the engine.
std::string cudaProblem(const Kit& kit, const RunOptions& run) try {
    const fs::path file = kit.cache / "cuda-units/doctor.cu";
    writeFile(file, "__managed__ int n;\n__global__ void count() { atomicAdd(&n, 1); }\n"
                    "int main() { count<<<2, 3>>>(); cudaDeviceSynchronize(); return n != 6; }\n");
    const ProgramReport report = runProgram(kit, run, {.files = {file}});
    if (!report.findings.empty()) {
        return report.findings[0].message;
    }
    return !report.gaps.empty()        ? report.gaps[0]
           : report.programStatus != 0 ? "its result is wrong"
                                       : "";
} catch (const MachineError& error) {
    return error.what();
}

StatusRow cudaRow(const Kit& kit, const RunOptions& run) {
    const char* name = "CUDA";
    if (const std::string problem = cudaProblem(kit, run); !problem.empty()) {
        return failedRow(name, "a small program does not run on the engine: " + problem);
    }
    if (const auto& gpu = findNvidiaGpu()) {
        return passedRow(name, fmt::format("runs on the engine, and is timed on a GPU ({}) with {}",
                                           gpu->architecture, gpu->nvcc.string()));
    }
    return passedRow(name, fmt::format("runs on the engine. It is not timed, since {}.",
                                       findNvcc().empty() ? "nvcc is not installed"
                                                          : "nvidia-smi names no GPU"));
}

/// Only `grade` needs one, so having none is no failure.
StatusRow sandboxRow(const Kit& kit) {
    try {
        return passedRow("sandbox", findSandbox({kit.root}).description() + ", for `grade`");
    } catch (const MachineError& error) {
        return passedRow("sandbox",
                         std::string("none, which matters to `grade` alone: ") + error.what());
    }
}

StatusRow mpiRow(const Kit& kit) {
    const char* name = "MPI and Kokkos";
    const std::string launcher = fmt::format("{}", fmt::join(ranks::launcherWords(), " "));
    std::optional<std::string> problem = mpiBackend().skipReason(kit, Stage::Build);
    if (!problem) {
        const ScratchFolder scratch;
        const ProcessResult outcome = runCommand(ranks::onRanks(4, {"true"}, scratch.path()));
        if (!outcome.succeeded()) {
            problem = fmt::format(
                "`{}` does not start 4 ranks. Set GPULAB_LAUNCHER to a command that does. {}",
                launcher, firstBytes(outcome.output, 500));
        }
    }
    if (problem) {
        return failedRow(name, "the exercises on ranks cannot run: " + *problem);
    }
    return passedRow(name, launcher + " starts 4 ranks");
}

#if GPULAB_INSTRUCTOR_COMMANDS
/// Only `docs` needs these, so their lack is no failure.
StatusRow siteToolsRow() {
    if (const auto problem = siteToolsProblem()) {
        return passedRow("site tools", "missing, which matters to `docs` alone: " + *problem);
    }
    return passedRow("site tools", "Doxygen, its theme and cmark-gfm, for `docs`");
}
#endif

bool underWsl() {
    utsname system{};
    uname(&system);
    return !environmentValue("WSL_DISTRO_NAME").empty() ||
           strcasestr(system.release, "microsoft") != nullptr;
}

int runDoctor(const Invocation& call) {
    const Kit& kit = call.kit;
    std::vector<StatusRow> rows{programRow("C++ compiler", defaultCompiler(), "g++"),
                                folderRow("compile cache", kit.cache,
                                          "Set GPULAB_CACHE to a folder that you can write to."),
                                folderRow("kernel cache", kit.kernelCache(),
                                          "Set POCL_CACHE_DIR to a folder that you can write to.")};
    const bool canCompile = rows[1].status == CheckStatus::Passed;
    const bool cacheWorks = rows.back().status == CheckStatus::Passed;
    rows.push_back(loaderRow());
    if (rows.back().status == CheckStatus::Passed) {
        const ProbeAnswer answer = probe(kit, call.run, ProbeTask::ListDevices);
        rows.push_back(driversRow(answer));
        if (rows.back().status == CheckStatus::Passed) {
            rows.push_back(deviceRow(kit, call.run, answer, cacheWorks));
        }
    }
    if (underWsl()) {
        rows.push_back(passedRow(
            "WSL",
            "WSL usually offers no NVIDIA OpenCL device, even where CUDA and nvidia-smi work: "
            "NVIDIA's driver for it has no OpenCL. Do not install a Linux driver inside WSL. The "
            "CPU device gives the same verdicts; only the times are the CPU's. An answer in CUDA "
            "does use the GPU, once the CUDA Toolkit for WSL is installed."));
    }
    rows.push_back(engineRow(kit, call.run));
    if (rows.back().status == CheckStatus::Passed && canCompile) {
        rows.push_back(cudaRow(kit, call.run));
    }
    rows.push_back(mpiRow(kit));
    rows.push_back(sandboxRow(kit));
    rows.push_back(programRow("gnuplot", "gnuplot", "gnuplot-nox"));
#if GPULAB_INSTRUCTOR_COMMANDS
    rows.push_back(siteToolsRow());
#endif

    constexpr std::size_t detailColumn = 24;
    std::string text;
    for (const StatusRow& row : rows) {
        // The status and the name stand in the indent of the first line.
        text += fmt::format("  {}  {:15} {}", statusText(row.status, call.style), row.name,
                            wrapped(row.detail, detailColumn).substr(detailColumn));
    }
    print(call.json ? statusRowsJson(rows) : text);
    return exitStatusOf(rows, exitIncomplete);
}

} // namespace

void addDoctorCommand(CommandLine& line) {
    line.add("doctor", "Say what is installed, what is missing, and the cure", runDoctor);
}

} // namespace gpulab
