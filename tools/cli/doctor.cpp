#include "authoring/doxygen.h"
#include "backends/backend.h"
#include "backends/devices.h"
#include "backends/simulator.h"
#include "cli/commands.h"
#include "ranks/launcher.h"

#include <gpulab/base/errors.h>
#include <gpulab/jit/compile_cache.h>

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <cstring>
#include <fstream>

namespace gpulab {
namespace {

StatusRow row(const char* name, const std::string& problem, const std::string& fine) {
    return {"machine", name, problem.empty() ? CheckStatus::Passed : CheckStatus::Failed,
            problem.empty() ? fine : problem};
}

StatusRow programRow(const char* name, const std::string& program, const char* package) {
    const fs::path found = findProgram(program);
    return row(name,
               found.empty()
                   ? fmt::format("{} is not installed. Install the package {}.", program, package)
                   : "",
               found);
}

StatusRow folderRow(const char* name, const fs::path& folder, const char* cure) {
    try {
        const ScratchFolder context(writableFolder(folder));
        return row(name, "", folder);
    } catch (const MachineError& error) {
        return row(name, fmt::format("{}. {}", error.what(), cure), "");
    }
}

StatusRow loaderRow() {
    const bool found = dlopen("libOpenCL.so.1", RTLD_LAZY) != nullptr;
    return row("OpenCL loader",
               found ? ""
                     : "there is no OpenCL loader: libOpenCL.so.1 does not load. Install the "
                       "package ocl-icd-libopencl1.",
               "libOpenCL.so.1");
}

/// The loader drops a driver in silence. A child loads it here, in case it crashes.
std::string whyNotLoaded(const fs::path& vendorFile) {
    std::string library;
    std::getline(std::ifstream(vendorFile), library);
    const ProcessResult outcome = runCommand(
        {.arguments = {"true"},
         .environment = {{"LD_PRELOAD", fmt::format("libstdc++.so.6:{}", trimmed(library))}}});
    return outcome.output.substr(0, outcome.output.find('\n')) + " ";
}

StatusRow vendorRow(const ProbeAnswer& answer) {
    if (!answer.platforms.empty()) {
        return row("OpenCL drivers", "", fmt::format("{}", fmt::join(answer.platforms, ", ")));
    }
    fs::path folder = "/etc/OpenCL/vendors";
    for (const char* variable : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"}) {
        folder = environmentValue(variable).empty() ? folder : fs::path(environmentValue(variable));
    }
    std::vector<std::string> files;
    std::string reasons;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
        if (file.extension() == ".icd") {
            files.push_back(file.filename());
            reasons += whyNotLoaded(file);
        }
    }
    return row("OpenCL drivers",
               files.empty()
                   ? fmt::format("there is no vendor file (*.icd) in {}, so the loader knows no "
                                 "driver. Install your GPU's "
                                 "OpenCL driver, or the package pocl-opencl-icd to use the CPU.",
                                 folder.string())
                   : fmt::format("{} has {}, but no driver that they name loads. Install that "
                                 "driver again, or the package "
                                 "pocl-opencl-icd to use the CPU. {}{}",
                                 folder.string(), fmt::join(files, ", "), reasons, answer.error),
               "");
}

StatusRow deviceRow(const Kit& kit, const RunOptions& run, const ProbeAnswer& answer,
                    bool cacheWorks) {
    if (answer.devices.empty()) {
        return row("OpenCL device",
                   cacheWorks ? "a driver is installed, but it offers no device. For a GPU, see "
                                "that its kernel module is loaded and "
                                "that you may open its files in /dev; or install the package "
                                "pocl-opencl-icd to use the CPU."
                              : "the driver offers no device, as PoCL does when it cannot write "
                                "its kernel cache. Mend that first.",
                   "");
    }
    const std::string name = answer.devices[chooseDevice(answer.devices, run.deviceSelector)].name;
    const std::string error = probe(kit, run, ProbeTask::TryKernel).error;
    return row("OpenCL device",
               error.empty() ? ""
                             : fmt::format("{} cannot run a kernel: {}. Install its driver again, "
                                           "or pick another with --device.",
                                           name, error),
               name + " runs a kernel");
}

std::string pluginProblem(const Kit& kit) {
    std::string problem = openClBackend().skipReason(kit, Stage::Safety).value_or("");
    if (problem.empty() && dlopen(kit.plugin().c_str(), RTLD_NOW) == nullptr) {
        problem = fmt::format(
            "the plugin does not load ({}). Build the kit again, in a new folder.", dlerror());
    }
    return problem.empty() ? "" : "the safety and technique stages cannot run: " + problem;
}

/// Only `grade` needs one, so having none is no failure.
StatusRow sandboxRow(const Kit& kit) {
    try {
        return row("sandbox", "", findSandbox({kit.root}).description() + ", for `grade`");
    } catch (const MachineError& error) {
        return row("sandbox", "",
                   std::string("none, which matters to `grade` alone: ") + error.what());
    }
}

StatusRow ranksRow(const Kit& kit) {
    std::string problem = mpiBackend().skipReason(kit, Stage::Build).value_or("");
    const std::string launcher = fmt::format("{}", fmt::join(ranks::launcherWords(), " "));
    if (problem.empty()) {
        const ScratchFolder scratch;
        const ProcessResult outcome = runCommand(ranks::onRanks(4, {"true"}, scratch.path()));
        problem =
            outcome.succeeded()
                ? ""
                : fmt::format(
                      "`{}` does not start 4 ranks. Set GPULAB_LAUNCHER to a command that does. {}",
                      launcher, outcome.output.substr(0, 500));
    }
    return row("MPI and Kokkos",
               problem.empty() ? "" : "the exercises on ranks cannot run: " + problem,
               launcher + " starts 4 ranks");
}

/// Only `docs` needs these, so their lack is no failure.
StatusRow siteRow() {
    const std::string problem = siteToolsProblem();
    return row("site tools", "",
               problem.empty() ? "Doxygen, its theme and cmark-gfm, for `docs`"
                               : "missing, which matters to `docs` alone: " + problem);
}

bool underWsl() {
    utsname system{};
    uname(&system);
    return !environmentValue("WSL_DISTRO_NAME").empty() ||
           strcasestr(system.release, "microsoft") != nullptr;
}

} // namespace

