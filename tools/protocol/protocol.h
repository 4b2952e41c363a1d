// The conversation between the judge and a worker:
//
//   judge:  Setup       Load, inputs       Go             Collect
//   worker:       Hello              Ready    Progress...         Report, outputs, changed inputs
//
// from Load on, once for each case. Only a worker on the engine is sent Collect: the judge begins
// the engine's case before Go and ends it before Collect, so the worker's own transfers lie
// outside. A message is its length, then its encoding; an array is its bytes. No message carries a
// seed, an expected value or a verdict.
#pragma once

#include "protocol/wire.h"
#include "result/simulation.h"

#include <gpulab/base/device_facts.h>
#include <gpulab/base/files.h>
#include <gpulab/detail/values.h>

#include <span>

namespace gpulab::protocol {

struct Setup {
    bool onEngine = false;                ///< Whether its only driver is the engine's.
    std::vector<std::string> kernelFiles; ///< To recognise in sources that the host loads.
    std::string warmUpSource;             ///< If there is one, it is built ahead of Hello.
    bool guarded = false; ///< Whether arrays have guard zones on the engine too, as on a device.

    void fields(auto& visit) { visit(onEngine, kernelFiles, warmUpSource, guarded); }
};

struct Hello {
    DeviceFacts device;
    std::string error; ///< Why no device could be opened.
    bool wrongUsage = false;

    void fields(auto& visit) { visit(device, error, wrongUsage); }
};

/// How the host's reads from the device behave.
enum class Reads : std::uint8_t {
    Normal,
    Late,      ///< A non-blocking read arrives only when the host waits for it.
    Scrambled, ///< Every read gives other data than the device holds.
};

struct Options {
    bool keepMemory = false;     ///< Whether the pool lives on from the last case.
    bool discardOutputs = false; ///< Outputs are not poisoned, and no array is looked at or sent.

    void fields(auto& visit) { visit(keepMemory, discardOutputs); }
};

struct Load {
    std::vector<detail::Scalar> scalars;
    std::vector<detail::ArrayInfo> arrays;
    Options options;

    void fields(auto& visit) { visit(scalars, arrays, options); }
};

/// Ready, Go and Collect.
struct Signal {
    std::string error; ///< Why the case cannot be set up, and the cure.

    void fields(auto& visit) { visit(error); }
};

/// A further line that has a part in a fault.
struct RelatedCall {
    std::string note;
    std::vector<std::uint64_t> stack;

    void fields(auto& visit) { visit(note, stack); }
};

/// A call that went wrong. The host code may recover from it, so it is not yet a finding.
struct Fault {
    Finding finding;
    std::vector<std::uint64_t> stack; ///< Return addresses, from which the judge finds the line.

    std::vector<RelatedCall> relatedCalls;

    void fields(auto& visit) { visit(finding, stack, relatedCalls); }
};

/// Faults are sent as they happen, since a crash may follow. One with no fault ends the run.
struct Progress {
    std::optional<Fault> fault;

    void fields(auto& visit) { visit(fault); }
};

/// Tells programs apart, so that a kernel counts as checked only if the same text was.
inline std::string buildOf(const std::string& source, const std::string& options) {
    return contentHash(source) + contentHash(options);
}

/// All launches of one kernel, built in one way.
struct KernelUse {
    std::string name;
    std::string build; ///< From buildOf().
    std::uint64_t groups = 0;
    std::uint64_t longestGroupSide = 0;

    void fields(auto& visit) { visit(name, build, groups, longestGroupSide); }
};

struct ArrayState {
    bool sent = false; ///< Its bytes follow: it is an output, or an input that has changed.
    std::uint64_t strayWrites = 0;    ///< Elements of its guard zones that have changed.
    std::int64_t firstStrayIndex = 0; ///< Negative if it lies before the array.

    void fields(auto& visit) { visit(sent, strayWrites, firstStrayIndex); }
};

struct Times {
    double kernel = 0, transfer = 0, all = 0; ///< By events, with overlaps counted once.
    double setup = 0, staging = 0;            ///< By the worker's clock.

    void fields(auto& visit) { visit(kernel, transfer, all, setup, staging); }
};

/// When a command ran, in the device's nanoseconds.
struct Span {
    enum class Type : std::uint8_t { Kernel, Upload, Download };
    Type type = Type::Kernel;
    std::uint32_t queue = 0; ///< In the order of first use.
    std::uint64_t start = 0, end = 0;

    void fields(auto& visit) { visit(type, queue, start, end); }
};

struct Report {
    std::optional<std::string> exception; ///< What solve() threw.
    bool explained = false;               ///< The last Fault explains it.
    std::string argumentError;            ///< How args.h and the problem disagree.
    std::vector<KernelUse> kernels;
    std::vector<ArrayState> arrays;
    Times times;
    std::vector<Span> timeline;     ///< Its beginning, if it is long.
    std::vector<Fault> unsafe;      ///< For the safety stage: what an MPI rank did wrong.
    std::vector<Fault> inefficient; ///< The same for the technique stage.
    std::string blindSpot;          ///< Why the checks on MPI ranks cannot be trusted.

    void fields(auto& visit) {
        visit(exception, explained, argumentError, kernels, arrays, times, timeline, unsafe,
              inefficient, blindSpot);
    }
};

/// A file in the worker's folder, mapped into its memory, that outlives a crash or a kill.
struct StatusPage {
    static constexpr const char* variable = "GPULAB_STATUS_FILE";

    char kernel[128];      ///< The last one launched in this case.
    std::uint8_t building; ///< Whether a kernel compiler is at work.
    std::uint8_t crashedOnHostThread;
    std::uint64_t stack[32];
};

/// The other end has gone.
struct Closed {};

/// A Channel has `bool send(span<const byte>)` and `bool receive(span<byte>)`.
void sendBytes(auto& channel, std::span<const std::byte> bytes) {
    if (!channel.send(bytes)) {
        throw Closed{};
    }
}

void receiveBytes(auto& channel, std::span<std::byte> bytes) {
    if (!channel.receive(bytes)) {
        throw Closed{};
    }
}

void send(auto& channel, const auto& message) {
    const std::string framed = wire::encode(wire::encode(message));
    sendBytes(channel, std::as_bytes(std::span(framed)));
}

template <typename Message>
Message receive(auto& channel, std::uint32_t limitBytes = 4U << 20) {
    std::uint32_t length = 0;
    receiveBytes(channel, std::as_writable_bytes(std::span(&length, 1)));
    if (length > limitBytes) {
        throw wire::Malformed();
    }
    std::string bytes(length, '\0');
    receiveBytes(channel, std::as_writable_bytes(std::span(bytes)));
    return wire::decode<Message>(bytes);
}

} // namespace gpulab::protocol
