// Compiles an exercise's problem and a student's host code, through the cache and without CMake.
#pragma once

#include "course/submission.h"
#include "judge/kit.h"
#include "problem/instance.h"

#include <gpulab/detail/compile_cache.h>

namespace gpulab {

/// @throws UsageError if problem.cpp does not compile or is incomplete.
Problem loadProblem(const Kit& kit, const Exercise& exercise);

/// A submission written to a scratch folder, and the worker program made from it.
class Build {
public:
    /// A watched program, which is for ranks only, reports each of its memory accesses.
    enum class Flavor : std::uint8_t { Plain, Watched };

    /// @throws MachineError if the kit lacks what the exercise's kind needs.
    Build(const Kit& kit, const Exercise& exercise, const Submission& submission,
          Flavor flavor = Flavor::Plain);

    bool onRanks() const { return onRanks_; }
    Flavor flavor() const { return flavor_; }

    const fs::path& folder() const { return folder_; }
    const fs::path& scratch() const { return scratch_.path(); }
    const Cell& cell() const { return cell_; }
    const detail::Compiled& compiled() const { return compiled_; }
    const Submission& submission() const { return submission_; }

    /// The innermost line of the student's files in a stack of return addresses.
    std::optional<Place> locate(const std::vector<std::uint64_t>& stack) const;

private:
    const Submission& submission_;
    bool onRanks_;
    Flavor flavor_;
    detail::ScratchFolder scratch_;
    Cell cell_;
    fs::path folder_;
    detail::Compiled compiled_;
};

} // namespace gpulab
