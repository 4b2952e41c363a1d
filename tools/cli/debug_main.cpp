// The program that CMake builds in an exercise's folder: the student's code and the problem in one
// process, on one case, for a debugger.
#include "judge/compare.h"
#include "report/text.h"
#include "worker/session.h"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>
#include <sstream>

/// Written by gpulab_exercise().
extern const char* const gpulabExerciseFolder;

namespace gpulab {
namespace {

Sizes sizesFrom(const Problem& problem, int argc, char** argv) {
    if (argc == 1) {
        return problem.cases[problem.cases.size() / 2];
    }
    Sizes sizes;
    std::istringstream words(argv[1]);
    for (std::string word; std::getline(words, word, 'x');) {
        const char* end = word.data() + word.size();
        if (std::from_chars(word.data(), end, sizes.emplace_back()).ptr != end) {
            sizes.back() = 0;
        }
    }
    if (argc > 2 || sizes.size() != problem.sizes.size() || std::ranges::min(sizes) < 1) {
        throw std::invalid_argument(
            fmt::format("usage: {} [case], where the case gives {}, as in {}", argv[0],
                        fmt::join(problem.sizes, ", "), caseName(problem.cases.back())));
    }
    return sizes;
}

int runOneCase(const Instance& instance, detail::Solve solve) {
    worker::Session session(solve, {}, [&](const protocol::Fault& fault) {
        if (fault.finding.kind != Kind::CompileError) { // The log has been printed.
            std::cout << findingText(fault.finding, 0) << std::flush;
        }
    });
    protocol::Load load{.scalars = instance.scalars()};
    for (const JobArray& array : instance.arrays()) {
        load.arrays.push_back(array.info);
    }
    session.load(load, [&](std::size_t i) { return std::span(instance.arrays()[i].data); });
    session.run();
    const protocol::Report report = session.report();
    if (report.exception || !report.argumentError.empty()) {
        std::cout << "solve() failed: " << report.exception.value_or(report.argumentError) << '\n';
        return 1;
    }
    std::vector<std::vector<std::byte>> arrays;
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        const auto data = session.download(i);
        arrays.emplace_back(data.begin(), data.end());
    }
    const std::vector<Finding> findings =
        compare(instance, report.arrays, arrays, Coverage::Whole).findings;
    for (const Finding& finding : findings) {
        std::cout << findingText(finding, 0);
    }
    std::cout << "Case " << instance.name() << (findings.empty() ? " is right" : " is wrong")
              << ". `gpulab check` or `ctest` gives the whole verdict.\n";
    return findings.empty() ? 0 : 1;
}

} // namespace

int detail::exerciseMain(int argc, char** argv, Solve solve) {
    try {
        std::filesystem::current_path(gpulabExerciseFolder); // Where "kernel.cl" is.
        const Problem problem = defineProblem();
        return runOneCase(Instance(problem, sizesFrom(problem, argc, argv), 1, Draw::SmallIntegers),
                          solve);
    } catch (const std::invalid_argument& error) {
        std::cerr << error.what() << '\n';
        return 2;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 3;
    }
}

} // namespace gpulab
