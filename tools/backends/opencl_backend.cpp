// OpenCL kernels. They run on the chosen device, and are analysed on the engine.
#include "backends/backend.h"
#include "backends/device_macros.h"
#include "backends/simulator.h"
#include "backends/small_cases.h"
#include "gpu/gpus.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace gpulab {
namespace {

using namespace std::chrono_literals;

/// About what the engine's limits allow, so that a hopeless case is not even begun.
bool fitsEngine(const Instance& instance) {
    return instance.work().operations <= 5e7 && instance.work().bytes <= 2e7;
}

/// The cases that follow from the student's launch shape, and the kernels that showed that shape.
struct CasePlan {
    SmallCases cases;
    std::set<KernelId> kernels;
};

CasePlan planCases(Simulator& simulator, const Problem& problem) {
    CasePlan plan;
    plan.cases = chooseSmallCases(problem, [&](const Sizes& sizes) {
        auto launches = simulator.launchesFor(sizes);
        plan.kernels.merge(kernelsOf(launches));
        return launches;
    });
    if (simulator.workerHasExited()) { // Host code may well object to kernels that do nothing.
        simulator.stopWorker();
    }
    return plan;
}

/// Adds one case to `analysis`, and returns whether a deeper one would show more.
bool addCase(Simulator& simulator, const Rubric& rubric, const Sizes& sizes, bool count,
             Analysis& analysis) {
    auto [latest, barrierLoopRanOnce] =
        simulator.simulate(sizes, {.count = count,
                                   .findFaults = analysis.firstFault(rubric) == nullptr,
                                   .findHostWork = !analysis.hostComputed});
    analysis.append(std::move(latest), rubric);
    return barrierLoopRanOnce;
}

/// Adds the cases with partial groups, and the problem's smallest, until safety is decided.
void addAwkwardCases(Simulator& simulator, const JudgeContext& context, const SmallCases& cases,
                     Analysis& analysis) {
    const Rubric& rubric = context.exercise.rubric;
    const auto addIfUndecided = [&](const Sizes& sizes) {
        return !analysis.isDecided(rubric) && !sizes.empty() &&
               addCase(simulator, rubric, sizes, false, analysis);
    };
    std::ranges::for_each(cases.ragged, addIfUndecided);
    Sizes deep = cases.deep;
    for (int round = 0; round < 3 && addIfUndecided(deep); ++round) {
        deep = deeper(cases, deep);
    }
    addIfUndecided(context.problem.cases.front());
}

/// Adds the smallest and the largest case that may be timed. Which one is timed depends on the
/// machine, and the verdict must not.
void addTimedCases(Simulator& simulator, const JudgeContext& context, Analysis& analysis) {
    const std::vector<Sizes>& timed = context.problem.timedCases;
    for (std::size_t i = 0; i < timed.size(); ++i) {
        const bool open = !analysis.isDecided(context.exercise.rubric) && !analysis.wrongResult;
        if (open && (i == 0 || i + 1 == timed.size())) {
            analysis.append(simulator.sample(timed[i]), context.exercise.rubric);
        }
    }
}

Analysis analyzeAsGpu(Simulator& simulator, const JudgeContext& context, const SmallCases& cases,
                      bool safety) {
    const Rubric& rubric = context.exercise.rubric;
    Analysis analysis;
    if (safety) {
        addAwkwardCases(simulator, context, cases, analysis);
    }
    if (!analysis.endlessLoop) {
        addCase(simulator, rubric, cases.whole, true, analysis);
    }
    if (!safety || analysis.isDecided(rubric) || analysis.wrongResult || !analysis.profile) {
        return analysis;
    }
    // With no race, only atomics can tell in which order the work-items ran.
    if (!linesWithAtomics(*analysis.profile).empty()) {
        analysis.append(simulator.runBackward(cases.whole), rubric);
    }
    if (auto atomics = linesWithAtomics(*analysis.profile, false);
        !atomics.empty() && !analysis.isDecided(rubric)) {
        analysis.append(simulator.runInPairs(cases.whole, std::move(atomics)), rubric);
    }
    addTimedCases(simulator, context, analysis);
    return analysis;
}

/// For code that picks other kernels or other text for the device than for a plain GPU. Nothing is
/// counted.
Analysis analyzeAsDevice(Simulator& simulator, const JudgeContext& context) {
    Analysis analysis;
    const SmallCases cases = planCases(simulator, context.problem).cases;
    addAwkwardCases(simulator, context, cases, analysis);
    if (!analysis.isDecided(context.exercise.rubric)) {
        addCase(simulator, context.exercise.rubric, cases.whole, false, analysis);
    }
    addTimedCases(simulator, context, analysis);
    return analysis;
}

bool includesAll(const std::set<KernelId>& kernels, const KernelCases& wanted) {
    return std::ranges::all_of(wanted,
                               [&](const auto& one) { return kernels.contains(one.first); });
}

class OpenClAnalyzer : public Analyzer {
public:
    OpenClAnalyzer(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                   const Submission& submission, const AnalysisRequest& request)
        : stop_(run.stop), run_(run), model_(gpuModelNamed(request.gpuModel)),
          safety_(request.safety) {
        run_.stop = stop_.token();
        // Both get ready while the host code is compiled.
        engine_ = std::make_unique<EngineProcess>(
            kit, run_, protocol::control::Setup{.model = model_}, submission, exercise);
        const std::set<std::string> tested = testedMacros(submission);
        const auto asksForType = [](const auto& file) {
            return file.second.find("CL_DEVICE_TYPE_CPU") != std::string::npos;
        };
        mayDependOnDevice_ = safety_ && std::ranges::any_of(submission.files, asksForType);
        const auto when = safety_ && !tested.empty() ? std::launch::async : std::launch::deferred;
        macros_ =
            std::async(when, [this, &kit, tested] { return macrosOfDevice(kit, run_, tested); });
    }

