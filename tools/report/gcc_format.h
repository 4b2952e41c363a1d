// Findings in the form of GCC's messages, which editors can jump to.
#pragma once

#include "result/program_report.h"

#include <filesystem>

namespace gpulab {

/// Where the files lie that findings name. A name that is not in `paths` is a path itself.
struct SourcePaths {
    std::map<std::string, std::filesystem::path> paths;
    std::string mainFile; ///< A finding that has no place of its own is put at its first line.
};

/// A line `file:line: error: message [kind]` for each finding, and last the verdict.
std::string gccText(const Result& result, const SourcePaths& sources);
std::string gccText(const ProgramReport& report, const SourcePaths& sources);

} // namespace gpulab
