#include "report/json.h"

#include "course/handout_record.h"
#include "report/json_document.h"
#include "roofline/roof_file.h"

#include <gpulab/base/files.h>

namespace gpulab {
namespace {

Json trafficJson(const Traffic& traffic, const std::string& unit, const std::string& leastUnit) {
    return {{"requests", traffic.requests},      {unit, traffic.cost},
            {leastUnit, traffic.leastCost},      {unit + "PerRequest", traffic.costPerRequest()},
            {"excess", traffic.excess()},        {"bytesLoaded", traffic.bytesLoaded},
            {"bytesStored", traffic.bytesStored}};
}

Json countsJson(const Counts& counts) {
    return {{"global", trafficJson(counts.global, "sectors", "leastSectors")},
            {"local", trafficJson(counts.local, "passes", "leastPasses")},
            {"globalStores", trafficJson(counts.globalStores, "sectors", "leastSectors")},
            {"localStores", trafficJson(counts.localStores, "passes", "leastPasses")},
            {"floatOperations", counts.floatOperations},
            {"integerOperations", counts.integerOperations},
            {"globalAtomics", counts.globalAtomics},
            {"globalCollisions", counts.globalCollisions},
            {"localAtomics", counts.localAtomics},
            {"localCollisions", counts.localCollisions},
            {"barriers", counts.barriers},
            {"idleFraction", counts.idleFraction()},
            {"divergence", counts.divergence()}};
}

Json differencesJson(const std::optional<Differences>& differences) {
    if (!differences) {
        return nullptr;
    }
    return {{"wrong", differences->wrong}, {"unwritten", differences->unwritten}};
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

Json lineJson(const LineCounts& line, const Prediction* prediction) {
    Json json{{"file", line.file}, {"line", line.line}};
    json.update(countsJson(line.counts));
    if (const LineTime* time =
            prediction != nullptr ? prediction->lineAt(line.file, line.line) : nullptr) {
        json["predictedSeconds"] = {
            {"loads", time->seconds[0]}, {"stores", time->seconds[1]}, {"rest", time->seconds[2]}};
    }
    return json;
}

/// What needs no problem to say how much the job is. `prediction` may be null.
Json countedJson(const Profile& profile, const Prediction* prediction) {
    Json json{{"model", profile.model.name}};
    json.update(countsJson(profile.total()));
    json.update({{"intensity", profile.intensity()},
                 {"loadWidth", profile.loadWidth()},
                 {"waits", profile.host.waits},
                 {"copiedBytes", profile.host.copiedBytes},
                 {"overlap", profile.host.overlap()},
                 {"parallelism", profile.parallelism()},
                 {"launches", profile.launches},
                 {"workItems", profile.workItems},
                 {"busyWorkItems", profile.busyWorkItems},
                 {"worstGlobal", requestJson(profile.worstGlobal)},
                 {"worstLocal", requestJson(profile.worstLocal)},
                 {"lines", listOf(profile.lines, [&](const LineCounts& line) {
                      return lineJson(line, prediction);
                  })}});
    return json;
}

Json launchJson(const ProgramLaunch& launch) {
    const auto sizes = [](const Size3& size) { return Json::array({size.x, size.y, size.z}); };
    Json predicted;
    if (const std::optional<LaunchPrediction>& model = launch.predicted) {
        predicted = {{"seconds", model->seconds},
                     {"limiter", nameOf(model->limiter)},
                     {"occupancy", model->demand.occupancy.fraction},
                     {"registers", model->registers},
                     {"spilledRegisters", model->spilledRegisters},
                     {"guessed", model->guessed}};
    }
    return {{"kernel", launch.kernel},
            {"groups", sizes(launch.grid.groups)},
            {"groupSize", sizes(launch.grid.groupSize)},
            {"groupsRun", launch.groupsRun},
            {"predicted", predicted}};
}

Json pointJson(const Point& point, const Roof& roof) {
    const Placement placement = place(point, roof);
    const auto ifTimed = [&](double value) { return point.seconds > 0 ? Json(value) : Json(); };
    return {{"label", point.label},
            {"operations", point.operations},
            {"bytes", point.bytes},
            {"intensity", placement.intensity},
            {"countedIntensity",
             point.trafficBytes > 0 ? Json(point.operations / point.trafficBytes) : Json()},
            {"computeSeconds", placement.computeSeconds},
            {"memorySeconds", placement.memorySeconds},
            {"leastSeconds", placement.leastSeconds},
            {"attainableGflops", placement.attainable},
            {"bound", placement.computeBound ? "compute" : "memory"},
            {"seconds", ifTimed(point.seconds)},
            {"gflops", ifTimed(placement.rate)},
            {"gigabytesPerSecond", ifTimed(placement.gigabytesPerSecond)},
            {"roofFraction", ifTimed(placement.fraction)},
            {"predicted", point.isPredicted()},
            {"limiter", point.isPredicted() ? Json(point.limiter) : Json()},
            {"note", placement.note}};
}

} // namespace

std::string courseJson(const Course& course, const Progress& progress) {
    const auto entry = [&](const Exercise& e) {
        const ExerciseProgress saved =
            progress.contains(e.id) ? progress.at(e.id) : ExerciseProgress{};
        return Json{
            {"id", e.id},
            {"unit", e.unit},
            {"title", e.title},
            {"maxScore", marks(e.rubric.maxScore())},
            {"weight", marks(e.weight)},
            {"folder", e.folder.string()},
            {"prerequisites", e.prerequisites},
            {"languages", e.hasKernels()
                              ? listOf(e.languages, [](Language l) { return Json(nameOf(l)); })
                              : Json::array()},
            {"state", nameOf(stateOf(e, progress))},
            {"score", marks(saved.score)},
            {"pendingScore", marks(saved.pendingScore)},
            {"bestScore", marks(saved.bestScore)},
            {"hintsShown", saved.hintsShown}};
    };
    const Exercise* next = nextExercise(course, progress);
    return dump({{"title", course.title},
                 {"version", course.version},
                 {"exercises", listOf(course.exercises, entry)},
                 {"next", next != nullptr ? Json(next->id) : Json()}});
}

std::string hintsJson(const Exercise& exercise, const std::vector<ShownHint>& shown) {
    Json hints = Json::array(), numbers = Json::array(), fits = Json::array();
    for (const ShownHint& hint : shown) {
        hints.push_back(exercise.hints[hint.index].text);
        numbers.push_back(hint.index + 1);
        fits.push_back(hint.fits ? Json(nameOf(*hint.fits)) : Json());
    }
    return dump({{"exercise", exercise.id},
                 {"hints", hints},
                 {"numbers", numbers},
                 {"fits", fits},
                 {"total", exercise.hints.size()}});
}

std::string packJson(const Course& course, const std::vector<Exercise>& exercises) {
    // So that the grader can tell a file that was never edited, even after the course has changed.
    const fs::path record = course.root / handoutRecord;
    const auto handedOut = handedOutHashes(fs::exists(record) ? readFile(record) : "", "files");
    Json starters = Json::object();
    Json packed = Json::array();
    for (const Exercise& e : exercises) {
        if (packed.empty() || packed.back()["id"] != e.id) {
            packed.push_back(Json{{"id", e.id}, {"files", Json::array()}});
        }
        for (const std::string& name : e.files) {
            packed.back()["files"].push_back(name);
            const auto hash = handedOut.find("exercises/" + e.unit + "/" + e.id + "/" + name);
            if (hash != handedOut.end()) {
                starters[e.id + "/" + name] = hash->second;
            }
        }
    }
    return dump({{"course", course.title},
                 {"courseVersion", course.version},
                 {"starters", starters},
                 {"exercises", packed}});
}

std::string devicesJson(const std::vector<DeviceFacts>& devices, std::size_t chosen) {
    return dump({{"devices", listOf(devices, [&](const DeviceFacts& d) {
                      const auto index = static_cast<std::size_t>(&d - devices.data());
                      return Json{{"index", index},
                                  {"chosen", index == chosen},
                                  {"name", d.name},
                                  {"kind", kindName(d.kind)},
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

std::string profileJson(const std::string& exercise, const Profile& profile,
                        const std::optional<Prediction>& prediction) {
    Json json{{"exercise", exercise}, {"case", profile.caseName}};
    json.update(countedJson(profile, prediction ? &*prediction : nullptr));
    if (prediction) {
        json["predicted"] = predictionJson(*prediction);
    }
    json.update({{"reuse", profile.reuse()},
                 {"registerReuse", profile.registerReuse()},
                 {"work", profile.workPerOperation()},
                 {"reloaded", profile.reloadedShare},
                 {"stores", profile.storedShare()}});
    return dump(json);
}

std::string programJson(const ProgramReport& report) {
    return dump({{"status", nameOf(report.verdict())},
                 {"programStatus", report.programStatus ? Json(*report.programStatus) : Json()},
                 {"findings", listOf(report.findings, findingJson)},
                 {"warnings", listOf(report.warnings, findingJson)},
                 {"gaps", report.gaps},
                 {"notes", report.notes},
                 {"sampled", report.sampled},
                 {"launches", listOf(report.launches, launchJson)},
                 {"predicted",
                  report.prediction.kernels.empty() ? Json() : predictionJson(report.prediction)},
                 {"profile", countedJson(report.profile, &report.prediction)}});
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
    const auto curveJson = [](const Line& line) {
        return Json{{"label", line.label}, {"points", line.points}};
    };
    return dump({{"bandwidths", listOf(figure.bandwidths,
                                       [&](const BandwidthPanel& panel) {
                                           return Json{{"title", panel.title},
                                                       {"axis", panel.axis},
                                                       {"lines", listOf(panel.lines, curveJson)}};
                                       })},
                 {"images", listOf(figure.images,
                                   [](const ImagePanel& p) {
                                       return Json{{"title", p.title},
                                                   {"rows", p.rows},
                                                   {"cols", p.cols},
                                                   {"values", p.values},
                                                   {"colors", p.colors},
                                                   {"differences", differencesJson(p.differences)}};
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

std::string gradingJson(const GradingSummary& summary) {
    return dump({{"layout", summary.layout},
                 {"folder", summary.folder},
                 {"submissions", summary.submissions},
                 {"judged", summary.judged},
                 {"review", summary.review},
                 {"notes", summary.notes},
                 {"changes", summary.changes},
                 {"unmatched", summary.unmatched},
                 {"settings", summary.settings}});
}

std::string changesJson(const FolderChanges& changes) {
    const auto conflict = [](const auto& files) {
        return Json{{"kept", files.first}, {"new", files.second}};
    };
    return dump({{"folder", changes.folder},
                 {"added", changes.added},
                 {"updated", changes.updated},
                 {"removed", changes.removed},
                 {"conflicts", listOf(changes.conflicts, conflict)},
                 {"warnings", changes.warnings}});
}

std::string writtenJson(const std::string& file) {
    return dump({{"file", file}});
}

std::string errorJson(const std::string& message) {
    return dump({{"error", message}});
}

std::optional<std::string> packedCourseVersion(const std::string& manifest) {
    const Json json = Json::parse(
        manifest, [](int depth, Json::parse_event_t, Json&) { return depth < 2; }, false);
    if (!json.contains("courseVersion") || !json["courseVersion"].is_string()) {
        return std::nullopt;
    }
    return json["courseVersion"].get<std::string>();
}

} // namespace gpulab
