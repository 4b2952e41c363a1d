// The stages are decided, and the marks given, from evidence that is written out here.
#include "judge/marks.h"
#include "judge/stages.h"
#include "support/test.h"

using namespace gpulab;

namespace {

const Rubric fiveStages{.points = {{Stage::Build, 0},
                                   {Stage::Correctness, 3},
                                   {Stage::Safety, 2},
                                   {Stage::Technique, 1},
                                   {Stage::Speed, 4}},
                        .speedTarget = 0.5};

const KernelId deviceKernel{"copy", ""};

/// Of a submission that earns every point.
Evidence flawless() {
    return {.stages = {allStages.begin(), allStages.end()},
            .publicCases = {.count = 12, .kernels = {{deviceKernel, {1}}}},
            .analysis = {.cases = 3, .profile = Profile{.caseName = "64"}},
            .timing = Timing{.measured = Measured{.caseName = "4096", .roofFraction = 0.5}}};
}

Finding findingOn(const char* caseName, FindingKind kind) {
    return {.kind = kind, .message = "it is wrong", .caseName = caseName};
}

Result marked(const Evidence& evidence, const Rubric& rubric = fiveStages) {
    Result result{.measured = evidence.timing ? evidence.timing->measured : std::nullopt,
                  .review = reasonsForReview(evidence, rubric)};
    for (const Stage stage : evidence.stages) {
        result.checks.push_back(decideStage(stage, evidence, rubric));
    }
    if (evidence.privateRun) {
        result.checks.push_back(decidePrivateCases(*evidence.privateRun));
    }
    giveMarks(rubric, result);
    return result;
}

} // namespace

TEST_CASE("stages: flawless work earns everything") {
    const Result result = marked(flawless());
    CHECK(result.score() == 10);
    CHECK(result.verdict() == Verdict::Passed);
    CHECK(result.find(Stage::Correctness)->name() == "12 cases");
    CHECK(result.find(Stage::Technique)->name() == "64");
}

TEST_CASE("stages: a failed build loses the points, and a failed machine leaves them pending") {
    Evidence evidence{.stages = flawless().stages};
    evidence.compileErrors = {findingOn("", FindingKind::CompileError)};
    CHECK(marked(evidence).pendingScore() == 0);
    CHECK(marked(evidence).find(Stage::Speed)->blockedBy == Stage::Build);

    evidence = {.stages = evidence.stages, .machineError = "no device"};
    CHECK(marked(evidence).pendingScore() == 10);
    CHECK(marked(evidence).find(Stage::Safety)->reason == "no device");
}

TEST_CASE("stages: a wrong answer earns nothing, and safety still names its cause") {
    Evidence evidence = flawless();
    evidence.timing.reset();
    evidence.publicCases.assessment.findings = {findingOn("17", FindingKind::WrongResult)};
    evidence.analysis.findings = {findingOn("35", FindingKind::DataRace)};
    const Result result = marked(evidence);
    CHECK(result.score() + result.pendingScore() == 0);
    CHECK(result.find(Stage::Correctness)->name() == "17");
    CHECK(result.find(Stage::Safety)->status == CheckStatus::Failed);
    CHECK(result.find(Stage::Technique)->blockedBy == Stage::Correctness);
}

TEST_CASE("stages: what ends the run is told once, and a timeout gets the loop's line") {
    Evidence evidence = flawless();
    evidence.timing.reset();
    evidence.publicCases.assessment.findings = {findingOn("1", FindingKind::BadLaunch)};
    evidence.analysis.findings = evidence.publicCases.assessment.findings;
    CHECK(marked(evidence).find(Stage::Safety)->findings.empty());
    evidence.stages = {Stage::Build, Stage::Safety};
    CHECK(marked(evidence).find(Stage::Safety)->findings.size() == 1);

    evidence.stages = {Stage::Build, Stage::Speed};
    evidence.publicCases.assessment.findings = {findingOn("1", FindingKind::Timeout)};
    evidence.analysis.endlessLoop = {"kernel.cl", 7};
    CHECK(marked(evidence).find(Stage::Speed)->findings.at(0).places.at(0).line == 7);
}

