// gpulab-conductor PROGRAM SCRATCH SECONDS fast|watched
//
// To the judge this is a worker like any other. It holds none of the student's code, and runs each
// case on as many ranks as the case asks for.
#include "problem/poison.h"
#include "ranks/team.h"
#include "worker/parent_channel.h"

#include <gpulab/detail/errors.h>

namespace gpulab::ranks {

namespace {

using namespace protocol;

Report reportFrom(const RankReport& ranks, double wallSeconds) {
    Report report{.argumentError = ranks.argumentError,
                  .times = {.all = ranks.seconds, .setup = wallSeconds - ranks.seconds},
                  .unsafe = ranks.unsafe,
                  .inefficient = ranks.inefficient,
                  .simulation = Simulation{.failure = ranks.blindSpot}};
    if (ranks.failure) {
        report.exception = ranks.failure->finding.message;
        report.explained = true;
    }
    return report;
}

void serveCase(const TeamPlan& plan, std::optional<Team>& team) {
    worker::ParentChannel judge;
    const auto load = receive<Load>(judge);
    std::vector<std::vector<std::byte>> inputs(load.arrays.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i].resize(load.arrays[i].role == detail::Role::Output ? 0 : load.arrays[i].bytes());
        receiveBytes(judge, inputs[i]);
    }

    std::optional<Mapping> shared;
    try {
        if (const int size = rankCountOf(load); !team || team->size() != size) {
            team.emplace(plan, size);
        }
        detail::writeFile(team->folder().load(), wire::encode(load));
        shared.emplace(team->folder().arrays(), bytesOfArrays(load));
    } catch (const std::runtime_error& error) {
        return send(judge, Signal{error.what()});
    }
    const auto array = [&](std::size_t i) { return arrayIn(shared->bytes(), load, i); };
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (load.arrays[i].role == detail::Role::Output) {
            fillWithPoison(array(i), load.arrays[i].type, outputPoison);
        }
        std::ranges::copy(inputs[i], array(i).begin());
    }
    send(judge, Signal{});

    receive<Signal>(judge);
    const auto began = std::chrono::steady_clock::now();
    const RankReport ranks = team->run(shared->bytes().size());
    Report report =
        reportFrom(ranks, detail::Seconds(std::chrono::steady_clock::now() - began).count());
    if (ranks.failure) {
        send(judge, Progress{ranks.failure});
        team.reset();
    }
    send(judge, Progress{});

    for (std::size_t i = 0; i < inputs.size(); ++i) {
        report.arrays.push_back({.sent = load.arrays[i].role != detail::Role::OverwritableInput &&
                                         !std::ranges::equal(array(i), inputs[i])});
    }
    send(judge, report);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (report.arrays[i].sent) {
            sendBytes(judge, array(i));
        }
    }
}

void serve(const TeamPlan& plan) {
    worker::ParentChannel judge;
    receive<Setup>(judge);
    send(judge, Hello{});
    for (std::optional<Team> team;;) {
        serveCase(plan, team);
    }
}

} // namespace

} // namespace gpulab::ranks

int main(int argc, char** argv) {
    if (argc != 5) {
        std::fputs("gpulab starts this program; it is of no use alone.\n", stderr);
        return 2;
    }
    try {
        gpulab::ranks::serve({argv[1], argv[2], argv[4] == std::string_view("watched"),
                              gpulab::detail::Seconds(std::strtod(argv[3], nullptr))});
    } catch (const std::exception& error) {
        std::puts(error.what());
    } catch (...) { // The judge has gone.
        return 0;
    }
    return 1;
}
