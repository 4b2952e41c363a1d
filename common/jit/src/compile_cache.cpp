// An entry is a folder named after the job's key. It holds a `product-<hash>` for each state of
// the headers that was compiled, and beside each a manifest of the files that went into it.
#include <gpulab/jit/compile_cache.h>

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace gpulab {
namespace {

using namespace std::chrono_literals;

std::string hashOfFile(const fs::path& file) {
    std::error_code error;
    return fs::is_regular_file(file, error) ? contentHash(readFile(file)) : "missing";
}

std::string keyOf(const CompileJob& job, const fs::path& compiler) {
    const fs::path real = fs::canonical(compiler);
    std::string key = fmt::format("{} {} {}\n{} {}\n", real.string(), fs::file_size(real),
                                  fs::last_write_time(real).time_since_epoch().count(),
                                  job.source.string(), hashOfFile(job.folder / job.source));
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        key += environmentValue(variable) + '\0';
    }
    for (const std::string& flag : job.flags) {
        key += flag + '\0';
    }
    for (const std::string& library : job.libraries) {
        key += library + '\0' + hashOfFile(library);
    }
    return contentHash(key);
}

fs::path withSuffix(fs::path product, const char* suffix) {
    return product += suffix;
}

/// A manifest is the product's hash, then a "hash path" line for each input, then "end".
bool isCurrent(const fs::path& product, const fs::path& folder) {
    std::istringstream manifest(readFile(withSuffix(product, ".manifest")));
    std::string line;
    if (!std::getline(manifest, line) || line != hashOfFile(product)) {
        return false;
    }
    while (std::getline(manifest, line) && line != "end") {
        const std::size_t space = line.find(' ');
        if (line.substr(0, space) != hashOfFile(folder / line.substr(space + 1))) {
            return false;
        }
    }
    return line == "end" && fs::exists(withSuffix(product, ".log"));
}

/// The folder may hold a user's own things too. DynamicLoader's sources begin with "source-".
bool isCacheEntry(const fs::path& entry) {
    const std::string name = entry.filename();
    const std::string key = name.substr(name.starts_with("source-") ? name.find('-') + 1 : 0);
    std::error_code gone;
    return key.size() == 32 && key.find_first_not_of("0123456789abcdef") == key.npos &&
           !fs::is_symlink(entry, gone) && fs::exists(entry / "lock", gone);
}

} // namespace

void CompileCache::requireFit(const fs::path& folder) {
    struct statvfs system {};
    if (statvfs(folder.c_str(), &system) != 0) {
        return;
    }
    const bool temporary = isTemporary(folder);
    const std::string name = temporary ? "temporary folder " + fs::temp_directory_path().string()
                                       : "cache folder " + folder.string();
    const char* variable = temporary ? "TMPDIR" : "GPULAB_CACHE";
    if ((system.f_flag & ST_NOEXEC) != 0) {
        throw MachineError(fmt::format(
            "the {} is mounted noexec: remount it, or set {} to another folder", name, variable));
    }
    if (system.f_blocks > 0 && system.f_bavail * system.f_frsize < (8U << 20)) {
        throw MachineError(fmt::format(
            "the disk of the {} is full: free space, or set {} to another folder", name, variable));
    }
}

