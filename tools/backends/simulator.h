// Runs cases under Oclgrind, and reads what its plugin saw.
#pragma once

#include "backends/analysis.h"

namespace gpulab {

std::string oclgrindProgram();

/// The submission under Oclgrind, which claims to be a plain GPU or else the device `imitated`.
/// Its worker is started when it is first needed. If that fails, each case says so as its
/// `skipReason`, and what earlier cases showed still holds.
class Simulator {
public:
    struct CaseOptions {
        bool count = false;     ///< Whether to make the Profile.
        bool findFaults = true; ///< These two cost further runs.
        bool findHostWork = true;
    };

    struct CaseResult {
        Analysis analysis;
        bool barrierLoopRanOnce = false; ///< A deeper case would show more.
    };

    Simulator(const JudgeContext& context, GpuModel model, std::optional<DeviceFacts> imitated);

    /// The launches that the host code makes for `sizes`. No kernel runs.
    std::vector<protocol::KernelUse> launchesFor(const Sizes& sizes);

    CaseResult simulate(const Sizes& sizes, const CaseOptions& options);

    /// Has a finding at `atomics`, if the result is wrong when the work-items run in reverse order.
    Analysis findOrderDependence(const Sizes& sizes, std::vector<SourceLocation> atomics);

    bool isRightAndClean(const Instance& instance);

    bool workerHasExited() const { return worker_ && !worker_->alive(); }
    void stopWorker() { worker_.reset(); }

private:
    WorkerOptions workerOptions() const;
    std::unique_ptr<WorkerProcess> tryToStart(const WorkerOptions& options);
    bool ensureWorker();
    Analysis findFaults(const Instance& instance, const Sizes& sizes, const Run& run);
    std::optional<std::string> findHostWork(const Instance& instance, const Run& plain,
                                            const std::optional<Profile>& profile);

    JudgeContext context_;
    GpuModel model_;
    std::optional<DeviceFacts> imitated_;
    std::unique_ptr<WorkerProcess> worker_;
    std::optional<std::string> startFailure_;
};

} // namespace gpulab
