#include "judge/stages.h"

#include "judge/budgets.h"
#include "judge/occupancy_budget.h"
#include "result/cuda_module.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

/// With no reason, it is an earlier stage's failure that keeps it from running.
Check notRun(std::string reason = "") {
    return {.status = CheckStatus::NotRun, .reason = std::move(reason)};
}

/// A check is named after the case of its first finding, or else after all the cases that ran.
Check checkOfCases(std::size_t cases, std::vector<Finding> findings) {
    if (findings.empty()) {
        return {.caseCount = cases};
    }
    return {.caseName = findings[0].caseName, .findings = std::move(findings)};
}

/// A timeout gets the line of the loop that the analysis could not finish either.
std::vector<Finding> locatedDeviceFaults(const Evidence& evidence) {
    std::vector<Finding> findings = evidence.deviceFaults().findings;
    for (Finding& finding : findings) {
        if (finding.kind == FindingKind::Timeout && evidence.analysis.endlessLoop) {
            finding.places = {*evidence.analysis.endlessLoop};
            finding.places[0].note = "this loop does not end on the engine either";
        }
    }
    return findings;
}

/// One fault costs one stage, so `safety` does not repeat what ended the run in `correctness`.
bool repeatsCorrectness(const Finding& finding, const Evidence& evidence) {
    const FindingKind kind = finding.kind;
    const bool endsARun = kind == FindingKind::BadLaunch || kind == FindingKind::Deadlock ||
                          kind == FindingKind::ApiMisuse || kind == FindingKind::Crash;
    return endsARun && evidence.wants(Stage::Correctness) && evidence.deviceFaults().has(kind);
}

/// The analysis's wrong result, unless a finding explains it or the device is wrong as well.
const WrongResult* wrongOnlyInAnalysis(const Evidence& evidence, const Rubric& rubric) {
    const Analysis& analysis = evidence.analysis;
    if (!analysis.wrongResult || analysis.firstFault(rubric) != nullptr ||
        !evidence.deviceFaults().findings.empty()) {
        return nullptr;
    }
    return &*analysis.wrongResult;
}

bool deviceRanAll(const std::set<KernelId>& kernels, const Evidence& evidence) {
    const KernelCases onDevice = evidence.deviceKernels();
    return std::ranges::all_of(kernels,
                               [&](const KernelId& kernel) { return onDevice.contains(kernel); });
}

bool cameFromOtherKernel(const WrongResult& wrong, const Evidence& evidence) {
    return !deviceRanAll(wrong.gpuKernels, evidence);
}

/// A wrong result of the very kernels that are right on the device. Nobody's fault is known.
const Finding* disagreement(const Evidence& evidence, const Rubric& rubric) {
    const WrongResult* wrong = wrongOnlyInAnalysis(evidence, rubric);
    if (wrong == nullptr || cameFromOtherKernel(*wrong, evidence) ||
        !evidence.wants(Stage::Correctness) || evidence.analysis.skipReason) {
        return nullptr;
    }
    return &wrong->finding;
}

Check decideBuild(const Evidence& evidence) {
    return {.findings = evidence.compileErrors, .warnings = evidence.strayCharacters};
}

/// Why the student is not blamed for `fault`, which only the device shows.
std::string driverIsSuspected(const Finding& fault) {
    return fmt::format("case {} {} on the device, but is right and clean on the engine with the "
                       "same inputs, so the driver may be at fault. Ask your instructor to review "
                       "this.",
                       fault.caseName,
                       fault.kind == FindingKind::Crash     ? "crashes"
                       : fault.kind == FindingKind::Timeout ? "does not finish"
                                                            : "is wrong");
}

/// What the device showed is kept, as warnings, for whoever reviews it.
Check heldForReview(std::vector<Finding> faults) {
    Check check = notRun(driverIsSuspected(faults.front()));
    for (Finding& fault : faults) {
        fault.advice = "This happens on the device only. Another device may not show it.";
    }
    check.warnings = std::move(faults);
    return check;
}

/// A crash, a hang or a damaged guard zone says little by itself, and nor does the result of a
/// launch that OpenCL does not define.
bool explains(const Finding& cause, const Finding& symptom) {
    if (symptom.kind == FindingKind::Timeout) {
        return cause.kind == FindingKind::NoProgress ||
               cause.kind == FindingKind::BarrierDivergence;
    }
    const bool undefined =
        cause.kind == FindingKind::BadLaunch || cause.kind == FindingKind::ApiMisuse;
    return symptom.kind == FindingKind::Crash ||
           (undefined && symptom.kind == FindingKind::OutOfBounds);
}

