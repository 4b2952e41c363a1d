#include "backends/program_build.h"

#include "backends/build.h"
#include "backends/call_sites.h"
#include "backends/launch_brackets.h"

#include <gpulab/base/parallel.h>
#include <gpulab/base/text.h>
#include <toolchain.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace gpulab {
namespace {

using namespace std::string_literals;

/// The user's code is optimised a little, since it may hold a sequential reference. More would
/// lose the lines of its calls.
CompileJob programJob(const Kit& kit, const fs::path& source, const std::stop_token& stop) {
    const bool plainC = source.extension() == ".c";
    CompileJob job = compileJob(kit, fs::current_path(), source, "-O1;-g1", stop);
    job.flags.insert(job.flags.end(), {"-x", plainC ? "c" : "c++"});
    // The cache would else answer with a program whose lines lie in another copy's folder.
    job.flags.push_back("-fdebug-prefix-map=" + job.folder.string() + "=.");
    job.flags.emplace_back(plainC ? "-std=gnu11" : "-std=gnu++20");
    return job;
}

bool isCudaSource(const fs::path& file) {
    return file.extension() == ".cu";
}

bool includesCuda(const fs::path& file) {
    const std::string text = readFile(file);
    return std::ranges::any_of(std::array{"<cuda_runtime", "\"cuda_runtime", "<cuda.h>"},
                               [&](const char* name) { return text.find(name) != text.npos; });
}

/// Files that Clang reads in the place of the program's own, by the names of those.
using StandIns = std::map<fs::path, fs::path>;

/// Adds one for each file that `log` speaks of, if it is in UTF-16 or its launches have spaces in
/// their brackets. Returns whether there was a new one.
bool addStandIns(const Kit& kit, const std::string& log, StandIns& standIns) {
    constexpr std::string_view marked = "byte order mark detected in '";
    const std::size_t before = standIns.size();
    std::istringstream rows(log);
    for (std::string row; std::getline(rows, row);) {
        const std::size_t mark = row.find(marked);
        const std::size_t start = mark != row.npos ? mark + marked.size() : 0;
        const fs::path file = row.substr(start, row.find(start > 0 ? '\'' : ':', start) - start);
        if (std::error_code absent; standIns.contains(file) || !fs::is_regular_file(file, absent)) {
            continue;
        }
        const std::string saved = readFile(file);
        const std::string text = withJoinedBrackets(start > 0 ? decodeText(saved) : saved);
        if (text != saved) {
            standIns[file] = kit.cache / "cuda-units" / contentHash(text);
            writeFile(standIns[file], text);
        }
    }
    return standIns.size() > before;
}

/// A job for the host code of each source, and then one for the kernels of each that has some.
std::vector<CompileJob> jobsFor(const Kit& kit, const std::vector<fs::path>& sources,
                                Language language, const std::vector<std::string>& flags,
                                const StandIns& standIns, const std::stop_token& stop) {
    std::vector<CompileJob> jobs;
    std::vector<CompileJob> forKernels;
    for (const fs::path& file : sources) {
        if (!isCudaSource(file)) {
            CompileJob& job = jobs.emplace_back(programJob(kit, file, stop));
            job.flags.insert(job.flags.end(), flags.begin(), flags.end());
            if (language == Language::Cuda) { // As nvcc would have it.
                job.flags.insert(job.flags.end(), {"-isystem", kit.cudaHeaders()});
                std::ranges::replace(job.flags, "-std=gnu++20"s, "-std=gnu++17"s);
            }
            continue;
        }
        CudaSource source{fs::current_path(), file, flags, stop};
        for (const auto& [original, standIn] : standIns) {
            source.flags.insert(source.flags.end(), {"-Xclang", "-remap-file", "-Xclang",
                                                     original.string() + ";" + standIn.string()});
        }
        const fs::path mark = kit.cache / "cuda-units" / std::to_string(forKernels.size());
        writeFile(mark, cudaUnitMark(forKernels.size()));
        CompileJob& job = jobs.emplace_back(cudaHostJob(kit, source, mark));
        job.flags.insert(job.flags.end(),
                         {"-O1", "-fdebug-prefix-map=" + job.folder.string() + "=."});
        forKernels.push_back(cudaDeviceJob(kit, source));
    }
    jobs.insert(jobs.end(), forKernels.begin(), forKernels.end());
    return jobs;
}

CompiledProgram runJobs(const Kit& kit, const std::vector<fs::path>& sources, Language language,
                        std::vector<CompileJob> jobs) {
    // The cache knows one source for each job, so the first job links, and the others' objects come
    // in with it. If there are none, it need not wait for the kernels.
    jobs[0].libraries = {"-x", "none"};
    std::vector<Compiled> results(jobs.size());
    const auto link = [&] {
        for (const Compiled& object : std::span(results).first(sources.size()).subspan(1)) {
            jobs[0].libraries.push_back(object.product);
        }
        if (language == Language::Cuda) {
            addCudaRuntime(kit, jobs[0]);
        } else {
            addLibraries(kit, toolchain::programLibraries, jobs[0]);
        }
        results[0] = compileCached(kit, jobs[0]);
    };
    parallelFor(jobs.size(), usableCores(), [&](std::size_t i) {
        if (i > 0) {
            jobs[i].flags.emplace_back("-c");
            results[i] = compileCached(kit, jobs[i]);
        } else if (sources.size() == 1) {
            link();
        }
    });
    const auto hasFailed = [](const Compiled& result) { return result.product.empty(); };
    if (const auto failed = std::find_if(results.begin() + 1, results.end(), hasFailed);
        failed != results.end()) {
        return {*failed};
    }
    if (sources.size() > 1) {
        link();
    }
    CompiledProgram compiled{results[0]};
    for (const Compiled& kernels : std::span(results).subspan(sources.size())) {
        compiled.cudaUnits.push_back(readFile(kernels.product));
    }
    return compiled;
}

bool isLibraryCode(const fs::path& file) {
    const std::string path = file.lexically_normal();
    return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
           file.parent_path().filename() == "CL" || path.find("/gpulab-kit/") != path.npos ||
           path.find("/gpulab-cuda/") != path.npos || path.find("/include/c++/") != path.npos ||
           !fs::is_regular_file(file);
}

} // namespace

