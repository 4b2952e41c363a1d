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

std::string folderInCourse(const Exercise& exercise) {
    return fmt::format("exercises/{}/{}/", exercise.unit, exercise.id);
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
        std::set<std::string> all;
        std::error_code absent;
        for (const fs::path& file :
             fs::recursive_directory_iterator(exercise.solutionFolder, absent)) {
            CodeLines& lines = byFile_.emplace_back();
            for (const std::string& line : statementsOf(file)) {
                const std::string key = withoutSpaces(line);
                all.insert(key);
                if (key.size() >= shortestLine && starter.find(key) == starter.npos) {
                    lines[key] = line;
                }
            }
        }
        readAllowed(exercise, all);
    }

    /// `path` is from the course's root.
    bool mayBeShownIn(const std::string& path) const { return allowedFiles_.contains(path); }

    /// The lines of at least `minLength` characters that `text`, which has no white space, holds.
    std::set<std::string> linesIn(const std::string& text, std::size_t minLength) const {
        std::set<std::string> found;
        for (const CodeLines& lines : byFile_) {
            for (const auto& [key, line] : lines) {
                if (key.size() >= minLength && isSecret(key) && text.find(key) != text.npos &&
                    problem_.find(key) == problem_.npos) {
                    found.insert(line);
                }
            }
        }
        return found;
    }

    /// If `text`, which has no white space, holds most of one file: the longest of those lines.
    std::optional<std::string> mostOfAFileIn(const std::string& text) const {
        for (const CodeLines& lines : byFile_) {
            std::size_t found = 0;
            std::string longest;
            for (const auto& [key, line] : lines) {
                if (text.find(key) != text.npos) {
                    ++found;
                    longest = isSecret(key) && line.size() > longest.size() ? line : longest;
                }
            }
            if (!longest.empty() && ((found >= fewestInCode && 2 * found >= lines.size()) ||
                                     (found >= 2 && found == lines.size()))) {
                return longest;
            }
        }
        return std::nullopt;
    }

private:
    bool isSecret(const std::string& key) const {
        return !isLoneBarrier(key) && !allowedLines_.contains(key);
    }

    /// An entry that matches nothing is most likely mistyped, so it is an error.
    void readAllowed(const Exercise& exercise, const std::set<std::string>& statements) {
        if (!fs::exists(exercise.solutionFolder / allowedLeaksFile)) {
            return;
        }
        const TomlTable file = TomlTable::read(exercise.solutionFolder / allowedLeaksFile);
        file.allowOnly({"format", "lines", "files"});
        for (const std::string& line : file.texts("lines")) {
            if (!statements.contains(withoutSpaces(line))) {
                file.fail("lines", fmt::format("has `{}`, which is no line of the solution. Give "
                                               "one whole line, without its comment",
                                               line));
            }
            allowedLines_.insert(withoutSpaces(line));
        }
        for (const std::string& name : file.texts("files")) {
            const fs::path path = fs::path(name).lexically_normal();
            const fs::path root = exercise.folder.parent_path().parent_path().parent_path();
            if (path.is_absolute() || !fs::is_regular_file(root / path)) {
                file.fail("files", fmt::format("has '{}', which is no file of the course. Give "
                                               "its path from the top, such as {}README.md",
                                               name, folderInCourse(exercise)));
            }
            allowedFiles_.insert(path);
        }
    }

    std::vector<CodeLines> byFile_;
    std::string problem_;
    std::set<std::string> allowedLines_, allowedFiles_;
};

} // namespace

std::optional<std::string> solutionLineInHints(const Exercise& exercise) {
    std::string hints;
    for (const Hint& hint : exercise.hints) {
        hints += hint.text + "@";
    }
    const SolutionLines solution(exercise);
    const std::set<std::string> lines = solution.linesIn(withoutSpaces(hints), 0);
    if (lines.empty() || solution.mayBeShownIn(folderInCourse(exercise) + "exercise.toml")) {
        return std::nullopt;
    }
    return *lines.begin();
}

std::vector<std::string> findLeaks(const Course& course,
                                   const std::map<std::string, std::string>& files) {
    std::map<std::string, std::string> texts;
    for (const auto& [path, bytes] : files) {
        texts[path] = withoutSpaces(decodeText(bytes));
    }
    std::vector<std::string> leaks;
    for (const Exercise& exercise : course.exercises) {
        const std::string own = folderInCourse(exercise);
        const SolutionLines solution(exercise);
        for (const Exercise& view : exercise.inEachLanguage()) {
            for (const std::string& name : view.required) {
                if (files.contains(own + name) && !solution.mayBeShownIn(own + name) &&
                    fs::exists(exercise.solutionFolder / name) &&
                    codeOf(exercise.solutionFolder / name) == codeOf(exercise.folder / name)) {
                    leaks.push_back(
                        fmt::format("{}{} is the solution of {}", own, name, exercise.id));
                }
            }
        }
        for (const auto& [path, text] : texts) {
            if (solution.mayBeShownIn(path)) {
                continue;
            }
            // Prose that is not in the course is the kit's own, which the instructor cannot change.
            const bool prose = !isCode(path) && fs::exists(course.root / path);
            std::set<std::string> lines;
            if (const std::optional<std::string> line = solution.mostOfAFileIn(text)) {
                lines = {*line};
            } else if (path.starts_with(own) || prose) {
                lines = solution.linesIn(text, path.starts_with(own) ? 0 : shortestInProse);
            }
            for (const std::string& line : lines) {
                leaks.push_back(
                    fmt::format("{} has `{}` from the solution of {}", path, line, exercise.id));
            }
        }
    }
    return leaks;
}

} // namespace gpulab
