// The program that CMake builds in the folder of an exercise that runs on ranks. Each rank makes
// the same case, and rank 0 collects what they have written.
#include "debug/one_case.h"
#include "problem/poison.h"
#include "protocol/load.h"
#include "ranks/rank.h"
#include "report/text.h"

#include <fmt/format.h>

#include <iostream>

namespace gpulab {

namespace {

using ranks::Rank;

/// Each element was written by one rank at most, so the changes to the poison add up without carry.
void collectOnRankZero(std::span<std::byte> output, detail::ElementType type) {
    std::vector<std::byte> poison(output.size());
    fillWithPoison(poison, type, outputPoison);
    std::vector<std::byte> changes(output.size());
    std::ranges::transform(output, poison, changes.begin(), std::bit_xor());
    PMPI_Reduce(changes.data(), output.data(), static_cast<int>(output.size()), MPI_BYTE, MPI_BOR,
                0, MPI_COMM_WORLD);
    std::ranges::transform(output, poison, output.begin(), std::bit_xor());
}

int runOneCase(const Problem& problem, int argc, char** argv, detail::SolveOnRank solve) {
    Rank& rank = Rank::instance();
    Sizes usual = problem.countedCase;
    if (const auto size = std::ranges::find(problem.sizes, "ranks"); size != problem.sizes.end()) {
        usual[size - problem.sizes.begin()] = rank.size;
    }
    const Instance instance = caseFrom(problem, argc, argv, usual);
    const protocol::Load load = loadOf(instance);
    if (const int wanted = ranks::rankCountOf(load); wanted != rank.size) {
        throw std::invalid_argument(
            fmt::format("case {} needs: mpirun -n {} {}", instance.name(), wanted, argv[0]));
    }

    std::vector<std::byte> memory(ranks::bytesOfArrays(load));
    const auto array = [&](std::size_t i) { return ranks::arrayIn(memory, load, i); };
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        fillWithPoison(array(i), load.arrays[i].type, outputPoison);
        std::ranges::copy(instance.arrays()[i].data, array(i).begin());
    }
    rank.run(solve, load, memory);

    std::vector<std::vector<std::byte>> arrays;
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        if (load.arrays[i].role == detail::Role::Output) {
            collectOnRankZero(array(i), load.arrays[i].type);
        }
        arrays.emplace_back(array(i).begin(), array(i).end());
    }
    return rank.number == 0
               ? printComparison(instance, std::vector<protocol::ArrayState>(arrays.size()), arrays)
               : 0;
}

} // namespace

int detail::exerciseMain(int argc, char** argv, SolveOnRank solve) {
    Rank& rank = Rank::instance();
    rank.start(argc, argv, false);
    rank.onFailure = [](const ranks::RankReport& report) {
        std::cout << (report.argumentError.empty() ? findingText(report.failure->finding, 0)
                                                   : report.argumentError)
                  << std::endl;
        PMPI_Abort(MPI_COMM_WORLD, 1);
    };
    const int status = inExerciseFolder(
        [&](const Problem& problem) { return runOneCase(problem, argc, argv, solve); });
    Kokkos::finalize();
    PMPI_Finalize();
    return status;
}

} // namespace gpulab