bool isProgramSource(const fs::path& file) {
    return std::ranges::count(std::array{".c", ".cpp", ".cc", ".cxx", ".cu"}, file.extension()) > 0;
}

Language languageOfProgram(const std::vector<fs::path>& sources) {
    return std::ranges::any_of(sources, isCudaSource) || std::ranges::any_of(sources, includesCuda)
               ? Language::Cuda
               : Language::OpenCl;
}

CompiledProgram compileProgram(const Kit& kit, const std::vector<fs::path>& sources,
                               Language language, const std::vector<std::string>& flags,
                               const std::stop_token& stop) {
    for (StandIns standIns;;) {
        CompiledProgram compiled =
            runJobs(kit, sources, language, jobsFor(kit, sources, language, flags, standIns, stop));
        if (!compiled.program.product.empty() || std::ranges::none_of(sources, isCudaSource) ||
            !addStandIns(kit, compiled.program.outcome.output, standIns)) {
            return compiled;
        }
    }
}

std::optional<SourceLocation> locateInProgram(const fs::path& program,
                                              const std::vector<std::uint64_t>& stack) {
    const std::optional<Command> command = addr2lineCommand(program, stack);
    if (!command) {
        return std::nullopt;
    }
    for (SourceLocation place : placesInAddr2lineOutput(runCommand(*command).output)) {
        if (place.line > 0 && !isLibraryCode(place.file)) {
            const fs::path here = fs::current_path();
            if (liesWithin(place.file, here)) {
                place.file = fs::relative(place.file, here);
            }
            return place;
        }
    }
    return std::nullopt;
}

} // namespace gpulab
