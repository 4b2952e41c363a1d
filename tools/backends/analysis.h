// The evidence for the `safety` and `technique` stages, and the interface that gathers it.
#pragma once

#include "backends/context.h"
#include "backends/worker_process.h"

#include <set>

namespace gpulab {

using KernelId = std::pair<std::string, std::string>; ///< Its name and its build.

/// The first case on which the device ran each kernel.
using KernelCases = std::map<KernelId, Sizes>;

std::set<KernelId> kernelsOf(const std::vector<protocol::KernelUse>& launches);

/// A wrong result that no finding explains.
struct WrongResult {
    Finding finding;
    Sizes sizes;
    std::set<KernelId> gpuKernels; ///< Those that made it, if the host picked them for a GPU.
};

/// What the model makes of sampled groups of the largest case.
struct FullSize {
    /// On the first GPU. It is absent if the kernels follow data that the sample has not got.
    std::optional<Profile> profile;
    std::map<std::string, Prediction> predictions; ///< By the ids of the GPUs.
    std::vector<Prediction> traced;                ///< For the problem's traced cases.
    std::uint64_t mostGroups = 0;                  ///< Of one launch, with or without a profile.
    std::optional<KernelTime> longestKernel;       ///< On the first GPU, if that has a prediction.
    std::string whyNone;                           ///< If a GPU has no prediction.
};

/// What was seen on one case or on several.
struct Analysis {
    std::size_t cases = 0;
    std::vector<Finding> findings; ///< For `safety`. Those that the rubric waives are among them.
    std::vector<Finding> warnings;
    std::optional<std::string> skipReason; ///< Why the analysis is not complete.
    std::optional<SourceLocation> endlessLoop;
    std::optional<WrongResult> wrongResult;
    std::set<KernelId> kernels;     ///< Those that have been analysed.
    std::vector<GroupTrace> traces; ///< Of the findings, and of one case's costliest requests.

    // For `technique`. A back end either counts, or has fixed rules.
    std::optional<Profile> profile; ///< Of the small case, of which all groups run.
    FullSize fullSize;
    std::vector<Finding> brokenRules;
    bool rulesChecked = false;
    std::optional<Finding> hostComputed;
    /// The same, seen on a case that the analysis got wrong. It counts if the device is right.
    std::optional<Finding> idleKernels;

    /// What the budgets are held against: the full size where that could be counted.
    std::optional<Profile> countedProfile() const;

    /// The first finding that costs marks under `rubric`, or null.
    const Finding* firstFault(const Rubric& rubric) const;

    /// Whether more cases could no longer change the verdict on `safety`.
    bool isDecided(const Rubric& rubric) const {
        return firstFault(rubric) != nullptr || skipReason;
    }

    /// Adds what later cases showed. Of each thing, and of each kind of warning, the first is kept.
    void append(Analysis later, const Rubric& rubric);

private:
    void addTraces(Analysis& later);
};

struct AnalysisRequest {
    bool safety = false;   ///< If not, only what `technique` needs is run.
    std::vector<Gpu> gpus; ///< To predict for. The first is the one that is counted on.
    bool predicts = true;  ///< If not, the first of those only names the family.
    std::string tracedOn;  ///< The id of the one on which the traced cases are wanted too.
};

/// How the public cases went on the device.
struct DeviceSummary {
    DeviceFacts device;
    KernelCases kernels;
    bool workerAlive = true;
    bool right = true; ///< If not, its counts and its speed are of no interest.
};

/// Analyses one submission while the judge runs it on the device. The judge calls these in order.
/// It may stop at any point. This base class analyses nothing, for the reason that it is given.
class Analyzer {
public:
    explicit Analyzer(std::optional<std::string> skipReason = {})
        : skipReason_(std::move(skipReason)) {}
    virtual ~Analyzer() = default;

    /// Begins in the background. What `context` refers to must outlive the analyzer.
    virtual void start(const JudgeContext& /*context*/, const DeviceFacts& /*device*/) {}

    /// Waits for the end of what start() began.
    virtual Analysis finish(const DeviceSummary& /*device*/) { return {.skipReason = skipReason_}; }

    /// Whether this very data gives the right answer here, with no finding that costs marks, when
    /// the code is told that it runs on the device.
    /// With `inTime`, it must also keep to the time limit that the device has.
    virtual bool isRightAndClean(const DeviceSummary& /*device*/, const Instance& /*instance*/,
                                 bool /*inTime*/) {
        return false;
    }

    /// Ends its processes, so that they do not disturb timing.
    virtual void stopWorkers() {}

    /// Extends `analysis` to the kernels that the device has run and it has not.
    virtual void cover(const DeviceSummary& /*device*/, Analysis& /*analysis*/) {}

private:
    std::optional<std::string> skipReason_;
};

} // namespace gpulab
