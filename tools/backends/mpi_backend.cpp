// Kokkos and MPI on several ranks. For the analysis the program is built a second time, with a hook
// ahead of each memory access.
#include "backends/assess.h"
#include "backends/backend.h"
#include "backends/devices.h"
#include "ranks/launcher.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>
#include <toolchain.h>

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace gpulab {
namespace {

/// A larger case is left out of the analysis, unless it is the counted one.
constexpr std::size_t mostInstrumentedBytes = 256 << 10;

std::optional<std::string> missingMpi() {
    if (*toolchain::launcher == '\0') {
        return "gpulab was built without MPI or Kokkos. Install the packages libopenmpi-dev, "
               "openmpi-bin and libtrilinos-kokkos-dev (or put your own builds' prefixes in "
               "CMAKE_PREFIX_PATH), then build the kit again.";
    }
    if (const std::string launcher = ranks::launcherWords().front();
        findProgram(launcher).empty()) {
        return "the launcher " + launcher +
               " is not installed. Install the package openmpi-bin, or set GPULAB_LAUNCHER.";
    }
    return std::nullopt;
}

BuildRecipe mpiRecipe(bool instrumented) {
    if (const auto reason = missingMpi()) {
        throw MachineError(*reason);
    }
    return {.flags = instrumented ? toolchain::instrumentedRankFlags : toolchain::fastRankFlags,
            .libraries = toolchain::rankLibraries};
}

WorkerOptions mpiWorkerOptions(const Kit& kit, const Limits& limits, bool instrumented) {
    const auto throughCoordinator = [=](Command& command, const fs::path& workerFolder) {
        command.arguments = {kit.helper("gpulab-coordinator"), command.arguments.front(),
                             workerFolder, std::to_string(limits.time.count()),
                             instrumented ? "instrumented" : "fast"};
    };
    // The coordinator keeps the time limit itself, so that it can say where each rank was.
    return {.limits = limits, .wrap = throughCoordinator, .grace = Seconds(20), .loopback = true};
}

Analysis analyzeMpiRun(const JudgeContext& context, const Limits& limits, const Instance& instance,
                       const Run& run) {
    const Build& build = context.build;
    const auto findingsIn = [&](const std::vector<protocol::Fault>& faults) {
        std::vector<Finding> findings;
        for (const protocol::Fault& fault : faults) {
            findings.push_back(findingsOf(build, fault).front());
            findings.back().caseName = instance.name();
        }
        return findings;
    };
    Analysis analysis{.cases = 1, .findings = findingsIn(run.report.unsafe)};
    if (run.finished()) {
        analysis.brokenRules = findingsIn(run.report.inefficient);
        return analysis;
    }
    Finding cause = assess(build, limits, instance, run).findings.front();
    if (cause.kind == FindingKind::Deadlock) {
        cause.advice = fmt::format(
            "In this stage no send completes before its receive has begun. MPI treats large "
            "messages so, and only small ones may get through without. {}",
            adviceFor(cause));
    }
    if (cause.kind == FindingKind::Timeout || cause.kind == FindingKind::WrongResult) {
        analysis.skipReason =
            fmt::format("case {} does not finish: {}.", instance.name(), cause.message);
    } else if (analysis.firstFault(context.exercise.rubric) == nullptr) {
        analysis.findings.push_back(std::move(cause));
    }
    return analysis;
}

Analysis analyzeOnRanks(const JudgeContext& context) {
    const auto& [kit, options, exercise, problem, build] = context;
    if (build.compiled().product.empty()) {
        return {.skipReason = "host.cpp does not compile with its accesses instrumented: " +
                              firstBytes(build.compiled().outcome.output, 500)};
    }
    const Limits limits = limitsOf(options, exercise.rubric);
    WorkerProcess worker(kit, options, build, mpiWorkerOptions(kit, limits, true));
    std::vector<Sizes> cases = problem.cases;
    cases.push_back(problem.countedCase);

    Analysis analysis;
    for (const Sizes& sizes : cases) {
        const Instance instance(problem, sizes, fixedSeed, Draw::Reals);
        if (&sizes != &cases.back() && instance.bytes() > mostInstrumentedBytes) {
            continue;
        }
        const Run run = worker.run(instance);
        if (run.finished() && !run.report.blindSpot.empty()) {
            return {.skipReason = "the ranks cannot be analysed: " + run.report.blindSpot + "."};
        }
        analysis.append(analyzeMpiRun(context, limits, instance, run), exercise.rubric);
        if (!run.finished()) {
            return analysis;
        }
    }
    analysis.rulesChecked = true;
    return analysis;
}

class MpiAnalyzer : public Analyzer {
public:
    MpiAnalyzer(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const Submission& submission)
        : stop_(run.stop), run_(run) {
        run_.stop = stop_.token();
        build_ = std::async(std::launch::async, [&] {
            return std::make_unique<Build>(kit, run_, exercise, submission, mpiRecipe(true));
        });
    }

    ~MpiAnalyzer() override { stop_.request(); }

    void start(const JudgeContext& context, const DeviceFacts& /*device*/) override {
        analysis_ = std::async(std::launch::async, [this, context] {
            const std::unique_ptr<Build> build = build_.get();
            return analyzeOnRanks({context.kit, run_, context.exercise, context.problem, *build});
        });
    }

    Analysis finish(const DeviceSummary& /*device*/) override {
        run_.progress("analysing the ranks");
        return analysis_.get();
    }

private:
    NestedStop stop_;
    RunOptions run_;
    std::future<std::unique_ptr<Build>> build_;
    std::future<Analysis> analysis_;
};

class MpiBackend : public Backend {
public:
    std::optional<std::string> skipReason(const Kit& /*kit*/, Stage /*stage*/) const override {
        return missingMpi();
    }

    bool needsMpi() const override { return true; }

    BuildRecipe recipe(const RunOptions& /*run*/) const override { return mpiRecipe(false); }

    WorkerOptions workerOptions(const Kit& kit, const Limits& limits) const override {
        return mpiWorkerOptions(kit, limits, false);
    }

    /// The ranks open no device. OpenCL's CPU device, if there is one, gives them a roof.
    DeviceFacts device(const JudgeContext& context,
                       const WorkerProcess& /*worker*/) const override {
        const auto devices = probe(context.kit, context.run, ProbeTask::ListDevices).devices;
        const auto cpu = std::ranges::find(devices, DeviceKind::Cpu, &DeviceFacts::kind);
        return cpu != devices.end() ? *cpu : DeviceFacts{.name = "the host"};
    }

    std::unique_ptr<Analyzer> analyzer(const Kit& kit, const RunOptions& run,
                                       const Exercise& exercise, const Submission& submission,
                                       const AnalysisRequest& /*request*/) const override {
        return std::make_unique<MpiAnalyzer>(kit, run, exercise, submission);
    }
};

} // namespace

const Backend& mpiBackend() {
    static const MpiBackend backend;
    return backend;
}

} // namespace gpulab