Compiled CompileCache::compile(const CompileJob& job) const {
    const fs::path compiler = findProgram(job.compiler);
    if (compiler.empty()) {
        throw MachineError("the C++ compiler " + job.compiler + " is not installed");
    }
    const fs::path entry = writableFolder(fs::absolute(folder_) / keyOf(job, compiler));
    const FileLock lock(entry / "lock", false, job.stop);
    fs::last_write_time(entry, fs::file_time_type::clock::now());
    for (const fs::path& file : fs::directory_iterator(entry)) {
        const fs::path product = entry / file.stem();
        if (file.extension() == ".manifest" && isCurrent(product, job.folder)) {
            return {product, {.output = readFile(withSuffix(product, ".log"))}, true};
        }
    }

    for (const fs::directory_entry& left : fs::directory_iterator(entry)) {
        std::error_code ignored;
        if (left.is_directory(ignored)) { // From a compile that was killed.
            fs::remove_all(left, ignored);
        }
    }
    requireFit(entry);
    const ScratchFolder work(entry);
    const auto started = fs::last_write_time(work.path());
    Command command{.arguments = {compiler},
                    .folder = job.folder,
                    .environment = {{"TMPDIR", work.path()}},
                    .limits = job.limits,
                    .stop = job.stop};
    auto& arguments = command.arguments;
    arguments.insert(arguments.end(), job.flags.begin(), job.flags.end());
    arguments.insert(arguments.end(), {"-MD", "-MT", "product", "-MF", work.path() / "inputs", "-o",
                                       work.path() / "product", job.source});
    arguments.insert(arguments.end(), job.libraries.begin(), job.libraries.end());
    if (job.wrap) {
        job.wrap(command, work.path());
    }
    ProcessResult outcome = runCommand(command);
    if (!outcome.succeeded()) {
        requireFit(entry);
        return {{}, std::move(outcome)};
    }

    std::string inputs;
    bool editedMeanwhile = false;
    for (const std::string& input : parseDependencies(readFile(work.path() / "inputs"))) {
        inputs += fmt::format("{} {}\n", hashOfFile(job.folder / input), input);
        std::error_code missing;
        const auto edited = fs::last_write_time(job.folder / input, missing);
        editedMeanwhile |= edited > started && edited <= fs::file_time_type::clock::now();
    }
    // A new name for new code: dlopen would answer an old name with the old library.
    const std::string productHash = hashOfFile(work.path() / "product");
    const fs::path product = entry / ("product-" + contentHash(inputs + productHash));
    fs::rename(work.path() / "product", product);
    if (!editedMeanwhile) {
        writeFile(withSuffix(product, ".log"), outcome.output);
        writeFile(withSuffix(product, ".manifest"), productHash + "\n" + inputs + "end\n");
    }
    trim();
    return {product, std::move(outcome)};
}

void CompileCache::trim() const {
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    std::error_code ignored; // Another process may be trimming too.
    for (const fs::path& entry : fs::directory_iterator(folder_, ignored)) {
        if (isCacheEntry(entry)) {
            entries.emplace_back(fs::last_write_time(entry, ignored), entry);
        }
    }
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t total = 0;
    for (const auto& [used, entry] : entries) {
        for (const auto& file : fs::directory_iterator(entry, ignored)) {
            const std::uintmax_t size = file.file_size(ignored);
            total += ignored ? 0 : size;
        }
        // Whoever asked for an entry lately may be about to run it.
        if (total > capacityBytes_ && used < fs::file_time_type::clock::now() - 10min) {
            fs::remove_all(entry, ignored);
        }
    }
}

fs::path defaultCacheFolder() {
    const std::string home = environmentValue("HOME");
    const fs::path caches =
        environmentValue("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
    const fs::path usual = caches.empty()
                               ? fs::temp_directory_path() / ("gpulab-" + std::to_string(getuid()))
                               : caches / "gpulab";
    return fs::absolute(environmentValue("GPULAB_CACHE", usual));
}

std::string defaultCompiler() {
    return environmentValue("GPULAB_CXX", GPULAB_COMPILER);
}

std::vector<std::string> parseDependencies(std::string_view rule) {
    std::vector<std::string> files(1);
    for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
        const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
        if ((rule[i] == '\\' && (next == ' ' || next == '#')) || (rule[i] == '$' && next == '$')) {
            files.back() += rule[++i];
        } else if (rule[i] == ' ' || rule[i] == '\n' || (rule[i] == '\\' && next == '\n')) {
            files.emplace_back();
        } else {
            files.back() += rule[i];
        }
    }
    std::erase(files, "");
    return files;
}

} // namespace gpulab