Check decideCorrectness(const Evidence& evidence, const Rubric& rubric) {
    std::vector<Finding> faults = locatedDeviceFaults(evidence);
    if (evidence.failedCaseIsClean) {
        return heldForReview(std::move(faults));
    }
    Check check = checkOfCases(evidence.publicCases.count, std::move(faults));
    check.warnings = evidence.deviceFaults().warnings;
    const Finding* cause = evidence.analysis.firstFault(rubric);
    if (cause != nullptr && !check.findings.empty() && cause->kind != check.findings[0].kind &&
        explains(*cause, check.findings[0])) {
        check.findings[0].advice =
            "This most likely follows from the fault above. Mend that first.";
        check.findings.insert(check.findings.begin(), *cause);
    }
    return check;
}

Check decideSafety(const Evidence& evidence, const Rubric& rubric) {
    const Analysis& analysis = evidence.analysis;
    Check check{.findings = analysis.findings, .warnings = analysis.warnings};
    std::optional<std::string> skipReason = analysis.skipReason;

    if (const Finding* fault = analysis.firstFault(rubric)) {
        if (!repeatsCorrectness(*fault, evidence)) {
            check.caseName = fault->caseName;
            return check;
        }
        check.findings.clear();
        skipReason = "the program does not get through.";
    } else if (const WrongResult* wrong = wrongOnlyInAnalysis(evidence, rubric);
               wrong != nullptr && cameFromOtherKernel(*wrong, evidence)) {
        Finding& finding = check.findings.emplace_back(wrong->finding);
        finding.message = "with the kernel that the host picks for a GPU, " + finding.message;
        check.caseName = finding.caseName;
        return check;
    } else if (const Finding* other = disagreement(evidence, rubric)) {
        skipReason = fmt::format("case {} is right on the device, but on the engine {}. Ask "
                                 "your instructor to review this.",
                                 other->caseName, other->message);
    }

    check.caseCount = analysis.cases;
    if (skipReason) {
        check.status = CheckStatus::NotRun;
        check.reason = *skipReason;
    }
    return check;
}

Check holdAgainstBudgets(const Budgets& budgets, const Profile& profile, const FullSize& fullSize) {
    Check check{.caseName = profile.caseName,
                .findings = checkBudgets(budgets, profile),
                .figures = budgetFigures(budgets, profile)};
    if (!budgets.minOccupancy) {
        return check;
    }
    if (const std::optional<KernelTime>& kernel = fullSize.longestKernel) {
        check.figures.push_back(
            {"min-occupancy", kernel->occupancy.fraction, *budgets.minOccupancy});
        if (const std::optional<Finding> low = checkOccupancy(*budgets.minOccupancy, *kernel)) {
            check.findings.push_back(*low);
        }
    } else if (check.findings.empty()) {
        return notRun(fmt::format("occupancy needs a prediction, and there is none: {}.",
                                  fullSize.whyNone.empty() ? "no timed case has run on the model"
                                                           : fullSize.whyNone));
    }
    return check;
}

Check decideTechnique(const Evidence& evidence, const Rubric& rubric) {
    if (evidence.wants(Stage::Correctness) && !evidence.deviceFaults().findings.empty() &&
        !evidence.failedCaseIsClean) {
        return notRun(); // A wrong kernel's counts would send the student after the wrong thing.
    }
    const Analysis& analysis = evidence.analysis;
    if (analysis.hostComputed) {
        return checkOfCases(analysis.cases, {*analysis.hostComputed});
    }
    if (analysis.idleKernels && evidence.deviceFaults().findings.empty() &&
        deviceRanAll(analysis.kernels, evidence)) {
        return checkOfCases(analysis.cases, {*analysis.idleKernels});
    }
    if (!analysis.brokenRules.empty() || analysis.rulesChecked) {
        return checkOfCases(analysis.cases, analysis.brokenRules);
    }
    if (const std::optional<Profile> profile = analysis.countedProfile()) {
        return holdAgainstBudgets(rubric.budgets, *profile, analysis.fullSize);
    }
    return notRun(
        analysis.skipReason.value_or("the counted case does not finish on the modelled GPU."));
}

