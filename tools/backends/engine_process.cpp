#include "backends/engine_process.h"

#include "backends/build.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>
#include <toolchain.h>

#include <fmt/format.h>

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

namespace gpulab {
namespace {

namespace control = protocol::control;

static_assert(control::programDescriptor == passedDescriptor);

/// For an answer that needs no kernel to finish.
constexpr Seconds answerTimeout{60};

/// Between two questions the engine is idle or serves a program, which has limits of its own.
constexpr Seconds noTimeout{1e8};

constexpr std::size_t leastEngineMemoryBytes = 2ULL << 30;

/// The socket's path must fit a sockaddr_un, whatever TMPDIR may be.
fs::path folderForSockets() {
    constexpr std::size_t ourPart = 32;
    const fs::path usual = fs::absolute(fs::temp_directory_path());
    return usual.native().size() + ourPart < sizeof(sockaddr_un::sun_path) ? usual : "/tmp";
}

std::string whyEngineEnded(const ProcessResult& outcome) {
    switch (outcome.exitReason) {
    case ExitReason::OutOfTime:
        return "it was still running a kernel when its time was up";
    case ExitReason::OutOfMemory:
        return "it ran out of memory";
    case ExitReason::Signaled:
        return fmt::format("it ended by a signal ({})", strsignal(outcome.code));
    default:
        break;
    }
    const std::string words = firstBytes(outcome.output.substr(0, outcome.output.find('\n')), 300);
    return words.empty() ? fmt::format("it ended with status {}", outcome.code) : words;
}

} // namespace

std::string clangProgram() {
    return environmentValue("GPULAB_CLANG", toolchain::clang);
}

protocol::control::Setup setupAs(const Gpu& gpu) {
    protocol::control::Setup setup{gpu};
    setup.device.computeUnits = gpu.multiprocessors;
    setup.device.clockMegahertz = gpu.clockMegahertz();
    setup.device.globalBytes = static_cast<std::uint64_t>(gpu.memoryGibibytes * (1 << 30));
    setup.device.cacheBytes = static_cast<std::uint64_t>(gpu.l2Bytes);
    return setup;
}

std::optional<std::string> engineProblem(const Kit& kit) {
    for (const fs::path& part : {kit.engine(), kit.engineDriver(), kit.cudaRuntime()}) {
        if (!fs::exists(part)) {
            return part.string() + " is missing. Build or install the kit again.";
        }
    }
    if (findProgram(clangProgram()).empty()) {
        return fmt::format("the engine needs Clang, and {} is not installed. Install the package "
                           "clang-{}.",
                           clangProgram(), toolchain::llvmVersion);
    }
    if (!fs::exists(toolchain::libclc)) {
        return fmt::format("the engine needs libclc, and {} is missing. Install the package "
                           "libclc-{}.",
                           toolchain::libclc, toolchain::llvmVersion);
    }
    return std::nullopt;
}

EngineProcess::EngineProcess(const Kit& kit, const RunOptions& run, control::Setup setup,
                             const Submission& submission, const Exercise& exercise)
    : kit_(kit), setup_(std::move(setup)), sandbox_(run.sandbox, scratch_.path()) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        throw MachineError(fmt::format("cannot make a socket: {}", std::strerror(errno)));
    }
    const Descriptor engineEnd(ends[0]);
    programEnd_ = Descriptor(ends[1]);

    Command engine = command(run);
    engine.passed = engineEnd.get();
    engine.folder = writableFolder(scratch_.path() / "files");
    engine.limits.memoryBytes = std::max(exercise.rubric.memoryBytes, leastEngineMemoryBytes);
    writeSources(engine.folder, exercise, submission);
    // Not all of the kit's data: an install may keep the solutions there, for a kernel to include.
    Access access{{engine.folder, kit.data("engine"), fs::path(toolchain::libclc).parent_path()},
                  {writableFolder(scratch_.path() / "home")}};
    std::erase_if(access.readable, [](const fs::path& path) { return !fs::exists(path); });
    sandbox_.confine(engine, access);
    start(engine);
}

EngineProcess::EngineProcess(const Kit& kit, const RunOptions& run, control::Setup setup)
    : kit_(kit), setup_(std::move(setup)), scratch_(folderForSockets()),
      sandbox_({}, scratch_.path()) {
    setup_.socketPath = scratch_.path() / "engine";
    Command engine = command(run);
    engine.limits.memoryBytes = usableMemoryBytes();
    engine.limits.fileBytes = SIZE_MAX / 4;
    start(engine);
}

Command EngineProcess::command(const RunOptions& run) const {
    if (const auto problem = engineProblem(kit_)) {
        throw MachineError(*problem);
    }
    return {
        .arguments = {kit_.engine()},
        .environment = {{"GPULAB_CLANG", findProgram(clangProgram())}, {"TMPDIR", scratch_.path()}},
        .limits = {.time = answerTimeout},
        .stop = run.stop};
}

void EngineProcess::start(const Command& command) {
    process_.emplace(command);
    try {
        protocol::send(*process_, setup_);
    } catch (const protocol::Closed&) {
        noteEnd();
    }
}

void EngineProcess::awaitReady() {
    try {
        process_->restartClock(answerTimeout);
        const auto hello = protocol::receive<control::Hello>(*process_);
        if (!hello.refusal.empty()) {
            throw RefusedProgram(hello.refusal);
        }
        if (!hello.error.empty()) {
            throw MachineError(hello.error);
        }
        process_->restartClock(noTimeout);
    } catch (const protocol::Closed&) {
        noteEnd();
    } catch (const wire::Malformed&) {
        noteEnd();
    }
    if (failure_) {
        throw MachineError(*failure_ + ". Run `gpulab doctor`.");
    }
}

void EngineProcess::serve(Command& command) {
    const bool inherited = setup_.socketPath.empty();
    command.passed = programEnd_.get();
    command.environment[control::engineVariable] =
        inherited ? fmt::format("fd:{}", passedDescriptor) : setup_.socketPath;
    command.environment["OCL_ICD_VENDORS"] = kit_.engineDriver();
    command.environment["OCL_ICD_FILENAMES"] = kit_.engineDriver(); // For Khronos's loader.
    command.environment["GPULAB_DEVICE"] = "";
    command.whileWaiting = [this] { process_->watch(); };
}

void EngineProcess::beginCase(const control::CaseOptions& options) {
    try {
        process_->restartClock(answerTimeout);
        protocol::send(*process_, control::Request{control::Request::Type::Begin, options});
        protocol::receive<control::Hello>(*process_);
        process_->restartClock(noTimeout);
    } catch (const protocol::Closed&) {
        noteEnd();
    } catch (const wire::Malformed&) {
        noteEnd();
    }
}

control::CaseReport EngineProcess::endCase(Seconds timeout) {
    try {
        process_->restartClock(timeout);
        protocol::send(*process_, control::Request{control::Request::Type::End});
        auto report = protocol::receive<control::CaseReport>(*process_, control::reportLimit);
        process_->restartClock(noTimeout);
        return report;
    } catch (const protocol::Closed&) {
        noteEnd();
    } catch (const wire::Malformed&) {
        noteEnd();
    }
    return {.simulation = {.failure = failure_.value_or(""), .incomplete = true}};
}

void EngineProcess::noteEnd() {
    if (!failure_) {
        process_->restartClock(Seconds(2));
        failure_ = whyEngineEnded(sandbox_.unwrap(process_->finish()));
    }
}

} // namespace gpulab