TEST_CASE("stages: a wrong timed run fails correctness, and a slow one only speed") {
    Evidence evidence = flawless();
    evidence.timing = Timing{.findings = {findingOn("4096", FindingKind::WrongResult)}};
    CHECK(marked(evidence).score() == 0);
    CHECK(marked(evidence).find(Stage::Speed)->blockedBy == Stage::Correctness);

    evidence.timing->findings[0].kind = FindingKind::Timeout;
    CHECK(marked(evidence).score() == 6);

    evidence = flawless();
    evidence.timing->measured->roofFraction = 0.25;
    CHECK(marked(evidence).score() == 8);
    CHECK(marked(evidence).has(FindingKind::TooSlow));

    evidence.timing->measured->roofFraction.reset();
    evidence.timing->machineError = "no roof";
    CHECK(marked(evidence).pendingScore() == 4);
}

TEST_CASE("stages: a result that is wrong only in the analysis") {
    Evidence evidence = flawless();
    evidence.analysis.wrongResult = {
        findingOn("35", FindingKind::WrongResult), {35}, {deviceKernel}};
    SECTION("is held for review if the device ran the same kernel") {
        CHECK(marked(evidence).pendingScore() == 2);
        CHECK(marked(evidence).review.size() == 1);
    }
    SECTION("fails safety if it comes from a kernel that only a GPU gets") {
        evidence.analysis.wrongResult->gpuKernels = {{"tiled", ""}};
        CHECK(marked(evidence).score() == 8);
        CHECK(marked(evidence).pendingScore() == 0);
        CHECK(marked(evidence).review.empty());
    }
    SECTION("fails correctness if the device is wrong on that case too") {
        evidence.wrongCaseOnDevice.findings = {findingOn("35", FindingKind::WrongResult)};
        CHECK(marked(evidence).find(Stage::Correctness)->name() == "35");
        CHECK(marked(evidence).score() == 0);
    }
}

TEST_CASE("stages: a case that only the device gets wrong is held, and the rest keeps its marks") {
    Evidence evidence = flawless();
    evidence.timing.reset();
    evidence.publicCases.assessment.findings = {findingOn("17", FindingKind::Crash)};
    evidence.failedCaseIsClean = true;
    Result result = marked(evidence);
    CHECK(result.verdict() == Verdict::Incomplete);
    CHECK(result.score() == 3);
    CHECK(result.pendingScore() == 7);
    CHECK(result.review == std::vector{result.find(Stage::Correctness)->reason});
    CHECK(result.find(Stage::Correctness)->warnings.size() == 1);

    evidence = flawless();
    evidence.privateRun = PrivateRun{.failedCaseIsClean = true};
    evidence.privateRun->results.assessment.findings = {findingOn("9", FindingKind::WrongResult)};
    result = marked(evidence);
    CHECK(result.score() == 10);
    CHECK(result.isUnfinished());
    CHECK(result.forStudent().privateCheck() == nullptr);
}

TEST_CASE("stages: the cause leads a crash, but is not blamed for every timeout") {
    Evidence evidence = flawless();
    evidence.timing.reset();
    evidence.analysis.findings = {findingOn("35", FindingKind::DataRace)};
    const auto leading = [&](FindingKind symptom) {
        evidence.publicCases.assessment.findings = {findingOn("17", symptom)};
        return marked(evidence).find(Stage::Correctness)->findings.at(0).kind;
    };
    CHECK(leading(FindingKind::Crash) == FindingKind::DataRace);
    CHECK(leading(FindingKind::Timeout) == FindingKind::Timeout);
    evidence.analysis.findings[0].kind = FindingKind::NoProgress;
    CHECK(leading(FindingKind::Timeout) == FindingKind::NoProgress);
    CHECK(marked(evidence).find(Stage::Correctness)->name() == "17");
}

