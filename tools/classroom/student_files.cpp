#include "classroom/student_files.h"

#include "classroom/names.h"
#include "classroom/submitted_files.h"
#include "course/handout_record.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

using Sources = std::vector<const Source*>;

/// Keeps those with the greatest `rank`, and returns the others.
Sources keepBest(Sources& sources, const auto& rank) {
    if (sources.empty()) {
        return {};
    }
    const auto best = rank(std::ranges::max(sources, {}, rank));
    const auto rest =
        std::ranges::stable_partition(sources, [&](auto s) { return rank(s) == best; });
    Sources dropped(rest.begin(), rest.end());
    sources.erase(rest.begin(), rest.end());
    return dropped;
}

std::string pathsOf(const Sources& sources) {
    std::vector<std::string> paths;
    for (const Source* source : sources) {
        paths.push_back(source->path);
    }
    return listed(paths);
}

bool isBackup(const std::string& path) {
    static const std::set<std::string> words{"old", "bak", "backup", "orig"};
    return std::ranges::any_of(sortedWords(path), [](auto& word) { return words.contains(word); });
}

/// Whether it is one of the files that lie around the starters in a copy of the course.
bool comesWithTheCourse(const std::string& path) {
    static const std::set<std::string> names{"README.md",     "CMakeLists.txt",
                                             "LICENSE",       "course.toml",
                                             "exercise.toml", "compile_commands.json"};
    return names.contains(baseNameOf(path));
}

/// It may have prose around its code.
bool isPlainText(const std::string& path) {
    return extensionOf(path) == ".txt" || extensionOf(path).empty();
}

const std::string& mainFileOf(const Exercise& exercise) {
    return exercise.required.empty() ? exercise.files[0] : exercise.required[0];
}

class FilePicker {
public:
    FilePicker(const Contents& contents, const Exercise& exercise,
               const std::vector<Exercise>& graded, const Starters& starters)
        : contents_(contents), exercise_(exercise), graded_(graded), starters_(starters) {}

    PickedFiles pick() {
        for (const std::string& name : exercise_.files) {
            pickOne(name);
        }
        if (chosen_.empty() && picked_.problems.empty()) {
            explainNoWork();
            return picked_;
        }
        for (const std::string& name : exercise_.required) {
            if (!picked_.files.contains(name) && !picked_.ambiguous.contains(name) &&
                untouched(name) == nullptr) {
                reportMissing(name);
            }
        }
        if (!picked_.problems.empty()) {
            picked_.state = PickedFiles::State::Unclear;
            std::ranges::copy(contents_.unread, std::back_inserter(picked_.problems));
            return picked_;
        }
        for (const std::string& reason : contents_.unread) {
            picked_.doubts.push_back({reason});
        }
        doubtMixedAttempts();
        doubtExercise();
        doubtLanguage();
        noteOlderStarters();
        return picked_;
    }

private:
    bool isRequired(const std::string& name) const {
        return std::ranges::count(exercise_.required, name) > 0;
    }

    bool isGraded(const std::string& id) const {
        return std::ranges::count(graded_, id, &Exercise::id) > 0;
    }

    const Source* untouched(const std::string& name) const {
        const auto found = std::ranges::find_if(contents_.sources, [&](const Source& source) {
            return source.name == name && source.untouched && !source.replaced;
        });
        return found != contents_.sources.end() ? &*found : nullptr;
    }

    void reportMissing(const std::string& name) {
        picked_.problems.push_back(
            fmt::format("{} is missing; the submission holds {}", name, listed(contents_.paths)));
    }

    /// The other graded exercises that a file outside any exercise's folder could be for.
    std::vector<std::string> rivalsFor(const Source& source) const {
        std::vector<std::string> ids;
        for (const Exercise& other : graded_) {
            if (!source.inOwnFolder && other.id != exercise_.id &&
                std::ranges::count(other.knownFiles(), source.name) > 0 &&
                !contents_.elsewhere.contains(other.id)) {
                ids.push_back(other.id);
            }
        }
        return ids;
    }

    Sources candidatesFor(const std::string& name) {
        Sources found;
        for (const Source& source : contents_.sources) {
            if (source.name != name || source.untouched || source.replaced) {
                continue;
            }
            const auto closer = starters_.closerExercise(source.text, exercise_.id, name);
            if (closer && std::ranges::count(rivalsFor(source), *closer) > 0) {
                forOthers_.push_back(&source);
            } else {
                found.push_back(&source);
            }
        }
        keepBest(found, [](auto s) {
            return s->rightlyNamed || definesKernel(s->text) || definesCudaKernel(s->text);
        });
        keepBest(found, [](auto s) { return !isBackup(s->path); });
        return found;
    }

