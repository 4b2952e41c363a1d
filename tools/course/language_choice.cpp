#include "course/language_choice.h"

#include "course/git.h"
#include "course/handout_record.h"
#include "course/submission.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

namespace gpulab {
namespace {

/// The handedOutHash() of each of an exercise's files, by name.
using Hashes = std::map<std::string, std::string>;

/// The texts of those of the student's files that are in `folder`. One that is too large is empty.
std::map<std::string, std::string> filesIn(const Exercise& exercise, const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const std::string& name : exercise.files) {
        if (const fs::path file = folder / name; fs::is_regular_file(file)) {
            files[name] = fs::file_size(file) <= maxSourceBytes ? decodeText(readFile(file)) : "";
        }
    }
    return files;
}

Hashes recordedStarters(const Exercise& exercise) {
    const fs::path root = exercise.folder.parent_path().parent_path().parent_path();
    if (!fs::is_regular_file(root / handoutRecord)) {
        return {};
    }
    const Hashes record = handedOutHashes(readFile(root / handoutRecord), "files");
    Hashes hashes;
    for (const std::string& name : exercise.files) {
        const auto found = record.find((exercise.folder / name).lexically_relative(root));
        if (found != record.end()) {
            hashes[name] = found->second;
        }
    }
    return hashes;
}

/// The files as they were cloned or last pulled, so that the student's own commits count as edits.
Hashes committedStarters(const Exercise& exercise) {
    std::string commit;
    for (const char* origin : {"@{upstream}", "origin/HEAD", "HEAD"}) {
        if (commit.empty()) {
            commit = gitOutput(exercise.folder, {"merge-base", "HEAD", origin});
        }
    }
    Hashes hashes;
    if (commit.empty()) {
        return hashes;
    }
    commit.erase(commit.find_last_not_of('\n') + 1);
    for (const std::string& name : exercise.files) {
        const std::string text =
            gitOutput(exercise.folder, {"cat-file", "blob", commit + ":./" + name});
        if (!text.empty()) {
            hashes[name] = handedOutHash(text);
        }
    }
    return hashes;
}

Edits compareWith(const Hashes& starters, const std::map<std::string, std::string>& files) {
    Edits edits = Edits::None;
    for (const auto& [name, text] : files) {
        if (!starters.contains(name)) {
            edits = Edits::Unknown;
        } else if (starters.at(name) != handedOutHash(text)) {
            return Edits::Some;
        }
    }
    return edits;
}

bool isOwnFolder(const Exercise& exercise, const fs::path& folder) {
    std::error_code absent;
    return fs::equivalent(folder, exercise.folder, absent);
}

} // namespace

Edits editsIn(const Exercise& exercise, const fs::path& folder) {
    const std::map<std::string, std::string> files = filesIn(exercise, folder);
    if (files.empty()) {
        return Edits::NoFiles;
    }
    Hashes starters = recordedStarters(exercise);
    if (!isOwnFolder(exercise, folder)) {
        for (const auto& [name, text] : filesIn(exercise, exercise.folder)) {
            starters.try_emplace(name, handedOutHash(text));
        }
        return compareWith(starters, files) == Edits::None ? Edits::None : Edits::Some;
    }
    if (const Edits edits = compareWith(starters, files); edits != Edits::Unknown) {
        return edits;
    }
    const bool hasGap = std::ranges::any_of(
        files, [](const auto& file) { return file.second.find("TODO") != std::string::npos; });
    return hasGap ? compareWith(committedStarters(exercise), files) : Edits::Some;
}

std::vector<Language> editedLanguages(const Exercise& exercise, const fs::path& folder) {
    std::vector<Language> edited = exercise.languages;
    std::erase_if(edited, [&](Language language) {
        return editsIn(exercise.in(language), folder) != Edits::Some;
    });
    return edited;
}

Exercise inLanguage(const Exercise& exercise, Language language) {
    if (exercise.hasKernels() && !exercise.offers(language)) {
        throw UsageError(fmt::format("--language {}: {}", nameOf(language), exercise.offerText()));
    }
    return exercise.in(language);
}

Exercise inLanguageOfFiles(const Exercise& exercise, const fs::path& folder) {
    if (exercise.languages.size() > 1) {
        const std::vector<Language> edited = editedLanguages(exercise, folder);
        if (edited.size() > 1) {
            throw UsageError(fmt::format("{} has been edited in both {}. Choose one with "
                                         "--language opencl or --language cuda.",
                                         exercise.id, titlesOf(edited)));
        }
        if (!edited.empty()) {
            return exercise.in(edited.front());
        }
    }
    for (const Exercise& view : exercise.inEachLanguage()) {
        if (!filesIn(view, folder).empty()) {
            return view;
        }
    }
    for (const auto& [language, parts] : exercise.parts) {
        if (!isOwnFolder(exercise, folder) && !filesIn(exercise.in(language), folder).empty()) {
            throw UsageError(fmt::format("{} holds an answer in {}, but {}", folder.string(),
                                         titleOf(language), exercise.offerText()));
        }
    }
    return exercise.in(exercise.languages.front());
}

} // namespace gpulab
