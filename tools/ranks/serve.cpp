// The main function of a rank that the coordinator has started.
#include "ranks/rank.h"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>
#include <thread>

namespace gpulab::ranks {

namespace {

SharedState* state = nullptr;

/// Ahead of the student's global objects, so that their failure is not taken for MPI's.
[[gnu::constructor(101)]] void announce(int argc, char** argv) {
    if (argc == 2) {
        state = &(new Mapping(SharedFolder{argv[1]}.state(), sizeof(SharedState)))->asSharedState();
        ++state->loaded;
    }
}

void onSignal(int number) {
    Untracked::on = true; // The coordinator ends all ranks next.
    RankStatus& status = *Rank::instance().status;
    noteInterruptedStack(status.stack);
    status.located = true;
    if (number != locateSignal) {
        status.crashSignal = number;
        while (true) {
            pause(); // If it ended, the launcher would kill the others and blame them too.
        }
    }
}

/// Under a launcher such as srun, the ranks are no descendants of the judge, which cannot kill
/// them.
void endWithCoordinator(const SharedFolder& folder) {
    std::thread([file = folder.lifeline()] {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        const FileLock released(file);
        _exit(0);
    }).detach();
}

/// The launcher passes output on only some time later, when another case may be running.
void printInto(const std::filesystem::path& file) {
    const Descriptor output(open(file.c_str(), O_WRONLY | O_APPEND));
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

[[noreturn]] void serve(int argc, char** argv, detail::SolveOnRank solve) {
    const SharedFolder folder{argv[1]};
    endWithCoordinator(folder);
    Rank& rank = Rank::instance();
    rank.start(argc, argv, state->instrumented);
    rank.status = &state->statuses[rank.number];
    printInto(folder.output());
    // After MPI, which installs handlers of its own.
    catchSignals({SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE, locateSignal}, onSignal, SA_RESTART);

    const auto deliver = [&](const RankReport& report) {
        std::cout.flush();
        std::fflush(nullptr);
        writeFile(folder.report(rank.number), wire::encode(report));
    };
    rank.onFailure = [&](const RankReport& report) {
        deliver(report);
        rank.status->failed = true;
        while (true) {
            pause();
        }
    };
    rank.status->process = getpid();
    for (std::uint32_t next = 1;; ++next) {
        while (state->currentCase < next) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        const auto load = wire::decode<protocol::Load>(readFile(folder.load()));
        const Mapping arrays(folder.arrays(), bytesOfArrays(load));
        deliver(rank.run(solve, load, arrays.bytes()));
        rank.status->doneCase = next;
    }
}

} // namespace

} // namespace gpulab::ranks

int gpulab::detail::exerciseMain(int argc, char** argv, SolveOnRank solve) {
    if (ranks::state == nullptr) {
        return 2;
    }
    ++ranks::state->entered;
    ranks::serve(argc, argv, solve);
}
