// The state of one rank, which the hooks into MPI and Kokkos share.
#pragma once

#include "ranks/device_watch.h"
#include "ranks/shared_state.h"

#include <gpulab/ranks.h>

namespace gpulab::ranks {

struct OpenRequest {
    std::string what;                   ///< "MPI_Irecv from rank 1 with tag 0".
    std::optional<std::size_t> message; ///< The watch's number for it, while it is active.

    // A persistent request begins a message at each MPI_Start.
    bool persistent = false, receives = false;
    std::vector<Piece> pieces;
    int peer = MPI_PROC_NULL;
};

struct MadeDatatype {
    bool committed = false;
    std::string call;
    Stack stack; ///< Set if it was made in a watched turn.
};

struct Rank {
    static Rank& instance();

    /// Starts MPI and Kokkos.
    void start(int& argc, char**& argv, bool watching);

    /// Runs solve() on a case whose arrays lie in `arrays`, and waits for the other ranks.
    RankReport run(detail::SolveOnRank solve, const protocol::Load& load,
                   std::span<std::byte> arrays);

    /// Ends the case, and this rank with it.
    [[noreturn]] void fail(Finding finding, Stack stack = callStack()) const;

    /// Whether the student's code is running, and is being watched.
    bool watching() const { return watched && watch.inTurn(); }

    int number = 0, size = 1;
    bool watched = false;
    RankStatus* status = &ownSeat;
    std::function<void(const RankReport&)> onFailure;

    DeviceWatch watch;
    Rules rules;
    int messagesSent = 0;
    std::size_t bytesSent = 0;
    std::map<MPI_Request, OpenRequest> requests;
    std::map<MPI_Datatype, MadeDatatype> datatypes;

    MPI_Comm ownComm = MPI_COMM_NULL; ///< For the kit's barriers.
    double timedSeconds = 0;
    std::string blindSpot;
    RankStatus ownSeat{};
};

/// Tells the coordinator, while it lives, that this rank is in a blocking call.
class Waiting {
public:
    explicit Waiting(const std::string& text);
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting() { ++Rank::instance().status->waits; }
};

/// While one lives, memory accesses are the kit's own. The linker may give the kit the student's
/// copy of an inline function, and that reports them.
class Unwatched {
public:
    Unwatched() : before_(std::exchange(on, true)) {}
    Unwatched(const Unwatched&) = delete;
    Unwatched& operator=(const Unwatched&) = delete;
    ~Unwatched() { on = before_; }

    static inline thread_local bool on = true;

private:
    bool before_;
};

/// Makes Kokkos tell the watch of its kernels, copies, fences and allocations. Returns why that
/// does not work, or "".
std::string hookIntoKokkos();

/// The memory of a message.
std::vector<Piece> piecesOf(const void* buffer, int count, MPI_Datatype type);

} // namespace gpulab::ranks
