#include "cli/loose_program.h"

#include "backends/program_build.h"
#include "course/submission.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <regex>

namespace gpulab {
namespace {

/// Empty unless `file` is a source file that can be read.
std::string programTextIn(const fs::path& file) {
    std::error_code absent;
    if (!isProgramSource(file) || !fs::is_regular_file(file, absent) ||
        fs::file_size(file, absent) > maxSourceBytes) {
        return "";
    }
    try {
        return decodeText(readFile(file));
    } catch (const MachineError&) {
        return "";
    }
}

/// The files of `folder` and of its `src`, in the order of their names.
std::vector<fs::path> filesOfProject(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::path& each : {folder, folder / "src"}) {
        std::error_code absent;
        for (const fs::path& file : fs::directory_iterator(each, absent)) {
            files.push_back(file.lexically_normal());
        }
    }
    std::ranges::sort(files);
    return files;
}

/// The sources with no `main` that a program is linked with: those that no other includes,
/// and that are no answer to an exercise.
std::vector<fs::path> companionsAmong(const std::vector<fs::path>& files) {
    std::string everything;
    for (const fs::path& file : files) {
        everything += programTextIn(file);
    }
    std::vector<fs::path> companions;
    for (const fs::path& file : files) {
        const std::string text = programTextIn(file);
        if (!text.empty() && !definesMain(file) && text.find("\"args.h\"") == text.npos &&
            everything.find("include \"" + file.filename().string() + '"') == text.npos) {
            companions.push_back(file);
        }
    }
    return companions;
}

bool isCompiledProgram(const fs::path& file) {
    return !isProgramSource(file) && !findProgram(fs::absolute(file)).empty() &&
           (!file.has_extension() || file.extension() == ".out");
}

} // namespace

bool definesMain(const fs::path& file) {
    static const std::regex definition(R"(\b(int|void|auto)\s{1,99}main\s{0,99}\()");
    return std::regex_search(programTextIn(file), definition);
}

std::optional<std::string> runCommandFor(const fs::path& path) {
    if (isCompiledProgram(path)) {
        return "gpulab run " + shellWord(path.has_parent_path() ? path : "." / path);
    }
    fs::path folder = fs::is_directory(path) ? path : path.parent_path();
    if (folder.filename() == "src") {
        folder = folder.parent_path();
    }
    folder /= ".";
    const std::vector<fs::path> files = filesOfProject(folder);
    std::vector<fs::path> mains;
    std::ranges::copy_if(files, std::back_inserter(mains), definesMain);
    if (mains.empty()) {
        return std::nullopt;
    }
    // Of several programs, take the one that is named, or else one that mentions the named file.
    auto chosen = std::ranges::find(mains, path.lexically_normal());
    if (chosen == mains.end()) {
        chosen = std::ranges::find_if(mains, [&](const fs::path& main) {
            return programTextIn(main).find(path.filename().string()) != std::string::npos;
        });
    }
    std::vector<fs::path> sources{chosen != mains.end() ? *chosen : mains[0]};
    if (mains.size() == 1) {
        std::ranges::copy(companionsAmong(files), std::back_inserter(sources));
    }

    // An OpenCL program opens its kernels' files from the working folder.
    const bool goesThere =
        !fs::equivalent(folder, ".") &&
        std::ranges::any_of(files, [](const fs::path& file) { return file.extension() == ".cl"; });
    const auto word = [&](const fs::path& file) {
        const fs::path shown = file.lexically_normal().lexically_proximate(
            goesThere ? folder.lexically_normal() : fs::path("."));
        return shellWord(shown.string().starts_with('-') ? "." / shown : shown);
    };
    std::string command = "gpulab run";
    if (fs::is_directory(folder / "include")) {
        command += " -I " + word(folder / "include");
    }
    for (const fs::path& source : sources) {
        command += " " + word(source);
    }
    return goesThere ? "cd " + shellWord(folder.lexically_normal()) + " && " + command : command;
}

} // namespace gpulab
