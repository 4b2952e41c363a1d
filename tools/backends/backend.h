// One kind of exercise: whether it can run here, and how it is built, started and analysed.
#pragma once

#include "backends/analysis.h"

#include <memory>

namespace gpulab {

/// The defaults are those of plain host code, which runs in one process on the CPU.
class Backend {
public:
    virtual ~Backend() = default;

    /// Why this machine cannot run `stage`, with the cure.
    virtual std::optional<std::string> skipReason(const Kit& kit, Stage stage) const;

    /// Whether its work runs on the device that the user chose, and is timed by events. If not, it
    /// is timed by the clock and placed under the CPU's roof.
    virtual bool usesChosenDevice() const { return false; }

    /// Whether its analysis gives a Profile.
    virtual bool countsKernels() const { return false; }

    /// Whether a machine that is set up for it must install MPI and Kokkos.
    virtual bool needsMpi() const { return false; }

    /// @throws MachineError if this machine cannot build it.
    virtual BuildRecipe recipe(const RunOptions& run) const;

    /// Why what has been built cannot be timed.
    virtual std::optional<std::string> whyNotTimed(const Build& /*build*/) const { return {}; }

    virtual std::unique_ptr<WorkerProcess> startWorker(const JudgeContext& context) const;

    virtual WorkerOptions workerOptions(const Kit& kit, const Limits& limits) const;

    /// The device that the result names, and under whose roof it stands.
    virtual DeviceFacts device(const JudgeContext& context, const WorkerProcess& worker) const;

    /// It is made ahead of the submission's build, so that it can compile at the same time. The
    /// first four arguments must outlive it. @throws UsageError for an unknown GPU model.
    virtual std::unique_ptr<Analyzer> analyzer(const Kit& kit, const RunOptions& run,
                                               const Exercise& exercise,
                                               const Submission& submission,
                                               const AnalysisRequest& request) const;
};

const Backend& backendOf(const Exercise& exercise);

/// Starts the built submission in the way of its back end.
std::unique_ptr<WorkerProcess> startWorker(const JudgeContext& context);

const Backend& openClBackend();
const Backend& openClOnEngineBackend();
const Backend& cudaBackend();
const Backend& mpiBackend();

} // namespace gpulab
