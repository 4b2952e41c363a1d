// Hints that are tied to kinds of finding.
#include "course/hints.h"
#include "support/two_languages.h"

#include <gpulab/base/errors.h>

using namespace gpulab;
using namespace gpulab::test;

namespace {

using HintIndices = std::vector<std::size_t>;

const Exercise hinted{.hints = {{"start", {FindingKind::WrongResult}},
                                {"tile"},
                                {"wait", {FindingKind::DataRace}},
                                {"pad", {FindingKind::BankConflict, FindingKind::DataRace}}},
                      .rubric = {.points = {{Stage::Correctness, 1}}}};

HintIndices afterOneMore(ExerciseProgress& progress, const Exercise& exercise = hinted) {
    revealNextHint(exercise, progress);
    HintIndices indices;
    for (const ShownHint& hint : shownHints(exercise, progress)) {
        indices.push_back(hint.index);
    }
    return indices;
}

Check failedWith(Stage stage, FindingKind kind) {
    return {.stage = stage,
            .status = CheckStatus::Failed,
            .findings = {{.kind = kind, .message = std::string(nameOf(kind))}}};
}

} // namespace

TEST_CASE("hints: the one that fits comes first, and the others follow in their order") {
    ExerciseProgress progress{.findings = {"a-kind-of-a-later-release", "bank-conflict"}};
    CHECK(afterOneMore(progress) == HintIndices{3});
    CHECK(afterOneMore(progress) == HintIndices{3, 0});
    progress.findings.clear();
    CHECK(afterOneMore(progress) == HintIndices{0, 1, 3});
    afterOneMore(progress);
    CHECK(afterOneMore(progress) == HintIndices{0, 1, 2, 3});
    CHECK(progress.hintsShown == 4);
}

TEST_CASE("hints: a cause comes ahead of its symptom, and a partial check that passes keeps both") {
    ExerciseProgress progress;
    Result raced{.checks = {failedWith(Stage::Correctness, FindingKind::WrongResult),
                            failedWith(Stage::Safety, FindingKind::DataRace)}};
    recordResult(progress, hinted, {}, raced);
    Result built{.checks = {{.stage = Stage::Build}}};
    recordResult(progress, hinted, {}, built);
    CHECK(progress.findings == Words{"data-race", "wrong-result"});
    CHECK(afterOneMore(progress) == HintIndices{2});

    Result passed{.checks = {{.stage = Stage::Correctness}}};
    recordResult(progress, hinted, {}, passed);
    CHECK(progress.findings.empty());
}

TEST_CASE("hints: a bare count means the first ones, also after a language that has fewer") {
    ExerciseProgress progress{.hintsShown = 2, .findings = {"bank-conflict"}};
    CHECK(afterOneMore(progress, Exercise{.hints = {{"only"}}}) == HintIndices{0});
    CHECK(afterOneMore(progress) == HintIndices{3, 0, 1});
    CHECK(progress.hintsShown == 3);
}

TEST_CASE("hints: exercise.toml mixes texts and tables, and its mistakes are named") {
    const TwoLanguageLab lab;
    const auto read = [&](const std::string& hints) {
        lab.write("exercise.toml",
                  "format = 1\ntitle = \"Copy\"\nlanguages = [\"opencl\", \"cuda\"]\nhints = [" +
                      hints + "]\n[correctness]\npoints = 4\n");
        return loadCourse(lab.course()).exercise("copy").in(Language::Cuda).hints;
    };
    const std::vector<Hint> hints =
        read(R"("Begin.", { for = ["data-race"], text = "A work-item waits." })");
    REQUIRE(hints.size() == 2);
    CHECK(hints[0].kinds.empty());
    CHECK(hints[1].text == "A thread waits.");
    CHECK(hints[1].kinds == std::vector{FindingKind::DataRace});
    const auto refusal = [&](const char* text) {
        return messageOf<UsageError>([&] { read(text); });
    };
    CHECK_CONTAINS(refusal(R"({ for = ["data-rice"], text = "a" })"), "Did you mean 'data-race'");
    CHECK_CONTAINS(refusal(R"({ for = ["data-race"] })"),
                   "exercise.toml:4: 'hints.text' is missing");
    CHECK_CONTAINS(refusal("7"), "must hold only text in quotes, and tables");
}