int runDoctor(const Invocation& call) {
    const Kit& kit = call.kit;
    std::vector<StatusRow> rows{programRow("C++ compiler", defaultCompiler(), "g++"),
                                folderRow("compile cache", kit.cache,
                                          "Set GPULAB_CACHE to a folder that you can write to."),
                                folderRow("kernel cache", kit.kernelCache(),
                                          "Set POCL_CACHE_DIR to a folder that you can write to.")};
    const bool cacheWorks = rows.back().status == CheckStatus::Passed;
    if (rows.emplace_back(loaderRow()).status == CheckStatus::Passed) {
        const ProbeAnswer answer = probe(kit, call.run, ProbeTask::ListDevices);
        if (rows.emplace_back(vendorRow(answer)).status == CheckStatus::Passed) {
            rows.push_back(deviceRow(kit, call.run, answer, cacheWorks));
        }
    }
    if (underWsl()) {
        rows.push_back(row(
            "WSL", "",
            "WSL usually offers no NVIDIA OpenCL device, even where CUDA and nvidia-smi work: "
            "NVIDIA's driver for it has no OpenCL. Do not install a Linux driver inside WSL. The "
            "CPU device gives the same verdicts; only the times are the CPU's."));
    }
    rows.push_back(row("Oclgrind", pluginProblem(kit), findProgram(oclgrindProgram())));
    rows.push_back(ranksRow(kit));
    rows.push_back(sandboxRow(kit));
    rows.push_back(programRow("gnuplot", "gnuplot", "gnuplot-nox"));
    rows.push_back(siteRow());

    std::string text;
    for (const StatusRow& entry : rows) {
        text += fmt::format("  {}  {:15} {}", statusText(entry.status, call.style), entry.name,
                            wrapped(entry.detail, 24).substr(24));
    }
    Invocation::print(call.options.json ? statusRowsJson(rows) : text);
    return exitStatusOf(rows, exitIncomplete);
}

} // namespace gpulab
