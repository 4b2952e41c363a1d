// Picks an exercise's files out of what a student handed in.
#pragma once

#include "classroom/handin.h"
#include "course/submission.h"

namespace gpulab {

constexpr std::size_t mostHandinBytes = 64 << 20;

struct Picked {
    enum class State : std::uint8_t {
        Complete,
        Missing, ///< A required file. That earns nothing.
        Unclear, ///< Refused or ambiguous: a person must look.
        Nothing, ///< No file at all was handed in.
    };
    State state = State::Complete;
    std::map<std::string, std::string>
        files; ///< The student's own, as UTF-8, by their right names.
    std::vector<std::string> problems, notes;
};

/// Opens the handin's archives, and returns one for each of `exercises`.
std::vector<Picked> pickFiles(const Handin& handin, const Course& course,
                              const std::vector<Exercise>& exercises);

} // namespace gpulab
