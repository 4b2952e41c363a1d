#include "authoring/borrow.h"

#include "authoring/course_edit.h"
#include "authoring/markdown_links.h"
#include "course/mistakes.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

namespace gpulab {

namespace {

std::string pathOf(const Exercise& exercise) {
    return exercise.unit + "/" + exercise.id;
}

const Exercise* listedIn(const Course& course, const std::string& id) {
    const std::vector<const Exercise*> known = course.knownExercises();
    const auto found = std::ranges::find(known, id, &Exercise::id);
    return found != known.end() ? *found : nullptr;
}

bool isOfferedBy(const Course& course, const Exercise& exercise) {
    return !exercise.hasKernels() || std::ranges::any_of(course.languages, [&](Language language) {
        return exercise.offers(language);
    });
}

void addPrerequisites(std::set<std::string>& ids, const Exercise& exercise, const Course& lender,
                      const Course& course) {
    for (const std::string& id : exercise.prerequisites) {
        const Exercise* earlier = lender.find(id);
        if (earlier != nullptr && listedIn(course, id) == nullptr &&
            isOfferedBy(course, *earlier) && ids.insert(id).second) {
            addPrerequisites(ids, *earlier, lender, course);
        }
    }
}

/// In the lender's order, so that each comes after those that it builds on.
std::vector<Exercise> exercisesToBorrow(const Course& lender, const Course& course,
                                        const BorrowOptions& options) {
    std::vector<std::string_view> known;
    known.reserve(lender.exercises.size());
    for (const Exercise& exercise : lender.exercises) {
        known.push_back(exercise.id);
    }
    std::set<std::string> ids(options.ids.begin(), options.ids.end());
    for (const std::string& id : options.ids) {
        const Exercise* exercise = lender.find(id);
        if (exercise == nullptr) {
            throw UsageError(
                fmt::format("the kit's course has no exercise '{}'{}", id, suggestion(id, known)));
        }
        if (!isOfferedBy(course, *exercise)) {
            throw UsageError(fmt::format("{} is written in {} only, which 'languages' in your "
                                         "course.toml does not allow. Add it there first.",
                                         id, titlesOf(exercise->languages)));
        }
        if (options.withPrerequisites) {
            addPrerequisites(ids, *exercise, lender, course);
        }
    }
    std::vector<Exercise> exercises = lender.exercises;
    std::erase_if(exercises, [&](const Exercise& exercise) { return !ids.contains(exercise.id); });
    return exercises;
}

/// Gathers the files to add, by the paths that they will have in the course.
class Loan {
public:
    Loan(const Course& lender, const Course& course, const std::vector<Exercise>& exercises,
         const std::string& unit)
        : lender_(lender), course_(course) {
        for (const Exercise& exercise : exercises) {
            paths_[exercise.id] = unit.empty() ? pathOf(exercise) : unit + "/" + exercise.id;
        }
        for (const Exercise* own : course.knownExercises()) {
            paths_[own->id] = pathOf(*own);
        }
    }

    const std::string& newPathOf(const Exercise& exercise) const { return paths_.at(exercise.id); }

    void addExercise(const Exercise& exercise) {
        const fs::path folder = "exercises/" + newPathOf(exercise);
        FileTree own = filesOf(exercise.folder, folder);
        dropPrerequisites(exercise, own.at(folder / "exercise.toml"));
        add(own);
        if (!liesWithin(exercise.problemFolder, exercise.folder)) {
            add(filesOf(exercise.problemFolder,
                        folder / exercise.problemFolder.lexically_relative(exercise.folder)));
        }
        add(solutionOf(exercise));
        if (!fs::is_directory(exercise.solutionFolder)) {
            warnings.push_back(fmt::format(
                "{} comes without its solution, which `verify` needs. To add it, {}, and borrow "
                "the exercise again.",
                exercise.id, howToGetSolutions));
        }
    }

    /// For an exercise that the course lists already.
    void addSolution(const Exercise& exercise, const Exercise& listed) {
        const FileTree solution = solutionOf(exercise);
        const bool isMissing = std::ranges::any_of(
            solution, [&](const auto& file) { return !fs::exists(course_.root / file.first); });
        const bool differs = std::ranges::any_of(solution, [&](const auto& file) {
            return holdsOtherThan(course_.root / file.first, file.second);
        });
        if (isMissing && !differs && listed.title == exercise.title) {
            add(solution);
            return;
        }
        const bool unsolved = solution.empty() && !fs::exists(listed.solutionFolder);
        throw UsageError(fmt::format(
            "the course has {} already, so nothing was borrowed. {}", pathOf(listed),
            unsolved
                ? fmt::format("For its solution, first {}.", howToGetSolutions)
                : "To get a fresh copy, move its folders away and take it out of course.toml."));
    }

    /// A variant may start from the solution of another exercise, which need not be borrowed.
    void addWhatVariantsNeed(const Exercise& exercise) {
        for (const Exercise& view : exercise.inEachLanguage()) {
            const fs::path file = view.solutionFolder / variantsFile(view.language());
            if (!fs::exists(file)) {
                continue;
            }
            const TomlTable variants = TomlTable::read(file);
            for (const char* key : {"mistake", "alternative"}) {
                for (const TomlTable& variant : variants.tables(key)) {
                    addStartingPoint(view, variant.text("from", "."));
                }
            }
        }
    }

    FileTree files;
    std::vector<std::string> warnings;

private:
    static constexpr const char* howToGetSolutions =
        "install the package gpulab-solutions, or run `cmake --install build --component "
        "solutions` with the kit's prefix";

