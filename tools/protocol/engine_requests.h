// What a driver asks of the engine. A request is its Type, then its encoding. Those before
// Type::Release get a Reply. The driver numbers its own buffers, programs and commands, from 1.
//
// The driver sends a command when it runs it: first Command, then the requests that do its work.
#pragma once

#include "protocol/protocol.h"
#include "result/cuda_module.h"
#include "result/gpu.h"

namespace gpulab::protocol::request {

enum class Type : std::uint8_t {
    Open,
    Build,
    Allocate,
    Write,
    Read,
    Copy,
    Fill,
    LoadModule,
    Place,
    CountRegisters,
    Launch,
    Release,
    MarkAsOutput,
    Command,
    HostKnows,
    EarlyUse,
    Note,
    ErrorSeen,
};

/// The most data that one Write or Read may move.
constexpr std::size_t transferLimit = 1 << 20;

/// Of a whole request, whose largest is a program's text.
constexpr std::size_t sizeLimit = 64 << 20;

struct Reply {
    std::string refusal;    ///< Why nothing was done.
    std::string data;       ///< See each request.
    bool lateReads = false; ///< Whether the case has Reads::Late.

    void fields(auto& visit) { visit(refusal, data, lateReads); }
};

/// The reply's data is a Welcome.
struct Open {
    static constexpr Type type = Type::Open;

    void fields(auto& /*visit*/) {}
};

struct Welcome {
    Gpu gpu;
    DeviceFacts device;
    bool standalone = false; ///< Whether the program runs by itself, and not as an exercise.

    void fields(auto& visit) { visit(gpu, device, standalone); }
};

/// The reply's data is a BuildReport.
struct Build {
    static constexpr Type type = Type::Build;
    std::uint64_t program = 0; ///< 0 only looks for errors in one unit.
    std::vector<SourceUnit> units;
    std::string options; ///< For buildOf().

    void fields(auto& visit) { visit(program, units, options); }
};

struct Allocate {
    static constexpr Type type = Type::Allocate;
    std::uint64_t buffer = 0, bytes = 0;
    bool fromHost = false;     ///< Whether the host gives it its first data.
    bool inHostMemory = false; ///< CL_MEM_USE_HOST_PTR.
    std::vector<std::uint64_t> stack;

    void fields(auto& visit) { visit(buffer, bytes, fromHost, inHostMemory, stack); }
};

/// The reply's data is the CudaModule that the engine was started with. Its variables become the
/// driver's first buffers, with their initial values, and its kernels are program `cudaProgram`.
struct LoadModule {
    static constexpr Type type = Type::LoadModule;

    void fields(auto& /*visit*/) {}
};

constexpr std::uint64_t cudaProgram = UINT64_MAX;

/// Gives a buffer an address by which CUDA kernels reach it, and makes the buffer if it is new. The
/// reply's data is that address.
struct Place {
    static constexpr Type type = Type::Place;
    enum class Kind : std::uint8_t {
        Device,
        Shared,     ///< The reply brings a descriptor, through which the host maps the same memory.
        Registered, ///< It stands for memory of the host's, and the driver keeps the two alike.
    };
    Kind kind = Kind::Device;
    std::uint64_t buffer = 0, bytes = 0;
    std::uint64_t address = 0; ///< One of the host's own, or 0 to have one chosen.

    void fields(auto& visit) { visit(kind, buffer, bytes, address); }
};

/// The reply's data is the estimate for a work-item of a CUDA kernel, in 32 bits.
struct CountRegisters {
    static constexpr Type type = Type::CountRegisters;
    std::string kernel;

    void fields(auto& visit) { visit(kernel); }
};

/// Bytes of a buffer that lie together.
struct Run {
    std::uint64_t offset = 0, bytes = 0;

    bool operator==(const Run&) const = default;
    void fields(auto& visit) { visit(offset, bytes); }
};

struct Write {
    static constexpr Type type = Type::Write;
    enum class Purpose : std::uint8_t {
        Upload,
        FirstData, ///< It belongs to the buffer's creation, and to no command.
        WriteBack, ///< Of a mapping that showed the buffer's data.
    };
    std::uint64_t buffer = 0;
    std::vector<Run> runs;
    std::string data; ///< Of all the runs.
    Purpose purpose = Purpose::Upload;

    void fields(auto& visit) { visit(buffer, runs, data, purpose); }
};

/// The reply's data is that of all the runs.
struct Read {
    static constexpr Type type = Type::Read;
    std::uint64_t buffer = 0;
    std::vector<Run> runs;
    bool forWriting = false; ///< The host may only mean to overwrite it.

    void fields(auto& visit) { visit(buffer, runs, forWriting); }
};

struct Copy {
    static constexpr Type type = Type::Copy;
    std::uint64_t from = 0, to = 0;
    std::vector<Run> runs;                ///< In `from`.
    std::vector<std::uint64_t> toOffsets; ///< One for each run.

