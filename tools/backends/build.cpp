#include "backends/build.h"

#include "backends/call_sites.h"
#include "backends/diagnostics.h"

#include <gpulab/base/errors.h>
#include <toolchain.h>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace gpulab {
namespace {

void append(std::vector<std::string>& words, const char* list) {
    std::istringstream stream(list);
    for (std::string word; std::getline(stream, word, ';');) {
        if (!word.empty()) {
            words.push_back(word);
        }
    }
}

bool hasHostCodeOf(const Submission& starter, const Submission& submission) {
    return std::ranges::all_of(submission.files, [&](const auto& file) {
        const auto original = starter.files.find(file.first);
        return file.first.ends_with(".cl") ||
               (original != starter.files.end() && original->second == file.second);
    });
}

} // namespace

CompileJob compileJob(const Kit& kit, const fs::path& folder, const fs::path& source,
                      const char* flags, const std::stop_token& stop) {
    CompileJob job{.compiler = defaultCompiler(),
                   .folder = folder,
                   .source = source,
                   .flags = {"-isystem", kit.root / "include/gpulab-kit"},
                   .stop = stop};
    append(job.flags, flags);
    append(job.flags, toolchain::systemFlags);
    return job;
}

void addLibraries(const Kit& kit, const char* list, CompileJob& job) {
    std::vector<std::string> libraries;
    append(libraries, list);
    for (std::string& library : libraries) {
        if (!library.starts_with('-')) {
            library = kit.library(library);
        }
    }
    append(libraries, toolchain::systemLibraries);
    for (const std::string& library : libraries) {
        // The linker's error would blame the student.
        if (library.starts_with('/') && !fs::exists(library)) {
            throw MachineError(library + " is missing. Build or install the kit again.");
        }
        job.libraries.push_back(library);
    }
}

Compiled compileCached(const Kit& kit, const CompileJob& job) {
    try {
        writableFolder(kit.cache / "programs");
    } catch (const MachineError& error) {
        throw MachineError(std::string(error.what()) +
                           ". Set GPULAB_CACHE to a folder that you can write to.");
    }
    return CompileCache(kit.cache / "programs").compile(job);
}

void writeSources(const fs::path& folder, const Exercise& exercise, const Submission& submission) {
    for (const auto& [name, text] : submission.files) {
        writeFile(folder / name, text);
    }
    // Copies, so that problem.cpp is not on the include path.
    for (const auto& [name, file] : exercise.problemFiles()) {
        if (file.extension() != ".cpp") {
            writeFile(folder / "problem" / name, readFile(file));
        }
    }
}

Problem loadProblem(const Kit& kit, const Exercise& exercise, const std::stop_token& stop) {
    const std::string file = exercise.problemFolder / "problem.cpp";
    const Compiled compiled = compileCached(
        kit, compileJob(kit, exercise.problemFolder, "problem.cpp", toolchain::problemFlags, stop));
    if (compiled.product.empty()) {
        throw UsageError(file + " does not compile:\n" + compiled.outcome.output.substr(0, 4000));
    }
    // It is never unloaded: the problem's functions live in it.
    void* library = dlopen(compiled.product.c_str(), RTLD_NOW);
    void* define = library != nullptr ? dlsym(library, "gpulabDefineProblem") : nullptr;
    if (define == nullptr) {
        throw UsageError(
            fmt::format("{} must define `gpulab::Problem defineProblem()`: {}", file, dlerror()));
    }
    Problem problem = reinterpret_cast<Problem (*)()>(define)();
    validate(problem, file, exercise.rubric.points.contains(Stage::Speed));
    return problem;
}

Build::Build(const Kit& kit, const RunOptions& run, const Exercise& exercise,
             const Submission& submission, const BuildRecipe& recipe)
    : submission_(submission), sandbox_(run.sandbox, scratch_.path()),
      folder_(writableFolder(scratch_.path() / "files")) {
    writeSources(folder_, exercise, submission);

    CompileJob job = compileJob(kit, folder_, "host.cpp", toolchain::hostFlags, run.stop);
    job.flags.insert(job.flags.end(), {"-Iproblem", "-no-pie", "-g1", "-fmax-errors=5"});
    append(job.flags, recipe.flags);
    addLibraries(kit, recipe.libraries, job);
    job.limits.time *= run.timeScale;
    if (!sandbox_.confines()) {
        compiled_ = compileCached(kit, job);
        return;
    }
    const Submission starter = readSubmission(exercise, exercise.folder);
    compiled_ = hasHostCodeOf(starter, submission) ? compileCached(kit, job) : compileConfined(job);
    if (!compiled_.product.empty()) {
        fs::copy_file(compiled_.product, folder_ / "program");
        compiled_.product = folder_ / "program";
        fs::permissions(compiled_.product, fs::perms{0755});
        return;
    }

    // The student is not to blame if the sandbox hides a header or a library from the compiler.
    job.folder = writableFolder(scratch() / "starter");
    writeSources(job.folder, exercise, starter);
    if (const Compiled control = compileConfined(job);
        control.product.empty() && !compileCached(kit, job).product.empty()) {
        throw MachineError(fmt::format(
            "the starter's host.cpp compiles, but not in the sandbox: {}. If that needs a header "
            "or a library outside /usr, add its folder to GPULAB_READABLE.",
            compileFindings(control.outcome.output, "host.cpp", starter).back().message));
    }
}

/// What a student wrote never reaches a cache that another uses.
Compiled Build::compileConfined(CompileJob job) const {
    job.wrap = [&](Command& command, const fs::path& work) {
        sandbox_.confine(command, {{job.folder}, {work}});
    };
    Compiled compiled = CompileCache(scratch() / "compiled").compile(job);
    compiled.outcome = sandbox_.unwrap(compiled.outcome);
    return compiled;
}

std::vector<Finding> Build::errors() const {
    if (!compiled_.product.empty()) {
        return {};
    }
    const ProcessResult& compiler = compiled_.outcome;
    if (compiler.exitReason == ExitReason::Signaled ||
        compiler.output.find("Killed signal terminated program") != std::string::npos) {
        throw MachineError("the compiler was killed, most likely because the machine ran out of "
                           "memory. Free some, and check again.");
    }
    if (compiler.exitReason != ExitReason::Exited &&
        compiler.exitReason != ExitReason::TooMuchOutput) {
        return {{.kind = FindingKind::ResourceLimit,
                 .message = "compiling host.cpp takes too much time or memory",
                 .places = {{"host.cpp", 0}},
                 .advice =
                     "Look for a huge array with an initialiser, or a template that never ends."}};
    }
    return compileFindings(compiler.output, "host.cpp", submission_);
}

std::optional<SourceLocation> Build::locate(const std::vector<std::uint64_t>& stack) const {
    std::optional<Command> command = addr2lineCommand(compiled_.product, stack);
    if (!command) {
        return std::nullopt;
    }
    const ScratchFolder home(scratch());
    command->folder = folder_;
    sandbox_.confine(*command, {{folder_}, {home.path()}}); // It reads what the student has made.
    for (SourceLocation place : placesInAddr2lineOutput(runCommand(*command).output)) {
        place.file = fs::path(place.file).filename();
        if (submission_.files.contains(place.file)) {
            return place;
        }
    }
    return std::nullopt;
}

} // namespace gpulab
