#include "backends/engine_device.h"

#include "backends/engine_analysis.h"
#include "backends/full_size.h"
#include "backends/left_out.h"
#include "gpu/gpus.h"

#include <gpulab/base/errors.h>

#include <future>

namespace gpulab {
namespace {

/// With no checks, about ten seconds for a group and a minute for a case.
constexpr LaunchPolicy asDevice{
    .checks = false, .stepsPerGroup = 4'000'000'000, .stepsInAll = 30'000'000'000};

bool isCuda(const JudgeContext& context) {
    return context.exercise.language() == Language::Cuda;
}

/// The GPU is as small in both languages, since the budgets are the same.
protocol::control::Setup setupFor(const JudgeContext& context) {
    if (!isCuda(context)) {
        return {.gpu = usualGpuOf(context.exercise.rubric.gpuModel)};
    }
    return {.gpu = usualGpu(),
            .device = {.computeUnits = 2, .clockMegahertz = usualGpu().clockMegahertz()},
            .cudaUnits = {context.build.bitcode()}};
}

/// Holds the engine, so that it is made ahead of the worker and outlives it.
struct OwnEngine {
    explicit OwnEngine(const JudgeContext& context)
        : engine(context.kit, context.run, setupFor(context), context.build.submission(),
                 context.exercise) {
        engine.awaitReady();
    }

    EngineProcess engine;
};

/// A worker whose device is an engine that checks nothing.
class WorkerOnEngine final : OwnEngine, public WorkerProcess {
public:
    explicit WorkerOnEngine(const JudgeContext& context)
        : OwnEngine(context),
          WorkerProcess(context.kit, context.run, context.build, optionsFor(context, engine)) {
        engine.closeProgramEnd();
    }

    Run run(const Instance& instance, const protocol::Options& options,
            const CaseHooks& /*hooks*/) override {
        protocol::control::CaseReport seen;
        Run result = WorkerProcess::run(instance, options,
                                        {[&] { engine.beginCase({.policy = asDevice}); },
                                         [&] { seen = engine.endCase(limits().time); }});
        if (!seen.simulation.failure.empty()) {
            throw MachineError("the engine gave up on case " + instance.name() + ": " +
                               seen.simulation.failure + ".");
        }
        if (const auto& loop = seen.simulation.stoppedAt) {
            result.faults = {{{.kind = FindingKind::Timeout,
                               .message = "the case takes more steps than the engine allows",
                               .places = {*loop}}}};
        }
        result.report.kernels = std::move(seen.kernels);
        return result;
    }

private:
    static WorkerOptions optionsFor(const JudgeContext& context, EngineProcess& engine) {
        WorkerOptions options{.limits = limitsOf(context.run, context.exercise.rubric),
                              .setup = {.onEngine = true, .guarded = true},
                              .onRealDevice = false};
        options.limits.time *= 6; // The limits on steps end a kernel, alike on every machine.
        options.wrap = [&engine](Command& command, const fs::path&) { engine.serve(command); };
        return options;
    }
};

class EngineAnalyzer : public Analyzer {
public:
    EngineAnalyzer(const RunOptions& run, AnalysisRequest request)
        : stop_(run.stop), run_(run), request_(std::move(request)) {
        run_.stop = stop_.token();
    }

    ~EngineAnalyzer() override { stop_.request(); }

    void start(const JudgeContext& given, const DeviceFacts& /*device*/) override {
        context_.emplace(JudgeContext{given.kit, run_, given.exercise, given.problem, given.build});
        if (isCuda(given) && given.build.bitcode().empty()) {
            return;
        }
        const protocol::control::Setup setup = setupFor(given);
        simulator_.emplace(*context_, setup);
        fullSize_ = FullSizeRun(*context_, request_, setup.cudaUnits);
        analysis_ = std::async(std::launch::async, [this] {
            const SmallCases cases = planCases(*simulator_, context_->problem).cases;
            return fullSize_.follow(analyzeAsGpu(*simulator_, *context_, cases, request_.safety));
        });
    }

    Analysis finish(const DeviceSummary& device) override {
        if (!simulator_) { // Only nvcc has taken it.
            const std::string log = context_->build.engineLog();
            return {.skipReason = leftOutIn(log).value_or("the engine's compiler refuses it: " +
                                                          log.substr(0, log.find('\n')))};
        }
        run_.progress("running on the engine");
        // Host code that has hung once hangs here too, and no marks depend on it.
        if (!device.workerAlive && analysis_.wait_for(Seconds(15)) == std::future_status::timeout) {
            stop_.request();
        }
        try {
            FullSize fullSize = fullSize_.resultFor(device);
            Analysis analysis = analysis_.get();
            analysis.fullSize = std::move(fullSize);
            return analysis;
        } catch (const Interrupted&) {
            throwIfInterrupted(stop_.parent());
            return {.skipReason = "the program does not finish."};
        }
    }

    void stopWorkers() override {
        if (simulator_) {
            simulator_->stopWorker();
        }
    }

    void cover(const DeviceSummary& device, Analysis& analysis) override {
        coverKernels(simulator_ ? &*simulator_ : nullptr, device.kernels, context_->exercise.rubric,
                     analysis);
    }

private:
    NestedStop stop_;
    RunOptions run_;
    AnalysisRequest request_;
    std::optional<JudgeContext> context_;
    std::optional<Simulator> simulator_;
    FullSizeRun fullSize_;
    std::future<Analysis> analysis_; // It comes last, and waits for its thread.
};

} // namespace

std::unique_ptr<WorkerProcess> startWorkerOnEngine(const JudgeContext& context) {
    return std::make_unique<WorkerOnEngine>(context);
}

std::unique_ptr<Analyzer> engineAnalyzer(const RunOptions& run, const AnalysisRequest& request) {
    return std::make_unique<EngineAnalyzer>(run, request);
}

} // namespace gpulab
