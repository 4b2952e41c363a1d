#include "report/json.h"

#include "roofline/roof_file.h"

#include <JC/detail/source_text.h>
#include <gpulab/detail/errors.h>

#include <nlohmann/json.hpp>

namespace gpulab {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& members) {
    Json document{{"format", 1}};
    document.update(members);
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json listOf(const auto& values, const auto& convert) {
    Json list = Json::array();
    for (const auto& value : values) {
        list.push_back(convert(value));
    }
    return list;
}

/// Whole marks are written as integers.
Json marks(double points) {
    return points == std::floor(points) ? Json(static_cast<std::int64_t>(points)) : Json(points);
}

Json findingJson(const Finding& finding) {
    const Place main = finding.places.empty() ? Place{} : finding.places.front();
    return {{"kind", nameOf(finding.kind)},
            {"file", main.file},
            {"line", main.line},
            {"message", finding.message},
            {"case", finding.caseName},
            {"places", listOf(finding.places,
                              [](const Place& p) {
                                  return Json{{"file", p.file},
                                              {"line", p.line},
                                              {"source", p.source},
                                              {"note", p.note}};
                              })},
            {"detail", finding.detail},
            {"advice", adviceFor(finding)}};
}

Json checkJson(const Check& check) {
    Json json{{"stage", nameOf(check.stage)},
              {"name", check.name},
              {"status", nameOf(check.status)},
              {"score", marks(check.score)},
              {"maxScore", marks(check.maxScore)},
              {"findings", listOf(check.findings, findingJson)},
              {"warnings", listOf(check.warnings, findingJson)}};
    if (check.status == CheckStatus::NotRun) {
        json["reason"] = check.reason;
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

Json trafficJson(const Traffic& traffic, const std::string& unit, const std::string& leastUnit) {
    return {{"requests", traffic.requests},      {unit, traffic.cost},
            {leastUnit, traffic.leastCost},      {unit + "PerRequest", traffic.costPerRequest()},
            {"excess", traffic.excess()},        {"bytesLoaded", traffic.bytesLoaded},
            {"bytesStored", traffic.bytesStored}};
}

Json countsJson(const Counts& counts) {
    return {{"global", trafficJson(counts.global, "sectors", "leastSectors")},
            {"local", trafficJson(counts.local, "passes", "leastPasses")},
            {"floatOperations", counts.floatOperations},
            {"integerOperations", counts.integerOperations},
            {"globalAtomics", counts.globalAtomics},
            {"globalCollisions", counts.globalCollisions},
            {"localAtomics", counts.localAtomics},
            {"localCollisions", counts.localCollisions},
            {"barriers", counts.barriers},
            {"idleFraction", counts.idleFraction()}};
}

Json requestJson(const Request& request) {
    if (request.lanes.empty()) {
        return nullptr;
    }
    return {{"file", request.file},
            {"line", request.line},
            {"store", request.store},
            {"cost", request.cost},
            {"leastCost", request.leastCost},
            {"lanes", listOf(request.lanes, [](const LaneAccess& l) {
                 return Json{{"lane", l.lane}, {"offset", l.offset}, {"bytes", l.bytes}};
             })}};
}

Json pointJson(const Point& point, const Roof& roof) {
    const Placement placement = place(point, roof);
    const auto ifTimed = [&](double value) { return point.seconds > 0 ? Json(value) : Json(); };
    return {
        {"label", point.label},
        {"operations", point.operations},
        {"bytes", point.bytes},
        {"intensity", placement.intensity},
        {"countedIntensity", point.countedIntensity > 0 ? Json(point.countedIntensity) : Json()},
        {"computeSeconds", placement.computeSeconds},
        {"memorySeconds", placement.memorySeconds},
        {"leastSeconds", placement.leastSeconds},
        {"attainableGflops", placement.attainable},
        {"bound", placement.computeBound ? "compute" : "memory"},
        {"seconds", ifTimed(point.seconds)},
        {"gflops", ifTimed(placement.rate)},
        {"gigabytesPerSecond", ifTimed(placement.gigabytesPerSecond)},
        {"roofFraction", ifTimed(placement.fraction)},
        {"note", placement.note}};
}

} // namespace

std::string resultJson(const Result& result) {
    Json json{{"exercise", result.exercise},
              {"status", nameOf(result.verdict())},
              {"score", marks(result.score())},
              {"maxScore", marks(result.maxScore)},
              {"pendingScore", marks(result.pendingScore())},
              {"seed", result.seed},
              {"device", result.device},
              {"checks", listOf(result.checks, checkJson)},
              {"output", result.output},
              {"review", result.review}};
    if (result.measured) {
        json["measured"] = measuredJson(*result.measured);
    }
    if (result.countedIntensity) {
        json["countedIntensity"] = *result.countedIntensity;
    }
    return dump(json);
}

std::string courseJson(const Course& course, const Progress& progress) {
    const auto entry = [&](const Exercise& e) {
        const Standing standing = progress.contains(e.id) ? progress.at(e.id) : Standing{};
        return Json{{"id", e.id},
                    {"unit", e.unit},
                    {"title", e.title},
                    {"maxScore", marks(e.rubric.maxScore())},
                    {"weight", marks(e.weight)},
                    {"folder", e.folder.string()},
                    {"prerequisites", e.prerequisites},
                    {"state", nameOf(stateOf(e, progress))},
                    {"score", marks(standing.score)},
                    {"pendingScore", marks(standing.pendingScore)},
                    {"bestScore", marks(standing.bestScore)},
                    {"hintsShown", standing.hintsShown}};
    };
    const Exercise* next = nextExercise(course, progress);
    return dump({{"title", course.title},
                 {"version", course.version},
                 {"exercises", listOf(course.exercises, entry)},
                 {"next", next != nullptr ? Json(next->id) : Json()}});
}

std::string hintsJson(const Exercise& exercise, std::size_t shown) {
    std::vector<std::string> hints = exercise.hints;
    hints.resize(shown);
    return dump({{"exercise", exercise.id}, {"hints", hints}, {"total", exercise.hints.size()}});
}

std::string packJson(const Course& course, const std::vector<Exercise>& exercises) {
    return dump({{"course", course.title},
                 {"courseVersion", course.version},
                 {"exercises", listOf(exercises, [](const Exercise& e) {
                      return Json{{"id", e.id}, {"files", e.files}};
                  })}});
}

std::string devicesJson(const std::vector<detail::DeviceFacts>& devices, std::size_t chosen) {
    return dump({{"devices", listOf(devices, [&](const detail::DeviceFacts& d) {
                      const auto index = static_cast<std::size_t>(&d - devices.data());
                      return Json{{"index", index},
                                  {"chosen", index == chosen},
                                  {"name", d.name},
                                  {"kind", detail::kindName(d.kind)},
                                  {"vendor", d.vendor},
                                  {"platform", d.platform},
                                  {"version", d.version},
                                  {"driver", d.driver},
                                  {"computeUnits", d.computeUnits},
                                  {"clockMegahertz", d.clockMegahertz},
                                  {"globalBytes", d.globalBytes},
                                  {"localBytes", d.localBytes},
                                  {"maxGroupSize", d.maxGroupSize},
                                  {"hasDouble", d.hasDouble}};
                  })}});
}

std::string statusRowsJson(const std::vector<StatusRow>& rows,
                           const std::vector<std::string>& warnings) {
    return dump({{"checks", listOf(rows,
                                   [](const StatusRow& row) {
                                       return Json{{"subject", row.subject},
                                                   {"name", row.name},
                                                   {"status", nameOf(row.status)},
                                                   {"detail", row.detail}};
                                   })},
                 {"warnings", warnings}});
}

std::string profileJson(const std::string& exercise, const Profile& profile) {
    Json json{{"exercise", exercise}, {"case", profile.caseName}, {"model", profile.model.name}};
    json.update(countsJson(profile.total()));
    json.update({{"intensity", profile.intensity()},
                 {"reuse", profile.reuse()},
                 {"registerReuse", profile.registerReuse()},
                 {"loadWidth", profile.loadWidth()},
                 {"work", profile.workPerOperation()},
                 {"stores", profile.storedShare()},
                 {"waits", profile.host.waits},
                 {"copiedBytes", profile.host.copiedBytes},
                 {"overlap", profile.host.overlap()},
                 {"parallelism", profile.parallelism()},
                 {"launches", profile.launches},
                 {"workItems", profile.workItems},
                 {"busyWorkItems", profile.busyWorkItems},
                 {"worstGlobal", requestJson(profile.worstGlobal)},
                 {"worstLocal", requestJson(profile.worstLocal)},
                 {"lines", listOf(profile.lines, [](const LineCounts& line) {
                      Json entry{{"file", line.file}, {"line", line.line}};
                      entry.update(countsJson(line.counts));
                      return entry;
                  })}});
    return dump(json);
}

std::string chartJson(const Chart& chart) {
    const auto roofJson = [](const Roof& roof) { return Json::parse(roofToJson(roof)); };
    Json json = roofJson(chart.roofs.front());
    json["points"] =
        listOf(chart.points, [&](const Point& p) { return pointJson(p, chart.roofs.front()); });
    json["trail"] =
        listOf(chart.trail, [&](const Point& p) { return pointJson(p, chart.roofs.front()); });
    json["otherRoofs"] = listOf(std::vector(chart.roofs.begin() + 1, chart.roofs.end()), roofJson);
    return dump(json);
}

std::string figureJson(const Figure& figure) {
    const auto lineJson = [](const Line& line) {
        return Json{{"label", line.label}, {"points", line.points}};
    };
    return dump({{"bandwidths", listOf(figure.bandwidths,
                                       [&](const BandwidthPanel& panel) {
                                           return Json{{"title", panel.title},
                                                       {"axis", panel.axis},
                                                       {"lines", listOf(panel.lines, lineJson)}};
                                       })},
                 {"images", listOf(figure.images,
                                   [](const ImagePanel& p) {
                                       return Json{{"title", p.title},
                                                   {"rows", p.rows},
                                                   {"cols", p.cols},
                                                   {"values", p.values}};
                                   })},
                 {"timeline", listOf(figure.timeline,
                                     [](const Bar& b) {
                                         return Json{{"kind", b.kind},
                                                     {"queue", b.queue},
                                                     {"startSeconds", b.startSeconds},
                                                     {"endSeconds", b.endSeconds}};
                                     })},
                 {"notes", figure.notes}});
}

std::string errorJson(const std::string& message) {
    return dump({{"error", message}});
}

std::optional<Result> readMeasuredResult(const fs::path& file) {
    try {
        const Json json = Json::parse(jc::detail::decodeText(jc::fileToString(file)));
        if (!json.contains("exercise") || !json.contains("measured")) {
            return std::nullopt;
        }
        if (json.at("format") != 1) {
            throw std::runtime_error("its format is not 1, so it may need a newer gpulab");
        }
        const Json& m = json.at("measured");
        const Measured measured{.seconds = m.at("seconds"),
                                .operations = m.at("operations"),
                                .bytes = m.at("bytes"),
                                .integerWork = m.value("integerWork", false)};
        if (!(measured.seconds > 0 && measured.bytes > 0 && measured.operations >= 0)) {
            throw std::runtime_error("its seconds and bytes must be positive");
        }
        return Result{.exercise = json.at("exercise"),
                      .device = json.value("device", ""),
                      .measured = measured,
                      .countedIntensity = json.value("countedIntensity", 0.0)};
    } catch (const std::exception& error) {
        throw detail::UsageError(file.string() + " is not a result: " + error.what());
    }
}

} // namespace gpulab
