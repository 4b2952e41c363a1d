// The state of one rank, which the hooks into MPI and Kokkos share.
#pragma once

#include "ranks/access_tracker.h"
#include "ranks/shared_state.h"

#include <gpulab/ranks.h>

namespace gpulab::ranks {

struct OpenRequest {
    std::string what;                   ///< "MPI_Irecv from rank 1 with tag 0".
    std::optional<std::size_t> message; ///< The tracker's number for it, while it is active.

    // A persistent request begins a message at each MPI_Start.
    bool persistent = false, receives = false;
    std::vector<MemoryRange> ranges;
    int peer = MPI_PROC_NULL;
};

struct UserDatatype {
    bool committed = false;
    std::string call;
    Stack stack; ///< Set if it was made in a tracked turn.
};

struct Rank {
    static Rank& instance();

    /// Starts MPI and Kokkos.
    void start(int& argc, char**& argv, bool isInstrumented);

    /// Runs solve() on a case whose arrays lie in `arrays`, and waits for the other ranks.
    RankReport run(detail::SolveOnRank solve, const protocol::Load& load,
                   std::span<std::byte> arrays);

    /// Ends the case, and this rank with it.
    [[noreturn]] void fail(Finding finding, Stack stack = callStack()) const;

    /// Whether the student's code is running, and its accesses are tracked.
    bool tracking() const { return instrumented && tracker.inTurn(); }

    int number = 0, size = 1;
    bool instrumented = false;
    RankStatus* status = &ownStatus;
    std::function<void(const RankReport&)> onFailure;

    AccessTracker tracker;
    Rules rules;
    int messagesSent = 0;
    std::size_t bytesSent = 0;
    std::map<MPI_Request, OpenRequest> requests;
    std::map<MPI_Datatype, UserDatatype> datatypes;

    MPI_Comm ownComm = MPI_COMM_NULL; ///< For the kit's barriers.
    double timedSeconds = 0;
    std::string blindSpot;
    RankStatus ownStatus{};
};

/// Tells the coordinator, while it lives, that this rank is in a blocking call.
class BlockingCall {
public:
    explicit BlockingCall(const std::string& text);
    BlockingCall(const BlockingCall&) = delete;
    BlockingCall& operator=(const BlockingCall&) = delete;
    ~BlockingCall() { ++Rank::instance().status->waits; }
};

/// While one lives, memory accesses are the kit's own. The linker may give the kit the student's
/// copy of an inline function, and that reports them.
class Untracked {
public:
    Untracked() : before_(std::exchange(on, true)) {}
    Untracked(const Untracked&) = delete;
    Untracked& operator=(const Untracked&) = delete;
    ~Untracked() { on = before_; }

    static inline thread_local bool on = true;

private:
    bool before_;
};

/// Makes Kokkos tell the tracker of its kernels, copies, fences and allocations. Returns whether
/// its fences can be observed.
bool hookIntoKokkos();

/// The memory of a message.
std::vector<MemoryRange> rangesOf(const void* buffer, int count, MPI_Datatype type);

} // namespace gpulab::ranks
