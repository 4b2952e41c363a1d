// Streams and events. The engine runs each command at once, so these only keep track of what the
// program has been promised: what comes before what, and what the host knows to be complete.
#pragma once

#include "api/cuda/calls.h"

#include <map>

namespace gpulab::cuda {

/// A command, with all that is complete when it is.
struct Progress {
    std::uint64_t stream = 0, command = 0;           ///< Both 0 for none.
    std::map<std::uint64_t, std::uint64_t> includes; ///< The last command, by stream.
    std::uint64_t nanoseconds = 0;                   ///< When it ends, by the device's clock.
};

struct Stream {
    std::uint64_t number = 0;
    unsigned flags = 0;
    int priority = 0;
    bool isDestroyed = false; ///< It is kept until its work is known to be complete.
    Progress last;
};

/// @throws Failure for a handle that is no stream.
Stream& streamOf(cudaStream_t handle);

/// Tells the engine of a command, whose work must follow. It is then the stream's last.
void beginCommand(Stream& stream, request::Command command, const Progress& alsoAfter = {});

bool isComplete(std::uint64_t stream, std::uint64_t command);

/// These make the host wait. @throws Failure if a kernel has failed.
void await(const Progress& progress);
void awaitDevice();

/// The same for the kit, which is no wait of the student's, and throws nothing.
void settleDevice();

/// Adds to what is printed when the host next waits, as on a GPU.
void printLater(const std::string& output, const std::string& errors);

} // namespace gpulab::cuda
