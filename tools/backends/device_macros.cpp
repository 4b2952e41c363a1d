#include "backends/device_macros.h"

#include "backends/devices.h"

#include <gpulab/base/errors.h>

#include <algorithm>
#include <cctype>
#include <sstream>

namespace gpulab {
namespace {

/// More than any kernel tests, and few enough for a command line.
constexpr std::size_t mostMacros = 500, longestMacroName = 100;

bool isWordCharacter(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// A literal ends with its line at the latest, so that a kernel in a raw string is still read.
std::size_t literalLength(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '\n' && text[at] != text[0]) {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at < text.size() && text[at] == text[0] ? at + 1 : at;
}

/// Joins continued lines, and then blanks comments and literals, as a preprocessor does.
std::string withoutCommentsAndLiterals(std::string_view source) {
    std::string text;
    for (std::size_t at = 0; at < source.size(); ++at) {
        if (source.substr(at).starts_with("\\\n")) {
            ++at;
        } else {
            text += source[at];
        }
    }
    std::string code;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = std::string_view(text).substr(at);
        if (rest.starts_with("/*")) {
            at = std::min(text.find("*/", at + 2), text.size()) + 1;
            code += ' ';
        } else if (rest.starts_with("//")) {
            at = std::min(text.find('\n', at), text.size()) - 1;
        } else if (rest[0] == '"' || rest[0] == '\'') {
            at += literalLength(rest) - 1;
            code += ' ';
        } else {
            code += rest[0];
        }
    }
    return code;
}

std::vector<std::string> identifiersOf(const std::string& line) {
    std::vector<std::string> words;
    for (auto at = line.begin();
         (at = std::find_if(at, line.end(), isWordCharacter)) != line.end();) {
        const auto end = std::find_if_not(at, line.end(), isWordCharacter);
        if (std::isdigit(static_cast<unsigned char>(*at)) == 0) {
            words.emplace_back(at, end);
        }
        at = end;
    }
    return words;
}

/// Whether compilers and drivers use such names, so that a file's own `#define` may be a fallback.
bool looksPredefined(const std::string& name) {
    return std::ranges::any_of(std::array{"_", "cl_", "CL_", "FP_FAST_", "POCL", "LLVM"},
                               [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Those that are no plain macros, or that follow from the build options.
bool cannotBeImitated(const std::string& name) {
    static const std::set<std::string> special{
        "defined", "__LINE__",   "__FILE__",    "__COUNTER__",           "__INCLUDE_LEVEL__",
        "_Pragma", "__VA_OPT__", "__VA_ARGS__", "__FAST_RELAXED_MATH__", "__FINITE_MATH_ONLY__"};
    return special.contains(name) || name.starts_with("__has_") || name.starts_with("__is_") ||
           name.size() > longestMacroName;
}

/// A driver may rename its built-ins by macros, which would mean nothing to the engine.
bool isPlainValue(const std::string& value) {
    return identifiersOf(value).empty();
}

} // namespace

std::set<std::string> testedMacros(const Submission& submission) {
    std::vector<std::string> tested;
    std::map<std::string, std::vector<std::string>> definitions;
    for (const auto& [file, text] : submission.files) {
        std::istringstream lines(withoutCommentsAndLiterals(text));
        for (std::string line; std::getline(lines, line);) {
            line.erase(0, line.find_first_not_of(" \t\f\v"));
            const std::vector<std::string> words = identifiersOf(line);
            if (words.size() < 2 || !(line.starts_with('#') || line.starts_with("%:"))) {
                continue;
            }
            if (words[0].starts_with("if") || words[0].starts_with("elif")) {
                tested.insert(tested.end(), words.begin() + 1, words.end());
            } else if (words[0] == "define") {
                std::vector<std::string>& body = definitions[words[1]];
                body.insert(body.end(), words.begin() + 2, words.end());
            }
        }
    }

    std::set<std::string> seen;
    std::set<std::string> names;
    while (!tested.empty() && names.size() < mostMacros) {
        const std::string name = std::move(tested.back());
        tested.pop_back();
        if (cannotBeImitated(name) || !seen.insert(name).second) {
            continue;
        }
        const auto own = definitions.find(name);
        if (own != definitions.end()) {
            tested.insert(tested.end(), own->second.begin(), own->second.end());
        }
        if (own == definitions.end() || looksPredefined(name)) {
            names.insert(name);
        }
    }
    return names;
}

std::vector<std::string> macrosOfDevice(const Kit& kit, const RunOptions& run,
                                        const std::set<std::string>& names) {
    if (names.empty()) {
        return {};
    }
    const ProbeAnswer answer = probe(kit, run, ProbeTask::ReadMacros, {names.begin(), names.end()});
    if (!answer.error.empty() || answer.macros.size() != names.size()) {
        throw MachineError("the device does not say which macros it defines: " + answer.error);
    }
    std::vector<std::string> options;
    auto value = answer.macros.begin();
    for (const std::string& name : names) {
        if (*value || looksPredefined(name)) {
            options.push_back("-U" + name);
        }
        if (*value) {
            options.push_back("-D" + name + "=" + (isPlainValue(**value) ? **value : name));
        }
        ++value;
    }
    return options;
}

} // namespace gpulab
