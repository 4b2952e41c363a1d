// One launch of a student's program on some ranks, as the conductor sees it.
#pragma once

#include "ranks/board.h"

#include <gpulab/detail/process.h>

namespace gpulab::ranks {

struct TeamPlan {
    std::filesystem::path program, scratch;
    bool watched = false;
    detail::Seconds timePerCase{};
};

class Team {
public:
    /// Returns when all ranks are ready, or the student's program has failed to start.
    /// @throws MachineError if the launcher or MPI is at fault.
    Team(const TeamPlan& plan, int size);

    int size() const { return size_; }
    const SharedFolder& folder() const { return folder_; }

    /// Runs the case that lies in folder(). After a failure the team is of no more use.
    RankReport run(std::size_t caseBytes);

private:
    /// Since when no rank has entered or left a blocking call.
    struct Standstill {
        std::vector<std::uint64_t> waits;
        std::vector<double> cpuSeconds;
    };

    std::span<Seat> seats() const;
    std::optional<RankReport> lookForFailure();
    bool deadlocked(Standstill& since, double patienceSeconds) const;
    protocol::Fault whereabouts(Finding finding) const;
    RankReport reportOf(int rank) const;
    RankReport merged() const;
    void passOutputOn();

    TeamPlan plan_;
    int size_;
    detail::ScratchFolder scratch_;
    SharedFolder folder_;
    detail::FileLock lifeline_;
    Mapping board_;
    detail::Descriptor output_;
    std::optional<detail::Process> launcher_;
    std::optional<protocol::Fault> failedToStart_;
};

} // namespace gpulab::ranks
