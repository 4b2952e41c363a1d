#include "backends/backend.h"

#include <toolchain.h>

namespace gpulab {

std::optional<std::string> Backend::skipReason(const Kit& /*kit*/, Stage /*stage*/) const {
    return std::nullopt;
}

BuildRecipe Backend::recipe(const RunOptions& /*run*/) const {
    return {.libraries = toolchain::workerLibraries};
}

WorkerOptions Backend::workerOptions(const Kit& /*kit*/, const Limits& limits) const {
    return {.limits = limits};
}

DeviceFacts Backend::device(const JudgeContext& /*context*/, const WorkerProcess& worker) const {
    return worker.device();
}

std::unique_ptr<Analyzer> Backend::analyzer(const Kit& /*kit*/, const RunOptions& /*run*/,
                                            const Exercise& /*exercise*/,
                                            const Submission& /*submission*/,
                                            const AnalysisRequest& /*request*/) const {
    return std::make_unique<Analyzer>();
}

const Backend& backendOf(const Exercise& exercise) {
    static const Backend host;
    switch (exercise.kind) {
    case ExerciseKind::OpenCl:
        return exercise.onEngine ? openClOnEngineBackend() : openClBackend();
    case ExerciseKind::Mpi:
        return mpiBackend();
    case ExerciseKind::Cuda:
        return cudaBackend();
    case ExerciseKind::Host:
        break;
    }
    return host;
}

std::unique_ptr<WorkerProcess> Backend::startWorker(const JudgeContext& context) const {
    const Limits limits = limitsOf(context.run, context.exercise.rubric);
    return std::make_unique<WorkerProcess>(context.kit, context.run, context.build,
                                           workerOptions(context.kit, limits));
}

std::unique_ptr<WorkerProcess> startWorker(const JudgeContext& context) {
    return backendOf(context.exercise).startWorker(context);
}

} // namespace gpulab