    ~OpenClAnalyzer() override { stop_.request(); }

    void start(const JudgeContext& given, const DeviceFacts& device) override {
        context_.emplace(JudgeContext{given.kit, run_, given.exercise, given.problem, given.build});
        asGpu_.emplace(*context_, protocol::control::Setup{.model = model_}, std::move(engine_));
        plan_ = std::async(std::launch::async,
                           [this] { return planCases(*asGpu_, context_->problem); });
        analysis_ = std::async(std::launch::async, [this, plan = plan_] {
            return analyzeAsGpu(*asGpu_, *context_, plan.get().cases, safety_);
        });
        const auto when = mayDependOnDevice_ ? std::launch::async : std::launch::deferred;
        asDeviceAnalysis_ = std::async(
            when, [this, device] { return analyzeAsDevice(imitation(device), *context_); });
    }

    Analysis finish(const DeviceSummary& device) override {
        run_.progress("running on the engine");
        // Host code that hung on the device hangs on the engine too, and no marks depend on it.
        const auto hangs = [deadline = std::chrono::steady_clock::now() + 15s](const auto& work) {
            return work.wait_until(deadline) == std::future_status::timeout;
        };
        if (!device.workerAlive && (hangs(analysis_) || hangs(asDeviceAnalysis_))) {
            stop_.request();
        }
        try {
            const std::set<KernelId>& planned = plan_.get().kernels;
            Analysis asDevice; // It runs while the other engine is still at work.
            if (safety_ && !planned.empty()) {
                asDevice = analyzeWhatRan(!includesAll(planned, device.kernels));
            }
            Analysis analysis = analysis_.get();
            if (mayDependOnDevice_ && asDeviceAnalysis_.valid()) {
                asDeviceAnalysis_.wait(); // It is not needed so far, but its engine may be.
            }
            if (analysis.isDecided(rubric())) {
                asDevice.findings.clear();
                asDevice.skipReason.reset();
            }
            analysis.append(std::move(asDevice), rubric());
            return analysis;
        } catch (const Interrupted&) {
            throwIfInterrupted(stop_.parent());
            analysis_ = {}; // These wait for their threads.
            asDeviceAnalysis_ = {};
            return {.skipReason = "the program does not finish."};
        }
    }

