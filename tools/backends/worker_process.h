// The judge's end of a worker: the student's program, however its back end starts it.
#pragma once

#include "backends/build.h"
#include "protocol/protocol.h"

namespace gpulab {

/// How a worker ended in the middle of a case.
struct WorkerExit {
    ProcessResult outcome;
    bool garbled = false; ///< It sent something that is not a message.
    std::string kernel;   ///< The last one launched.
    bool building = false, onHostThread = false;
    std::vector<std::uint64_t> stack;
};

/// All that came back from one case.
struct Run {
    std::vector<protocol::Fault> faults;
    std::optional<WorkerExit> exit;
    protocol::Report report;                    ///< Empty after an exit.
    std::vector<std::vector<std::byte>> arrays; ///< Those that the report marks as sent.
    std::string output;
    double wallSeconds = 0;      ///< From Go until the worker says that all its work is done.
    double roundTripSeconds = 0; ///< From the first input sent to the last output received.

    /// Whether solve() returned.
    bool finished() const { return !exit && !report.exception; }
};

struct WorkerOptions {
    Limits limits;
    protocol::Setup setup; ///< Its kernel files are filled in from the submission.
    /// May change the command, to run the program through another. `folder` is the worker's own.
    std::function<void(Command&, const fs::path& folder)> wrap;
    Seconds grace{0};         ///< Added to the time limit, where the wrapper enforces that itself.
    bool loopback = false;    ///< Whether its processes talk to one another over sockets.
    bool onRealDevice = true; ///< If not, no device is required, and no kernel cache shared.
};

/// For a worker on the engine, whose case must hold the student's work and nothing else.
struct CaseHooks {
    std::function<void()> beforeWork, afterWork;
};

class WorkerProcess {
public:
    /// @throws MachineError if it finds no device, and UsageError if none matches the selector.
    WorkerProcess(const Kit& kit, const RunOptions& run, const Build& build,
                  const WorkerOptions& options);
    virtual ~WorkerProcess() = default;

    const DeviceFacts& device() const { return device_; }
    const Limits& limits() const { return limits_; }
    void setTimeLimit(Seconds time) { limits_.time = time; }
    bool alive() const { return !exit_; }

    /// Whether it has gone between two runs, as when somebody killed it.
    bool hasEnded() { return process_.hasEnded(); }

    void setStopToken(const std::stop_token& stop) { process_.setStopToken(stop); }

    /// The most that any run so far has spent on building programs and making buffers.
    double setupSeconds() const { return setupSeconds_; }

    /// Once it has exited, every run reports that exit again.
    /// @throws MachineError if the device cannot hold the case, and UsageError if args.h is wrong.
    virtual Run run(const Instance& instance, const protocol::Options& options = {},
                    const CaseHooks& hooks = {});

private:
    void exchange(const Instance& instance, const protocol::Options& options,
                  const CaseHooks& hooks, Run& run);
    void collectExit(bool garbled);

    Limits limits_;
    Seconds grace_;
    const SandboxSession& sandbox_;
    ScratchFolder folder_;
    Descriptor status_;
    Process process_;
    DeviceFacts device_;
    std::optional<WorkerExit> exit_;
    double setupSeconds_ = 0;
};

Limits limitsOf(const RunOptions& run, const Rubric& rubric);

} // namespace gpulab
