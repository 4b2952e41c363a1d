// What the programs that CMake builds in an exercise's folder share. They hold the student's code
// and the problem together, and run one case, for a debugger.
#pragma once

#include "problem/instance.h"
#include "protocol/protocol.h"

namespace gpulab {

/// Runs `work` in the exercise's folder, and turns what it throws into an exit status.
int inExerciseFolder(const std::function<int(const Problem&)>& work);

/// The case that the command line names, or else `usual`. @throws std::invalid_argument
Instance caseFrom(const Problem& problem, int argc, char** argv, const Sizes& usual);

/// Says whether the arrays are right, and returns the exit status.
int printComparison(const Instance& instance, const std::vector<protocol::ArrayState>& states,
                    const std::vector<std::vector<std::byte>>& arrays);

} // namespace gpulab
