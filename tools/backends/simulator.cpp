#include "backends/simulator.h"

#include "backends/assess.h"

#include <gpulab/base/errors.h>
#include <toolchain.h>

#include <fmt/format.h>

namespace gpulab {
namespace {

using protocol::Reads;

bool isRight(const Instance& instance, const Run& run) {
    return run.finished() &&
           compare(instance, run.report.arrays, run.arrays, Coverage::Whole).findings.empty();
}

/// Whether the plugin saw every kernel to its end.
bool ranToItsEnd(const Run& run) {
    const std::optional<Simulation>& seen = run.report.simulation;
    return seen && !seen->stoppedAt && seen->failure.empty() && !run.report.exception;
}

bool ranWithoutPlugin(const Run& run) {
    return run.report.simulation->launches == 0 && !run.report.kernels.empty();
}

void wrapInOclgrind(Command& command, const Kit& kit, std::uint64_t groupSize,
                    std::uint64_t localBytes) {
    command.wrapper = {oclgrindProgram(),
                       "--plugins",
                       kit.plugin(),
                       "--num-threads",
                       "1",
                       "--log",
                       "/dev/null",
                       "--max-wgsize",
                       std::to_string(groupSize),
                       "--local-mem-size",
                       std::to_string(localBytes)};
    command.environment["GPULAB_DEVICE"] = "";
    command.environment["MALLOC_PERTURB_"] = "165"; // So that freed host memory shows.
    for (const char* mode :
         {"QUICK", "DATA_RACES", "UNINITIALIZED", "INTERACTIVE", "INST_COUNTS"}) {
        command.environment[std::string("OCLGRIND_") + mode] = "0";
    }
    command.environment["OCLGRIND_BUILD_OPTIONS"] = "";
}

} // namespace

std::string oclgrindProgram() {
    return environmentValue("GPULAB_OCLGRIND", toolchain::oclgrind);
}

Simulator::Simulator(const JudgeContext& context, GpuModel model,
                     std::optional<DeviceFacts> imitated)
    : context_(context), model_(std::move(model)), imitated_(std::move(imitated)) {}

WorkerOptions Simulator::workerOptions() const {
    Limits limits = limitsOf(context_.run, context_.exercise.rubric);
    // The plugin's step limit ends a kernel. This only ends a host that hangs.
    limits.time = std::max(limits.time * 10, Seconds(120));
    // What the host picks for the real device need only fit that device.
    const std::uint64_t groupSize = imitated_ ? imitated_->maxGroupSize : model_.maxGroupSize;
    const std::uint64_t localBytes = imitated_ ? imitated_->localBytes : model_.localBytes;
    return {.limits = limits,
            .setup = {.pluginFile = context_.kit.plugin(), .imitate = imitated_},
            .wrap =
                [=, this](Command& command, const fs::path&) {
                    wrapInOclgrind(command, context_.kit, groupSize, localBytes);
                },
            .onRealDevice = false};
}

/// Returns null, and sets `startFailure_`, if Oclgrind does not start.
std::unique_ptr<WorkerProcess> Simulator::tryToStart(const WorkerOptions& options) {
    try {
        return std::make_unique<WorkerProcess>(context_.kit, context_.run, context_.build, options);
    } catch (const MachineError& error) {
        startFailure_ = std::string("Oclgrind does not start: ") + error.what();
        return nullptr;
    }
}

bool Simulator::ensureWorker() {
    if (!worker_ && !startFailure_) {
        worker_ = tryToStart(workerOptions());
    }
    return worker_ != nullptr;
}

std::vector<protocol::KernelUse> Simulator::launchesFor(const Sizes& sizes) {
    if (!ensureWorker()) {
        return {};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    return worker_->run(instance, {.skipKernels = true}).report.kernels;
}

Simulator::CaseResult Simulator::simulate(const Sizes& sizes, const CaseOptions& options) {
    if (!ensureWorker()) {
        return {{.skipReason = startFailure_}};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    protocol::Options mode{.reads = Reads::Late};
    if (options.count) {
        mode.count = model_;
    }
    const Run run = worker_->run(instance, mode);
    if (!run.report.simulation) {
        const Finding cause =
            assess(context_.build, worker_->limits(), instance, run).findings.back();
        return {{.cases = 1,
                 .skipReason = fmt::format("Oclgrind could not finish case {}: {}.",
                                           instance.name(), cause.message)}};
    }

    Analysis analysis = options.findFaults ? findFaults(instance, sizes, run) : Analysis();
    analysis.cases = 1;
    analysis.kernels = kernelsOf(run.report.kernels);
    for (std::vector<Finding>* list : {&analysis.findings, &analysis.warnings}) {
        for (Finding& finding : *list) {
            finding.caseName = instance.name();
        }
    }
    if (options.count && ranToItsEnd(run) && !ranWithoutPlugin(run)) {
        Profile& profile = analysis.profile.emplace(run.report.simulation->profile);
        profile.model = model_;
        profile.caseName = instance.name();
        profile.operations = instance.work().operations;
        profile.bytes = instance.work().bytes;
    }
    if (options.findHostWork && isRight(instance, run)) {
        if (auto message = findHostWork(instance, run, analysis.profile)) {
            analysis.hostComputed = {.kind = FindingKind::HostComputed,
                                     .message = std::move(*message),
                                     .places = {{"host.cpp", 0}},
                                     .caseName = instance.name()};
        }
    }
    return {std::move(analysis), run.report.simulation->barrierLoopRanOnce};
}

Analysis Simulator::findFaults(const Instance& instance, const Sizes& sizes, const Run& run) {
    const Simulation& seen = *run.report.simulation;
    Analysis analysis{
        .findings = seen.findings, .warnings = seen.warnings, .endlessLoop = seen.stoppedAt};
    const auto addFault = [&](const protocol::Fault& fault) {
        std::ranges::move(findingsOf(context_.build, fault), std::back_inserter(analysis.findings));
    };
    std::ranges::for_each(run.report.unsafe, addFault);
    if (analysis.firstFault(context_.exercise.rubric) != nullptr) {
        return analysis;
    }

    if (seen.stoppedAt) {
        analysis.skipReason =
            fmt::format("case {} takes more steps than the simulator allows, in the loop at {}:{}. "
                        "Do less work on small cases.",
                        instance.name(), seen.stoppedAt->file, seen.stoppedAt->line);
        return analysis;
    }
    if (!seen.failure.empty()) {
        analysis.skipReason =
            "Oclgrind gave up: " + seen.failure + ". Ask your instructor to review this.";
        return analysis;
    }
    const Assessment assessment = assess(context_.build, worker_->limits(), instance, run);
    if (assessment.findings.empty()) {
        if (ranWithoutPlugin(run)) {
            analysis.skipReason = "Oclgrind ran without gpulab's plugin. Run `gpulab doctor`.";
        }
        return analysis;
    }

    const Finding& first = assessment.findings.front();
    if (first.kind == FindingKind::BadLaunch || first.kind == FindingKind::ApiMisuse) {
        analysis.findings.push_back(first);
    } else if (first.kind == FindingKind::CompileError) {
        analysis.skipReason =
            fmt::format("Oclgrind's compiler, which takes OpenCL C 1.2, refuses {}:{}: {}",
                        first.places[0].file, first.places[0].line, first.message);
    } else if (run.report.lateRead && isRight(instance, worker_->run(instance))) {
        addFault(*run.report.lateRead); // It is wrong only if the read arrives late.
    } else {
        analysis.wrongResult = {first, sizes,
                                imitated_ ? std::set<KernelId>() : kernelsOf(run.report.kernels)};
    }
    return analysis;
}

/// If the result changes when the host is shown other data than the device holds, it came from the
/// host. Returns the finding's message.
std::optional<std::string> Simulator::findHostWork(const Instance& instance, const Run& plain,
                                                   const std::optional<Profile>& profile) {
    if (profile && !instance.work().integer) {
        // A quarter leaves room for algorithms that save operations.
        const std::uint64_t done = profile->total().floatOperations;
        if (static_cast<double>(done) < instance.work().operations / 4) {
            return fmt::format("the result is not made on the device: the kernels do {} "
                               "floating-point operations, and the job needs {}",
                               done, instance.work().operations);
        }
    }
    const protocol::Options scrambled{.reads = Reads::Scrambled};
    if (context_.problem.arraysOnHost) {
        if (!plain.report.mappedOwnMemory &&
            worker_->run(instance, scrambled).arrays == plain.arrays) {
            return "the result is not made on the device: it does not depend on what the host "
                   "reads back";
        }
        return std::nullopt;
    }
    if (!plain.report.hostRead || context_.problem.hostMayFinish) {
        return std::nullopt;
    }
    const Run run = worker_->run(instance, scrambled);
    if (run.exit) {
        stopWorker();
    }
    // Host code that only checks the result may object to what it is shown.
    if (run.finished() ? run.arrays != plain.arrays : plain.report.hostWroteAfterRead) {
        return "the result passes through the host: host.cpp reads data back from the device, and "
               "the output depends on it";
    }
    return std::nullopt;
}

Analysis Simulator::findOrderDependence(const Sizes& sizes, std::vector<SourceLocation> atomics) {
    WorkerOptions options = workerOptions();
    options.setup.mirrored = true;
    const std::unique_ptr<WorkerProcess> mirrored = tryToStart(options);
    if (!mirrored) {
        return {.skipReason = startFailure_};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    const Run run = mirrored->run(instance);
    if (!ranToItsEnd(run) || isRight(instance, run)) {
        return {};
    }
    const Finding finding{.kind = FindingKind::OrderDependence,
                          .message = "the result is right if the work-items run from the first to "
                                     "the last, and wrong if they run the other way",
                          .places = std::move(atomics),
                          .caseName = instance.name()};
    return {.findings = {finding}};
}

bool Simulator::isRightAndClean(const Instance& instance) {
    if (!ensureWorker()) {
        return false;
    }
    const Run run = worker_->run(instance);
    const std::optional<Simulation>& seen = run.report.simulation;
    return isRight(instance, run) && seen && seen->findings.empty() && seen->warnings.empty() &&
           run.report.unsafe.empty();
}

} // namespace gpulab
