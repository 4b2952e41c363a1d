#include "backends/build.h"

#include "backends/call_sites.h"
#include "backends/diagnostics.h"
#include "backends/engine_process.h"
#include "backends/launch_brackets.h"
#include "backends/left_out.h"

#include <gpulab/base/errors.h>
#include <toolchain.h>

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <sstream>

namespace gpulab {
namespace {

bool hasHostCodeOf(const Submission& starter, const Submission& submission) {
    return std::ranges::all_of(submission.files, [&](const auto& file) {
        const auto original = starter.files.find(file.first);
        return file.first.ends_with(".cl") ||
               (original != starter.files.end() && original->second == file.second);
    });
}

constexpr const char* unitMarkFile = "problem/unit";

} // namespace

void appendList(std::vector<std::string>& words, const char* list) {
    std::istringstream stream(list);
    for (std::string word; std::getline(stream, word, ';');) {
        if (!word.empty()) {
            words.push_back(word);
        }
    }
}

CompileJob compileJob(const Kit& kit, const fs::path& folder, const fs::path& source,
                      const char* flags, const std::stop_token& stop) {
    CompileJob job{.compiler = defaultCompiler(),
                   .folder = folder,
                   .source = source,
                   .flags = {"-isystem", kit.root / "include/gpulab-kit"},
                   .stop = stop};
    appendList(job.flags, flags);
    appendList(job.flags, toolchain::systemFlags);
    return job;
}

void addLibraries(const Kit& kit, const char* list, CompileJob& job) {
    std::vector<std::string> libraries;
    appendList(libraries, list);
    for (std::string& library : libraries) {
        if (!library.starts_with('-')) {
            library = kit.library(library);
        }
    }
    appendList(libraries, toolchain::systemLibraries);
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
        writeFile(folder / name, name == cudaFile ? withJoinedBrackets(text) : text);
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
    : exercise_(exercise), submission_(submission), sandbox_(run.sandbox, scratch_.path()),
      folder_(writableFolder(scratch_.path() / "files")) {
    writeSources(folder_, exercise, submission);
    if (exercise.language() == Language::Cuda) {
        buildCuda(kit, run, recipe);
    } else {
        buildHostCode(kit, run, recipe);
    }
}

const char* Build::mainFile() const {
    return exercise_.language() == Language::Cuda ? cudaFile : "host.cpp";
}

void Build::buildHostCode(const Kit& kit, const RunOptions& run, const BuildRecipe& recipe) {
    CompileJob job = compileJob(kit, folder_, mainFile(), toolchain::hostFlags, run.stop);
    job.flags.insert(job.flags.end(), {"-Iproblem", "-no-pie", "-g1", "-fmax-errors=5"});
    appendList(job.flags, recipe.flags);
    addLibraries(kit, recipe.libraries, job);
    job.limits.time *= run.timeScale;
    compiled_ = compile(kit, job, "program");
}

void Build::buildCuda(const Kit& kit, const RunOptions& run, const BuildRecipe& recipe) {
    if (const auto problem = engineProblem(kit)) {
        throw MachineError(*problem);
    }
    writeFile(folder_ / unitMarkFile, cudaUnitMark(0));
    const CudaSource source{folder_,
                            cudaFile,
                            {"-isystem", kit.root / "include/gpulab-kit", "-Iproblem", "-include",
                             "gpulab/detail/cuda_entry.h"},
                            run.stop};
    const auto start = [&](CompileJob job, const char* product) {
        job.limits.time *= run.timeScale;
        return std::async(std::launch::async,
                          [&, job, product] { return compile(kit, job, product); });
    };
    CompileJob host = cudaHostJob(kit, source, unitMarkFile);
    host.flags.emplace_back("-no-pie");
    host.libraries = {"-x", "none"};
    addLibraries(kit, toolchain::cudaWorkerLibraries, host);
    addCudaRuntime(kit, host);
    auto program = start(host, "program");
    const Compiled kernels = start(cudaDeviceJob(kit, source), "kernels").get();
    forEngine_ = program.get();
    if (kernels.product.empty()) {
        forEngine_ = kernels;
    } else if (!forEngine_.product.empty()) {
        bitcode_ = readFile(kernels.product);
    }
    compiled_ = forEngine_;
    if (recipe.gpu) {
        CompileJob job = nvccJob(*recipe.gpu, source);
        job.flags.emplace_back("-Xcompiler=-no-pie");
        addLibraries(kit, toolchain::cudaWorkerLibraries, job);
        passLibrariesToLinker(job);
        Compiled forGpu = start(job, "program-for-gpu").get();
        // Clang's words for an error have the form that the findings are made from.
        isForGpu_ = !forGpu.product.empty() || !bitcode_.empty();
        if (forGpu.product.empty() && isForGpu_) {
            job.folder = writeStarter(readSubmission(exercise_, exercise_.folder), "nvcc");
            if (const Compiled control = compileCached(kit, job); control.product.empty()) {
                throw MachineError("nvcc does not compile even the starter. Pass --device cpu to "
                                   "check on the engine instead. It says: " +
                                   control.outcome.output.substr(0, 500));
            }
        }
        compiled_ = isForGpu_ ? std::move(forGpu) : compiled_;
    }
}

fs::path Build::writeStarter(const Submission& starter, const char* product) const {
    const fs::path folder = writableFolder(scratch() / (std::string("starter-") + product));
    writeSources(folder, exercise_, starter);
    writeFile(folder / unitMarkFile, cudaUnitMark(0));
    return folder;
}

/// In a sandbox, the result is copied to where the worker can read it, under the name `product`.
Compiled Build::compile(const Kit& kit, CompileJob job, const char* product) const {
    if (!sandbox_.confines()) {
        return compileCached(kit, job);
    }
    const Submission starter = readSubmission(exercise_, exercise_.folder);
    Compiled compiled =
        hasHostCodeOf(starter, submission_) ? compileCached(kit, job) : compileConfined(job);
    if (!compiled.product.empty()) {
        fs::copy_file(compiled.product, folder_ / product);
        compiled.product = folder_ / product;
        fs::permissions(compiled.product, fs::perms{0755});
        return compiled;
    }

    // The student is not to blame if the sandbox hides a header or a library from the compiler.
    job.folder = writeStarter(starter, product);
    if (const Compiled control = compileConfined(job);
        control.product.empty() && !compileCached(kit, job).product.empty()) {
        throw MachineError(fmt::format(
            "the starter's {} compiles, but not in the sandbox: {}. If that needs a header or a "
            "library outside /usr, add its folder to GPULAB_READABLE.",
            mainFile(),
            compileFindings(control.outcome.output, mainFile(), starter).back().message));
    }
    return compiled;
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
                 .message = fmt::format("compiling {} takes too much time or memory", mainFile()),
                 .places = {{mainFile(), 0}},
                 .advice =
                     "Look for a huge array with an initialiser, or a template that never ends."}};
    }
    if (exercise_.language() == Language::Cuda) {
        if (const std::optional<std::string> sentence = leftOutIn(compiler.output)) {
            throw MachineError(*sentence);
        }
    }
    return compileFindings(compiler.output, mainFile(), submission_);
}

std::optional<SourceLocation> Build::locate(const std::vector<std::uint64_t>& stack,
                                            bool onEngine) const {
    std::optional<Command> command = addr2lineCommand(program(onEngine), stack);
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
