// What the coordinator and the ranks share: a folder of files, some of them mapped into memory.
// `mpiexec` does not pass open pipes to the ranks, so this is their only link, and they must all be
// on one machine.
#pragma once

#include "protocol/protocol.h"

#include <gpulab/base/files.h>

#include <atomic>
#include <csignal>

namespace gpulab::ranks {

constexpr int mostRanks = 16;

/// Asks a rank to put its stack in its RankStatus.
constexpr int locateSignal = SIGURG;

/// What one rank is doing.
struct RankStatus {
    std::atomic<int> process;            ///< Set once it is ready for cases.
    std::atomic<std::uint32_t> doneCase; ///< Its report is written by then.
    std::atomic<bool> failed;            ///< The same, and it will do no more.
    std::atomic<int> crashSignal;        ///< Its stack is here by then.
    std::atomic<bool> located;           ///< It has answered locateSignal.
    std::atomic<std::uint64_t> waits;    ///< Odd while it is in a blocking call.
    char waitingIn[200];                 ///< Such as "waits in MPI_Recv from rank 1 with tag 0".
    std::uint64_t stack[64];
};

struct SharedState {
    std::atomic<int> loaded, entered; ///< Ranks before and after their global objects were made.
    std::atomic<std::uint32_t> currentCase;
    bool instrumented;
    RankStatus statuses[mostRanks];
};

struct RankReport {
    std::optional<protocol::Fault> failure;
    std::string argumentError;
    std::vector<protocol::Fault> unsafe, inefficient;
    std::string blindSpot; ///< Why the tracker cannot be trusted.
    double seconds = 0;

    void fields(auto& visit) {
        visit(failure, argumentError, unsafe, inefficient, blindSpot, seconds);
    }
};

struct SharedFolder {
    std::filesystem::path path;

    auto state() const { return path / "state"; }
    auto load() const { return path / "load"; }
    auto arrays() const { return path / "arrays"; }
    auto output() const { return path / "output"; }
    /// The coordinator holds this lock for as long as it wants the ranks.
    auto lifeline() const { return path / "lifeline"; }
    auto report(int rank) const { return path / ("report-" + std::to_string(rank)); }
};

/// A file in memory, shared with all others who map it.
class Mapping {
public:
    /// Makes the file `bytes` long, with zeros if it is new. @throws MachineError
    Mapping(const std::filesystem::path& file, std::size_t bytes);
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();

    std::span<std::byte> bytes() const { return bytes_; }
    SharedState& asSharedState() const { return *reinterpret_cast<SharedState*>(bytes_.data()); }

private:
    std::span<std::byte> bytes_;
};

/// The bytes that a case's arrays take, one after another, and where one of them lies in those.
std::size_t bytesOfArrays(const protocol::Load& load);
std::span<std::byte> arrayIn(std::span<std::byte> all, const protocol::Load& load,
                             std::size_t index);

/// @throws UsageError unless the case has a fit `ranks`.
int rankCountOf(const protocol::Load& load);

} // namespace gpulab::ranks
