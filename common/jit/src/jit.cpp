#include <gpulab/jit.h>

#include <gpulab/base/errors.h>
#include <gpulab/jit/compile_cache.h>

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

namespace gpulab {
namespace {

namespace fs = std::filesystem;
using Maker = DynamicAlgoBase* (*)();

std::string sourceOf(const CompileInfo& info) {
    std::string source = "#include <gpulab/dynamic_algo.h>\n";
    for (const std::string& include : info.includes) {
        source += include.starts_with('<') ? "#include " + include + "\n"
                                           : "#include \"" + include + "\"\n";
    }
    for (const std::string& name : info.namespaces) {
        source += "using namespace " + name + ";\n";
    }
    const std::string arguments =
        info.templateArguments.empty()
            ? ""
            : fmt::format("<{}>", fmt::join(info.templateArguments, ", "));
    return source + fmt::format("extern \"C\" gpulab::DynamicAlgoBase* gpulabMakeAlgo() {{\n"
                                "    {}* algo = new {}{}();\n"
                                "    return algo;\n"
                                "}}\n",
                                info.baseClass, info.templateClass, arguments);
}

/// A product's name changes with its content, so it is the key of what is in memory.
Maker makerIn(const fs::path& library) {
    static std::mutex mutex;
    static std::map<fs::path, Maker> loaded;
    {
        const std::scoped_lock lock(mutex);
        if (const auto found = loaded.find(library); found != loaded.end()) {
            return found->second;
        }
    }
    // Not under the lock: the library's own initialisers may compile something.
    void* handle = dlopen(library.c_str(), RTLD_NOW);
    void* maker = handle != nullptr ? dlsym(handle, "gpulabMakeAlgo") : nullptr;
    if (maker == nullptr) {
        throw MachineError(
            fmt::format("the compiled library does not load: {}. Its code must be in headers, "
                        "and its folder must allow running programs.",
                        dlerror()));
    }
    const std::scoped_lock lock(mutex);
    return loaded[library] = reinterpret_cast<Maker>(maker);
}

/// Writing it again would look to another caller like an edit during its compile.
void writeOnce(const fs::path& file, const std::string& source) {
    const FileLock lock(writableFolder(file.parent_path()) / "lock");
    if (!fs::exists(file) || readFile(file) != source) {
        writeFile(file, source);
    }
    fs::last_write_time(file.parent_path(), fs::file_time_type::clock::now());
}

void print(const char* label, const std::string& message) {
    std::fputs((label + message + "\n").c_str(), stderr);
}

} // namespace

void ProgressReporter::progress(double /*fraction*/) {}

void ProgressReporter::remark(const std::string& message) {
    print("remark: ", message);
}

void ProgressReporter::warning(const std::string& message) {
    print("warning: ", message);
}

void ProgressReporter::error(const std::string& message) {
    print("error: ", message);
}

void ProgressReporter::compileError(const fs::path& file, const std::string& log) {
    error(file.string() + " does not compile:\n" + log);
}

DynamicLoader::DynamicLoader() : DynamicLoader(Options{}) {}

DynamicLoader::DynamicLoader(Options options) : options_(std::move(options)) {
    options_.cacheFolder = fs::absolute(options_.cacheFolder.empty() ? defaultCacheFolder() / "jit"
                                                                     : options_.cacheFolder);
    if (options_.compiler.empty()) {
        options_.compiler = defaultCompiler();
    }
}

void DynamicLoader::cleanupFailedCompile(const CompileInfo& info) const {
    std::error_code ignored;
    fs::remove_all(sourceFile(info).parent_path(), ignored);
}

/// In a folder beside the cache's entries, so that its bound covers the sources too.
fs::path DynamicLoader::sourceFile(const CompileInfo& info) const {
    std::string name = info.name.substr(0, 100);
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return options_.cacheFolder / ("source-" + contentHash(name + '\n' + sourceOf(info))) /
           (name + "_.cpp");
}

std::shared_ptr<DynamicAlgoBase> DynamicLoader::instantiate(const CompileInfo& info,
                                                            ProgressReporter& reporter,
                                                            const fs::path& ownHeader) const {
    reporter.progress(0);
    CompileJob job{.compiler = options_.compiler,
                   .source = sourceFile(info),
                   .flags = options_.flags,
                   .limits = {.time = options_.timeLimit}};
    job.flags.insert(job.flags.end(), {"-fPIC", "-shared", "-iquote", "."});
    for (const fs::path& folder : info.includeFolders) {
        job.flags.push_back("-I" + folder.string());
    }
    job.flags.push_back("-I" + ownHeader.parent_path().parent_path().string());
    Compiled compiled;
    Maker maker = nullptr;
    try { // The reporter is called outside, so that what it throws reaches the caller.
        CompileCache::requireFit(writableFolder(options_.cacheFolder));
        writeOnce(job.source, sourceOf(info));
        compiled = CompileCache(options_.cacheFolder, options_.capacityBytes).compile(job);
        if (compiled.outcome.exitReason == ExitReason::OutOfTime) {
            throw MachineError(fmt::format("compiling {} took longer than the limit of {:g} s",
                                           job.source.string(), options_.timeLimit.count()));
        }
        maker = compiled.product.empty() ? nullptr : makerIn(compiled.product);
    } catch (const std::runtime_error& error) {
        reporter.error(info.name + ": " + error.what());
        return nullptr;
    }
    const std::string& log = compiled.outcome.output;
    if (maker == nullptr) {
        const bool exited = compiled.outcome.exitReason == ExitReason::Exited;
        reporter.compileError(job.source,
                              exited ? log : log + "The compiler was killed, or broke a limit.\n");
        return nullptr;
    }
    if (!log.empty()) {
        reporter.warning(log);
    }
    reporter.progress(1);
    return std::shared_ptr<DynamicAlgoBase>(maker());
}

} // namespace gpulab
