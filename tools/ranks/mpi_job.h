// One launch of a student's program on some ranks, as the coordinator sees it.
#pragma once

#include "ranks/shared_state.h"

#include <gpulab/base/process.h>

namespace gpulab::ranks {

struct MpiJobOptions {
    std::filesystem::path program, scratch;
    bool instrumented = false;
    Seconds timePerCase{};
};

class MpiJob {
public:
    /// Returns when all ranks are ready, or the student's program has failed to start.
    /// @throws MachineError if the launcher or MPI is at fault.
    MpiJob(const MpiJobOptions& options, int size);

    int size() const { return size_; }
    const SharedFolder& folder() const { return folder_; }

    /// Runs the case that lies in folder(). After a failure the job is of no more use.
    RankReport run(std::size_t caseBytes);

private:
    /// Since when no rank has entered or left a blocking call.
    struct WaitSnapshot {
        std::vector<std::uint64_t> waits;
        std::vector<double> cpuSeconds;
    };

    std::span<RankStatus> statuses() const;
    std::optional<RankReport> lookForFailure();
    bool deadlocked(WaitSnapshot& since, double timeoutSeconds) const;
    protocol::Fault withRankLocations(Finding finding) const;
    RankReport reportOf(int rank) const;
    RankReport merged() const;
    void forwardOutput();

    MpiJobOptions options_;
    int size_;
    ScratchFolder scratch_;
    SharedFolder folder_;
    FileLock lifeline_;
    Mapping state_;
    Descriptor output_;
    std::optional<Process> launcher_;
    std::optional<protocol::Fault> failedToStart_;
};

} // namespace gpulab::ranks