/// `reaches` is the sentence's verb.
void holdAgainstTarget(double fraction, const std::string& reaches, const Rubric& rubric,
                       Check& check) {
    check.figures = {{"target", fraction, rubric.speedTarget}};
    if (fraction < rubric.speedTarget) {
        check.findings.push_back(
            {.kind = FindingKind::TooSlow,
             .message = fmt::format("it {} {:.1f}% of the roof, and {:g}% earns all the points",
                                    reaches, 100 * fraction, 100 * rubric.speedTarget),
             .caseName = check.caseName});
    }
}

Check decidePredictedSpeed(const Evidence& evidence, const Rubric& rubric) {
    const FullSize& fullSize = evidence.analysis.fullSize;
    const auto found = fullSize.predictions.find(rubric.speedGpu);
    if (found == fullSize.predictions.end()) {
        return notRun(fullSize.whyNone.empty()
                          ? evidence.analysis.skipReason.value_or("the exercise has no kernels.")
                          : "there is no prediction: " + fullSize.whyNone + ".");
    }
    const Prediction& prediction = found->second;
    if (prediction.guessed) {
        return notRun("the kernels follow data that sampled groups have not made, so the "
                      "prediction is too rough for marks. Ask your instructor to review this.");
    }
    Check check{.caseName = prediction.caseName};
    holdAgainstTarget(prediction.roofFraction,
                      "is predicted to reach, on the " + prediction.gpu + ",", rubric, check);
    return check;
}

Check decideSpeed(const Evidence& evidence, const Rubric& rubric) {
    if (const std::vector<Finding> faults = locatedDeviceFaults(evidence); !faults.empty()) {
        if (evidence.failedCaseIsClean) {
            return notRun(driverIsSuspected(faults.front()));
        }
        // They are reported here only if `correctness` was not asked for.
        return evidence.wants(Stage::Correctness) ? notRun() : checkOfCases(1, faults);
    }
    if (rubric.scoresPrediction()) {
        return decidePredictedSpeed(evidence, rubric);
    }
    if (!evidence.timing) {
        return notRun();
    }
    const Timing& timing = *evidence.timing;
    Check check = timing.machineError ? notRun(*timing.machineError) : Check();
    check.findings = timing.findings;
    if (!timing.measured) {
        return check;
    }
    check.caseName = timing.measured->caseName;
    const std::optional<double> fraction = timing.measured->roofFraction;
    if (rubric.scores(Stage::Speed) && fraction) {
        holdAgainstTarget(*fraction, "reaches", rubric, check);
    }
    return check;
}

Check decide(Stage stage, const Evidence& evidence, const Rubric& rubric) {
    if (evidence.machineError) {
        return notRun(*evidence.machineError);
    }
    if (stage != Stage::Build && !evidence.compileErrors.empty()) {
        return notRun();
    }
    switch (stage) {
    case Stage::Build:
        return decideBuild(evidence);
    case Stage::Correctness:
        return decideCorrectness(evidence, rubric);
    case Stage::Safety:
        return decideSafety(evidence, rubric);
    case Stage::Technique:
        return decideTechnique(evidence, rubric);
    case Stage::Speed:
        break;
    }
    return decideSpeed(evidence, rubric);
}

} // namespace

Check decideStage(Stage stage, const Evidence& evidence, const Rubric& rubric) {
    Check check = decide(stage, evidence, rubric);
    check.stage = stage;
    check.maxScore = rubric.points.at(stage);
    return check;
}

Check decidePrivateCases(const PrivateRun& run) {
    Check check = run.machineError
                      ? notRun(*run.machineError)
                      : checkOfCases(run.results.count, run.results.assessment.findings);
    if (run.failedCaseIsClean) {
        check = heldForReview(std::move(check.findings));
    }
    check.stage = Stage::Correctness;
    check.visibility = run.visibility;
    return check;
}

std::vector<std::string> reasonsForReview(const Evidence& evidence, const Rubric& rubric) {
    if (evidence.machineError && evidence.machineError->find(isLeftOut) != std::string::npos) {
        return {*evidence.machineError};
    }
    if (evidence.failedCaseIsClean) {
        return {driverIsSuspected(evidence.deviceFaults().findings.front())};
    }
    if (evidence.privateRun && evidence.privateRun->failedCaseIsClean) {
        return {driverIsSuspected(evidence.privateRun->results.assessment.findings.front())};
    }
    if (const Finding* wrong = disagreement(evidence, rubric);
        wrong != nullptr && evidence.wants(Stage::Safety)) {
        return {"The device and the engine disagree on case " + wrong->caseName + "."};
    }
    return {};
}

} // namespace gpulab
