#include "ranks/team.h"

#include "ranks/launcher.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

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

std::vector<std::uint64_t> stackOf(const Seat& seat) {
    return {std::begin(seat.stack), std::end(seat.stack)};
}

} // namespace

Team::Team(const TeamPlan& plan, int size)
    : plan_(plan), size_(size), scratch_(plan.scratch), folder_{scratch_.path()},
      lifeline_(folder_.lifeline()), board_(folder_.board(), sizeof(Board)),
      output_(open(folder_.output().c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600)) {
    Board& board = board_.asBoard();
    board.watched = plan.watched;
    launcher_.emplace(onRanks(size, {plan.program, folder_.path}, folder_.path));

    const auto deadline = Clock::now() + 100s;
    while (std::ranges::any_of(seats(), [](const Seat& seat) { return seat.process == 0; })) {
        const bool ended = launcher_->hasEnded();
        if (!ended && Clock::now() < deadline) {
            std::this_thread::sleep_for(1ms);
            continue;
        }
        const std::string log = launcher_->takeOutput().substr(0, 1000);
        if (board.loaded > 0 && board.entered == 0) {
            failedToStart_ = {{.kind = Kind::Crash,
                               .message = "the program fails while it makes its global objects",
                               .detail = log,
                               .advice = "They are made before MPI and Kokkos start, so they must "
                                         "not use either."}};
            return;
        }
        throw detail::MachineError(fmt::format(
            "`{}` does not start {} ranks on this machine. Set GPULAB_LAUNCHER to a command that "
            "does. {}",
            fmt::join(launcherWords(), " "), size, ended ? log : "It hangs."));
    }
}

RankReport Team::run(std::size_t caseBytes) {
    if (failedToStart_) {
        return {.failure = failedToStart_};
    }
    const std::uint32_t current = ++board_.asBoard().currentCase;
    const auto deadline = Clock::now() + plan_.timePerCase;
    Standstill standstill;
    std::optional<RankReport> report;
    while (!report) {
        std::this_thread::sleep_for(2ms);
        if (std::ranges::all_of(seats(), [&](const Seat& s) { return s.doneCase == current; })) {
            report = merged();
        } else if (deadlocked(standstill, 0.3 + static_cast<double>(caseBytes) / 1e8)) {
            report = {.failure = whereabouts({.kind = Kind::Deadlock, .message = "deadlock"})};
        } else if (Clock::now() > deadline) {
            report = {.failure = whereabouts(
                          {.kind = Kind::Timeout,
                           .message = fmt::format("the case did not finish within {:g} s",
                                                  plan_.timePerCase.count()),
                           .advice = "Look for a loop that never ends, or that tests for a message "
                                     "which is never sent."})};
        } else {
            report = lookForFailure();
        }
        passOutputOn();
    }
    return *report;
}

std::span<Seat> Team::seats() const {
    return std::span(board_.asBoard().seats).first(static_cast<std::size_t>(size_));
}

std::optional<RankReport> Team::lookForFailure() {
    std::optional<int> gone;
    for (int rank = 0; rank < size_; ++rank) {
        const Seat& seat = seats()[rank];
        if (seat.failed) {
            return reportOf(rank);
        }
        if (const int signal = seat.crashSignal; signal != 0) {
            const char* what = signal == SIGSEGV ? "a bad memory access" : strsignal(signal);
            return RankReport{
                .failure = {
                    {{.kind = Kind::Crash,
                      .message = fmt::format("rank {} crashed: {} (signal {})", rank, what, signal),
                      .advice = "The safety stage checks each view's bounds."},
                     stackOf(seat)}}};
        }
        gone = !gone && kill(seat.process, 0) != 0 ? rank : gone;
    }
    if (!gone && !launcher_->hasEnded()) {
        return std::nullopt;
    }
    return RankReport{
        .failure = {{{.kind = Kind::Crash,
                      .message = fmt::format("{} ended before your code returned",
                                             gone ? fmt::format("rank {}", *gone) : "a rank"),
                      .advice = "Return instead of calling exit or MPI_Abort. The kit starts and "
                                "finalizes MPI and Kokkos."}}}};
}

/// A waiting rank spins. So this goes by the processor time that each has had, and a busy machine
/// only delays it.
bool Team::deadlocked(Standstill& since, double patienceSeconds) const {
    Standstill now;
    for (const Seat& seat : seats()) {
        now.waits.push_back(seat.waits);
        if (now.waits.back() % 2 == 0) {
            return false;
        }
        now.cpuSeconds.push_back(cpuSecondsOf(seat.process));
    }
    if (now.waits != since.waits) {
        since = now;
    }
    return std::ranges::equal(now.cpuSeconds, since.cpuSeconds, [&](double later, double earlier) {
        return later - earlier > patienceSeconds;
    });
}

Fault Team::whereabouts(Finding finding) const {
    Fault fault{std::move(finding)};
    for (int rank = 0; rank < size_; ++rank) {
        const Seat& seat = seats()[rank];
        if (seat.process > 1) {
            kill(seat.process, whereSignal);
        }
        for (const auto limit = Clock::now() + 1s; !seat.located && Clock::now() < limit;) {
            std::this_thread::sleep_for(1ms);
        }
        const std::string doing =
            seat.waits % 2 == 0
                ? "is at work"
                : std::string(seat.waitingIn, strnlen(seat.waitingIn, sizeof seat.waitingIn));
        fault.finding.message += fmt::format("{} rank {} {}", rank == 0 ? ":" : ";", rank, doing);
        fault.mentions.push_back({fmt::format("rank {}", rank), stackOf(seat)});
    }
    return fault;
}

RankReport Team::reportOf(int rank) const {
    return wire::decode<RankReport>(detail::readFile(folder_.report(rank)));
}

/// The ranks run the same code, so the first that has findings speaks for all.
RankReport Team::merged() const {
    RankReport all = reportOf(0);
    for (int rank = 1; rank < size_; ++rank) {
        const RankReport one = reportOf(rank);
        all.seconds = std::max(all.seconds, one.seconds);
        all.unsafe = all.unsafe.empty() ? one.unsafe : all.unsafe;
        all.inefficient = all.inefficient.empty() ? one.inefficient : all.inefficient;
    }
    return all;
}

void Team::passOutputOn() {
    char block[1 << 14];
    for (ssize_t got = 0; (got = read(output_.get(), block, sizeof block)) > 0;) {
        std::fwrite(block, 1, static_cast<std::size_t>(got), stdout);
    }
    std::fflush(stdout);
}

} // namespace gpulab::ranks
