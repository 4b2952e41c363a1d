// Finds missing waits. Under the simulator every command runs at once, so nothing goes wrong by
// chance; this works out what OpenCL really promised about their order, and holds the host to it.
#pragma once

#include "protocol/protocol.h"

#include <gpulab/opencl.h>

#include <map>

namespace gpulab::worker {

struct Enqueue;

class CommandOrder {
public:
    CommandOrder(SimulatorLink& simulator, bool lateReads)
        : simulator_(simulator), lateReads_(lateReads) {}

    void before(const Enqueue& command);
    void after(const Enqueue& command, cl_event event);

    void hostWaitedFor(cl_event event);
    void hostFinished(cl_command_queue queue);
    void hostReadsTimeOf(cl_event event);

    void fillIn(protocol::Report& report);
    HostCounts hostCounts() const;

private:
    using Set = std::vector<bool>; ///< Of commands, by index.

    struct Command {
        std::string what;
        cl_command_queue queue = nullptr;
        bool barrier = false, kernel = false;
        std::size_t uploaded = 0, downloaded = 0; ///< Bytes.
        Set earlier; ///< Those that are sure to be complete when it starts.
        std::vector<std::uint64_t> stack;
        bool unwaitedRead = false;
        std::span<std::byte> destination;  ///< Of a read that is being held back.
        std::span<const std::byte> source; ///< Of a write that the host has not waited for.
        std::vector<std::byte> data;       ///< What that read got, or that write took.
    };

    void include(Set& set, std::size_t index) const;

    void hostKnows(std::size_t index);
    static void deliver(Command& command);
    void report(std::string message, std::vector<std::uint64_t> stack);

    SimulatorLink& simulator_;
    bool lateReads_;
    std::vector<Command> commands_;
    Command next_;
    std::map<cl_event, std::size_t> byEvent_;
    HostCounts counts_;
    bool justWaited_ = false;
    Set complete_; ///< As far as the host can know.
    std::vector<protocol::Fault> faults_;
    std::optional<protocol::Fault> lateRead_;
};

/// Changes every number in `data` a little. Doing it twice restores them.
void scramble(std::span<std::byte> data);

} // namespace gpulab::worker
