// Any two programs share idioms, so how much must match depends on where it stands: one line beside
// the exercise itself, one long line in other prose, and half of a solution's file in other code.
#include "course/leaks.h"

#include <gpulab/base/files.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gpulab/base/text.h>

#include <algorithm>
#include <sstream>

namespace gpulab {

namespace {

constexpr std::size_t shortestLine = 14; // In characters that are not white space.
constexpr std::size_t shortestInProse = 32;
constexpr std::size_t fewestInCode = 4;

/// Lines as they are written, by their characters without white space.
using CodeLines = std::map<std::string, std::string>;

std::string withoutSpaces(std::string text) {
    std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
    return text;
}

bool isCode(const fs::path& file) {
    return std::set<fs::path>{".cl", ".cu", ".cuh", ".cpp", ".h", ".hpp"}.contains(
        file.extension());
}

/// Every kernel writes it alike. Only its place could give something away.
bool isLoneBarrier(const std::string& key) {
    return (key.starts_with("barrier(") || key.starts_with("__syncthreads(")) &&
           key.find(';') + 1 == key.size();
}

/// The statements of a file, without comments, directives and aliases.
std::vector<std::string> statementsOf(const fs::path& file) {
    std::string text = fs::is_regular_file(file) && isCode(file) ? decodeText(readFile(file)) : "";
    for (std::size_t at = 0; (at = text.find('/', at)) != text.npos; ++at) {
        if (text.compare(at, 2, "//") == 0) {
            text.erase(at, text.find('\n', at) - at);
        } else if (text.compare(at, 2, "/*") == 0) {
            text.replace(at, std::min(text.find("*/", at), text.size()) + 2 - at, " ");
        }
    }
    std::vector<std::string> statements;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines >> std::ws, line);) {
        line.erase(line.find_last_not_of(" \t") + 1);
        if (!line.starts_with('#') && !line.starts_with("using ") &&
            !line.starts_with("namespace ")) {
            statements.push_back(line);
        }
    }
    return statements;
}

std::string codeOf(const fs::path& file) {
    return withoutSpaces(fmt::format("{}", fmt::join(statementsOf(file), "")));
}

class SolutionLines {
public:
    explicit SolutionLines(const Exercise& exercise) {
        std::string starter;
        for (const std::string& name : exercise.knownFiles()) {
            starter += codeOf(exercise.folder / name);
        }
        for (const auto& [name, file] : exercise.problemFiles()) {
            problem_ += codeOf(file);
        }
        std::error_code absent;
        for (const fs::path& file :
             fs::recursive_directory_iterator(exercise.solutionFolder, absent)) {
            CodeLines& lines = byFile_.emplace_back();
            for (const std::string& line : statementsOf(file)) {
                const std::string key = withoutSpaces(line);
                if (key.size() >= shortestLine && starter.find(key) == starter.npos) {
                    lines[key] = line;
                }
            }
        }
    }

    /// A line of at least `minLength` characters that `text`, which has no white space, holds.
    std::optional<std::string> anyLineIn(const std::string& text, std::size_t minLength) const {
        for (const CodeLines& lines : byFile_) {
            for (const auto& [key, line] : lines) {
                if (key.size() >= minLength && !isLoneBarrier(key) && text.find(key) != text.npos &&
                    problem_.find(key) == problem_.npos) {
                    return line;
                }
            }
        }
        return std::nullopt;
    }

    /// If `text`, which has no white space, holds most of one file: the longest of those lines.
    std::optional<std::string> mostOfAFileIn(const std::string& text) const {
        for (const CodeLines& lines : byFile_) {
            std::vector<std::string> found;
            for (const auto& [key, line] : lines) {
                if (text.find(key) != text.npos) {
                    found.push_back(line);
                }
            }
            if ((found.size() >= fewestInCode && 2 * found.size() >= lines.size()) ||
                (found.size() >= 2 && found.size() == lines.size())) {
                return std::ranges::max(found, {}, &std::string::size);
            }
        }
        return std::nullopt;
    }

private:
    std::vector<CodeLines> byFile_;
    std::string problem_;
};

} // namespace

std::optional<std::string> solutionLineIn(const Exercise& exercise, const std::string& text) {
    return SolutionLines(exercise).anyLineIn(withoutSpaces(text), 0);
}

std::vector<std::string> findLeaks(const Course& course,
                                   const std::map<std::string, std::string>& files) {
    std::map<std::string, std::string> texts;
    for (const auto& [path, bytes] : files) {
        texts[path] = withoutSpaces(decodeText(bytes));
    }
    std::vector<std::string> leaks;
    for (const Exercise& exercise : course.exercises) {
        const std::string own = fmt::format("exercises/{}/{}/", exercise.unit, exercise.id);
        for (const Exercise& view : exercise.inEachLanguage()) {
            for (const std::string& name : view.required) {
                if (files.contains(own + name) && fs::exists(exercise.solutionFolder / name) &&
                    codeOf(exercise.solutionFolder / name) == codeOf(exercise.folder / name)) {
                    leaks.push_back(
                        fmt::format("{}{} is the solution of {}", own, name, exercise.id));
                }
            }
        }
        const SolutionLines solution(exercise);
        for (const auto& [path, text] : texts) {
            std::optional<std::string> line = solution.mostOfAFileIn(text);
            // Prose that is not in the course is the kit's own, which the instructor cannot change.
            const bool prose = !isCode(path) && fs::exists(course.root / path);
            if (!line && (path.starts_with(own) || prose)) {
                line = solution.anyLineIn(text, path.starts_with(own) ? 0 : shortestInProse);
            }
            if (line) {
                leaks.push_back(
                    fmt::format("{} has `{}` from the solution of {}", path, *line, exercise.id));
            }
        }
    }
    return leaks;
}

} // namespace gpulab
