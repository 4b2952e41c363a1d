// Runs a submission's cases on the engine, and reads what the engine saw.
#pragma once

#include "backends/analysis.h"
#include "backends/engine_process.h"

namespace gpulab {

/// The submission on an engine, which answers as a plain GPU or else imitates the real device.
/// If the engine or the worker does not start, each case says so as its `skipReason`, and what
/// earlier cases showed still holds.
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

    /// `engine` may be one that was started ahead with this `setup`. An empty `setup.device` is
    /// the plain GPU.
    Simulator(const JudgeContext& context, protocol::control::Setup setup,
              std::unique_ptr<EngineProcess> engine = nullptr);

    /// The launches that the host code makes for `sizes`. No kernel runs.
    std::vector<protocol::KernelUse> launchesFor(const Sizes& sizes);

    CaseResult simulate(const Sizes& sizes, const CaseOptions& options);

    /// Runs a few groups of each launch of a large case. Only a fault that is seen counts: the
    /// outputs are incomplete, and a case that does not finish shows nothing.
    Analysis sample(const Sizes& sizes);

    struct Sampled {
        std::optional<Prediction> prediction;
        Profile profile;
        std::string whyNone;
        bool finished = false; ///< Whether the host code got to its end.
    };

    /// Gives the model a few groups of each launch of a large case. Nothing is checked.
    Sampled predict(const Sizes& sizes);

    /// What shows only when groups, warps and lanes take their turns in the opposite order.
    Analysis runBackward(const Sizes& sizes);

    /// What shows only when two groups run at once. `atomics` are the lines to blame.
    Analysis runInPairs(const Sizes& sizes, std::vector<SourceLocation> atomics);

    /// Whether it gives the right answer with no finding that costs marks.
    bool isRightAndClean(const Instance& instance, bool inTime);

    bool workerHasExited() const { return worker_ && !worker_->alive(); }

    /// Ends the worker and its engine. The next case starts new ones.
    void stopWorker();

private:
    /// One case, as the worker and the engine each report it. Only the engine is believed about
    /// what the kernels did.
    struct EngineRun {
        Run run;
        protocol::control::CaseReport seen;

        bool isComplete() const;
        bool isRight(const Instance& instance) const;
    };

    bool ensureWorker();
    EngineRun runCase(const Instance& instance, protocol::control::CaseOptions options = {},
                      const protocol::Options& workerOptions = {});
    EngineRun runSampled(const Instance& instance, const LaunchPolicy& policy);
    Profile described(Profile profile, const Instance& instance) const;
    LaunchPolicy traced(LaunchPolicy policy) const;
    std::vector<GroupTrace> tracesOf(const Instance& instance, const EngineRun& outcome) const;
    Analysis seenFaults(const Instance& instance, const EngineRun& outcome) const;
    Analysis findFaults(const Instance& instance, const Sizes& sizes, const EngineRun& outcome);
    std::optional<Finding> blameAtomics(const Instance& instance);
    std::optional<std::string> findHostWork(const Instance& instance, const EngineRun& plain);

    JudgeContext context_;
    protocol::control::Setup setup_;
    std::unique_ptr<EngineProcess> engine_;
    std::unique_ptr<WorkerProcess> worker_; // After its engine, which it watches.
    std::optional<std::string> startFailure_;
};

/// The first few lines that have an atomic.
std::vector<SourceLocation> linesWithAtomics(const Profile& profile, bool alsoLocal = true);

} // namespace gpulab
