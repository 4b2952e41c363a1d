// The one way in which the kit starts a process: no shell, with limits, and nothing left behind.
#pragma once

#include <gpulab/base/files.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace gpulab {

using Seconds = std::chrono::duration<double>;

struct Limits {
    Seconds time{60};                     ///< Wall time; see Process::restartClock().
    std::size_t memoryBytes = 4ULL << 30; ///< Resident, over the process and its descendants.
    std::size_t outputBytes = 1ULL << 20; ///< Standard output and error together.
    std::size_t fileBytes = 1ULL << 30;   ///< The size of any one file that it writes.
    std::size_t processes = SIZE_MAX;     ///< At one time.
    std::vector<fs::path> folders;        ///< These may hold twice `fileBytes`, in 10000 files.
};

struct Command {
    std::vector<std::string> arguments;             ///< The program, then its arguments.
    std::vector<std::string> wrapper;               ///< A program that runs it, such as bwrap.
    fs::path folder;                                ///< Empty for the caller's working folder.
    std::map<std::string, std::string> environment; ///< Added to the caller's, as is LC_ALL=C.
    bool inheritsEnvironment = true;                ///< If not, `environment` is all that it gets.
    Limits limits;
    std::stop_token stop; ///< A request makes the caller's wait throw Interrupted.
    int passed = -1;      ///< A descriptor of the caller's, which it gets as passedDescriptor.
    /// It runs as a shell would start it: with the caller's descriptors, terminal, locale and
    /// resource limits. It then has no channel, and its output is not collected.
    bool foreground = false;
    std::function<void()> whileWaiting; ///< Called many times a second during the caller's waits.
};

enum class ExitReason {
    Exited,
    Signaled,
    OutOfTime,
    OutOfMemory,
    TooMuchOutput,
    TooManyProcesses,
    TooMuchDisk
};

struct ProcessResult {
    ExitReason exitReason = ExitReason::Exited;
    int code = 0;                    ///< The exit status, or the signal's number.
    std::string output;              ///< Standard output and error, interleaved.
    std::size_t peakMemoryBytes = 0; ///< Of the largest single process.

    bool succeeded() const { return exitReason == ExitReason::Exited && code == 0; }
};

/// The descriptor on which a child finds the other end of Process::send() and receive().
constexpr int channelDescriptor = 3;

/// The one on which it finds Command::passed.
constexpr int passedDescriptor = 4;

/// A running child. Limits are enforced while the caller waits in send(), receive() or finish().
/// The child and all its descendants end when this object is destroyed or the caller is killed.
class Process {
public:
    /// @throws MachineError if the program cannot be started.
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// These move all of `bytes`, or return false because the child has ended or broken a limit.
    bool send(std::span<const std::byte> bytes);
    bool receive(std::span<std::byte> bytes);

    /// Gives the child `time` from now.
    void restartClock(Seconds time);

    /// Replaces Command::stop.
    void setStopToken(std::stop_token stop) { stop_ = std::move(stop); }

    /// Returns what the child has printed since the last call, and renews its allowance.
    std::string takeOutput();

    /// Returns at once, and enforces no limit.
    bool hasEnded();

    /// Enforces the limits once, for a child that works while the caller waits for another.
    void watch();

    /// Closes the channel and waits for the end.
    ProcessResult finish();

private:
    bool await(int descriptor, short events);
    void drainOutput();
    void enforceLimits();
    void stop(std::optional<ExitReason> reason);

    using Clock = std::chrono::steady_clock;
    Limits limits_;
    std::stop_token stop_;
    std::function<void()> whileWaiting_;
    Descriptor channel_, output_, lifeline_;
    int supervisor_ = -1;
    Clock::time_point deadline_, nextMemoryCheck_;
    ProcessResult outcome_;
};

/// Runs a command to its end.
ProcessResult runCommand(const Command& command);

/// Makes every wait, in every thread, throw Interrupted. A signal handler may call it.
void requestInterrupt();

/// @throws Interrupted after requestInterrupt(), or a request to `stop`.
void throwIfInterrupted(const std::stop_token& stop = {});

/// Stops a part of a job: when request() is called, or when the whole job is stopped.
class NestedStop {
public:
    explicit NestedStop(const std::stop_token& parent)
        : parent_(parent), link_(parent, [this] { request(); }) {}

    void request() { source_.request_stop(); }
    std::stop_token token() const { return source_.get_token(); }
    const std::stop_token& parent() const { return parent_; }

private:
    std::stop_source source_;
    std::stop_token parent_;
    std::stop_callback<std::function<void()>> link_;
};

/// The cores and memory that this process may use, after affinity and a container's quota.
unsigned usableCores();
std::size_t usableMemoryBytes();

} // namespace gpulab
