/// @file
/// What the `args.h` of an exercise of the kind "mpi" includes. That header derives `Args` from
/// gpulab::Arguments and defines `void solve(gpulab::Ranks&, const Args&)`, which runs on every
/// rank, sets up the rank's views and calls the student's functions.
///
/// The problem gives the number of ranks as the size or scalar `ranks`. Each rank sees all of its
/// arrays, as HostArray, and writes its own part of the outputs.
#pragma once

#include <gpulab/arguments.h>

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <functional>
#include <optional>

namespace gpulab {

/// Where kernels run. The safety stage treats it as a GPU: its work is done only after a fence, and
/// the views that `args.h` makes are closed to the host.
using Space = Kokkos::DefaultHostExecutionSpace;

/// What one rank may do in one Ranks::turn(). A broken rule is a finding of the technique stage.
struct Rules {
    /// The most point-to-point messages that it may send.
    std::optional<int> messages;
    /// The most bytes that they may hold. If this is above zero, there must be a message.
    std::optional<std::size_t> bytes;
    bool copies = true;      ///< Whether anything but a message may touch the given views.
    bool allocations = true; ///< Whether it may allocate views.
    bool datatypes = true;   ///< Whether it may make derived datatypes.
};

/// The ranks of `MPI_COMM_WORLD`, as one of them sees them.
class Ranks {
public:
    /// This one's number.
    int rank() const;
    /// How many there are.
    int size() const;

    /// Runs `work`, which calls the student's function `name`, and watches it. Kernels on the given
    /// views count as still running when it starts. When it ends, its own kernels must be fenced,
    /// its requests complete and its datatypes freed.
    void turn(const std::string& name, const Rules& rules, const std::function<void()>& work) const;

    /// Starts `work` on all ranks together. The slowest rank's time counts for the speed stage.
    void timed(const std::function<void()>& work) const;
};

namespace detail {

using SolveOnRank = void (*)(Ranks&, const ArgumentSource&);

/// Defined by the library that the program links: it serves the judge, or runs one case.
int exerciseMain(int argc, char** argv, SolveOnRank solve);

} // namespace detail

} // namespace gpulab
