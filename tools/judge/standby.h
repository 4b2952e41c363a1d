// A worker that is started ahead of the next check. Most of the wait after an edit of a kernel is
// the driver loading its compiler, which this one has behind it.
#pragma once

#include "judge/worker_process.h"

#include <memory>

namespace gpulab {

class Standby {
public:
    /// Starts the host code of `submission`, unconfined. Where that cannot be done, there is no
    /// worker to take.
    Standby(const Kit& kit, const Exercise& exercise, Submission submission);

    /// The worker, now among the files of `build`; or null, unless it would do just what a new one
    /// would. This object must outlive it.
    std::unique_ptr<WorkerProcess> takeFor(const Build& build);

private:
    Submission submission_;
    std::optional<Build> build_;
    detail::Descriptor opened_; ///< Readable once one of the files has been opened.
    std::unique_ptr<WorkerProcess> worker_;
};

} // namespace gpulab