    void fields(auto& visit) { visit(from, to, runs, toOffsets); }
};

struct Fill {
    static constexpr Type type = Type::Fill;
    std::uint64_t buffer = 0;
    std::vector<Run> runs;
    std::string pattern; ///< For an image, the 16 bytes of a color.
    std::optional<ImageLayout> image;

    void fields(auto& visit) { visit(buffer, runs, pattern, image); }
};

/// See engine::Argument.
struct Argument {
    std::string value;
    std::uint64_t buffer = 0, offset = 0, bytes = 0;
    bool readable = true, writable = true;
    std::vector<Run> mappedForReading, mappedForWriting;
    ImageLayout image;

    void fields(auto& visit) {
        visit(value, buffer, offset, bytes, readable, writable, mappedForReading, mappedForWriting,
              image);
    }
};

/// The reply's data is Launched.
struct Launch {
    static constexpr Type type = Type::Launch;
    std::uint64_t program = 0;
    std::string kernel;
    Grid grid;
    bool hostChoseGroups = false;
    std::vector<Argument> arguments;

    void fields(auto& visit) { visit(program, kernel, grid, hostChoseGroups, arguments); }
};

/// What a launch has done to a buffer that the host can reach.
struct Touched {
    std::uint64_t buffer = 0;
    std::vector<Run> read, written;

    void fields(auto& visit) { visit(buffer, read, written); }
};

struct Launched {
    std::string printed;
    /// The predicted time. Where there is none, it is in proportion to the launch's steps.
    std::uint64_t nanoseconds = 0;

    // In CUDA only.
    LaunchFault fault = LaunchFault::None;
    std::string failedAssertions; ///< A line for each.
    std::vector<Touched> touched;

    void fields(auto& visit) { visit(printed, nanoseconds, fault, failedAssertions, touched); }
};

/// Of a buffer or a program.
struct Release {
    static constexpr Type type = Type::Release;
    std::uint64_t object = 0;

    void fields(auto& visit) { visit(object); }
};

struct MarkAsOutput {
    static constexpr Type type = Type::MarkAsOutput;
    std::uint64_t buffer = 0;

    void fields(auto& visit) { visit(buffer); }
};

struct Command {
    static constexpr Type type = Type::Command;
    enum class Kind : std::uint8_t { Other, Kernel, Upload, Download, MapForUpdate };
    /// One more than the last. 0 is for the kit's own commands, which are not checked or counted.
    std::uint64_t number = 0;
    Kind kind = Kind::Other;
    std::string what; ///< For messages: "clEnqueueReadBuffer", or "kernel 'matmul'".
    bool blocking = false;
    std::uint64_t movedBytes = 0;     ///< By a transfer or a copy.
    std::vector<std::uint64_t> after; ///< The commands that it waits for.
    std::vector<std::uint64_t> stack;

    bool showsData() const { return kind == Kind::Download || kind == Kind::MapForUpdate; }

    /// How long it takes to start, and to move its bytes. A kernel's own time comes with the reply.
    std::uint64_t nanosecondsOn(const Gpu& gpu) const {
        const auto bytes = static_cast<double>(movedBytes);
        const double seconds =
            kind == Kind::Other ? gpu.copySeconds(bytes) : gpu.transferSeconds(bytes);
        return bytes > 0 ? static_cast<std::uint64_t>(1e9 * (gpu.launchSeconds + seconds)) : 1;
    }

    void fields(auto& visit) { visit(number, kind, what, blocking, movedBytes, after, stack); }
};

/// The host has learned that a command is complete.
struct HostKnows {
    static constexpr Type type = Type::HostKnows;
    std::uint64_t command = 0;

    void fields(auto& visit) { visit(command); }
};

/// The host has touched the memory that a command has yet to fill. A signal handler sends it, so
/// its encoding is its bytes.
struct EarlyUse {
    static constexpr Type type = Type::EarlyUse;
    std::uint64_t command = 0;
    std::uint64_t stack[16] = {}; ///< Zeros follow its end.

    void fields(auto& visit) {
        visit(command);
        for (std::uint64_t& address : stack) {
            visit(address);
        }
    }
};

/// Something that only the driver can see.
struct Note {
    static constexpr Type type = Type::Note;
    /// A FailedLaunch counts as a FailedCall once ErrorSeen follows, and else as Unsafe.
    enum class List : std::uint8_t { Unsafe, Warning, FailedCall, FailedLaunch };
    List list = List::Unsafe;
    Fault fault;

    void fields(auto& visit) { visit(list, fault); }
};

/// The program has asked CUDA for its last error.
struct ErrorSeen {
    static constexpr Type type = Type::ErrorSeen;

    void fields(auto& /*visit*/) {}
};

template <typename Request>
std::string encode(const Request& request) {
    wire::Writer writer;
    writer(Request::type, request);
    return std::move(writer.bytes);
}

} // namespace gpulab::protocol::request
