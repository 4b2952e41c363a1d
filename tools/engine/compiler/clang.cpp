#include "engine/compiler/clang.h"

#include <gpulab/base/process.h>
#include <toolchain.h>

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <set>

namespace gpulab::engine {
namespace {

/// The target is a GPU's, for its address spaces and because libclc is built for it. The macros
/// that name it are not those of any OpenCL driver. No optimisation runs, but at -O0 Clang would
/// leave out the bodies of `inline` functions. Without -funroll-loops it would mark each loop as
/// one that the model must not unroll.
constexpr const char* clangOptions =
    "-x cl -cl-std=CL1.2 -target nvptx64-- -O1 -Xclang -disable-llvm-passes -Xclang "
    "-disable-lifetime-markers -funroll-loops -fno-strict-aliasing -gline-tables-only "
    "-fno-discard-value-names -cl-kernel-arg-info -fno-crash-diagnostics -fno-color-diagnostics "
    "-emit-llvm -c -U__NVPTX__ -U__PTX__ -D__OPENCL_VERSION__=120 -D__IMAGE_SUPPORT__=1 -Xclang "
    "-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+cl_khr_3d_image_writes";

const std::set<std::string_view> forClang{"-w",
                                          "-Werror",
                                          "-cl-std=CL1.0",
                                          "-cl-std=CL1.1",
                                          "-cl-std=CL1.2",
                                          "-cl-single-precision-constant",
                                          "-cl-fast-relaxed-math",
                                          "-cl-finite-math-only"};

/// Most only allow or forbid optimisations, and the engine makes none. Code that asks for a later
/// version of the language seldom needs it, and gets an error with a line where it does.
const std::set<std::string_view> withoutEffect{"-g",
                                               "-cl-std=CL2.0",
                                               "-cl-std=CL3.0",
                                               "-cl-opt-disable",
                                               "-cl-mad-enable",
                                               "-cl-no-signed-zeros",
                                               "-cl-strict-aliasing",
                                               "-cl-denorms-are-zero",
                                               "-cl-kernel-arg-info",
                                               "-cl-uniform-work-group-size",
                                               "-cl-unsafe-math-optimizations",
                                               "-cl-fp32-correctly-rounded-divide-sqrt"};

std::vector<std::string> wordsOf(const std::string& text) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(text, saver, words);
    return {words.begin(), words.end()};
}

/// Adds the unit's options to `arguments`. Returns the first that OpenCL does not have.
std::optional<std::string> addOptions(const std::string& options,
                                      std::vector<std::string>& arguments) {
    const std::vector<std::string> words = wordsOf(options);
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (word.starts_with("-D") || word.starts_with("-I") || word.starts_with("-U")) {
            const std::string value = word.size() > 2        ? word.substr(2)
                                      : i + 1 < words.size() ? words[++i]
                                                             : "";
            // Clang would read further options from the file that follows an @.
            if (value.empty() || value.starts_with('@')) {
                return word;
            }
            arguments.push_back(word.substr(0, 2) + value);
        } else if (forClang.contains(word)) {
            arguments.push_back(word);
        } else if (!withoutEffect.contains(word) && !word.starts_with("-cl-nv-")) {
            return word;
        }
    }
    return std::nullopt;
}

} // namespace

std::string clangProgram() {
    return environmentValue("GPULAB_CLANG", toolchain::clang);
}

Translation translate(const SourceUnit& unit, const std::vector<std::string>& extraOptions) {
    const ScratchFolder scratch;
    const fs::path source = scratch.path() / "input.cl";
    const fs::path output = scratch.path() / "output.bc";
    const fs::path headers = scratch.path() / "headers";

    Command command{.arguments = wordsOf(clangOptions),
                    .folder = unit.folder,
                    .limits = {.time = Seconds(120), .memoryBytes = 2ULL << 30}};
    std::vector<std::string>& arguments = command.arguments;
    arguments.insert(arguments.begin(), clangProgram());
    arguments.insert(arguments.end(), extraOptions.begin(), extraOptions.end());
    arguments.insert(arguments.end(), {"-I" + headers.string(), "-o", output, source});
    if (const auto unknown = addOptions(unit.options, arguments)) {
        return {BuildStatus::BadOptions,
                "error: '" + *unknown + "' is not a build option of OpenCL 1.2\n"};
    }
    arguments.emplace_back("-I.");
    if (unit.text.find("cl_khr_subgroup") != std::string::npos) {
        arguments.emplace_back("-Wno-ignored-pragmas"); // Clang knows of sub-groups only in 2.0.
    }
    for (auto header = unit.headers.rbegin(); header != unit.headers.rend(); ++header) {
        if (!liesWithin(headers / header->name, headers) || header->name.empty()) {
            return {.log = "error: '" + header->name + "' cannot be the name of a header\n"};
        }
        writeFile(headers / header->name, header->text);
    }
    writeFile(source, "#line 1 \"input.cl\"\n" +
                          unit.text.substr(unit.text.starts_with("\xEF\xBB\xBF") ? 3 : 0));

    ProcessResult result = runCommand(command);
    if (!result.succeeded()) {
        const std::size_t dump = result.output.find("PLEASE submit a bug report");
        const bool refused = result.exitReason == ExitReason::Exited && dump == std::string::npos;
        return {.log = refused ? result.output
                               : result.output.substr(0, dump) +
                                     "error: the compiler crashed, or ran out of time or memory\n"};
    }
    return {BuildStatus::Built, std::move(result.output), readFile(output),
            std::ranges::count(arguments, "-cl-fast-relaxed-math") > 0 ||
                std::ranges::count(arguments, "-cl-finite-math-only") > 0};
}

} // namespace gpulab::engine