    void pickOne(const std::string& name) {
        Sources found = candidatesFor(name);
        if (found.empty()) {
            return;
        }
        Sources passedOver = keepBest(found, [](const Source* s) { return s->upload; });
        if (std::ranges::any_of(found, &Source::rightlyNamed)) { // An ordinary resubmission.
            std::erase_if(passedOver, [](const Source* s) { return s->rightlyNamed; });
        }
        for (const auto preferred : {&Source::inOwnFolder, &Source::rightlyNamed}) {
            std::ranges::copy(keepBest(found, [&](const Source* s) { return s->*preferred; }),
                              std::back_inserter(passedOver));
        }
        const Source& source = *found[0];
        const auto same = [&](const Source* other) { return other->hash == source.hash; };
        const auto couldBeFor = [&](const std::string& rival) {
            return starters_.closerExercise(source.text, rival, name) != exercise_.id;
        };
        if (!std::ranges::all_of(found, same)) {
            picked_.ambiguous.insert(name);
            picked_.problems.push_back(name + " is ambiguous: there are " + pathsOf(found));
            return;
        }
        if (!source.inOwnFolder && !isRequired(name) &&
            std::ranges::any_of(chosen_, [&](const Source* other) {
                return other->inOwnFolder && parentOf(other->path) != parentOf(source.path);
            })) {
            picked_.doubts.push_back(
                {source.path + " lies outside the exercise's folder, and was left out"});
            return;
        }
        if (std::ranges::any_of(rivalsFor(source), couldBeFor)) {
            picked_.ambiguous.insert(name);
            picked_.problems.push_back(fmt::format(
                "{} is ambiguous: no folder says which exercise {} is for", name, source.path));
            return;
        }
        chosen_.push_back(&source);
        picked_.files[name] = source.hash;
        std::erase_if(passedOver, same);
        if (!source.rightlyNamed) {
            picked_.notes.push_back(source.path + " was graded as " + name);
        }
        if (!passedOver.empty()) {
            picked_.doubts.push_back({fmt::format("{} was graded, but there is also {}",
                                                  source.path, pathsOf(passedOver))});
        } else if (!source.rightlyNamed && !isRequired(name)) {
            picked_.doubts.push_back({source.path + " may not be meant as " + name});
        } else if (!source.rightlyNamed &&
                   (isPlainText(source.path) ||
                    starters_.similarity(source.text, exercise_.id, name) < 0.5)) {
            picked_.doubts.push_back({source.path + " may not be meant as " + name, true});
        }
    }

    void explainNoWork() {
        std::vector<std::string> suspects; // Files in which the work might be after all.
        for (const Source& source : contents_.sources) {
            if (!source.untouched && std::ranges::count(forOthers_, &source) == 0) {
                suspects.push_back(source.path);
            }
        }
        std::vector<std::string> ungraded;
        std::ranges::copy_if(contents_.elsewhere, std::back_inserter(ungraded),
                             [&](const std::string& id) { return !isGraded(id); });
        const bool forOthers = !contents_.elsewhere.empty() || !forOthers_.empty();
        const auto starter = std::ranges::find_if(exercise_.files, [&](const std::string& name) {
            return untouched(name) != nullptr && (isRequired(name) || exercise_.required.empty());
        });
        picked_.meantFor = ungraded.empty() ? "" : ungraded.back();

        if (!contents_.unread.empty()) {
            picked_.state = PickedFiles::State::Unclear;
            picked_.problems = contents_.unread;
        } else if (starter != exercise_.files.end()) {
            picked_.state = PickedFiles::State::Untouched;
            picked_.files[*starter] = untouched(*starter)->hash;
            std::ranges::copy_if(contents_.paths, std::back_inserter(suspects), [&](auto& path) {
                return !comesWithTheCourse(path) &&
                       std::ranges::count(contents_.sources, path, &Source::path) == 0;
            });
            if (!suspects.empty()) {
                picked_.doubts.push_back(
                    {*starter + " is the untouched starter, but there is also " + listed(suspects),
                     true});
            }
            if (!ungraded.empty()) {
                picked_.doubts.push_back({*starter +
                                              " is the untouched starter, but there is work for " +
                                              listed(ungraded),
                                          true});
            }
        } else if (contents_.paths.empty() || (forOthers && ungraded.empty() && suspects.empty())) {
            picked_.state = PickedFiles::State::Nothing;
            picked_.problems = {"nothing was handed in"};
        } else {
            picked_.state = PickedFiles::State::Missing;
            reportMissing(mainFileOf(exercise_));
            if (!ungraded.empty()) {
                picked_.problems.push_back("it is work for " + listed(ungraded));
            }
        }
    }

