/// @file
/// Instantiates a class template for types that are known only at run time.
/// @code
/// std::shared_ptr<SumAlgo> algo;
/// gpulab::ProgressReporter reporter;
/// if (gpulab::compile({.name = "Sum", .baseClass = "SumAlgo", .templateClass = "SumAlgoT",
///                      .templateArguments = {typeName}, .includes = {"sum.h"}}, algo, reporter)) {
///     algo->run(data);
/// }
/// @endcode
#pragma once

#include <gpulab/dynamic_algo.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace gpulab {

/// What to instantiate. The names are C++ and are compiled as they are, so they must not come from
/// anyone whom you would not let run code.
struct CompileInfo {
    std::string name;          ///< For messages and the generated file's name.
    std::string baseClass;     ///< What the caller holds. It derives from DynamicAlgoBase.
    std::string templateClass; ///< Derives from `baseClass`, and has a default constructor.
    std::vector<std::string> templateArguments; ///< Without any, `templateClass` is a plain class.
    std::vector<std::string> includes;          ///< Paths, or names such as `<vector>`.
    std::vector<std::string> namespaces;        ///< Each gets a `using namespace`.
    /// Searched for includes, after the working folder.
    std::vector<std::filesystem::path> includeFolders;
};

/// Hears how a long operation goes. This one prints all but the progress to standard error.
class ProgressReporter {
public:
    virtual ~ProgressReporter() = default;

    /// `fraction` runs from 0 to 1.
    virtual void progress(double fraction);

    /// Something that the user may like to know.
    virtual void remark(const std::string& message);

    /// Something that may be wrong, such as a compiler's warnings.
    virtual void warning(const std::string& message);

    /// Why the operation failed.
    virtual void error(const std::string& message);

    /// The generated `file` did not compile, and `log` is the compiler's words.
    virtual void compileError(const std::filesystem::path& file, const std::string& log);
};

/// Writes, compiles and loads the sources. Threads and processes may share a loader or its folder;
/// each distinct content is compiled once. Every call looks at the headers again, so an edit never
/// runs old code. Libraries stay loaded until the process ends.
class DynamicLoader {
public:
    /// How a loader works. Empty members mean the defaults.
    struct Options {
        std::filesystem::path cacheFolder; ///< By default `jit` in gpulab's cache folder.
        std::string compiler; ///< By default `GPULAB_CXX`, or the one that built the kit.
        std::vector<std::string> flags{"-std=c++20",
                                       "-O2"};        ///< Besides those for a shared library.
        std::chrono::duration<double> timeLimit{120}; ///< For one compile.
        /// Beyond this, entries that have not been used for ten minutes go, the oldest first.
        std::uintmax_t capacityBytes = 512ULL << 20;
    };

    /// A loader with the default options.
    DynamicLoader();

    /// A loader with `options`.
    explicit DynamicLoader(Options options);

    /// Sets `handle` to a new instance and returns true, or tells `reporter` why not, empties
    /// `handle` and returns false. What the class's constructor throws is passed on.
    template <typename Base>
    bool compile(const CompileInfo& info, std::shared_ptr<Base>& handle,
                 ProgressReporter& reporter) const {
        const std::shared_ptr<DynamicAlgoBase> made =
            instantiate(info, reporter, detail::dynamicAlgoHeader);
        handle = std::dynamic_pointer_cast<Base>(made);
        if (made && !handle) {
            reporter.error(info.name + ": the handle is not for a " + info.baseClass);
        }
        return handle != nullptr;
    }

    /// Removes the generated file, which a failed compile leaves to be looked at. A failure is
    /// never cached, so the next call tries again with or without this.
    void cleanupFailedCompile(const CompileInfo& info) const;

private:
    std::shared_ptr<DynamicAlgoBase> instantiate(const CompileInfo& info,
                                                 ProgressReporter& reporter,
                                                 const std::filesystem::path& ownHeader) const;
    std::filesystem::path sourceFile(const CompileInfo& info) const;

    Options options_;
};

/// DynamicLoader::compile() with the default options.
template <typename Base>
bool compile(const CompileInfo& info, std::shared_ptr<Base>& handle, ProgressReporter& reporter) {
    return DynamicLoader().compile(info, handle, reporter);
}

} // namespace gpulab
