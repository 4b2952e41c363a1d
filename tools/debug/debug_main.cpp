// The program that CMake builds in the folder of an exercise that runs in one process.
#include "debug/one_case.h"
#include "protocol/load.h"
#include "report/text.h"
#include "worker/session.h"

namespace gpulab {
namespace {

int runOneCase(const Instance& instance, detail::Solve solve) {
    worker::Session session(solve, {}, [&](const protocol::Fault& fault) {
        if (fault.finding.kind != FindingKind::CompileError) { // The log has been printed.
            std::cout << findingText(fault.finding, 0) << std::flush;
        }
    });
    const protocol::Load load = loadOf(instance);
    session.load(load, [&](std::size_t i, std::size_t offset, std::size_t bytes) {
        return std::span(instance.arrays()[i].data).subspan(offset, bytes);
    });
    session.run();
    const protocol::Report report = session.report();
    if (report.exception || !report.argumentError.empty()) {
        std::cout << "solve() failed: " << report.exception.value_or(report.argumentError) << '\n';
        return 1;
    }
    std::vector<std::vector<std::byte>> arrays;
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        const auto data = session.arrays().download(i);
        arrays.emplace_back(data.begin(), data.end());
    }
    return printComparison(instance, report.arrays, arrays);
}

} // namespace

int detail::exerciseMain(int argc, char** argv, Solve solve) {
    return inExerciseFolder([&](const Problem& problem) {
        return runOneCase(caseFrom(problem, argc, argv, problem.cases[problem.cases.size() / 2]),
                          solve);
    });
}

} // namespace gpulab
