// The starter's end of the engine, which is a process of its own.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "course/submission.h"
#include "protocol/engine_control.h"

#include <gpulab/base/errors.h>

namespace gpulab {

/// `GPULAB_CLANG`, or else the Clang that the kit was built with.
std::string clangProgram();

/// Why the engine cannot run on this machine, with the cure.
std::optional<std::string> engineProblem(const Kit& kit);

/// For an engine that tells programs all the facts of `gpu` but its name. Without this, it is a
/// small GPU of that family.
protocol::control::Setup setupAs(const Gpu& gpu);

/// The engine does not take a CUDA program. `what()` is a line as a compiler would print it.
struct RefusedProgram : MachineError {
    using MachineError::MachineError;
};

class EngineProcess {
public:
    /// Starts an engine for one worker, and does not wait for it. It runs in a copy of the
    /// submission's files, and in a sandbox of its own if `run` has one. @throws MachineError
    EngineProcess(const Kit& kit, const RunOptions& run, protocol::control::Setup setup,
                  const Submission& submission, const Exercise& exercise);

    /// Starts one in the working folder, for any programs of the user's own. @throws MachineError
    EngineProcess(const Kit& kit, const RunOptions& run, protocol::control::Setup setup);

    /// @throws MachineError if it cannot work, or RefusedProgram.
    void awaitReady();

    /// Makes the engine the only device of `command`, and enforces the engine's limits
    /// while the caller waits for that. The engine must outlive the command's process.
    void serve(Command& command);

    /// For when the worker has started: the engine then sees it go.
    void closeProgramEnd() { programEnd_ = Descriptor(); }

    void beginCase(const protocol::control::CaseOptions& options);

    /// If the engine has ended, or needs more than `timeout` to finish its kernels, the report's
    /// `simulation.failure` says so. It is then of no more use.
    protocol::control::CaseReport endCase(Seconds timeout);

    bool alive() const { return !failure_; }

private:
    Command command(const RunOptions& run) const;
    void start(const Command& command);
    void noteEnd();

    Kit kit_;
    protocol::control::Setup setup_;
    ScratchFolder scratch_;
    SandboxSession sandbox_;
    Descriptor programEnd_;
    std::optional<Process> process_;
    std::optional<std::string> failure_;
};

} // namespace gpulab
