#include "course/git.h"

#include <gpulab/base/process.h>

namespace gpulab {

std::string gitOutput(const fs::path& folder, std::vector<std::string> arguments) {
    if (findProgram("git").empty()) {
        return "";
    }
    arguments.insert(arguments.begin(), "git");
    const ProcessResult outcome = runCommand({.arguments = arguments, .folder = folder});
    return outcome.succeeded() ? outcome.output : "";
}

} // namespace gpulab
