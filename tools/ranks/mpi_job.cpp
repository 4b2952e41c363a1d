#include "ranks/mpi_job.h"

#include "ranks/launcher.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace gpulab::ranks {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using protocol::Fault;

double cpuSecondsOf(int process) {
    clockid_t clock{};
    timespec time{};
    if (clock_getcpuclockid(process, &clock) == 0) {
        clock_gettime(clock, &time);
    }
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::vector<std::uint64_t> stackOf(const RankStatus& status) {
    return {std::begin(status.stack), std::end(status.stack)};
}

} // namespace

MpiJob::MpiJob(const MpiJobOptions& options, int size)
    : options_(options), size_(size), scratch_(options.scratch), folder_{scratch_.path()},
      lifeline_(folder_.lifeline()), state_(folder_.state(), sizeof(SharedState)),
      output_(open(folder_.output().c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600)) {
    SharedState& state = state_.asSharedState();
    state.instrumented = options.instrumented;
    launcher_.emplace(onRanks(size, {options.program, folder_.path}, folder_.path));

    const auto deadline = Clock::now() + 100s;
    while (std::ranges::any_of(statuses(),
                               [](const RankStatus& status) { return status.process == 0; })) {
        const bool ended = launcher_->hasEnded();
        if (!ended && Clock::now() < deadline) {
            std::this_thread::sleep_for(1ms);
            continue;
        }
        const std::string log = launcher_->takeOutput().substr(0, 1000);
        if (state.loaded > 0 && state.entered == 0) {
            failedToStart_ = {{.kind = FindingKind::Crash,
                               .message = "the program fails while it makes its global objects",
                               .detail = log,
                               .advice = "They are made before MPI and Kokkos start, so they must "
                                         "not use either."}};
            return;
        }
        throw MachineError(fmt::format(
            "`{}` does not start {} ranks on this machine. Set GPULAB_LAUNCHER to a command that "
            "does. {}",
            fmt::join(launcherWords(), " "), size, ended ? log : "It hangs."));
    }
}

RankReport MpiJob::run(std::size_t caseBytes) {
    if (failedToStart_) {
        return {.failure = failedToStart_};
    }
    const std::uint32_t current = ++state_.asSharedState().currentCase;
    const auto deadline = Clock::now() + options_.timePerCase;
    WaitSnapshot lastProgress;
    std::optional<RankReport> report;
    while (!report) {
        std::this_thread::sleep_for(2ms);
        if (std::ranges::all_of(statuses(),
                                [&](const RankStatus& s) { return s.doneCase == current; })) {
            report = merged();
        } else if (deadlocked(lastProgress, 0.3 + static_cast<double>(caseBytes) / 1e8)) {
            report = {.failure = withRankLocations(
                          {.kind = FindingKind::Deadlock, .message = "deadlock"})};
        } else if (Clock::now() > deadline) {
            report = {.failure = withRankLocations(
                          {.kind = FindingKind::Timeout,
                           .message = fmt::format("the case did not finish within {:g} s",
                                                  options_.timePerCase.count()),
                           .advice = "Look for a loop that never ends, or that tests for a message "
                                     "which is never sent."})};
        } else {
            report = lookForFailure();
        }
        forwardOutput();
    }
    return *report;
}

std::span<RankStatus> MpiJob::statuses() const {
    return std::span(state_.asSharedState().statuses).first(static_cast<std::size_t>(size_));
}

std::optional<RankReport> MpiJob::lookForFailure() {
    std::optional<int> gone;
    for (int rank = 0; rank < size_; ++rank) {
        const RankStatus& status = statuses()[rank];
        if (status.failed) {
            return reportOf(rank);
        }
        if (const int signal = status.crashSignal; signal != 0) {
            const char* what = signal == SIGSEGV ? "a bad memory access" : strsignal(signal);
            return RankReport{
                .failure = {
                    {{.kind = FindingKind::Crash,
                      .message = fmt::format("rank {} crashed: {} (signal {})", rank, what, signal),
                      .advice = "The safety stage checks each view's bounds."},
                     stackOf(status)}}};
        }
        if (!gone && kill(status.process, 0) != 0) {
            gone = rank;
        }
    }
    if (!gone && !launcher_->hasEnded()) {
        return std::nullopt;
    }
    return RankReport{
        .failure = {{{.kind = FindingKind::Crash,
                      .message = fmt::format("{} ended before your code returned",
                                             gone ? fmt::format("rank {}", *gone) : "a rank"),
                      .advice = "Return instead of calling exit or MPI_Abort. The kit starts and "
                                "finalizes MPI and Kokkos."}}}};
}

/// A waiting rank spins. So this goes by the processor time that each has had, and a busy machine
/// only delays it.
bool MpiJob::deadlocked(WaitSnapshot& since, double timeoutSeconds) const {
    WaitSnapshot now;
    for (const RankStatus& status : statuses()) {
        now.waits.push_back(status.waits);
        if (now.waits.back() % 2 == 0) {
            return false;
        }
        now.cpuSeconds.push_back(cpuSecondsOf(status.process));
    }
    if (now.waits != since.waits) {
        since = now;
    }
    return std::ranges::equal(now.cpuSeconds, since.cpuSeconds, [&](double later, double earlier) {
        return later - earlier > timeoutSeconds;
    });
}

Fault MpiJob::withRankLocations(Finding finding) const {
    Fault fault{std::move(finding)};
    for (int rank = 0; rank < size_; ++rank) {
        const RankStatus& status = statuses()[rank];
        if (status.process > 1) {
            kill(status.process, locateSignal);
        }
        for (const auto limit = Clock::now() + 1s; !status.located && Clock::now() < limit;) {
            std::this_thread::sleep_for(1ms);
        }
        const std::string doing =
            status.waits % 2 == 0
                ? "is at work"
                : std::string(status.waitingIn, strnlen(status.waitingIn, sizeof status.waitingIn));
        fault.finding.message += fmt::format("{} rank {} {}", rank == 0 ? ":" : ";", rank, doing);
        fault.relatedCalls.push_back({fmt::format("rank {}", rank), stackOf(status)});
    }
    return fault;
}

RankReport MpiJob::reportOf(int rank) const {
    return wire::decode<RankReport>(readFile(folder_.report(rank)));
}

/// The ranks run the same code, so the first that has findings speaks for all.
RankReport MpiJob::merged() const {
    RankReport all = reportOf(0);
    for (int rank = 1; rank < size_; ++rank) {
        const RankReport one = reportOf(rank);
        all.seconds = std::max(all.seconds, one.seconds);
        if (all.unsafe.empty()) {
            all.unsafe = one.unsafe;
        }
        if (all.inefficient.empty()) {
            all.inefficient = one.inefficient;
        }
    }
    return all;
}

void MpiJob::forwardOutput() {
    char block[1 << 14];
    for (ssize_t got = 0; (got = read(output_.get(), block, sizeof block)) > 0;) {
        std::fwrite(block, 1, static_cast<std::size_t>(got), stdout);
    }
    std::fflush(stdout);
}

} // namespace gpulab::ranks