    /// A solution that the course has in that place stays as it is, with no file added.
    void addStartingPoint(const Exercise& view, const fs::path& from) {
        const fs::path folder = ("solutions" / fs::path(newPathOf(view)) / from).lexically_normal();
        const Exercise* owner = listedIn(course_, folder.filename());
        if (owner != nullptr && fs::exists(course_.root / folder)) {
            return;
        }
        for (const std::string& name : view.files) {
            files.merge(filesOf(view.solutionFolder / from / name, folder / name));
        }
    }

    FileTree solutionOf(const Exercise& exercise) {
        return filesOf(exercise.solutionFolder, "solutions/" + newPathOf(exercise));
    }

    FileTree filesOf(const fs::path& from, const fs::path& to) {
        FileTree found;
        addFiles(found, from, to);
        const fs::path oldFolder = from.lexically_relative(lender_.root);
        for (auto& [path, bytes] : found) {
            if (path.starts_with("../")) {
                throw UsageError(from.string() + " would lie outside the course. Copy the "
                                                 "exercise by hand.");
            }
            if (path.ends_with(".md")) {
                const std::string old =
                    oldFolder / fs::path(path).lexically_relative(to.lexically_normal());
                bytes = withLinksMended(old, path, bytes);
            }
        }
        return found;
    }

    std::string withLinksMended(const std::string& oldPage, const std::string& newPage,
                                const std::string& markdown) {
        return relinked(oldPage, markdown, [&](const std::string& target) {
            const std::optional<std::string> place =
                target == oldPage ? std::optional(newPage) : placeOf(target, oldPage, newPage);
            if (!place) {
                warnings.push_back(fmt::format("{} linked to {}, which your course lacks. That "
                                               "link is plain text now.",
                                               newPage, target));
            }
            return place;
        });
    }

    /// Where the course has what the lender has at `target`, if it does.
    std::optional<std::string> placeOf(const std::string& target, const fs::path& oldPage,
                                       const fs::path& newPage) const {
        for (const Exercise* other : lender_.knownExercises()) {
            for (const std::string part : {"exercises/", "solutions/"}) {
                const std::string folder = part + pathOf(*other);
                if (!(target + "/").starts_with(folder + "/")) {
                    continue;
                }
                if (!paths_.contains(other->id)) {
                    return std::nullopt;
                }
                return part + newPathOf(*other) + target.substr(folder.size());
            }
        }
        // The manual stays where it is, and a shared problem moves with the page.
        std::string place =
            (newPage.parent_path() / fs::path(target).lexically_relative(oldPage.parent_path()))
                .lexically_normal();
        const bool inProblem = std::ranges::any_of(lender_.exercises, [&](const Exercise& other) {
            return paths_.contains(other.id) &&
                   liesWithin(lender_.root / target, other.problemFolder);
        });
        if (target.starts_with("docs/") || inProblem || fs::exists(course_.root / place)) {
            return place;
        }
        return std::nullopt;
    }

    void dropPrerequisites(const Exercise& exercise, std::string& toml) {
        std::vector<std::string> kept;
        std::vector<std::string> dropped;
        for (const std::string& id : exercise.prerequisites) {
            if (paths_.contains(id)) {
                kept.push_back('"' + id + '"');
            } else {
                dropped.push_back(id);
            }
        }
        if (dropped.empty()) {
            return;
        }
        static const std::regex key(R"((^|\n)prerequisites *= *\[[^\]]*\])");
        toml = std::regex_replace(toml, key,
                                  fmt::format("$1prerequisites = [{}]", fmt::join(kept, ", ")));
        warnings.push_back(fmt::format("{} builds on {}, which your course lacks. Its "
                                       "prerequisites leave that out now, but its sheet may "
                                       "still rely on it.",
                                       exercise.id, fmt::join(dropped, " and ")));
    }

    void add(const FileTree& more) {
        for (const auto& [path, bytes] : more) {
            const auto [entry, isNew] = files.emplace(path, bytes);
            if (!isNew && entry->second != bytes) {
                throw UsageError(fmt::format("two of these exercises have different problems that "
                                             "would both be {}. Borrow them into different units.",
                                             path));
            }
            if (holdsOtherThan(course_.root / path, bytes)) {
                throw UsageError(fmt::format(
                    "{} exists and differs from the kit's, so nothing was borrowed. Move it away, "
                    "or borrow into another unit with --unit NAME.",
                    (course_.root / path).string()));
            }
        }
    }

    const Course& lender_;
    const Course& course_;
    std::map<std::string, std::string> paths_; ///< Of all that the course will have, by id.
};

} // namespace

BorrowOutcome borrowExercises(const Course& lender, const fs::path& root,
                              const BorrowOptions& options) {
    if (!options.unit.empty() && !isPlainName(options.unit)) {
        throw UsageError(fmt::format("--unit '{}' must be one folder's name, such as week-3, in "
                                     "letters, digits, '-', '_' and '.'",
                                     options.unit));
    }
    const Course course = courseOrEmpty(root);
    const std::vector<Exercise> exercises = exercisesToBorrow(lender, course, options);
    Loan loan(lender, course, exercises, options.unit);
    BorrowOutcome outcome;
    std::vector<std::string> entries;
    for (const Exercise& exercise : exercises) {
        outcome.paths.push_back(loan.newPathOf(exercise));
        if (const Exercise* listed = listedIn(course, exercise.id)) {
            loan.addSolution(exercise, *listed);
        } else {
            loan.addExercise(exercise);
            entries.push_back(loan.newPathOf(exercise));
        }
    }
    for (const Exercise& exercise : exercises) {
        loan.addWhatVariantsNeed(exercise);
    }
    outcome.changes = addToCourse(root, loan.files, entries);
    outcome.changes.warnings = loan.warnings;
    return outcome;
}

} // namespace gpulab
