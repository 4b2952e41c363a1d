#include "judge/build.h"

#include <gpulab/detail/errors.h>
#include <toolchain.h>

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace gpulab {
namespace {

void append(std::vector<std::string>& words, const char* list) {
    std::istringstream stream(list);
    for (std::string word; std::getline(stream, word, ';');) {
        words.insert(words.end(), word.empty() ? 0 : 1, word);
    }
}

detail::CompileJob jobFor(const Kit& kit, const fs::path& folder, const char* source,
                          const char* flags) {
    detail::CompileJob job{.compiler = detail::defaultCompiler(),
                           .folder = folder,
                           .source = source,
                           .flags = {"-isystem", kit.root / "include/gpulab-kit"}};
    append(job.flags, flags);
    append(job.flags, toolchain::systemFlags);
    return job;
}

detail::Compiled compile(const Kit& kit, const detail::CompileJob& job) {
    try {
        detail::writableFolder(kit.cache / "programs");
    } catch (const detail::MachineError& error) {
        throw detail::MachineError(std::string(error.what()) +
                                   ". Set GPULAB_CACHE to a folder that you can write to.");
    }
    return detail::CompileCache(kit.cache / "programs").compile(job);
}

bool hasStartersHostCode(const Exercise& exercise, const Submission& submission) {
    const Submission starter = readSubmission(exercise, exercise.folder);
    return std::ranges::all_of(submission.files, [&](const auto& file) {
        const auto original = starter.files.find(file.first);
        return file.first.ends_with(".cl") ||
               (original != starter.files.end() && original->second == file.second);
    });
}

} // namespace

Problem loadProblem(const Kit& kit, const Exercise& exercise) {
    const std::string file = exercise.problemFolder / "problem.cpp";
    const detail::Compiled compiled =
        compile(kit, jobFor(kit, exercise.problemFolder, "problem.cpp", toolchain::problemFlags));
    if (compiled.product.empty()) {
        throw detail::UsageError(file + " does not compile:\n" +
                                 compiled.outcome.output.substr(0, 4000));
    }
    // It is never unloaded: the problem's functions live in it.
    void* library = dlopen(compiled.product.c_str(), RTLD_NOW);
    void* define = library != nullptr ? dlsym(library, "gpulabDefineProblem") : nullptr;
    if (define == nullptr) {
        throw detail::UsageError(
            fmt::format("{} must define `gpulab::Problem defineProblem()`: {}", file, dlerror()));
    }
    Problem problem = reinterpret_cast<Problem (*)()>(define)();
    validate(problem, file, exercise.rubric.points.contains(Stage::Speed));
    return problem;
}

Build::Build(const Kit& kit, const Exercise& exercise, const Submission& submission, Flavor flavor)
    : submission_(submission), onRanks_(exercise.kind == ExerciseKind::Mpi), flavor_(flavor),
      cell_(kit.sandbox, scratch_.path()),
      folder_(detail::writableFolder(scratch_.path() / "files")) {
    if (const std::string problem = onRanks_ ? ranksProblem() : ""; !problem.empty()) {
        throw detail::MachineError(problem);
    }
    for (const auto& [name, text] : submission.files) {
        detail::writeFile(folder_ / name, text);
    }
    // Copies, so that problem.cpp is not on the include path.
    for (const auto& [name, file] : exercise.problemFiles()) {
        if (file.extension() != ".cpp") {
            detail::writeFile(folder_ / "problem" / name, detail::readFile(file));
        }
    }

    detail::CompileJob job = jobFor(kit, folder_, "host.cpp", toolchain::hostFlags);
    job.flags.insert(job.flags.end(), {"-Iproblem", "-no-pie", "-g1", "-fmax-errors=5"});
    if (onRanks_) {
        append(job.flags,
               flavor == Flavor::Watched ? toolchain::watchedRankFlags : toolchain::fastRankFlags);
    }
    append(job.libraries, onRanks_ ? toolchain::rankLibraries : toolchain::workerLibraries);
    for (std::string& library : job.libraries) {
        library = library.starts_with('-') ? library : kit.library(library).string();
    }
    append(job.libraries, toolchain::systemLibraries);
    for (const std::string& library :
         job.libraries) { // The linker's error would blame the student.
        if (library.starts_with('/') && !fs::exists(library)) {
            throw detail::MachineError(library + " is missing. Build or install the kit again.");
        }
    }
    job.limits.time *= kit.slowness;
    if (!cell_.confines()) {
        compiled_ = compile(kit, job);
        return;
    }
    if (hasStartersHostCode(exercise, submission)) {
        compiled_ = compile(kit, job);
    } else { // What a student wrote never reaches a cache that another uses.
        job.wrap = [&](detail::Command& command, const fs::path& work) {
            cell_.confine(command, {{folder_}, {work}});
        };
        compiled_ = detail::CompileCache(scratch() / "compiled").compile(job);
        compiled_.outcome = cell_.unwrap(compiled_.outcome);
    }
    if (!compiled_.product.empty()) {
        fs::copy_file(compiled_.product, folder_ / "program");
        compiled_.product = folder_ / "program";
        fs::permissions(compiled_.product, fs::perms{0755});
    }
}

std::optional<Place> Build::locate(const std::vector<std::uint64_t>& stack) const {
    detail::Command command{
        .arguments = {"addr2line", "--inlines", "--basenames", "-e", compiled_.product}};
    for (const std::uint64_t address : stack) {
        if (address != 0) {
            command.arguments.push_back(fmt::format("{:x}", address - 1)); // Inside the call.
        }
    }
    if (stack.empty() || stack[0] == 0 || detail::findProgram("addr2line").empty()) {
        return std::nullopt;
    }
    const detail::ScratchFolder home(scratch());
    command.folder = folder_;
    cell_.confine(command, {{folder_}, {home.path()}}); // It reads what the student has made.
    std::istringstream answer(detail::run(command).output);
    for (std::string row; std::getline(answer, row);) {
        const std::size_t colon = row.find(':');
        if (submission_.files.contains(row.substr(0, colon))) {
            return Place{row.substr(0, colon),
                         static_cast<int>(std::strtol(&row[colon + 1], nullptr, 10))};
        }
    }
    return std::nullopt;
}

} // namespace gpulab
