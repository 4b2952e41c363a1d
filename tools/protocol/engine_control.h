// The conversation between the engine and whoever started it: the judge, or `gpulab run`. It goes
// over the engine's channelDescriptor, which the program under test never holds.
//
//   starter:  Setup        Request(Begin)       Request(End)
//   engine:          Hello                Hello               CaseReport
//
// from Begin on, once for each case. In between, the engine serves the program's driver.
#pragma once

#include "protocol/protocol.h"
#include "result/prediction.h"
#include "result/program.h"

namespace gpulab::protocol::control {

/// In the program's environment: "fd:N" for an inherited socket, or the path of one to connect to.
/// The socket's type is SOCK_SEQPACKET.
constexpr const char* engineVariable = "GPULAB_ENGINE";

/// Where an engine with no `socketPath` finds its one program.
constexpr int programDescriptor = 4;

/// For receive(): a CaseReport lists every launch of a program, and a Setup may hold its code.
constexpr std::uint32_t reportLimit = 1U << 30;

struct Setup {
    Gpu gpu;
    DeviceFacts device;              ///< What the driver says that it is.
    std::vector<std::string> macros; ///< Such as "-DNAME=1" and "-UNAME", after the model's own.
    std::string socketPath;          ///< If set, it listens there for any number of programs.

    std::vector<std::string> cudaUnits; ///< The bitcode of each file of a CUDA program.

    void fields(auto& visit) { visit(gpu, device, macros, socketPath, cudaUnits); }
};

struct Hello {
    std::string error;   ///< Why the engine cannot work on this machine, with the cure.
    std::string refusal; ///< Why it does not take the CUDA program, as a compiler would put it.

    void fields(auto& visit) { visit(error, refusal); }
};

struct CaseOptions {
    LaunchPolicy policy;
    bool skipKernels = false;    ///< Only to learn the launch shapes.
    bool readsAreOutput = false; ///< Whether an unset value that the host reads is a finding.
    Reads reads = Reads::Normal;
    bool scramblesShared = false; ///< Whether what kernels leave in the host's memory is changed.

    void fields(auto& visit) { visit(policy, skipKernels, readsAreOutput, reads, scramblesShared); }
};

struct Request {
    enum class Type : std::uint8_t { Begin, End };
    Type type = Type::Begin;
    CaseOptions options; ///< For Begin.

    void fields(auto& visit) { visit(type, options); }
};

struct LaunchRecord {
    std::string kernel;
    Grid grid;
    std::uint64_t groupsRun = 0;
    std::optional<LaunchPrediction> predicted;

    void fields(auto& visit) { visit(kernel, grid, groupsRun, predicted); }
};

/// The text of a file that a finding or a count may name.
struct SourceText {
    std::string file, text;

    void fields(auto& visit) { visit(file, text); }
};

/// A fault's stack holds addresses in the program's main executable, as addr2line takes them.
struct CaseReport {
    Simulation simulation;     ///< What the kernels did; its profile has the host's counts too.
    std::vector<Fault> unsafe; ///< What the host code did wrong, though every call succeeded.
    std::vector<Fault> hostWarnings; ///< What it leaves to the goodwill of a driver.
    std::vector<Fault> failedCalls;  ///< The first few that returned an error, in words.
    std::optional<Fault> lateRead;   ///< The first read that Reads::Late held back.
    /// A result in a CL_MEM_USE_HOST_PTR buffer that nothing fetched. It explains a wrong output.
    std::optional<Fault> staleHostMemory;
    std::vector<KernelUse> kernels;
    std::vector<LaunchRecord> launches; ///< In order, with a `socketPath` only.
    std::vector<SourceText> sources;    ///< Likewise.
    std::uint32_t programs = 0;         ///< Those that opened a driver during the case.
    bool hostRead = false, hostWroteAfterRead = false;

    void fields(auto& visit) {
        visit(simulation, unsafe, hostWarnings, failedCalls, lateRead, kernels, launches, sources,
              hostRead, hostWroteAfterRead, staleHostMemory, programs);
    }
};

} // namespace gpulab::protocol::control