    /// One file was uploaded again and another was not, or they lie apart.
    void doubtMixedAttempts() {
        const auto hasPredecessor = [&](const Source* chosen) {
            return std::ranges::any_of(contents_.sources, [&](const Source& other) {
                return other.name == chosen->name && other.upload < chosen->upload;
            });
        };
        const auto apart = [&](const Source* s) {
            return parentOf(s->path) != parentOf(chosen_[0]->path);
        };
        const auto again = std::ranges::count_if(chosen_, hasPredecessor);
        const bool partly = again > 0 && again < std::ssize(chosen_);
        if (partly || std::ranges::any_of(chosen_, apart)) {
            picked_.doubts.push_back({pathsOf(chosen_) + " may be of different attempts", !partly});
        }
    }

    void doubtExercise() {
        const Source& first = *chosen_[0];
        const auto closer = starters_.closerExercise(first.text, exercise_.id, first.name);
        if (!first.inOwnFolder && closer) {
            picked_.meantFor = *closer;
            picked_.doubts.push_back({first.path + " looks like work for " + *closer, true});
        }
    }

    void doubtLanguage() {
        for (const Source* source : chosen_) {
            if (exercise_.kind == ExerciseKind::OpenCl && definesCudaKernel(source->text)) {
                picked_.doubts.push_back(
                    {source->path + " was graded as OpenCL, but looks like CUDA", true});
            }
        }
    }

    void noteOlderStarters() {
        for (const std::string& name : exercise_.files) {
            const Source* source = picked_.files.contains(name) ? nullptr : untouched(name);
            if (source == nullptr ||
                starters_.isToday(exercise_.id, name, handedOutHash(source->text))) {
                continue;
            }
            const std::string note = source->path + " is an earlier starter, so today's was used";
            if (source->byHistory) { // That version may never have been handed out.
                picked_.doubts.push_back({note});
            } else {
                picked_.notes.push_back(note);
            }
        }
    }

    const Contents& contents_;
    const Exercise& exercise_;
    const std::vector<Exercise>& graded_;
    const Starters& starters_;
    Sources chosen_, forOthers_;
    PickedFiles picked_;
};

/// The other language's files are set aside, as those of other exercises are.
Contents inOneLanguage(Contents contents, Language language) {
    for (Source& source : contents.sources) {
        if (!source.name.empty() && languageOfFile(source.name) != language) {
            source.name.clear();
            source.untouched = true;
        }
    }
    return contents;
}

/// Adds what was picked in another language to `picked`, which has work and is in no worse a state.
void addOtherLanguage(PickedFiles& picked, PickedFiles other) {
    if (!other.hasWork()) {
        return;
    }
    picked.ambiguous.merge(other.ambiguous);
    if (other.state == picked.state) {
        picked.files.merge(other.files);
        std::ranges::copy(other.notes, std::back_inserter(picked.notes));
    }
    for (const std::string& problem : other.problems) {
        if (picked.canBeJudged()) {
            other.doubts.push_back({problem});
        } else if (std::ranges::count(picked.problems, problem) == 0) {
            picked.problems.push_back(problem);
        }
    }
    for (const Doubt& doubt : other.doubts) {
        if (std::ranges::count(picked.doubts, doubt.text, &Doubt::text) == 0) {
            picked.doubts.push_back(doubt);
        }
    }
}

} // namespace

PickedFiles pickFiles(const Contents& contents, const Exercise& exercise,
                      const std::vector<Exercise>& graded, const Starters& starters) {
    if (!exercise.hasKernels()) {
        return FilePicker(contents, exercise, graded, starters).pick();
    }
    const auto pickIn = [&](Language language) {
        return FilePicker(inOneLanguage(contents, language), exercise.in(language), graded,
                          starters)
            .pick();
    };
    const Language otherLanguage =
        exercise.language() == Language::Cuda ? Language::OpenCl : Language::Cuda;
    PickedFiles picked = pickIn(exercise.language());
    PickedFiles other = pickIn(otherLanguage);
    if (picked.state == PickedFiles::State::Missing && other.state == picked.state &&
        exercise.offers(otherLanguage)) {
        const Exercise view = exercise.in(otherLanguage);
        picked.problems[0].insert(0, mainFileOf(view) + " or ");
    }
    if (other.state < picked.state) {
        std::swap(picked, other);
    }
    addOtherLanguage(picked, std::move(other));
    return picked;
}

} // namespace gpulab