TEST_CASE("stages: a waived finding is one warning, and hides no other") {
    Rubric rubric = fiveStages;
    rubric.waived = {FindingKind::ResourceLeak, FindingKind::WrongResult};
    Evidence evidence = flawless();
    for (const char* name : {"1", "2"}) {
        evidence.analysis.append({.findings = {findingOn(name, FindingKind::ResourceLeak)}},
                                 rubric);
    }
    CHECK(marked(evidence, rubric).score() == 10);
    CHECK(marked(evidence, rubric).find(Stage::Safety)->warnings.size() == 1);

    for (const char* name : {"3", "4"}) {
        evidence.analysis.append({.findings = {findingOn(name, FindingKind::DataRace)}}, rubric);
    }
    CHECK(marked(evidence, rubric).find(Stage::Safety)->name() == "3");
    CHECK(marked(evidence, rubric).find(Stage::Safety)->findings.size() == 1);

    evidence.publicCases.assessment.findings = {findingOn("1", FindingKind::WrongResult)};
    CHECK(marked(evidence, rubric).score() == 0);
}

TEST_CASE(
    "stages: an analysis that is cut short is pending, and host work earns correctness alone") {
    Evidence evidence = flawless();
    evidence.analysis = {.skipReason = "no engine"};
    CHECK(marked(evidence).pendingScore() == 3);
    CHECK(marked(evidence).verdict() == Verdict::Incomplete);

    evidence = flawless();
    evidence.analysis.hostComputed = findingOn("64", FindingKind::HostComputed);
    CHECK(marked(evidence).score() == 3);
}

TEST_CASE("stages: idle kernels mean host work only if the device is right with the same ones") {
    Evidence evidence = flawless();
    evidence.analysis.idleKernels = findingOn("64", FindingKind::HostComputed);
    evidence.analysis.kernels = {deviceKernel};
    CHECK(marked(evidence).has(FindingKind::HostComputed));
    SECTION("they are the kernels for a GPU") {
        evidence.analysis.kernels = {{"tiled", ""}};
        CHECK_FALSE(marked(evidence).has(FindingKind::HostComputed));
    }
    SECTION("they are an unfinished answer") {
        evidence.stages = {Stage::Build, Stage::Technique};
        evidence.publicCases.assessment.findings = {findingOn("1", FindingKind::OutputNotWritten)};
        CHECK_FALSE(marked(evidence).has(FindingKind::HostComputed));
    }
}

TEST_CASE("stages: a wrong private case takes the marks, and the student's view does not show it") {
    Evidence evidence = flawless();
    evidence.privateRun = PrivateRun{.results = {.count = 2}};
    CHECK(marked(evidence).score() == 10);

    evidence.privateRun->results.assessment.findings = {findingOn("9", FindingKind::WrongResult)};
    const Result result = marked(evidence);
    CHECK(result.score() == 0);
    CHECK(result.rowScore(*result.privateCheck()) == -10);
    CHECK(result.forStudent().score() == 10);

    evidence.privateRun = PrivateRun{.machineError = "out of memory"};
    CHECK(marked(evidence).isUnfinished());
}

TEST_CASE("stages: occupancy goes by the longest kernel, and is pending without a prediction") {
    Rubric rubric = fiveStages;
    rubric.budgets.minOccupancy = 0.75;
    Evidence evidence = flawless();
    evidence.analysis.fullSize.whyNone = "a group takes too many steps";
    CHECK(marked(evidence, rubric).pendingScore() == 1);

    KernelTime& kernel = evidence.analysis.fullSize.longestKernel.emplace(
        KernelTime{.name = "filter", .groupSize = 256, .localBytes = 32768});
    kernel.occupancy = {2, 0.5, OccupancyLimit::LocalMemory};
    const Result low = marked(evidence, rubric);
    CHECK(low.score() == 9);
    CHECK(low.find(Stage::Technique)->findings.at(0).kind == FindingKind::LowOccupancy);
    CHECK_CONTAINS(low.find(Stage::Technique)->findings[0].advice, "32 KiB");

    kernel.occupancy = {3, 0.75, OccupancyLimit::LocalMemory};
    CHECK(marked(evidence, rubric).score() == 10);
}
