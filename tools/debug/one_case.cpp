#include "debug/one_case.h"

#include "compare/compare.h"
#include "report/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <iostream>

/// Written by gpulab_exercise().
extern const char* const gpulabExerciseFolder;

namespace gpulab {

int inExerciseFolder(const std::function<int(const Problem&)>& work) {
    try {
        std::filesystem::current_path(gpulabExerciseFolder); // Where "kernel.cl" is.
        return work(defineProblem());
    } catch (const std::invalid_argument& error) {
        std::cerr << error.what() << '\n';
        return 2;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 3;
    }
}

Instance caseFrom(const Problem& problem, int argc, char** argv, const Sizes& usual) {
    if (argc == 1) {
        return {problem, usual, 1, Draw::SmallIntegers};
    }
    const Sizes sizes = sizesNamed(argv[1]);
    if (argc > 2 || sizes.size() != problem.sizes.size()) {
        throw std::invalid_argument(
            fmt::format("usage: {} [case], where the case gives {}, as in {}", argv[0],
                        fmt::join(problem.sizes, ", "), caseName(problem.cases.back())));
    }
    return {problem, sizes, 1, Draw::SmallIntegers};
}

int printComparison(const Instance& instance, const std::vector<protocol::ArrayState>& states,
                    const std::vector<std::vector<std::byte>>& arrays) {
    const std::vector<Finding> findings =
        compare(instance, states, arrays, Coverage::Whole).findings;
    for (const Finding& finding : findings) {
        std::cout << findingText(finding, 0);
    }
    std::cout << "Case " << instance.name() << (findings.empty() ? " is right" : " is wrong")
              << ". `gpulab check` or `ctest` gives the whole verdict.\n";
    return findings.empty() ? 0 : 1;
}

} // namespace gpulab
