#include "classroom/platforms.h"

#include "report/json_document.h"
#include "report/text.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

using Exercises = std::vector<Exercise>;
using Results = std::vector<Result>;

constexpr std::array platformNames{"gradescope", "prairielearn", "autolab"};

std::string written(const Json& json, int indent = 2) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

bool needsReview(const Results& results) {
    return std::ranges::any_of(
        results, [](const Result& r) { return r.isUnfinished() || !r.review.empty(); });
}

std::string outputOf(const Exercise& exercise, const Result& result, const Check& check) {
    std::string text = firstBytes(checkText(result, check), 12000);
    if (check.stage == Stage::Build && check.status != CheckStatus::NotRun &&
        exercise.languages.size() > 1) {
        text.insert(0, fmt::format("Your answer in {} counts.\n", titleOf(result.language)));
    }
    if (check.stage == Stage::Correctness && !check.visibility && !result.output.empty()) {
        text += "Your code printed:\n" + firstBytes(result.output, 2000);
    }
    return printable(text);
}

std::string gradescope(const Exercises& exercises, const Results& results,
                       const std::string& notFinal) {
    Json tests = Json::array();
    Json leaderboard = Json::array();
    double score = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Result& result = results[i];
        const double weight = exercises[i].weight;
        score += weight * result.score();
        for (const Check& check : result.checks) {
            tests.push_back(
                {{"name", result.exercise + ": " + titleOf(check)},
                 {"number", fmt::format("{}.{}", i + 1, &check - result.checks.data() + 1)},
                 {"score", weight * result.rowScore(check)},
                 {"max_score", weight * check.maxScore},
                 {"status", check.status == CheckStatus::Passed ? "passed" : "failed"},
                 {"output", outputOf(exercises[i], result, check)},
                 {"output_format", "text"},
                 {"visibility", nameOf(check.visibility.value_or(Visibility::Visible))}});
        }
        // From what the student may see, or the board would give the private cases away.
        const Result shown = result.forStudent();
        const bool sound = std::ranges::all_of(shown.checks, [](const Check& c) {
            return c.status == CheckStatus::Passed || c.stage == Stage::Speed;
        });
        if (result.measured && sound) {
            leaderboard.push_back(
                {{"name", fmt::format("{} ({})", result.exercise, rateUnitOf(*result.measured))},
                 {"value", std::round(100 * rateOf(*result.measured)) / 100},
                 {"order", "desc"}});
        }
    }
    return written({{"score", score},
                    {"output", needsReview(results) ? notFinal : ""},
                    {"output_format", "text"},
                    {"test_output_format", "text"},
                    {"stdout_visibility", "hidden"},
                    {"extra_data", {{"review", needsReview(results)}}},
                    {"tests", tests},
                    {"leaderboard", leaderboard}});
}

std::string prairieLearn(const Exercises& exercises, const Results& results,
                         const std::string& notFinal) {
    Json tests = Json::array();
    double score = 0;
    double maximum = 0;
    std::string skipReason;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Result& result = results[i];
        const double weight = exercises[i].weight;
        score += weight * result.score();
        maximum += weight * result.maxScore;
        for (const Check& check : result.checks) {
            const bool shown = !(check.visibility > Visibility::Visible);
            tests.push_back({{"name", result.exercise + ": " + titleOf(check)},
                             {"description", exercises[i].title},
                             {"points", weight * result.rowScore(check)},
                             {"max_points", weight * check.maxScore},
                             {"message", shown ? oneLine(headline(result, check))
                                               : std::string(nameOf(check.status))},
                             {"output", shown ? firstBytes(outputOf(exercises[i], result, check),
                                                           150000 / results.size())
                                              : ""}});
            if (skipReason.empty() && result.isUnfinished() && check.isPending()) {
                skipReason = printable(check.reason);
            }
        }
    }
    if (needsReview(results)) { // This uses up no attempt, and records no mark.
        return written({{"gradable", false}, {"format_errors", notFinal + " " + skipReason}});
    }
    return written({{"gradable", true},
                    {"score", maximum > 0 ? std::clamp(score / maximum, 0.0, 1.0) : 0},
                    {"tests", tests}});
}

std::string autolab(const Exercises& exercises, const Results& results,
                    const std::string& notFinal) {
    std::string text;
    Json scores = Json::object();
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Result shown = results[i].forStudent();
        text += resultText(shown, "", {}) + "\n";
        if (shown.score() > results[i].score()) {
            text += "  A private case fails, and that costs all the points.\n\n";
        }
        // Null stores no score. With no entry at all, Autolab would release a 0.
        scores[exercises[i].id] =
            needsReview({results[i]}) ? Json() : Json(exercises[i].weight * results[i].score());
    }
    return text + (needsReview(results) ? notFinal + "\n" : "") + written({{"scores", scores}}, -1);
}

} // namespace

std::string_view nameOf(Platform platform) {
    return platformNames.at(static_cast<std::size_t>(platform));
}

std::optional<Platform> platformNamed(std::string_view name) {
    const auto* found = std::ranges::find(platformNames, name);
    return found != platformNames.end()
               ? std::optional(static_cast<Platform>(found - platformNames.begin()))
               : std::nullopt;
}

std::string platformResults(Platform platform, const Exercises& exercises, const Results& results,
                            const std::vector<std::string>& doubts) {
    std::string notFinal = "Part of this could not be decided, so the mark is not final. Submit "
                           "again, and tell your instructor if it stays so.";
    for (const std::string& doubt : doubts) {
        notFinal += "\n" + oneLine(doubt) + ".";
    }
    if (platform == Platform::Gradescope) {
        return gradescope(exercises, results, notFinal);
    }
    if (platform == Platform::PrairieLearn) {
        return prairieLearn(exercises, results, notFinal);
    }
    return autolab(exercises, results, notFinal);
}

} // namespace gpulab
