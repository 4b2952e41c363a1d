#include "classroom/starters.h"

#include "course/git.h"
#include "course/handout_record.h"
#include "course/submission.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace gpulab {

namespace {

std::string withoutComments(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
        std::size_t skip = 1;
        if (text.starts_with("//")) {
            skip = text.find('\n');
        } else if (text.starts_with("/*")) {
            skip = std::min(text.find("*/", 2), text.size()) + 2;
        }
        kept += skip == 1 ? text[0] : ' ';
        text.remove_prefix(std::min(skip, text.size()));
    }
    return kept;
}

std::string withoutCommentsAndSpaces(std::string_view text) {
    std::string code = withoutComments(text);
    std::erase_if(code, [](unsigned char c) { return std::isspace(c) != 0; });
    return code;
}

/// Underscores end a word, so that `__global` and `global` are the same.
std::set<std::string> wordsOfCode(const std::string& text) {
    std::string code = withoutComments(text);
    std::ranges::replace_if(
        code, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
    std::istringstream words(code);
    return {std::istream_iterator<std::string>(words), {}};
}

/// The share of the words in `wanted`, less `except`, that `text` has. It is 1 if there are none.
double shareIn(const std::set<std::string>& text, const std::set<std::string>& wanted,
               const std::set<std::string>& except = {}) {
    double all = 0;
    double found = 0;
    for (const std::string& word : wanted) {
        if (!except.contains(word)) {
            ++all;
            found += text.contains(word) ? 1 : 0;
        }
    }
    return all == 0 ? 1 : found / all;
}

} // namespace

Starters::Starters(const Course& course, StarterVersions former) : versions_(std::move(former)) {
    for (const Exercise* exercise : course.knownExercises()) {
        // A student may have the starters of a language that is no longer offered.
        for (const Language language : allLanguages) {
            for (const auto& [name, text] :
                 readSubmission(exercise->in(language), exercise->folder).files) {
                today_.emplace(exercise->id + "/" + name, handedOutHash(text));
                words_[name][exercise->id] = wordsOfCode(text);
            }
        }
    }
    versions_.insert(today_.begin(), today_.end());
}

bool Starters::isToday(const std::string& id, const std::string& name,
                       const std::string& hash) const {
    return today_.contains({id + "/" + name, hash});
}

const StarterVersions& Starters::committed(const Exercise& exercise) {
    const auto [entry, fresh] = committed_.try_emplace(exercise.id);
    if (!fresh) {
        return entry->second;
    }
    for (const std::string& name : exercise.knownFiles()) {
        std::istringstream commits(
            gitOutput(exercise.folder, {"rev-list", "-50", "HEAD", "--", name}));
        for (std::string commit; commits >> commit;) {
            const std::string text =
                gitOutput(exercise.folder, {"cat-file", "blob", commit + ":./" + name});
            if (!text.empty()) {
                entry->second.emplace(exercise.id + "/" + name, handedOutHash(text));
            }
        }
    }
    return entry->second;
}

double Starters::similarity(const std::string& text, const std::string& id,
                            const std::string& name) const {
    const auto starters = words_.find(name);
    return starters != words_.end() && starters->second.contains(id)
               ? shareIn(wordsOfCode(text), starters->second.at(id))
               : 0;
}

std::optional<std::string> Starters::closerExercise(const std::string& text, const std::string& id,
                                                    const std::string& name) const {
    const auto starters = words_.find(name);
    if (starters == words_.end() || !starters->second.contains(id)) {
        return std::nullopt;
    }
    const Words found = wordsOfCode(text);
    const Words& own = starters->second.at(id);
    std::optional<std::string> best;
    double bestLead = 0.5;
    for (const auto& [other, theirs] : starters->second) {
        // Only the words in which two starters differ can tell them apart.
        const double lead = shareIn(found, theirs, own) - shareIn(found, own, theirs);
        if (lead > bestLead && !theirs.empty() && shareIn(found, theirs) >= 0.8) {
            best = other;
            bestLead = lead;
        }
    }
    return best;
}

bool equalsASolution(const Exercise& exercise, const std::map<std::string, std::string>& files) {
    for (const fs::path& folder : {exercise.solutionFolder, exercise.solutionFolder / "cpu"}) {
        std::size_t own = 0;
        std::size_t equal = 0;
        for (const std::string& name : exercise.files) {
            if (fs::exists(folder / name)) {
                ++own;
                if (files.contains(name) && withoutCommentsAndSpaces(files.at(name)) ==
                                                withoutCommentsAndSpaces(readFile(folder / name))) {
                    ++equal;
                }
            }
        }
        if (own > 0 && equal == own) {
            return true;
        }
    }
    return false;
}

} // namespace gpulab
