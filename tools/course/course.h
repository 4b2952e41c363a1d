// A course and its exercises, as course.toml and each exercise.toml describe them.
#pragma once

#include "course/grading_policy.h"
#include "course/toml_table.h"
#include "result/language.h"
#include "result/result.h"

#include <algorithm>
#include <map>
#include <set>

namespace gpulab {

/// Bounds on the counts of the `technique` stage. One that is absent is not checked.
struct Budgets {
    std::optional<double> maxSectorExcess, maxBankExcess, minReuse, minRegisterReuse, minLoadWidth,
        maxReloaded, maxGlobalAtomics, maxLocalAtomics, maxCollisions, minParallelism, minGroups,
        maxIdleLanes, maxDivergence, maxWork, maxLoopWork, maxComparisons, maxStores, maxWaits,
        maxCopies, minOverlap, maxBarriers, maxLocalAccesses, minOccupancy;

    /// Those that are set, by their keys in exercise.toml.
    std::map<std::string_view, double> byKey() const;
};

struct Rubric {
    std::map<Stage, double> points; ///< For each stage that the exercise has.
    Budgets budgets;
    std::string gpuModel = "nvidia";
    std::vector<FindingKind> waived;
    double speedTarget = 0; ///< The fraction of the roof that earns all the speed points.
    std::string speedGpu; ///< If set, those points go by the prediction for this GPU of the table.
    double secondsPerCase = 20;
    std::size_t memoryBytes = 2ULL << 30;

    double maxScore() const;

    /// Whether the stage applies and earns points.
    bool scores(Stage stage) const { return points.contains(stage) && points.at(stage) > 0; }
    bool scoresPrediction() const { return scores(Stage::Speed) && !speedGpu.empty(); }
    bool waives(FindingKind kind) const { return std::ranges::count(waived, kind) > 0; }

    /// The stages to run. Unless `timed`, `speed` is among them only if it earns points.
    std::set<Stage> stages(bool timed) const;
};

enum class ExerciseKind : std::uint8_t {
    OpenCl,
    Host, ///< Plain C++.
    Mpi,  ///< Kokkos and MPI, on several ranks.
    Cuda,
};

/// All of an answer in CUDA: the kernels and the host code.
constexpr const char* cudaFile = "kernel.cu";

/// In an exercise's folder. It may hold a small program for the site to show step by step.
constexpr const char* demoFolder = "demo";

/// Where an answer in that language usually has its kernels.
constexpr const char* kernelFileOf(Language language) {
    return language == Language::Cuda ? cudaFile : "kernel.cl";
}

/// The language of the answer that one of a student's files belongs to.
inline Language languageOfFile(std::string_view name) {
    return name == cudaFile ? Language::Cuda : Language::OpenCl;
}

struct Hint {
    std::string text;
    std::vector<FindingKind> kinds; ///< The findings that it helps with. There may be none.
};

/// What an exercise has once for each language.
struct LanguageParts {
    std::vector<std::string> files, required;
    std::vector<Hint> hints;
};

/// Its kind, files and hints are those of one language: in a Course, the first that is offered.
struct Exercise {
    std::string id, unit, title;
    ExerciseKind kind = ExerciseKind::OpenCl;
    bool onEngine = false; ///< Whether the engine is its device, whatever the machine has.
    fs::path folder, problemFolder, solutionFolder;
    std::vector<std::string> files;    ///< The student's.
    std::vector<std::string> required; ///< To hand in. The others default to the starter's copy.
    std::vector<Hint> hints;
    std::vector<std::string> prerequisites; ///< Ids.
    double weight = 1;
    Rubric rubric;
    std::vector<HandPart> byHand; ///< Their points come on top of the rubric's.
    LatePolicy late;
    /// Those that it is offered in: it is written in them, and the course allows them.
    std::vector<Language> languages{Language::OpenCl};
    /// For both languages, offered or not. It is empty for the kinds that have no kernels.
    std::map<Language, LanguageParts> parts;

    bool hasKernels() const { return kind == ExerciseKind::OpenCl || kind == ExerciseKind::Cuda; }
    bool offers(Language wanted) const { return std::ranges::count(languages, wanted) > 0; }

    /// That of `files`. The kinds that have no kernels count as OpenCL.
    Language language() const {
        return kind == ExerciseKind::Cuda ? Language::Cuda : Language::OpenCl;
    }

    /// The same exercise, with the kind, files and hints of an answer in that language. One that
    /// has no kernels stays as it is.
    Exercise in(Language wanted) const;

    /// The same exercise in each language that it is offered in.
    std::vector<Exercise> inEachLanguage() const;

    /// The student's files in all of those.
    std::vector<std::string> offeredFiles() const;

    /// The student's files in both languages, offered or not: all that might be handed in.
    std::vector<std::string> knownFiles() const;

    /// Whether an answer in the language of that file must have it.
    bool requiresFile(const std::string& name) const {
        return std::ranges::count(in(languageOfFile(name)).required, name) > 0;
    }

    /// Such as "this course offers scan in OpenCL only", as a reason to refuse another language.
    std::string offerText() const;

    /// The problem's sources, by name. The exercise's own headers and kernels replace shared ones.
    std::map<std::string, fs::path> problemFiles() const;
};

struct Course {
    fs::path root; ///< Holds `exercises/` and, for an instructor, `solutions/`.
    std::string title;
    std::string version; ///< The instructor's, or else a hash of the rubrics and problems.
    /// Those that it allows. The first is taken where nothing else decides.
    std::vector<Language> languages{allLanguages.begin(), allLanguages.end()};
    std::vector<Exercise> exercises;
    std::vector<Exercise> leftOut; ///< In course.toml, but written in none of `languages`.

    /// With an empty `id`, the exercise in whose folder the caller stands.
    /// @throws UsageError if there is none.
    const Exercise& exercise(const std::string& id) const;

    /// The exercise with this id, or null.
    const Exercise* find(const std::string& id) const;

    /// The exercise in whose folder the caller stands, or null.
    const Exercise* exerciseHere() const;

    /// `exercises`, and then `leftOut`.
    std::vector<const Exercise*> knownExercises() const;

    /// The exercises with these ids, each once. No ids means all. @throws UsageError
    std::vector<Exercise> named(const std::vector<std::string>& ids) const;
};

/// Such as "OpenCL and CUDA".
std::string titlesOf(const std::vector<Language>& languages);

/// Whether a name is safe in a path, a command and a compiler's options.
bool isPlainName(const std::string& name);

/// The root of the course in or above `start`, or an empty path if there is none. An empty `start`
/// means the working folder.
fs::path findCourse(const fs::path& start);

/// Loads the course in or above `folder`, or the working folder if that is empty.
/// @throws UsageError if there is none, or one of its files is bad.
Course loadCourse(const fs::path& folder);

/// A course.toml for some of the exercises, with their weights and rubrics as they are in `course`.
std::string courseFileOf(const Course& course, const std::vector<Exercise>& exercises);

/// All of a rubric, as keys of an entry in course.toml.
std::string rubricText(const Rubric& rubric);

/// Reads the kind of finding that `name` names; `key` is where it stands in `table`.
FindingKind readFindingKind(const TomlTable& table, std::string_view key, const std::string& name);

} // namespace gpulab
