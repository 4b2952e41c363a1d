// The main function of a rank that the conductor has started.
#include "ranks/rank.h"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace gpulab::ranks {

namespace {

Board* board = nullptr;

/// Ahead of the student's global objects, so that their failure is not taken for MPI's.
[[gnu::constructor(101)]] void announce(int argc, char** argv) {
    if (argc == 2) {
        board = &(new Mapping(SharedFolder{argv[1]}.board(), sizeof(Board)))->asBoard();
        ++board->loaded;
    }
}

void onSignal(int number) {
    Unwatched::on = true; // The conductor ends all ranks next.
    Seat& seat = *Rank::instance().seat;
    noteInterruptedStack(seat.stack);
    seat.located = true;
    if (number != whereSignal) {
        seat.crashSignal = number;
        while (true) {
            pause(); // If it ended, the launcher would kill the others and blame them too.
        }
    }
}

/// Under a launcher such as srun, the ranks are no descendants of the judge, which cannot kill
/// them.
void endWithConductor(const SharedFolder& folder) {
    std::thread([file = folder.lifeline()] {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        const detail::FileLock released(file);
        _exit(0);
    }).detach();
}

/// The launcher passes output on only some time later, when another case may be running.
void printInto(const std::filesystem::path& file) {
    const detail::Descriptor output(open(file.c_str(), O_WRONLY | O_APPEND));
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

[[noreturn]] void serve(int argc, char** argv, detail::SolveOnRank solve) {
    const SharedFolder folder{argv[1]};
    endWithConductor(folder);
    Rank& rank = Rank::instance();
    rank.start(argc, argv, board->watched);
    rank.seat = &board->seats[rank.number];
    printInto(folder.output());
    // After MPI, which installs handlers of its own.
    catchSignals({SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE, whereSignal}, onSignal, SA_RESTART);

    const auto deliver = [&](const RankReport& report) {
        std::cout.flush();
        std::fflush(nullptr);
        detail::writeFile(folder.report(rank.number), wire::encode(report));
    };
    rank.onFailure = [&](const RankReport& report) {
        deliver(report);
        rank.seat->failed = true;
        while (true) {
            pause();
        }
    };
    rank.seat->process = getpid();
    for (std::uint32_t next = 1;; ++next) {
        while (board->currentCase < next) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        const auto load = wire::decode<protocol::Load>(detail::readFile(folder.load()));
        const Mapping arrays(folder.arrays(), bytesOfArrays(load));
        deliver(rank.run(solve, load, arrays.bytes()));
        rank.seat->doneCase = next;
    }
}

} // namespace

} // namespace gpulab::ranks

int gpulab::detail::exerciseMain(int argc, char** argv, SolveOnRank solve) {
    if (ranks::board == nullptr) {
        return 2;
    }
    ++ranks::board->entered;
    ranks::serve(argc, argv, solve);
}
