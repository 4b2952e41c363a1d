#include "backends/program_build.h"

#include "backends/build.h"
#include "backends/call_sites.h"

#include <toolchain.h>

#include <algorithm>

namespace gpulab {
namespace {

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

bool isLibraryCode(const fs::path& file) {
    const std::string path = file.lexically_normal();
    return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
           file.parent_path().filename() == "CL" || path.find("/gpulab-kit/") != path.npos ||
           path.find("/include/c++/") != path.npos || !fs::is_regular_file(file);
}

} // namespace

bool isHostSource(const fs::path& file) {
    return std::ranges::count(std::array{".c", ".cpp", ".cc", ".cxx"}, file.extension()) > 0;
}

Compiled compileProgram(const Kit& kit, const std::vector<fs::path>& sources,
                        const std::stop_token& stop) {
    // The cache knows one source for each job, so the others come in as objects.
    CompileJob link = programJob(kit, sources.front(), stop);
    link.libraries = {"-x", "none"};
    for (const fs::path& source : std::span(sources).subspan(1)) {
        CompileJob job = programJob(kit, source, stop);
        job.flags.emplace_back("-c");
        Compiled object = compileCached(kit, job);
        if (object.product.empty()) {
            return object;
        }
        link.libraries.push_back(object.product);
    }
    addLibraries(kit, toolchain::programLibraries, link);
    return compileCached(kit, link);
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
