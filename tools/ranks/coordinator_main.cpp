// gpulab-coordinator PROGRAM SCRATCH SECONDS fast|instrumented
//
// To the judge this is a worker like any other. It holds none of the student's code, and runs each
// case on as many ranks as the case asks for.
#include "problem/poison.h"
#include "protocol/parent_channel.h"
#include "ranks/mpi_job.h"

#include <gpulab/base/errors.h>

namespace gpulab::ranks {

namespace {

using namespace protocol;

Report reportFrom(const RankReport& ranks, double wallSeconds) {
    Report report{.argumentError = ranks.argumentError,
                  .times = {.all = ranks.seconds, .setup = wallSeconds - ranks.seconds},
                  .unsafe = ranks.unsafe,
                  .inefficient = ranks.inefficient,
                  .blindSpot = ranks.blindSpot};
    if (ranks.failure) {
        report.exception = ranks.failure->finding.message;
        report.explained = true;
    }
    return report;
}

void serveCase(const MpiJobOptions& options, std::optional<MpiJob>& job) {
    protocol::ParentChannel judge;
    const auto load = receive<Load>(judge);
    std::vector<std::vector<std::byte>> inputs(load.arrays.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i].resize(load.arrays[i].role == detail::Role::Output ? 0 : load.arrays[i].bytes());
        receiveBytes(judge, inputs[i]);
    }

    std::optional<Mapping> shared;
    try {
        if (const int size = rankCountOf(load); !job || job->size() != size) {
            job.emplace(options, size);
        }
        writeFile(job->folder().load(), wire::encode(load));
        shared.emplace(job->folder().arrays(), bytesOfArrays(load));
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
    const RankReport ranks = job->run(shared->bytes().size());
    Report report = reportFrom(ranks, Seconds(std::chrono::steady_clock::now() - began).count());
    if (ranks.failure) {
        send(judge, Progress{ranks.failure});
        job.reset();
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

void serve(const MpiJobOptions& options) {
    protocol::ParentChannel judge;
    receive<Setup>(judge);
    send(judge, Hello{});
    for (std::optional<MpiJob> job;;) {
        serveCase(options, job);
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
        gpulab::ranks::serve({argv[1], argv[2], argv[4] == std::string_view("instrumented"),
                              gpulab::Seconds(std::strtod(argv[3], nullptr))});
    } catch (const std::exception& error) {
        std::puts(error.what());
    } catch (...) { // The judge has gone.
        return 0;
    }
    return 1;
}
