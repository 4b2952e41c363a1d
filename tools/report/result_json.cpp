// A Result as JSON, and back.
#include "report/json.h"
#include "report/json_document.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

namespace gpulab {
namespace {

Json checkJson(const Check& check, double score) {
    Json json{{"stage", nameOf(check.stage)},
              {"name", check.name()},
              {"status", nameOf(check.status)},
              {"score", marks(score)},
              {"maxScore", marks(check.maxScore)},
              {"findings", listOf(check.findings, findingJson)},
              {"warnings", listOf(check.warnings, findingJson)}};
    if (check.status == CheckStatus::NotRun) {
        json["reason"] = check.reason;
    }
    if (!check.figures.empty()) {
        json["budgets"] = listOf(check.figures, [](const BudgetFigure& figure) {
            return Json{{"key", figure.key}, {"value", figure.value}, {"budget", figure.budget}};
        });
    }
    if (check.visibility) {
        json["visibility"] = nameOf(*check.visibility);
    }
    if (check.blockedBy) {
        json["blockedBy"] = nameOf(*check.blockedBy);
    }
    return json;
}

Json measuredJson(const Measured& m) {
    return {{"seconds", m.seconds},
            {"operations", m.operations},
            {"bytes", m.bytes},
            {"roofFraction", m.roofFraction ? Json(*m.roofFraction) : Json()},
            {"integerWork", m.integerWork},
            {"case", m.caseName},
            {"runs", m.runs},
            {"fastestSeconds", m.fastestSeconds},
            {"slowestSeconds", m.slowestSeconds},
            {"kernelSeconds", m.kernelSeconds},
            {"transferSeconds", m.transferSeconds},
            {"stagingSeconds", m.stagingSeconds},
            {"setupSeconds", m.setupSeconds},
            {"wallSeconds", m.wallSeconds},
            {"notes", m.notes}};
}

template <typename T>
T known(const std::optional<T>& named) {
    if (!named) {
        throw std::runtime_error("it has a name that this gpulab does not know");
    }
    return *named;
}

std::vector<Finding> findingsFrom(const Json& list) {
    std::vector<Finding> findings;
    for (const Json& json : list) {
        Finding& finding =
            findings.emplace_back(Finding{known(kindNamed(json.at("kind").get<std::string>())),
                                          json.at("message"),
                                          {},
                                          json.at("detail"),
                                          json.at("advice"),
                                          json.at("case")});
        for (const Json& place : json.at("places")) {
            finding.places.push_back(
                {place.at("file"), place.at("line"), place.at("note"), place.at("source")});
        }
    }
    return findings;
}

CheckStatus statusFrom(const std::string& name) {
    for (const CheckStatus status : {CheckStatus::Passed, CheckStatus::Failed}) {
        if (name == nameOf(status)) {
            return status;
        }
    }
    return CheckStatus::NotRun;
}

Check checkFrom(const Json& json) {
    Check check{.stage = known(stageNamed(json.at("stage").get<std::string>())),
                .status = statusFrom(json.at("status")),
                .score = json.contains("visibility") ? 0 : json.at("score").get<double>(),
                .maxScore = json.at("maxScore"),
                .findings = findingsFrom(json.at("findings")),
                .warnings = findingsFrom(json.at("warnings")),
                .reason = json.value("reason", ""),
                .blockedBy = stageNamed(json.value("blockedBy", "")),
                .visibility = visibilityNamed(json.value("visibility", ""))};
    for (const Json& figure : json.value("budgets", Json::array())) {
        check.figures.push_back({figure.at("key"), figure.at("value"), figure.at("budget")});
    }
    const std::string name = json.at("name");
    if (name.ends_with(" case") || name.ends_with(" cases")) {
        check.caseCount = std::stoul(name);
    } else {
        check.caseName = name;
    }
    return check;
}

Measured measuredFrom(const Json& m) {
    Measured measured{.caseName = m.value("case", ""),
                      .runs = m.value("runs", 0),
                      .seconds = m.at("seconds"),
                      .fastestSeconds = m.value("fastestSeconds", 0.0),
                      .slowestSeconds = m.value("slowestSeconds", 0.0),
                      .kernelSeconds = m.value("kernelSeconds", 0.0),
                      .transferSeconds = m.value("transferSeconds", 0.0),
                      .stagingSeconds = m.value("stagingSeconds", 0.0),
                      .setupSeconds = m.value("setupSeconds", 0.0),
                      .wallSeconds = m.value("wallSeconds", 0.0),
                      .operations = m.at("operations"),
                      .bytes = m.at("bytes"),
                      .integerWork = m.value("integerWork", false),
                      .notes = m.value("notes", std::vector<std::string>())};
    if (!(measured.seconds > 0 && measured.bytes > 0 && measured.operations >= 0)) {
        throw std::runtime_error("its seconds and bytes must be positive");
    }
    if (m.value("roofFraction", Json()).is_number()) {
        measured.roofFraction = m.at("roofFraction");
    }
    return measured;
}

Result resultFrom(const Json& json) {
    if (json.at("format") != 1) {
        throw std::runtime_error("its format is not 1, so it may need a newer gpulab");
    }
    Result result{.exercise = json.at("exercise"),
                  .language = known(languageNamed(json.value("language", "opencl"))),
                  .device = json.value("device", ""),
                  .maxScore = json.value("judgedMaxScore", json.value("maxScore", 0.0)),
                  .output = json.value("output", ""),
                  .outputCase = json.value("outputCase", ""),
                  .review = json.value("review", std::vector<std::string>())};
    for (const Json& check : json.value("checks", Json::array())) {
        result.checks.push_back(checkFrom(check));
    }
    if (json.contains("seed")) {
        result.seed = json.at("seed");
    }
    if (json.contains("measured")) {
        result.measured = measuredFrom(json.at("measured"));
    }
    if (json.contains("predicted")) {
        result.predicted = predictionFrom(json.at("predicted"));
    }
    result.whyNotPredicted = json.value("whyNotPredicted", "");
    if (json.contains("countedIntensity")) {
        result.countedIntensity = json.at("countedIntensity");
    }
    if (const Json p = json.value("provenance", Json()); p.is_object()) {
        result.provenance = {p.at("submission"), p.at("rubric"), p.at("gpulab"),
                             p.at("course"),     p.at("driver"), p.at("protection")};
    }
    return result;
}

} // namespace

Json findingJson(const Finding& finding) {
    const SourceLocation main = finding.places.empty() ? SourceLocation{} : finding.places.front();
    return {{"kind", nameOf(finding.kind)},
            {"file", main.file},
            {"line", main.line},
            {"message", finding.message},
            {"case", finding.caseName},
            {"places", listOf(finding.places,
                              [](const SourceLocation& p) {
                                  return Json{{"file", p.file},
                                              {"line", p.line},
                                              {"source", p.source},
                                              {"note", p.note}};
                              })},
            {"detail", finding.detail},
            {"advice", adviceFor(finding)}};
}

std::string resultJson(const Result& result) {
    const auto rowJson = [&](const Check& check) {
        return checkJson(check, result.rowScore(check));
    };
    Json json{{"exercise", result.exercise},
              {"language", nameOf(result.language)},
              {"status", nameOf(result.verdict())},
              {"score", marks(result.score())},
              {"maxScore", marks(result.maxScore)},
              {"pendingScore", marks(result.pendingScore())},
              {"device", result.device},
              {"checks", listOf(result.checks, rowJson)},
              {"output", result.output},
              {"outputCase", result.outputCase},
              {"review", result.review}};
    if (result.seed) {
        json["seed"] = *result.seed;
    }
    if (const auto& p = result.provenance) {
        json["provenance"] = {{"submission", p->submission}, {"rubric", p->rubric},
                              {"gpulab", p->gpulab},         {"course", p->course},
                              {"driver", p->driver},         {"protection", p->protection}};
    }
    if (result.measured) {
        json["measured"] = measuredJson(*result.measured);
    }
    if (result.predicted) {
        json["predicted"] = predictionJson(*result.predicted);
        if (result.earlierPredictedSeconds) {
            json["predicted"]["earlierSeconds"] = *result.earlierPredictedSeconds;
        }
    } else if (!result.whyNotPredicted.empty()) {
        json["whyNotPredicted"] = result.whyNotPredicted;
    }
    if (result.countedIntensity) {
        json["countedIntensity"] = *result.countedIntensity;
    }
    return dump(json);
}

std::optional<Result> readResult(const fs::path& file) {
    try {
        const Json json = Json::parse(decodeText(readFile(file)));
        const bool isResult =
            json.contains("exercise") && (json.contains("measured") || json.contains("checks"));
        return isResult ? std::optional(resultFrom(json)) : std::nullopt;
    } catch (const std::exception& error) {
        throw UsageError(file.string() + " is not a result: " + error.what());
    }
}

} // namespace gpulab
