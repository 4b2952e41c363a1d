#include "judge/safety.h"

#include "judge/small_cases.h"

#include <gpulab/detail/errors.h>

#include <fmt/core.h>

namespace gpulab {
namespace {

using protocol::Reads;

/// About what the step limit allows, so that a hopeless case is not even begun.
constexpr double mostOperations = 4e6;
constexpr double mostBytes = 4e6;

bool smallEnough(const Instance& instance) {
    return instance.work().operations <= mostOperations && instance.work().bytes <= mostBytes;
}

} // namespace

Simulator::Simulator(const Trial& trial, GpuModel model, std::stop_token stop)
    : trial_(trial), plan_{limitsOf(trial.kit, trial.exercise.rubric),
                           std::move(model),
                           {},
                           std::move(stop)} {
    // The plugin's step limit ends a kernel. This only ends a host that hangs.
    plan_.limits.time = std::max(plan_.limits.time * 10, detail::Seconds(120));
}

void Simulator::runOwnCases(bool countOnly) {
    try {
        start(std::nullopt);
        runSmallCases(true, countOnly);
    } catch (...) {
        announce({});
        throw;
    }
    announce({});
}

void Simulator::announce(Kernels probed) {
    if (probing_) {
        probing_->set_value(std::move(probed));
        probing_.reset();
    }
}

bool Simulator::picksOtherKernels(const KernelCases& onDevice) const {
    const Kernels& probed = probed_.get();
    return !probed.empty() && std::ranges::any_of(onDevice, [&](const auto& entry) {
        return !probed.contains(entry.first);
    });
}

void Simulator::runAs(const detail::DeviceFacts& device) {
    start(device);
    runSmallCases(false, false);
}

void Simulator::absorb(Simulator&& other) {
    Simulated& theirs = other.result_;
    if (!settled()) {
        result_.findings = std::move(theirs.findings);
        result_.obstacle = std::move(theirs.obstacle);
    }
    if (!result_.wrongResult) {
        result_.wrongResult = std::move(theirs.wrongResult);
        result_.wrongSizes = std::move(theirs.wrongSizes);
    }
    result_.warnings = result_.warnings.empty() ? theirs.warnings : result_.warnings;
    result_.hostComputed = result_.hostComputed ? result_.hostComputed : theirs.hostComputed;
    result_.cases += theirs.cases;
    kernels_.merge(other.kernels_);
    plan_ = other.plan_;
    worker_ = std::move(other.worker_);
}

void Simulator::cover(const KernelCases& onDevice, const detail::DeviceFacts& device) {
    result_.wrongOnItsOwnPath = std::ranges::any_of(
        kernelsOfWrongResult_, [&](const auto& kernel) { return !onDevice.contains(kernel); });
    const auto seen = [&](const auto& entry) { return kernels_.contains(entry.first); };
    if (settled() || std::ranges::all_of(onDevice, seen)) {
        return;
    }
    if (!plan_.imitate) {
        runAs(device);
    } else if (!worker_) {
        start(plan_.imitate);
    }
    for (const auto& [kernel, sizes] : onDevice) {
        // By name alone from here on: the options may hold the sizes themselves.
        const auto named = [&, name = kernel.first] {
            return std::ranges::count(kernels_, name, &KernelCases::key_type::first) > 0;
        };
        if (!settled() && !named() &&
            smallEnough(Instance(trial_.problem, sizes, fixedSeed, Draw::Reals))) {
            simulate(sizes, false);
        }
        if (!settled() && !named()) {
            obstruct(fmt::format(
                "kernel '{}' has not been checked: it ran on the device, on case {}, "
                "but never on the simulator's small cases. Launch it at small sizes too.",
                kernel.first, caseName(sizes)));
        }
    }
}

bool Simulator::rightAndClean(const Instance& instance) {
    if (!worker_ || !smallEnough(instance)) {
        return false;
    }
    const Run run = worker_->run(instance);
    const std::optional<Simulation>& seen = run.report.simulation;
    return isRight(instance, run) && seen && seen->findings.empty() && seen->warnings.empty() &&
           run.report.unsafe.empty();
}

void Simulator::start(const std::optional<detail::DeviceFacts>& imitate) {
    plan_.imitate = imitate;
    try {
        worker_.reset();
        worker_ = std::make_unique<WorkerProcess>(trial_.kit, trial_.build, plan_);
    } catch (const detail::MachineError& error) {
        obstruct(std::string("Oclgrind does not start: ") + error.what());
    }
}

void Simulator::runSmallCases(bool count, bool countOnly) {
    if (!worker_) {
        return;
    }
    Kernels probed;
    const SmallCases cases = chooseSmallCases(trial_.problem, [&](const Sizes& sizes) {
        const Instance instance(trial_.problem, sizes, fixedSeed, Draw::Reals);
        auto launches = worker_->run(instance, {.skipKernels = true}).report.kernels;
        for (const protocol::KernelUse& use : launches) {
            probed.emplace(use.name, use.buildOptions);
        }
        return launches;
    });
    announce(std::move(probed));
    if (!worker_->alive()) { // Host code may well object to kernels that do nothing.
        start(plan_.imitate);
    }
    const auto simulateUnlessSettled = [&](const Sizes& sizes) {
        return settled() || countOnly || sizes.empty() ? std::nullopt : simulate(sizes, false);
    };
    for (const Sizes& sizes : cases.ragged) {
        simulateUnlessSettled(sizes);
    }
    Sizes deep = cases.deep;
    for (int round = 0; round < 3; ++round, deep = deeper(cases, deep)) {
        const std::optional<Simulation> seen = simulateUnlessSettled(deep);
        if (!seen || !seen->barrierLoopRanOnce) {
            break;
        }
    }
    simulateUnlessSettled(trial_.problem.cases.front());
    if (count ? !result_.endlessLoop : !settled()) {
        simulate(cases.whole, count);
    }
    if (count && !countOnly && !settled() && !result_.wrongResult && result_.profile) {
        testOrder(cases.whole);
    }
}

/// With no race, only atomics can tell in which order the work-items ran.
void Simulator::testOrder(const Sizes& sizes) {
    std::vector<Place> atomics;
    for (const LineCounts& line : result_.profile->lines) {
        if (line.counts.globalAtomics + line.counts.localAtomics > 0 && atomics.size() < 3) {
            atomics.push_back({line.file, line.line});
        }
    }
    if (atomics.empty()) {
        return;
    }
    WorkerPlan plan = plan_;
    plan.mirrored = true;
    const Instance instance(trial_.problem, sizes, fixedSeed, Draw::Reals);
    const Run run = WorkerProcess(trial_.kit, trial_.build, plan).run(instance);
    const std::optional<Simulation>& seen = run.report.simulation;
    if (seen && !seen->stoppedAt && seen->failure.empty() && !run.report.exception &&
        !isRight(instance, run)) {
        note(result_.findings,
             {{.kind = Kind::OrderDependence,
               .message = "the result is right if the work-items run from the first to the last, "
                          "and wrong if they run the other way",
               .places = atomics}},
             instance);
    }
}

std::optional<Simulation> Simulator::simulate(const Sizes& sizes, bool count) {
    if (!worker_) {
        return std::nullopt;
    }
    current_ = sizes;
    const Instance instance(trial_.problem, sizes, fixedSeed, Draw::Reals);
    const Run run = worker_->run(
        instance, {.reads = Reads::Late, .count = count ? plan_.simulate : std::nullopt});
    ++result_.cases;
    if (!run.report.simulation) {
        const Finding cause =
            assess(trial_.build, worker_->limits(), instance, run).findings.back();
        obstruct(
            fmt::format("Oclgrind could not finish case {}: {}.", instance.name(), cause.message));
        return std::nullopt;
    }
    const Simulation& simulation = *run.report.simulation;
    for (const protocol::KernelUse& use : run.report.kernels) {
        kernels_.emplace(use.name, use.buildOptions);
    }
    if (result_.findings.empty()) {
        judgeRun(instance, run, simulation);
    }
    if (count && !run.report.exception && !simulation.stoppedAt && simulation.failure.empty() &&
        (simulation.launches > 0 || run.report.kernels.empty())) {
        result_.profile = simulation.profile;
        result_.profile->model = plan_.simulate.value_or(GpuModel{});
        result_.profile->caseName = instance.name();
        result_.profile->operations = instance.work().operations;
        result_.profile->bytes = instance.work().bytes;
    }
    if (!result_.hostComputed && isRight(instance, run)) {
        testHostWork(instance, run, count);
    }
    return simulation;
}

void Simulator::judgeRun(const Instance& instance, const Run& run, const Simulation& simulation) {
    note(result_.warnings, result_.warnings.empty() ? simulation.warnings : std::vector<Finding>(),
         instance);
    note(result_.findings, simulation.findings, instance);
    for (const protocol::Fault& fault : run.report.unsafe) {
        note(result_.findings, findingsOf(trial_.build, fault), instance);
    }
    result_.endlessLoop = simulation.stoppedAt ? simulation.stoppedAt : result_.endlessLoop;
    if (!result_.findings.empty()) {
        return;
    }
    if (simulation.stoppedAt) {
        return obstruct(
            fmt::format("case {} takes more steps than the simulator allows, in the loop at "
                        "{}:{}. Do less work on small cases.",
                        instance.name(), simulation.stoppedAt->file, simulation.stoppedAt->line));
    }
    if (!simulation.failure.empty()) {
        return obstruct("Oclgrind gave up: " + simulation.failure +
                        ". Ask your instructor to review this.");
    }
    const Assessment assessment = assess(trial_.build, plan_.limits, instance, run);
    if (assessment.findings.empty()) {
        if (simulation.launches == 0 && !run.report.kernels.empty()) {
            obstruct("Oclgrind ran without gpulab's plugin. Run `gpulab doctor`.");
        }
        return;
    }
    const Finding& first = assessment.findings.front();
    if (first.kind == Kind::BadLaunch || first.kind == Kind::ApiMisuse) {
        note(result_.findings, {first}, instance);
    } else if (first.kind == Kind::CompileError) {
        obstruct(fmt::format("Oclgrind's compiler, which takes OpenCL C 1.2, refuses {}:{}: {}",
                             first.places[0].file, first.places[0].line, first.message));
    } else if (run.report.lateRead && worker_ && isRight(instance, worker_->run(instance))) {
        note(result_.findings, findingsOf(trial_.build, *run.report.lateRead), instance);
    } else if (!result_.wrongResult) {
        result_.wrongResult = first;
        result_.wrongSizes = current_;
        for (const protocol::KernelUse& use : run.report.kernels) {
            kernelsOfWrongResult_.emplace(use.name, use.buildOptions);
        }
    }
}

/// If the result changes when the host is shown other data than the device holds, it came from the
/// host.
void Simulator::testHostWork(const Instance& instance, const Run& plain, bool counted) {
    const protocol::Report& report = plain.report;
    const auto found = [&](std::string message) {
        result_.hostComputed = {.kind = Kind::HostComputed,
                                .message = std::move(message),
                                .places = {{"host.cpp", 0}},
                                .caseName = instance.name()};
    };
    if (counted && result_.profile && !instance.work().integer) {
        // A quarter leaves room for algorithms that save operations.
        const std::uint64_t done = result_.profile->total().floatOperations;
        if (static_cast<double>(done) < instance.work().operations / 4) {
            return found(fmt::format("the result is not made on the device: the kernels do {} "
                                     "floating-point operations, and the job needs {}",
                                     done, instance.work().operations));
        }
    }
    if (trial_.problem.arraysOnHost) {
        if (worker_ && !report.mappedOwnMemory &&
            worker_->run(instance, {.reads = Reads::Scrambled}).arrays == plain.arrays) {
            found("the result is not made on the device: it does not depend on what the host reads "
                  "back");
        }
        return;
    }
    if (!report.hostRead || trial_.problem.hostMayFinish || !worker_) {
        return;
    }
    const Run run = worker_->run(instance, {.reads = Reads::Scrambled});
    // Host code that only checks the result may object to what it is shown.
    const bool objected = run.death || run.report.exception;
    if (objected ? report.hostWroteAfterRead : run.arrays != plain.arrays) {
        found("the result passes through the host: host.cpp reads data back from the device, and "
              "the output depends on it");
    }
    if (run.death) {
        start(plan_.imitate);
    }
}

bool Simulator::isRight(const Instance& instance, const Run& run) {
    return !run.death && !run.report.exception &&
           compare(instance, run.report.arrays, run.arrays, Coverage::Whole).findings.empty();
}

void Simulator::note(std::vector<Finding>& list, std::vector<Finding> findings,
                     const Instance& instance) {
    for (Finding& finding : findings) {
        finding.caseName = instance.name();
        // A waived finding must not end the search for others.
        const bool waived = std::ranges::count(trial_.exercise.rubric.waived, finding.kind) > 0;
        if (!waived || std::ranges::count(result_.warnings, finding.kind, &Finding::kind) == 0) {
            (waived ? result_.warnings : list).push_back(std::move(finding));
        }
    }
}

void Simulator::obstruct(const std::string& reason) {
    result_.obstacle = result_.obstacle.empty() ? reason : result_.obstacle;
}

} // namespace gpulab
