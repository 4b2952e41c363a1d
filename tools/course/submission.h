// A student's files, as clean text.
#pragma once

#include "course/course.h"

namespace gpulab {

constexpr std::size_t maxSourceBytes = 1 << 20;

struct Submission {
    std::map<std::string, std::string> files; ///< UTF-8 with LF line ends, by name.
    std::vector<std::string> problems;        ///< Why a file could not be taken.
    std::map<std::string, fs::path> paths;    ///< Of those that were read from a folder.

    Language language() const {
        return files.contains(cudaFile) ? Language::Cuda : Language::OpenCl;
    }

    /// A line of a file, counted from 1, or "" if there is none.
    std::string line(const std::string& file, int number) const;

    /// Changes when a file or a problem does.
    std::string hash() const;
};

/// Takes the exercise's student files from `folder`, and the starter's for one that is missing
/// and not required. @throws UsageError if `folder` is not a folder.
Submission readSubmission(const Exercise& exercise, const fs::path& folder);

/// The solution's files, over the starter's. @throws UsageError if the course has no solutions.
Submission readSolution(const Exercise& exercise);

/// Curly quotes, no-break spaces and their like, outside comments and string literals.
std::vector<Finding> strayCharacters(const std::string& file, std::string_view text);

} // namespace gpulab
