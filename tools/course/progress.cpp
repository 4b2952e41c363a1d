#include "course/progress.h"

#include "course/language_choice.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace gpulab {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedAttempt, files, device, seconds, operations, bytes,
                                   integerWork)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PredictedAttempt, files, gpu, caseName, seconds, trafficBytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ExerciseProgress, hintsShown, hintOrder, findings, files,
                                   verdict, score, pendingScore, bestScore, attempts, predictions)

namespace {

using Warn = std::function<void(const std::string&)>;

constexpr int format = 1;
constexpr std::size_t keptAttempts = 30;

fs::path fileOf(const Course& course) {
    return progressFolderOf(course) / "progress.json";
}

Progress read(const fs::path& file, const Warn& warn) {
    if (!fs::exists(file)) {
        return {};
    }
    const std::string text = readFile(file);
    try {
        auto json = nlohmann::json::parse(text);
        if (json.at("format").get<int>() > format) {
            throw UsageError(
                file.string() +
                " was written by a newer gpulab. Use that one, or move the file away.");
        }
        for (nlohmann::json& entry : json.at("exercises")) {
            for (const char* optional : {"predictions", "hintOrder", "findings"}) {
                entry.emplace(optional, nlohmann::json::array());
            }
        }
        return json.at("exercises").get<Progress>();
    } catch (const nlohmann::json::exception&) {
        const fs::path aside = fs::path(file) += ".damaged-" + contentHash(text).substr(0, 8);
        std::error_code readOnly;
        fs::rename(file, aside, readOnly);
        warn("the progress file is damaged, so progress starts anew. The old file is " +
             (readOnly ? file : aside).string());
        return {};
    }
}

/// Whether the files with this hash are still there, and the student has not turned to another
/// language since.
bool isCurrentWork(const Exercise& exercise, const std::string& hash) {
    for (const Exercise& view : exercise.inEachLanguage()) {
        if (readSubmission(view, view.folder).hash() == hash) {
            return exercise.languages.size() == 1 || editsIn(view, view.folder) == Edits::Some ||
                   editedLanguages(exercise, exercise.folder).empty();
        }
    }
    return false;
}

/// The very first attempt stays, as the baseline.
template <typename Attempt>
void addAttempt(std::vector<Attempt>& attempts, Attempt latest) {
    attempts.push_back(std::move(latest));
    if (attempts.size() > keptAttempts) {
        attempts.erase(attempts.begin() + 1);
    }
}

void recordPrediction(ExerciseProgress& entry, const std::string& files, Result& result) {
    const Prediction& now = *result.predicted;
    const auto compares = [&](const PredictedAttempt& attempt) {
        return attempt.gpu == now.gpu && attempt.caseName == now.caseName && attempt.seconds > 0;
    };
    std::erase_if(entry.predictions, [&](const PredictedAttempt& attempt) {
        return compares(attempt) && attempt.files == files;
    });
    for (const PredictedAttempt& attempt : entry.predictions) {
        if (compares(attempt)) {
            result.earlierPredictedSeconds = attempt.seconds;
        }
    }
    addAttempt(entry.predictions, {files, now.gpu, now.caseName, now.seconds, now.trafficBytes});
}

} // namespace

fs::path progressFolderOf(const Course& course) {
    return course.root / ".gpulab";
}

Progress readProgress(const Course& course, const Warn& warn) {
    return read(fileOf(course), warn);
}

void updateProgress(const Course& course, const std::string& id,
                    const std::function<void(ExerciseProgress&)>& change, const Warn& warn) {
    const fs::path folder = writableFolder(progressFolderOf(course));
    const FileLock lock(folder / "lock");
    if (!fs::exists(folder / ".gitignore")) {
        writeFile(folder / ".gitignore", "*\n");
    }
    Progress progress = read(fileOf(course), warn);
    change(progress[id]);
    const nlohmann::json json{{"format", format}, {"exercises", progress}};
    writeFile(fileOf(course),
              json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n",
              Flush::ToDisk);
}

void recordResult(ExerciseProgress& entry, const Exercise& exercise, const Submission& submission,
                  Result& result) {
    if (const auto& m = result.measured) {
        std::erase_if(entry.attempts, [&](const TimedAttempt& a) {
            return a.files == submission.hash() && a.device == result.device;
        });
        addAttempt(entry.attempts, {submission.hash(), result.device, m->seconds, m->operations,
                                    m->bytes, m->integerWork});
    }
    if (result.predicted) {
        recordPrediction(entry, submission.hash(), result);
    }
    const bool isWhole = std::ranges::all_of(exercise.rubric.points, [&](const auto& stage) {
        return stage.second == 0 || result.find(stage.first) != nullptr;
    });
    if (isWhole || result.verdict() == Verdict::Failed) {
        entry.findings.clear();
        for (const Finding& finding : result.findingsToFix()) {
            if (std::ranges::count(entry.findings, nameOf(finding.kind)) == 0) {
                entry.findings.emplace_back(nameOf(finding.kind));
            }
        }
    }
    if (isWhole) {
        entry.files = submission.hash();
        entry.verdict = nameOf(result.verdict());
        entry.score = result.score();
        entry.pendingScore = result.pendingScore();
        entry.bestScore = std::max(entry.bestScore, entry.score);
    }
}

State stateOf(const Exercise& exercise, const Progress& progress) {
    const auto found = progress.find(exercise.id);
    if (found == progress.end() || found->second.files.empty()) {
        return State::New;
    }
    const ExerciseProgress& entry = found->second;
    if (!isCurrentWork(exercise, entry.files)) {
        return State::Edited;
    }
    if (entry.verdict == nameOf(Verdict::Passed)) {
        return State::Passed;
    }
    return entry.verdict == nameOf(Verdict::Failed) ? State::Failed : State::Incomplete;
}

std::string_view nameOf(State state) {
    constexpr std::array names{"new", "failed", "incomplete", "passed", "edited"};
    return names.at(static_cast<std::size_t>(state));
}

const Exercise* nextExercise(const Course& course, const Progress& progress,
                             const Exercise* after) {
    const std::size_t count = course.exercises.size();
    const std::size_t first = after != nullptr ? after - course.exercises.data() + 1 : 0;
    for (std::size_t i = 0; i < count; ++i) {
        const Exercise& exercise = course.exercises[(first + i) % count];
        // What this machine cannot check must not hold the student up.
        const State state = stateOf(exercise, progress);
        if (&exercise != after && state != State::Passed && state != State::Incomplete) {
            return &exercise;
        }
    }
    return nullptr;
}

} // namespace gpulab
