// `gpulab run` on the kernels of workloads.cl: by itself, against Oclgrind, and against the same in
// CUDA.
#include "bench/bench.h"
#include "result/units.h"

#include <fmt/format.h>

#include <sys/resource.h>

#include <cmath>

namespace gpulab::bench {
namespace {

constexpr const char* workloads[] = {"matmul", "sum", "histogram", "branches"};

struct Usage {
    double cpuSeconds = 0; ///< User and system time, over all processes and from their start.
    double megabytes = 0;  ///< The peak of the largest process.
};

double cpuSecondsOfChildren() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// `command` ends where the workload's own arguments begin.
Usage measure(std::vector<std::string> command, const char* workload, int scale) {
    command.insert(command.end(), {workload, std::to_string(scale)});
    const double before = cpuSecondsOfChildren();
    const ProcessResult outcome =
        runCommand({.arguments = command, .limits = {.time = std::chrono::hours(1)}});
    if (!outcome.succeeded()) {
        throw std::runtime_error(fmt::format("{} failed:\n{}", workload, outcome.output));
    }
    return {cpuSecondsOfChildren() - before, 1e-6 * static_cast<double>(outcome.peakMemoryBytes)};
}

fs::path sourceOf(const Kit& kit, const std::string& extension) {
    return kit.source() / ("tools/bench/workloads" + extension);
}

Usage runEngine(const Kit& kit, const char* workload, int scale) {
    return measure({kit.root / "bin/gpulab", "run", kit.helper("gpulab-bench-workloads"), "--",
                    sourceOf(kit, ".cl")},
                   workload, scale);
}

/// The run with the median time, of three.
Usage measureEngine(const Kit& kit, const char* workload, int scale) {
    std::array<Usage, 3> runs;
    std::ranges::generate(runs, [&] { return runEngine(kit, workload, scale); });
    std::ranges::sort(runs, {}, &Usage::cpuSeconds);
    return runs[1];
}

} // namespace

void benchEngine(const Kit& kit) {
    for (const char* workload : workloads) {
        const Usage usage = measureEngine(kit, workload, 1);
        fmt::print("{:46} {:>6} s of CPU, {} MB\n", workload, roughly(usage.cpuSeconds),
                   roughly(usage.megabytes));
    }
}

void benchRunPage(const Kit& kit) {
    const ScratchFolder folder;
    const std::vector<std::string> command{kit.root / "bin/gpulab",
                                           "run",
                                           "--html",
                                           folder.path() / "page.html",
                                           kit.helper("gpulab-bench-workloads"),
                                           "--",
                                           sourceOf(kit, ".cl")};
    for (const char* workload : workloads) {
        const std::vector<double> seconds =
            inTurn(3, {[&] { return measure(command, workload, 1).cpuSeconds; },
                       [&] { return runEngine(kit, workload, 1).cpuSeconds; }});
        printRatio(fmt::format("{}: run with / without --html", workload), seconds[0], seconds[1],
                   "s of CPU", {0, 5});
    }
}

// Both sizes are larger than the others' so that the start does not hide how the time grows.
void benchScaling(const Kit& kit) {
    for (const std::string workload : workloads) {
        const Usage small = measureEngine(kit, workload.c_str(), 2);
        const Usage large = measureEngine(kit, workload.c_str(), 20);
        printRatio(workload + ": time for ten times the work", large.cpuSeconds, small.cpuSeconds,
                   "s of CPU", {0, 11});
        printRatio(workload + ": memory for ten times the work", large.megabytes, small.megabytes,
                   "MB", {0, 11});
    }
}

// The difference between two sizes leaves out the start, and the compilers.
void benchCudaEngine(const Kit& kit) {
    const auto runCuda = [&](const char* workload, int scale) {
        return measure({kit.root / "bin/gpulab", "run", sourceOf(kit, ".cu"), "--"}, workload,
                       scale);
    };
    runCuda("sum", 1);
    for (const char* workload : workloads) {
        const std::vector<double> seconds = inTurn(
            5, {[&] { return runCuda(workload, 9).cpuSeconds - runCuda(workload, 1).cpuSeconds; },
                [&] {
                    return runEngine(kit, workload, 9).cpuSeconds -
                           runEngine(kit, workload, 1).cpuSeconds;
                }});
        printRatio(fmt::format("{}: CUDA / OpenCL", workload), seconds[0], seconds[1], "s of CPU",
                   {0, 1.1});
    }
}

void benchOclgrind(const Kit& kit) {
    const fs::path oclgrind = findProgram("oclgrind");
    if (oclgrind.empty()) {
        fmt::print("The comparison with Oclgrind is skipped, because it is not installed.\n");
        return;
    }
    const std::vector<std::string> command{oclgrind, "--data-races", "--uninitialized",
                                           kit.helper("gpulab-bench-workloads"),
                                           sourceOf(kit, ".cl")};
    for (const char* workload : workloads) {
        // Oclgrind's one long run averages over the machine's slow spells. So do the engine's runs
        // on both sides of it.
        constexpr int runs = 24;
        double peer = 0;
        double total = 0;
        for (int i = 0; i < runs; ++i) {
            peer += i == runs / 2 ? measure(command, workload, 1).cpuSeconds : 0;
            total += runEngine(kit, workload, 1).cpuSeconds;
        }
        printRatio(fmt::format("{}: Oclgrind / the engine", workload), peer, total / runs,
                   "s of CPU", {50, INFINITY});
    }
}

} // namespace gpulab::bench
