#include "classroom/graded_languages.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

std::set<Language> languagesOf(const FileHashes& files) {
    std::set<Language> languages;
    for (const auto& [name, hash] : files) {
        languages.insert(languageOfFile(name));
    }
    return languages;
}

FileHashes filesOfLanguage(Language language, FileHashes files) {
    std::erase_if(files, [&](const auto& file) { return languageOfFile(file.first) != language; });
    return files;
}

PickedFiles inOfferedLanguages(PickedFiles picked, const TermExercise& record) {
    const std::set<Language> offered = languagesOf(record.starter);
    if (!picked.canBeJudged() || offered.size() != 1) {
        return picked;
    }
    FileHashes kept = filesOfLanguage(*offered.begin(), picked.files);
    const auto refused = std::ranges::find_if(
        picked.files, [&](const auto& file) { return !kept.contains(file.first); });
    if (refused == picked.files.end()) {
        return picked;
    }
    const std::string reason = fmt::format(
        "{} is in {} and was not judged, since this course offers {} in {} only", refused->first,
        titleOf(languageOfFile(refused->first)), record.id, titleOf(*offered.begin()));
    if (kept.empty()) {
        picked.state = PickedFiles::State::Unclear;
        picked.problems = {reason};
    } else {
        picked.doubts.push_back({reason});
    }
    picked.files = std::move(kept);
    return picked;
}

FileHashes filesToJudge(const PickedFiles& picked, const TermExercise& record) {
    const std::set<Language> languages = languagesOf(picked.files);
    FileHashes files;
    for (const auto& [name, starter] : record.starter) {
        if (languages.empty() || languages.contains(languageOfFile(name))) {
            files[name] = picked.files.contains(name) ? picked.files.at(name) : starter;
        }
    }
    return files;
}

Result betterOf(Result first, Result second) {
    const auto rank = [](const Result& result) {
        return std::pair(result.score() + result.pendingScore(),
                         !result.isUnfinished() && result.review.empty());
    };
    if (rank(second) > rank(first)) {
        std::swap(first, second);
    }
    // A person who looks at the other verdict may find that it deserves more.
    if (first.score() < first.maxScore) {
        for (const std::string& reason : second.review) {
            first.review.push_back(fmt::format("In {}: {}", titleOf(second.language), reason));
        }
    }
    return first;
}

} // namespace gpulab
