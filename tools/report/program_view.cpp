#include "report/program_view.h"

#include "report/prediction_view.h"
#include "report/profile_view.h"
#include "result/units.h"

#include <fmt/format.h>

namespace gpulab {

std::string programSummary(const ProgramReport& report) {
    std::string found = "no fault found";
    if (report.verdict() == Verdict::Failed) {
        found = headline({}, Check{.findings = report.findings});
    } else if (report.verdict() == Verdict::Incomplete) {
        found = "not checked in full";
    }
    if (!report.warnings.empty()) {
        found += ", " + counted(report.warnings.size(), "warning");
    }
    if (!report.launches.empty()) {
        found += fmt::format("; {} on a modelled GPU", counted(report.launches.size(), "launch"));
    }
    return found;
}

std::string programPredictionText(const Prediction& prediction) {
    return fmt::format("Predicted on the {}: {} for the kernels and transfers. This is {}.",
                       oneLine(prediction.gpu), secondsText(prediction.seconds),
                       predictionCaveat(prediction));
}

std::string programText(const ProgramReport& report, const Style& style) {
    constexpr std::size_t indent = 2;
    std::string text = "\n";
    for (Finding finding : report.findings) {
        finding.message = fmt::format("{}: {}", nameOf(finding.kind), finding.message);
        text += findingText(finding, indent, style);
    }
    for (const Finding& warning : report.warnings) {
        text += warningText(warning, indent, style);
    }
    if (!report.profile.lines.empty()) {
        text += countsText(report.profile, report.prediction, {report.sources}, style) + "\n";
    }
    if (const Prediction& prediction = report.prediction; !prediction.kernels.empty()) {
        text += wrapped(programPredictionText(prediction) +
                            " The program's event timers have read predicted times too, but the "
                            "host's clocks have not.",
                        0) +
                "\n" + predictionDetail(prediction, report.profile.language, style) + "\n";
    }
    text += fmt::format("gpulab run: {}  {}\n", statusText(report.status(), style),
                        programSummary(report));
    for (const auto* sentences : {&report.gaps, &report.notes}) {
        for (const std::string& sentence : *sentences) {
            text += wrapped(sentence, indent);
        }
    }
    return text;
}

} // namespace gpulab
