#include "backends/devices.h"

#include "backends/engine_process.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <unistd.h>

namespace gpulab {

namespace {

Command probeCommand(const Kit& kit, const RunOptions& run, ProbeTask task) {
    const std::map<ProbeTask, std::string> words{{ProbeTask::ListDevices, "devices"},
                                                 {ProbeTask::TryKernel, "try"},
                                                 {ProbeTask::MeasureRoof, "roof"},
                                                 {ProbeTask::ReadMacros, "macros"}};
    return {.arguments = {kit.helper("gpulab-probe"), words.at(task), kit.data("kernels")},
            .environment = driverEnvironment(kit, run),
            .limits = {.time = Seconds(task == ProbeTask::MeasureRoof ? 900 : 120),
                       .memoryBytes = usableMemoryBytes()},
            .stop = run.stop};
}

ProbeAnswer answerOf(const Command& command) {
    Process process(command);
    try {
        return protocol::receive<ProbeAnswer>(process);
    } catch (const protocol::Closed&) {
        const ProcessResult outcome = process.finish();
        return {.error =
                    fmt::format("the OpenCL driver {}: {}",
                                outcome.exitReason == ExitReason::OutOfTime ? "hangs" : "failed",
                                firstBytes(outcome.output, 500))};
    }
}

} // namespace

ProbeAnswer probe(const Kit& kit, const RunOptions& run, ProbeTask task,
                  const std::vector<std::string>& macros) {
    Command command = probeCommand(kit, run, task);
    command.arguments.insert(command.arguments.end(), macros.begin(), macros.end());
    return answerOf(command);
}

std::string tryKernelOnEngine(const Kit& kit, const RunOptions& run, const Gpu& gpu) {
    EngineProcess engine(kit, run, {gpu});
    engine.awaitReady();
    engine.beginCase({});
    Command command = probeCommand(kit, run, ProbeTask::TryKernel);
    engine.serve(command);
    return answerOf(command).error;
}

DeviceFacts chosenDevice(const Kit& kit, const RunOptions& run) {
    const ProbeAnswer answer = probe(kit, run, ProbeTask::ListDevices);
    return answer.devices[chooseDevice(answer.devices, run.deviceSelector)];
}

std::map<std::string, std::string> driverEnvironment(const Kit& kit, const RunOptions& run) {
    // PoCL starts a thread for each core that it sees, whatever a container's quota may be.
    const std::string threads =
        environmentValue("POCL_MAX_PTHREAD_COUNT", std::to_string(usableCores()));
    // Left free, its threads often wake on one core and stay there for a short kernel. It pins
    // thread i to core i, which is right only if every core is ours.
    const bool allCores =
        threads == std::to_string(usableCores()) && usableCores() == sysconf(_SC_NPROCESSORS_ONLN);
    return {{"GPULAB_DEVICE", run.deviceSelector},
            {"POCL_AFFINITY", environmentValue("POCL_AFFINITY", allCores ? "1" : "0")},
            {"POCL_CACHE_DIR", kit.kernelCache()},
            {"POCL_MAX_PTHREAD_COUNT", threads}};
}

} // namespace gpulab
