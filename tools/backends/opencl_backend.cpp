// OpenCL kernels. They run on the chosen device, and small cases are analysed in the simulator.
#include "backends/backend.h"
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

/// About what the step limit allows, so that a hopeless case is not even begun.
bool fitsSimulator(const Instance& instance) {
    return instance.work().operations <= 4e6 && instance.work().bytes <= 4e6;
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

std::vector<SourceLocation> firstAtomics(const Profile& profile) {
    std::vector<SourceLocation> atomics;
    for (const LineCounts& line : profile.lines) {
        if (line.counts.globalAtomics + line.counts.localAtomics > 0 && atomics.size() < 3) {
            atomics.push_back({line.file, line.line});
        }
    }
    return atomics;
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
    if (const auto atomics = firstAtomics(*analysis.profile); !atomics.empty()) {
        analysis.append(simulator.findOrderDependence(cases.whole, atomics), rubric);
    }
    return analysis;
}

/// For host code that picks other kernels for the device than for a plain GPU. Nothing is counted.
Analysis analyzeAsDevice(Simulator& simulator, const JudgeContext& context) {
    Analysis analysis;
    const SmallCases cases = planCases(simulator, context.problem).cases;
    addAwkwardCases(simulator, context, cases, analysis);
    if (!analysis.isDecided(context.exercise.rubric)) {
        addCase(simulator, context.exercise.rubric, cases.whole, false, analysis);
    }
    return analysis;
}

bool includesAll(const std::set<KernelId>& kernels, const KernelCases& wanted) {
    return std::ranges::all_of(wanted,
                               [&](const auto& one) { return kernels.contains(one.first); });
}

class OpenClAnalyzer : public Analyzer {
public:
    OpenClAnalyzer(const RunOptions& run, const AnalysisRequest& request)
        : stop_(run.stop), run_(run), model_(gpuModelNamed(request.gpuModel)),
          safety_(request.safety) {
        run_.stop = stop_.token();
    }

    ~OpenClAnalyzer() override { stop_.request(); }

    void start(const JudgeContext& given) override {
        context_.emplace(JudgeContext{given.kit, run_, given.exercise, given.problem, given.build});
        asGpu_.emplace(*context_, model_, std::nullopt);
        plan_ = std::async(std::launch::async,
                           [this] { return planCases(*asGpu_, context_->problem); });
        analysis_ = std::async(std::launch::async, [this, plan = plan_] {
            return analyzeAsGpu(*asGpu_, *context_, plan.get().cases, safety_);
        });
    }

    Analysis finish(const DeviceSummary& device) override {
        run_.progress("simulating a GPU");
        // Host code that hung on the device hangs in the simulator too, and no marks depend on it.
        if (!device.workerAlive && analysis_.wait_for(15s) != std::future_status::ready) {
            stop_.request();
        }
        try {
            const std::set<KernelId>& planned = plan_.get().kernels;
            Analysis asDevice; // It runs while the other simulator is still at work.
            if (safety_ && !planned.empty() && !includesAll(planned, device.kernels)) {
                asDevice = analyzeAsDevice(imitate(device), *context_);
            }
            Analysis analysis = analysis_.get();
            if (analysis.isDecided(rubric())) {
                asDevice.findings.clear();
                asDevice.skipReason.reset();
            }
            analysis.append(std::move(asDevice), rubric());
            return analysis;
        } catch (const Interrupted&) {
            throwIfInterrupted(stop_.parent());
            analysis_ = {}; // This waits for the thread.
            return {.skipReason = "the program does not finish."};
        }
    }

    bool isRightAndClean(const Instance& instance) override {
        return !stop_.token().stop_requested() && fitsSimulator(instance) &&
               (asDevice_ ? *asDevice_ : *asGpu_).isRightAndClean(instance);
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
        if (!asDevice_) {
            analysis.append(analyzeAsDevice(imitate(device), *context_), rubric());
        }
        for (const auto& [kernel, sizes] : device.kernels) {
            coverKernel(kernel.first, sizes, analysis);
        }
    }

private:
    const Rubric& rubric() const { return context_->exercise.rubric; }

    Simulator& imitate(const DeviceSummary& device) {
        return asDevice_.emplace(*context_, model_, device.device);
    }

    /// By name alone, because the build options may hold the sizes themselves.
    void coverKernel(const std::string& name, const Sizes& sizes, Analysis& analysis) {
        const auto isMissing = [&] {
            return !analysis.isDecided(rubric()) &&
                   std::ranges::count(analysis.kernels, name, &KernelId::first) == 0;
        };
        if (isMissing() &&
            fitsSimulator(Instance(context_->problem, sizes, fixedSeed, Draw::Reals))) {
            addCase(*asDevice_, rubric(), sizes, false, analysis);
        }
        if (isMissing()) {
            analysis.skipReason = fmt::format(
                "kernel '{}' has not been checked: it ran on the device, on case {}, but never on "
                "the simulator's small cases. Launch it at small sizes too.",
                name, caseName(sizes));
        }
    }

    NestedStop stop_;
    RunOptions run_;
    const GpuModel& model_;
    bool safety_;
    std::optional<JudgeContext> context_;
    std::optional<Simulator> asGpu_, asDevice_;
    std::shared_future<CasePlan> plan_; // The futures come last: each waits for its thread.
    std::future<Analysis> analysis_;
};

class OpenClBackend : public Backend {
public:
    std::optional<std::string> skipReason(const Kit& kit, Stage stage) const override {
        if (stage != Stage::Safety && stage != Stage::Technique) {
            return std::nullopt;
        }
        const std::string cure = ". Install the packages oclgrind and liboclgrind-dev, or where "
                                 "there are none see docs/setup.md; then build the kit again.";
        if (findProgram(oclgrindProgram()).empty()) {
            return "Oclgrind is not installed" + cure;
        }
        if (!fs::exists(kit.plugin())) {
            return "gpulab was built without its Oclgrind plugin" + cure;
        }
        return std::nullopt;
    }

    bool usesChosenDevice() const override { return true; }
    bool countsKernels() const override { return true; }

    std::unique_ptr<Analyzer> analyzer(const Kit& /*kit*/, const RunOptions& run,
                                       const Exercise& /*exercise*/,
                                       const Submission& /*submission*/,
                                       const AnalysisRequest& request) const override {
        return std::make_unique<OpenClAnalyzer>(run, request);
    }
};

} // namespace

const Backend& openClBackend() {
    static const OpenClBackend backend;
    return backend;
}

} // namespace gpulab
