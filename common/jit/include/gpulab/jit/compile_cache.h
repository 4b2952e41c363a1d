// Compiles C++ at run time, once for each distinct content.
#pragma once

#include <gpulab/base/process.h>

#include <functional>

namespace gpulab {

struct CompileJob {
    std::string compiler;
    fs::path folder; ///< Where the compiler runs. It is not part of the key.
    fs::path source; ///< May be relative to `folder`, and then so are the headers beside it.
    std::vector<std::string> flags;     ///< Before the source.
    std::vector<std::string> libraries; ///< After it. The content of those that are files counts.
    Limits limits{.time = Seconds(180)};
    std::stop_token stop; ///< A request makes compile() throw Interrupted.
    /// May change the command, which writes only to the folder `work`.
    std::function<void(Command&, const fs::path& work)> wrap;
};

struct Compiled {
    fs::path product;      ///< Empty if the compile failed.
    ProcessResult outcome; ///< The compiler's words; a hit repeats its warnings.
    bool fromCache = false;
};

/// A folder of programs and libraries, keyed by the compiler, the flags and the content of the
/// source and of every header that it included. Threads and processes may share one. The entries
/// used longest ago are removed when it outgrows `capacityBytes`. Nothing else in it is touched.
class CompileCache {
public:
    explicit CompileCache(fs::path folder, std::uintmax_t capacityBytes = 512ULL << 20)
        : folder_(std::move(folder)), capacityBytes_(capacityBytes) {}

    /// @throws MachineError if the compiler is missing or the folder is unfit.
    Compiled compile(const CompileJob& job) const;

    /// @throws MachineError if `folder` is mounted noexec, or its disk is full. The message says
    /// whether TMPDIR or GPULAB_CACHE moves it.
    static void requireFit(const fs::path& folder);

private:
    void trim() const;

    fs::path folder_;
    std::uintmax_t capacityBytes_;
};

/// `GPULAB_CACHE`, or else `gpulab` in the user's cache folder.
fs::path defaultCacheFolder();

/// `GPULAB_CXX`, or else the compiler that built the kit.
std::string defaultCompiler();

/// Returns the prerequisites of the rule that `-MD` writes.
std::vector<std::string> parseDependencies(std::string_view rule);

} // namespace gpulab
