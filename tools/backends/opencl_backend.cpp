// OpenCL kernels. They run on the chosen device, and are analysed on the engine.
#include "backends/backend.h"
#include "backends/device_macros.h"
#include "backends/engine_analysis.h"
#include "backends/engine_device.h"
#include "backends/full_size.h"
#include "gpu/gpus.h"

#include <gpulab/base/errors.h>

#include <algorithm>
#include <future>

namespace gpulab {
namespace {

using namespace std::chrono_literals;

bool includesAll(const std::set<KernelId>& kernels, const KernelCases& wanted) {
    return std::ranges::all_of(wanted,
                               [&](const auto& one) { return kernels.contains(one.first); });
}

class OpenClAnalyzer : public Analyzer {
public:
    OpenClAnalyzer(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                   const Submission& submission, const AnalysisRequest& request)
        : stop_(run.stop), run_(run), request_(request),
          gpu_(usualGpuOf(request.gpus.front().model.name)), safety_(request.safety) {
        run_.stop = stop_.token();
        // Both get ready while the host code is compiled.
        engine_ = std::make_unique<EngineProcess>(kit, run_, protocol::control::Setup{gpu_},
                                                  submission, exercise);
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
        asGpu_.emplace(*context_, protocol::control::Setup{gpu_}, std::move(engine_));
        plan_ = std::async(std::launch::async,
                           [this] { return planCases(*asGpu_, context_->problem); });
        fullSize_ = FullSizeRun(*context_, request_);
        analysis_ = std::async(std::launch::async, [this, plan = plan_] {
            return fullSize_.follow(analyzeAsGpu(*asGpu_, *context_, plan.get().cases, safety_));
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
            FullSize fullSize = fullSize_.resultFor(device);
            Analysis analysis = analysis_.get();
            if (mayDependOnDevice_ && asDeviceAnalysis_.valid()) {
                asDeviceAnalysis_.wait(); // It is not needed so far, but its engine may be.
            }
            if (analysis.isDecided(rubric())) {
                asDevice.findings.clear();
                asDevice.skipReason.reset();
            }
            analysis.append(std::move(asDevice), rubric());
            analysis.fullSize = std::move(fullSize);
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
        coverKernels(asDevice_ ? &*asDevice_ : nullptr, device.kernels, rubric(), analysis);
    }

private:
    const Rubric& rubric() const { return context_->exercise.rubric; }

    /// The engine that answers as `device` does, and has its macros. @throws MachineError
    Simulator& imitation(const DeviceFacts& device) {
        if (!asDevice_) {
            // What the host picks for the real device need only fit that device.
            Gpu gpu = gpu_;
            GpuModel& model = gpu.model;
            const auto narrowed = [](std::uint64_t limit) {
                return static_cast<std::uint32_t>(std::min<std::uint64_t>(limit, UINT32_MAX));
            };
            model.maxGroupSize = model.maxGroupDepth = narrowed(device.maxGroupSize);
            model.localBytes = narrowed(device.localBytes);
            asDevice_.emplace(*context_, protocol::control::Setup{gpu, device, macros_.get()});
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

    NestedStop stop_;
    RunOptions run_;
    AnalysisRequest request_;
    const Gpu& gpu_;
    bool safety_;
    bool mayDependOnDevice_ = false; ///< A guess, which only begins the second analysis early.
    std::unique_ptr<EngineProcess> engine_; ///< Until `asGpu_` takes it.
    std::optional<JudgeContext> context_;
    std::optional<Simulator> asGpu_, asDevice_;
    // The futures come last: each waits for its thread.
    std::shared_future<std::vector<std::string>> macros_;
    std::shared_future<CasePlan> plan_;
    FullSizeRun fullSize_;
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

/// For an exercise that needs what only some drivers have, such as sub-groups as wide as a warp.
class OpenClOnEngineBackend : public Backend {
public:
    std::optional<std::string> skipReason(const Kit& kit, Stage stage) const override {
        return stage == Stage::Speed ? whyOnlyPredicted : engineProblem(kit);
    }

    std::optional<std::string> whyNotTimed(const Build& /*build*/) const override {
        return whyOnlyPredicted;
    }

    bool countsKernels() const override { return true; }

    std::unique_ptr<WorkerProcess> startWorker(const JudgeContext& context) const override {
        return startWorkerOnEngine(context);
    }

    DeviceFacts device(const JudgeContext& /*context*/,
                       const WorkerProcess& worker) const override {
        DeviceFacts facts = worker.device();
        facts.name = "the engine"; // As a verdict in CUDA calls it.
        return facts;
    }

    std::unique_ptr<Analyzer> analyzer(const Kit& /*kit*/, const RunOptions& run,
                                       const Exercise& /*exercise*/,
                                       const Submission& /*submission*/,
                                       const AnalysisRequest& request) const override {
        return engineAnalyzer(run, request);
    }

private:
    static constexpr const char* whyOnlyPredicted =
        "In OpenCL this exercise runs on the engine alone, whose time says nothing of a GPU's.";
};

} // namespace

const Backend& openClOnEngineBackend() {
    static const OpenClOnEngineBackend backend;
    return backend;
}

const Backend& openClBackend() {
    static const OpenClBackend backend;
    return backend;
}

} // namespace gpulab
