// Runs kernels, and tells observers what they do.
#pragma once

#include "engine/runtime/heap.h"
#include "engine/runtime/observer.h"

#include <map>

namespace gpulab::engine {

/// The functions that a kernel must have been compiled to call.
const HookSets& runtimeHooks();

/// A launch that is stopped or sampled leaves its buffers incomplete.
struct LaunchOutcome {
    std::string printed;
    std::uint64_t groupsRun = 0, steps = 0;
    bool stopped = false;
    bool guessed = false; ///< Whether unknown data has decided an index or a branch.
    std::optional<SourceLocation> stoppedAt; ///< The loop, if a limit on steps did it.

    // In CUDA only.
    LaunchFault fault = LaunchFault::None;
    std::string failedAssertions;
    std::optional<SourceLocation> tooDeepAt; ///< The recursive call that could not be followed.
};

/// What a CUDA kernel needs besides its arguments.
struct CudaContext {
    const Heap* heap = nullptr;
    std::uint64_t residentGroups = 1; ///< How many the GPU has room for at once.
};

/// Numbers the places at which garbage arises, by file, line and name.
using Origins = std::map<std::tuple<std::string, int, std::string>, Mark>;

/// What a launch has overwritten in the buffers, to be put back.
class UndoLog {
public:
    UndoLog() = default;
    UndoLog(const UndoLog&) = delete;
    UndoLog& operator=(const UndoLog&) = delete;
    ~UndoLog();

    void save(void* memory, std::size_t bytes);

private:
    std::vector<std::span<std::byte>> places_;
    std::vector<std::byte> contents_;
};

/// Runs chosen groups of an optimised kernel. When it ends, the buffers are as they were.
class Rehearsal {
public:
    Rehearsal(Launch launch, std::span<const Argument> arguments, const CudaContext& cuda)
        : launch_(std::move(launch)), arguments_(arguments), cuda_(cuda) {}

    /// It is one launch to `observer`, and one that is stopped after `stepLimit`.
    /// @throws std::bad_alloc
    LaunchOutcome run(std::span<const std::uint64_t> groups, Observer& observer,
                      std::uint64_t stepLimit);

private:
    Launch launch_;
    std::span<const Argument> arguments_;
    CudaContext cuda_;
    UndoLog undo_;
};

class Executor {
public:
    explicit Executor(std::uint32_t warpWidth) : warpWidth_(warpWidth) {}

    /// The observers must outlive the case.
    void beginCase(const LaunchPolicy& policy, std::vector<Observer*> observers);

    /// The grid and the arguments must suit the kernel. @throws std::bad_alloc
    LaunchOutcome run(const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments,
                      const CudaContext& cuda);

private:
    std::uint32_t warpWidth_;
    LaunchPolicy policy_;
    std::vector<Observer*> observers_;
    Origins origins_;
    std::uint64_t steps_ = 0;
    bool reachedLimit_ = false;
};

/// The private memory that one work-item needs.
std::uint64_t privateBytesOf(const Kernel& kernel);

} // namespace gpulab::engine
