#include <gpulab/base/process.h>

#include "supervisor.h"

#include <gpulab/base/errors.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include <algorithm>

namespace gpulab {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> interrupted;

[[noreturn]] void failToStart() {
    throw MachineError(std::string("cannot start a process: ") + std::strerror(errno));
}

std::pair<Descriptor, Descriptor> socketPair() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        failToStart();
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<std::string> environmentOf(const Command& command) {
    std::map<std::string, std::string> variables = command.environment;
    if (!command.foreground) {
        variables.emplace("LC_ALL", "C"); // Messages get parsed, and numbers need their points.
    }
    std::vector<std::string> entries;
    for (char** entry = environ; command.inheritsEnvironment && *entry != nullptr; ++entry) {
        if (!variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
            entries.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : variables) {
        entries.push_back(std::string(name).append("=").append(value));
    }
    return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) {
        pointers[i] = strings[i].data();
    }
    return pointers;
}

bool holdTooMuch(const std::vector<fs::path>& folders, std::size_t mostBytes) {
    std::size_t bytes = 0;
    std::size_t files = 0;
    for (const fs::path& folder : folders) {
        std::error_code gone;
        for (fs::recursive_directory_iterator
                 at(folder, fs::directory_options::skip_permission_denied, gone),
             end;
             !gone && at != end; at.increment(gone)) {
            struct stat facts {};
            lstat(at->path().c_str(), &facts);
            bytes += 512 * static_cast<std::size_t>(facts.st_blocks);
            if (bytes > mostBytes || ++files > 10000 || at.depth() > 40) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

Process::Process(const Command& command)
    : limits_(command.limits), stop_(command.stop), whileWaiting_(command.whileWaiting) {
    std::vector<std::string> arguments = command.wrapper;
    arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
    const fs::path program = findProgram(arguments.at(0));
    if (program.empty()) {
        throw MachineError("cannot run " + arguments[0] +
                           ": it is not installed, or its folder forbids running programs. "
                           "`gpulab doctor` gives the cure.");
    }
    std::vector<std::string> environment = environmentOf(command);
    const std::vector<char*> argumentPointers = pointersTo(arguments);
    const std::vector<char*> environmentPointers = pointersTo(environment);

    Descriptor childChannel;
    Descriptor childLifeline;
    std::tie(channel_, childChannel) = socketPair();
    std::tie(lifeline_, childLifeline) = socketPair();
    int pipeEnds[2];
    if (pipe2(pipeEnds, O_CLOEXEC) != 0) {
        failToStart();
    }
    output_ = Descriptor(pipeEnds[0]);
    const Descriptor childOutput(pipeEnds[1]);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);

    supervisor_ = fork();
    if (supervisor_ < 0) {
        failToStart();
    }
    if (supervisor_ == 0) {
        supervise({program.c_str(), argumentPointers.data(), environmentPointers.data(),
                   command.folder.c_str(), limits_.fileBytes, childChannel.get(), childOutput.get(),
                   childLifeline.get(), command.passed, command.foreground});
    }
    restartClock(limits_.time);
    nextMemoryCheck_ = Clock::now() + 20ms;
}

Process::~Process() {
    stop(std::nullopt);
}

bool Process::send(std::span<const std::byte> bytes) {
    while (!bytes.empty() && await(channel_.get(), POLLOUT)) {
        const ssize_t sent =
            ::send(channel_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN && errno != EINTR) {
            return false;
        }
        bytes = bytes.subspan(sent > 0 ? static_cast<std::size_t>(sent) : 0);
    }
    return bytes.empty();
}

bool Process::receive(std::span<std::byte> bytes) {
    while (!bytes.empty() && await(channel_.get(), POLLIN)) {
        const ssize_t got = recv(channel_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) {
            return false;
        }
        bytes = bytes.subspan(got > 0 ? static_cast<std::size_t>(got) : 0);
    }
    return bytes.empty();
}

void Process::restartClock(Seconds time) {
    deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

std::string Process::takeOutput() {
    drainOutput();
    return std::exchange(outcome_.output, {});
}

bool Process::hasEnded() {
    drainOutput();
    pollfd report{lifeline_.get(), POLLIN, 0};
    return supervisor_ <= 0 || poll(&report, 1, 0) > 0;
}

void Process::watch() {
    if (supervisor_ > 0) {
        drainOutput();
        enforceLimits();
    }
}

ProcessResult Process::finish() {
    shutdown(channel_.get(), SHUT_RDWR);
    await(lifeline_.get(), POLLIN);
    stop(std::nullopt);
    return outcome_;
}

bool Process::await(int descriptor, short events) {
    while (supervisor_ > 0) {
        throwIfInterrupted(stop_);
        pollfd waits[] = {{descriptor, events, 0}, {output_.get(), POLLIN, 0}};
        poll(waits, 2, 20);
        if (waits[1].revents != 0) {
            drainOutput();
        }
        enforceLimits();
        if (whileWaiting_) {
            whileWaiting_();
        }
        if (waits[0].revents != 0) {
            return supervisor_ > 0;
        }
    }
    return false;
}

void Process::drainOutput() {
    char block[1 << 14];
    while (outcome_.output.size() <= limits_.outputBytes) {
        const ssize_t got = read(output_.get(), block, sizeof block);
        if (got <= 0) {
            return;
        }
        outcome_.output.append(block, static_cast<std::size_t>(got));
    }
}

void Process::enforceLimits() {
    const auto now = Clock::now();
    if (outcome_.output.size() > limits_.outputBytes) {
        stop(ExitReason::TooMuchOutput);
    } else if (now > deadline_) {
        stop(ExitReason::OutOfTime);
    } else if (now > nextMemoryCheck_) {
        // Watched, not capped: GPU drivers reserve far more address space than they use.
        const Usage usage = descendantUsage(supervisor_);
        if (usage.processes > limits_.processes) {
            stop(ExitReason::TooManyProcesses);
        } else if (usage.memoryBytes > limits_.memoryBytes) {
            stop(ExitReason::OutOfMemory);
        } else if (holdTooMuch(limits_.folders, 2 * limits_.fileBytes)) {
            stop(ExitReason::TooMuchDisk);
        }
        // The look itself must not disturb a timed run, however many processes there are.
        nextMemoryCheck_ =
            now + std::clamp<Clock::duration>((Clock::now() - now) * 100, 40ms, 500ms);
    }
}

void Process::stop(std::optional<ExitReason> reason) {
    if (supervisor_ <= 0) {
        return;
    }
    shutdown(lifeline_.get(), SHUT_WR);
    ExitReport report{W_EXITCODE(0, SIGKILL), 0};
    while (recv(lifeline_.get(), &report, sizeof report, MSG_WAITALL) < 0 && errno == EINTR) {
    }
    while (waitpid(supervisor_, nullptr, 0) < 0 && errno == EINTR) {
    }
    supervisor_ = -1;
    drainOutput();
    if (outcome_.output.size() > limits_.outputBytes) {
        outcome_.output.resize(limits_.outputBytes);
        reason = ExitReason::TooMuchOutput;
    }
    const bool exited = WIFEXITED(report.waitStatus);
    outcome_.exitReason = reason.value_or(exited ? ExitReason::Exited : ExitReason::Signaled);
    outcome_.code = exited ? WEXITSTATUS(report.waitStatus) : WTERMSIG(report.waitStatus);
    outcome_.peakMemoryBytes = static_cast<std::size_t>(report.peakKilobytes) * 1024;
}

ProcessResult runCommand(const Command& command) {
    return Process(command).finish();
}

void requestInterrupt() {
    interrupted = true;
}

void throwIfInterrupted(const std::stop_token& stop) {
    if (interrupted || stop.stop_requested()) {
        throw Interrupted{};
    }
}

} // namespace gpulab
