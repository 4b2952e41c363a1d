// The judge's end of a worker: the student's program, on a device or under Oclgrind.
#pragma once

#include "judge/build.h"
#include "worker/protocol.h"

namespace gpulab {

/// How a worker ended in the middle of a case.
struct Death {
    detail::Outcome outcome;
    bool garbled = false; ///< It sent something that is not a message.
    std::string kernel;   ///< The last one launched.
    bool building = false, onHostThread = false;
    std::vector<std::uint64_t> stack;
};

/// All that came back from one case.
struct Run {
    std::vector<protocol::Fault> faults;
    std::optional<Death> death;
    protocol::Report report;                    ///< Empty after a death.
    std::vector<std::vector<std::byte>> arrays; ///< Those that the report marks as sent.
    std::string output;
    double wallSeconds = 0;      ///< From Go until the worker says that all its work is done.
    double roundTripSeconds = 0; ///< From the first input sent to the last output received.
};

struct WorkerPlan {
    detail::Limits limits;
    std::optional<GpuModel> simulate;
    std::optional<detail::DeviceFacts> imitate;
    std::stop_token stop;
    bool mirrored = false;
    bool warm = false; ///< Whether it builds a kernel as it starts, to have the compiler loaded.
};

class WorkerProcess {
public:
    /// @throws MachineError if it finds no device, and UsageError if none matches the selector.
    WorkerProcess(const Kit& kit, const Build& build, const WorkerPlan& plan);

    const detail::DeviceFacts& device() const { return device_; }
    const detail::Limits& limits() const { return limits_; }
    bool alive() const { return !death_; }

    /// Whether it has gone between two runs, as when somebody killed it.
    bool hasEnded() { return process_.hasEnded(); }

    /// The most that any run so far has spent on building programs and making buffers.
    double setupSeconds() const { return setupSeconds_; }

    /// After a death, every run reports that death again.
    /// @throws MachineError if the device cannot hold the case, and UsageError if args.h is wrong.
    Run run(const Instance& instance, const protocol::Options& options = {});

private:
    void exchange(const Instance& instance, const protocol::Options& options, Run& run);
    void bury(bool garbled);

    detail::Limits limits_;
    detail::Seconds
        grace_; ///< The conductor keeps the limit itself, to say what each rank was doing.
    const Cell& cell_;
    detail::ScratchFolder folder_;
    detail::Descriptor status_;
    detail::Process process_;
    detail::DeviceFacts device_;
    std::optional<Death> death_;
    double setupSeconds_ = 0;
};

detail::Limits limitsOf(const Kit& kit, const Rubric& rubric);

} // namespace gpulab
