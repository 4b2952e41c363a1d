// A worker that is started ahead of the next check. Most of the wait after an edit of a kernel is
// the driver loading its compiler, which this one has behind it.
#pragma once

#include "backends/context.h"
#include "backends/worker_process.h"

#include <memory>

namespace gpulab {

class Standby {
public:
    /// Starts the host code of `submission`, unconfined. Where that cannot be done, there is no
    /// worker to take.
    Standby(const Kit& kit, const RunOptions& run, const Exercise& exercise, Submission submission);

    /// The worker, now among the files of the context's build; or null, unless it would do just
    /// what a new one would. This object must outlive it.
    std::unique_ptr<WorkerProcess> takeFor(const JudgeContext& context);

private:
    Submission submission_;
    std::optional<Build> build_;
    Descriptor opened_; ///< Readable once one of the files has been opened.
    std::unique_ptr<WorkerProcess> worker_;
};

} // namespace gpulab
