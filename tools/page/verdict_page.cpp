#include "page/verdict_page.h"

#include "page/template.h"
#include "report/prediction_view.h"
#include "report/program_view.h"
#include "report/text.h"
#include "result/units.h"
#include "result/vocabulary.h"

#include <gpulab/base/text.h>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace gpulab {
namespace {

constexpr std::size_t mostFindings = 30, mostTextBytes = 8000;

const std::vector<std::string> stepperScripts{
    "dom.js",     "trace.js",   "words.js",     "source.js",   "lanes.js",  "memory.js",
    "request.js", "finding.js", "inspector.js", "controls.js", "stepper.js"};

std::string proseOf(std::string_view text) {
    return htmlWithCode(firstBytes(std::string(text), mostTextBytes));
}

Json findingData(const Finding& finding) {
    Json places = Json::array();
    for (const SourceLocation& place : finding.places) {
        if (place.line > 0) {
            places.push_back({{"at", fmt::format("{}:{}", place.file, place.line)},
                              {"source", firstColumns(trimmed(place.source), 300)},
                              {"note", proseOf(place.note)}});
        }
    }
    return {{"kind", nameOf(finding.kind)},
            {"message", proseOf(finding.message)},
            {"places", places},
            {"detail", firstBytes(finding.detail, mostTextBytes)},
            {"advice", proseOf(adviceFor(finding))}};
}

Json findingsData(std::span<const Finding> findings, bool areWarnings) {
    Json list = listOf(findings.first(std::min(findings.size(), mostFindings)), findingData);
    for (Json& finding : list) {
        finding["isWarning"] = areWarnings;
    }
    return list;
}

/// For a stage that has passed, and has not earned its points.
std::string whyNoPoints(const Result& result, const Check& check) {
    if (check.status != CheckStatus::Passed || check.score >= check.maxScore) {
        return "";
    }
    return result.has(FindingKind::HostComputed)
               ? "It earns no points, since the kernels do not make the result."
               : "Its points are given only to an answer that passes `correctness`.";
}

Json checkData(const Result& result, const Check& check, bool final) {
    const double score = result.rowScore(check);
    std::string points;
    if ((check.maxScore > 0 && !check.isPending()) || score < 0) {
        points = fmt::format("{:g} {} {:g}", score, final ? "/" : "of", check.maxScore);
    }
    return {{"status", nameOf(check.status)},
            {"stage", titleOf(check)},
            {"headline",
             proseOf(check.status == CheckStatus::NotRun ? check.reason : headline(result, check))},
            {"points", points},
            {"remark", proseOf(whyNoPoints(result, check))},
            {"figures", figuresText(check)},
            {"findings", findingsData(check.findings, false)},
            {"warnings", findingsData(check.warnings, true)}};
}

void addDetails(Json details, Json& section) {
    if (details.is_object()) {
        // In JSON a `<` can only be inside a string, where this means the same.
        details["trace"] = boost::replace_all_copy(details.value("trace", ""), "<", "\\u003c");
        details["hasRoofline"] =
            !details.value("rooflines", Json()).empty() || details.contains("whyNoRoofline");
        section["details"] = std::move(details);
    }
}

} // namespace

Json sectionOf(const Result& result, Json details, bool final) {
    Json section{{"checks", listOf(result.checks,
                                   [&](const Check& c) { return checkData(result, c, final); })},
                 {"output", result.output},
                 {"device", result.device}};
    if (const std::optional<Prediction>& predicted = result.predicted) {
        section["predicted"] =
            fmt::format("Predicted for {}. This is {}.",
                        predictionText(*predicted, result.language, result.earlierPredictedSeconds),
                        predictionCaveat(*predicted));
    }
    addDetails(std::move(details), section);
    return section;
}

VerdictPage pageOf(const Exercise& exercise, const Result& result, Json details,
                   const std::string& replay) {
    Json section = sectionOf(result, std::move(details));
    section.update({{"heading", "Verdict"},
                    {"score", scoreText(result)},
                    {"sentences", listOf(result.review, proseOf)},
                    {"replay", replay}});
    return {inWordsOf(result.language, exercise.title),
            exercise.hasKernels() ? fmt::format("{}, in {}", exercise.id, titleOf(result.language))
                                  : exercise.id,
            std::vector<Json>(1, section)};
}

VerdictPage pageOf(const std::string& program, const ProgramReport& report, Json details) {
    const Json check{{"status", nameOf(report.status())},
                     {"stage", "engine"},
                     {"headline", proseOf(programSummary(report))},
                     {"findings", findingsData(report.findings, false)},
                     {"warnings", findingsData(report.warnings, true)}};
    Json section{
        {"heading", "Verdict"}, {"checks", Json::array({check})}, {"sentences", Json::array()}};
    for (const auto* sentences : {&report.gaps, &report.notes}) {
        for (const std::string& sentence : *sentences) {
            section["sentences"].push_back(proseOf(sentence));
        }
    }
    if (const Prediction& prediction = report.prediction; !prediction.kernels.empty()) {
        section["predicted"] = programPredictionText(prediction);
    }
    addDetails(std::move(details), section);
    return {program, "gpulab run", std::vector<Json>(1, section)};
}

std::string pageHtml(const Kit& kit, const VerdictPage& page) {
    Json data{{"title", page.title},
              {"subtitle", page.subtitle},
              {"live", page.stampFile},
              {"sections", page.sections}};
    const auto render = [&] {
        const auto hasTrace = [](const Json& section) {
            return !section.value("/details/trace"_json_pointer, "").empty();
        };
        std::vector<std::string> scripts;
        if (std::ranges::any_of(data["sections"], hasTrace)) {
            scripts = stepperScripts;
        }
        if (!page.stampFile.empty()) {
            scripts.emplace_back("live.js");
        }
        return renderPage(kit, "verdict.html", data, scripts);
    };
    std::string html = render();
    for (auto section = data["sections"].begin();
         html.size() > mostPageBytes && section != data["sections"].end(); html = render()) {
        for (auto excess = std::ssize(html) - static_cast<std::ptrdiff_t>(mostPageBytes);
             excess > 0 && section != data["sections"].end(); ++section) {
            excess -= std::ssize(section->value("details", Json())
                                     .dump(-1, ' ', false, Json::error_handler_t::replace));
            (*section)["isTooLarge"] = section->erase("details") > 0;
        }
    }
    return html;
}

std::string stampScript(const std::string& html) {
    return fmt::format("noteStamp(\"{}\");\n", contentHash(html));
}

} // namespace gpulab
