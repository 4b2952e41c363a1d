#include "course/submission.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

Submission read(const Exercise& exercise, const fs::path& folder,
                const std::vector<std::string>& required) {
    Submission submission;
    for (const std::string& name : exercise.files) {
        fs::path file = folder / name;
        if (!fs::exists(file) && std::ranges::count(required, name) == 0) {
            file = exercise.folder / name;
        }
        if (!fs::is_regular_file(file)) {
            submission.problems.push_back(
                fmt::format("{} is missing from {}", name, file.parent_path().string()));
        } else if (fs::file_size(file) > maxSourceBytes) {
            submission.problems.push_back(name + " is larger than the limit of 1 MiB");
        } else {
            submission.files[name] = decodeText(readFile(file));
            submission.paths[name] = file;
        }
    }
    return submission;
}

struct Lookalike {
    std::string_view bytes, name, meant;
};

constexpr Lookalike lookalikes[] = {
    {"\u2018", "a curly quote (U+2018)", "'"},    {"\u2019", "a curly quote (U+2019)", "'"},
    {"\u201C", "a curly quote (U+201C)", "\""},   {"\u201D", "a curly quote (U+201D)", "\""},
    {"\u201E", "a curly quote (U+201E)", "\""},   {"\u00A0", "a no-break space (U+00A0)", " "},
    {"\u202F", "a no-break space (U+202F)", " "}, {"\u2009", "a thin space (U+2009)", " "},
    {"\u3000", "a wide space (U+3000)", " "},     {"\u200B", "a zero-width space (U+200B)", ""},
    {"\uFEFF", "a byte-order mark (U+FEFF)", ""}, {"\u2013", "a dash (U+2013)", "-"},
    {"\u2014", "a dash (U+2014)", "-"},           {"\u2212", "a minus sign (U+2212)", "-"},
    {"\u00D7", "a times sign (U+00D7)", "*"},     {"\u2217", "an asterisk sign (U+2217)", "*"},
    {"\uFF1B", "a wide semicolon (U+FF1B)", ";"}};

std::string cureFor(const Lookalike& stray) {
    if (stray.meant.empty()) {
        return "Delete it";
    }
    return fmt::format("Type {} instead", stray.meant == " " ? "a plain space" : stray.meant);
}

/// The length of the comment or literal with which `rest` begins, or 0.
std::size_t commentOrLiteralLength(std::string_view rest) {
    if (rest.starts_with("//")) {
        return std::min(rest.find('\n'), rest.size());
    }
    if (rest.starts_with("/*")) {
        return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    }
    if (rest[0] == '"' || rest[0] == '\'') {
        for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; i += rest[i] == '\\' ? 2 : 1) {
            if (rest[i] == rest[0]) {
                return i + 1;
            }
        }
    }
    return 0; // An unclosed quote is looked into: its other half may be the curly one.
}

} // namespace

std::string Submission::line(const std::string& file, int number) const {
    const auto found = files.find(file);
    if (found == files.end() || number < 1) {
        return "";
    }
    std::string_view rest = found->second;
    for (; number > 1 && !rest.empty(); --number) {
        rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    }
    return std::string(rest.substr(0, rest.find('\n')));
}

std::string Submission::hash() const {
    std::string all;
    for (const auto& [name, text] : files) {
        all += name + '\0' + contentHash(text);
    }
    for (const std::string& problem : problems) {
        all += problem + '\0';
    }
    return contentHash(all);
}

Submission readSubmission(const Exercise& exercise, const fs::path& folder) {
    if (!fs::is_directory(folder)) {
        throw UsageError(fmt::format("{} is not a folder. Name the folder that holds {}.",
                                     folder.string(), exercise.files.front()));
    }
    return read(exercise, folder, exercise.required);
}

Submission readSolution(const Exercise& exercise) {
    if (!fs::is_directory(exercise.solutionFolder)) {
        throw UsageError(fmt::format("this course has no solution to {}: {} does not exist",
                                     exercise.id, exercise.solutionFolder.string()));
    }
    if (exercise.language() == Language::Cuda && !fs::exists(exercise.solutionFolder / cudaFile)) {
        throw UsageError(fmt::format("this course has no solution to {} in CUDA: {} does not exist",
                                     exercise.id, (exercise.solutionFolder / cudaFile).string()));
    }
    return read(exercise, exercise.solutionFolder, {});
}

std::vector<Finding> strayCharacters(const std::string& file, std::string_view text) {
    std::vector<Finding> findings;
    int line = 1;
    while (!text.empty() && findings.size() < 5) {
        const std::size_t skip = commentOrLiteralLength(text);
        for (const Lookalike& stray : lookalikes) {
            if (skip == 0 && text.starts_with(stray.bytes) &&
                (findings.empty() || findings.back().places[0].line != line)) {
                findings.push_back({.kind = FindingKind::StrayCharacter,
                                    .message = fmt::format("line {} of {} has {} in code. {}", line,
                                                           file, stray.name, cureFor(stray)),
                                    .places = {{file, line}}});
            }
        }
        const std::string_view passed = text.substr(0, std::max<std::size_t>(skip, 1));
        line += static_cast<int>(std::ranges::count(passed, '\n'));
        text.remove_prefix(passed.size());
    }
    return findings;
}

} // namespace gpulab