    bool isRightAndClean(const DeviceSummary& device, const Instance& instance,
                         bool inTime) override {
        try {
            return !stop_.token().stop_requested() && fitsEngine(instance) &&
                   imitation(device.device).isRightAndClean(instance, inTime);
        } catch (const MachineError&) {
            return false;
        }
    }

    void stopWorkers() override {
        asGpu_->stopWorker();
        if (asDevice_) {
            asDevice_->stopWorker();
        }
    }

    void cover(const DeviceSummary& device, Analysis& analysis) override {
        if (analysis.isDecided(rubric()) || includesAll(analysis.kernels, device.kernels)) {
            return;
        }
        analysis.append(analyzeWhatRan(true), rubric());
        for (const auto& [kernel, sizes] : device.kernels) {
            coverKernel(kernel.first, sizes, analysis);
        }
    }

private:
    const Rubric& rubric() const { return context_->exercise.rubric; }

    /// The engine that answers as `device` does, and has its macros. @throws MachineError
    Simulator& imitation(const DeviceFacts& device) {
        if (!asDevice_) {
            // What the host picks for the real device need only fit that device.
            GpuModel model = model_;
            const auto narrowed = [](std::uint64_t limit) {
                return static_cast<std::uint32_t>(std::min<std::uint64_t>(limit, UINT32_MAX));
            };
            model.maxGroupSize = model.maxGroupDepth = narrowed(device.maxGroupSize);
            model.localBytes = narrowed(device.localBytes);
            asDevice_.emplace(*context_, protocol::control::Setup{model, device, macros_.get()});
        }
        return *asDevice_;
    }

    /// Analyses the imitated device, once, if its kernels or its macros make the code differ.
    Analysis analyzeWhatRan(bool otherKernels) {
        try {
            if (!asDeviceAnalysis_.valid() || (!otherKernels && macros_.get().empty())) {
                return {};
            }
            return asDeviceAnalysis_.get();
        } catch (const MachineError& error) {
            return {.skipReason = error.what()};
        }
    }

    /// By name alone, because the build options may hold the sizes themselves.
    void coverKernel(const std::string& name, const Sizes& sizes, Analysis& analysis) {
        const auto isMissing = [&] {
            return !analysis.isDecided(rubric()) &&
                   std::ranges::count(analysis.kernels, name, &KernelId::first) == 0;
        };
        if (isMissing() && asDevice_) {
            analysis.append(asDevice_->sample(sizes), rubric());
        }
        if (isMissing()) {
            analysis.skipReason = fmt::format(
                "kernel '{}' has not been checked: it ran on the device, on case {}, but never on "
                "the engine. Launch it at small sizes too.",
                name, caseName(sizes));
        }
    }

    NestedStop stop_;
    RunOptions run_;
    const GpuModel& model_;
    bool safety_;
    bool mayDependOnDevice_ = false; ///< A guess, which only begins the second analysis early.
    std::unique_ptr<EngineProcess> engine_; ///< Until `asGpu_` takes it.
    std::optional<JudgeContext> context_;
    std::optional<Simulator> asGpu_, asDevice_;
    // The futures come last: each waits for its thread.
    std::shared_future<std::vector<std::string>> macros_;
    std::shared_future<CasePlan> plan_;
    std::future<Analysis> analysis_, asDeviceAnalysis_;
};

class OpenClBackend : public Backend {
public:
    std::optional<std::string> skipReason(const Kit& kit, Stage stage) const override {
        if (stage != Stage::Safety && stage != Stage::Technique) {
            return std::nullopt;
        }
        return engineProblem(kit);
    }

    bool usesChosenDevice() const override { return true; }
    bool countsKernels() const override { return true; }

    std::unique_ptr<Analyzer> analyzer(const Kit& kit, const RunOptions& run,
                                       const Exercise& exercise, const Submission& submission,
                                       const AnalysisRequest& request) const override {
        return std::make_unique<OpenClAnalyzer>(kit, run, exercise, submission, request);
    }
};

} // namespace

const Backend& openClBackend() {
    static const OpenClBackend backend;
    return backend;
}

} // namespace gpulab
