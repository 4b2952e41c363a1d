// CUDA answers. They are analysed on the engine, which also stands in for a GPU that is not there.
#include "backends/backend.h"
#include "backends/engine_device.h"
#include "backends/engine_process.h"
#include "gpu/gpus.h"

namespace gpulab {
namespace {

constexpr const char* whyUntimed =
    "CUDA is timed only on an NVIDIA GPU, with nvcc installed. The engine's time says nothing of a "
    "GPU's.";

class CudaBackend : public Backend {
public:
    std::optional<std::string> skipReason(const Kit& kit, Stage stage) const override {
        if (stage == Stage::Speed && !findNvidiaGpu()) {
            return whyUntimed;
        }
        return engineProblem(kit);
    }

    std::optional<std::string> whyNotTimed(const Build& build) const override {
        return build.isForGpu() ? std::nullopt : std::optional(whyUntimed);
    }

    bool usesChosenDevice() const override { return true; }
    bool countsKernels() const override { return true; }

    BuildRecipe recipe(const RunOptions& run) const override {
        return {.gpu = run.deviceSelector == "cpu" ? std::nullopt : findNvidiaGpu()};
    }

    std::unique_ptr<WorkerProcess> startWorker(const JudgeContext& context) const override {
        if (!context.build.isForGpu()) {
            return startWorkerOnEngine(context);
        }
        RunOptions run = context.run;
        run.requiredDevice.reset(); // That is one of OpenCL's.
        return std::make_unique<WorkerProcess>(
            context.kit, run, context.build,
            WorkerOptions{.limits = limitsOf(run, context.exercise.rubric)});
    }

    std::unique_ptr<Analyzer> analyzer(const Kit& /*kit*/, const RunOptions& run,
                                       const Exercise& /*exercise*/,
                                       const Submission& /*submission*/,
                                       const AnalysisRequest& request) const override {
        std::ranges::for_each(request.gpus, requireCuda);
        return engineAnalyzer(run, request);
    }
};

} // namespace

const Backend& cudaBackend() {
    static const CudaBackend backend;
    return backend;
}

} // namespace gpulab
