#include "page/details.h"

#include "judge/figure.h"
#include "judge/roofs.h"
#include "page/listing.h"
#include "page/template.h"
#include "page/trace_json.h"
#include "report/chart.h"
#include "result/units.h"
#include "result/vocabulary.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

namespace gpulab {
namespace {

std::string countsNote(const Profile& profile) {
    const GpuModel& model = profile.model;
    return fmt::format("The counts are {}{}. A request is one load or store by a warp of {}. Its "
                       "sectors of {} bytes, or its passes over {} banks, stand beside the least "
                       "that would do, and ! marks twice that or more.",
                       profile.wholeCase ? "scaled up from a sample of the optimised code"
                                         : "those of the code as it is written",
                       profile.caseName.empty() ? "" : ", on case " + profile.caseName,
                       model.warpWidth, model.sectorBytes, model.banks);
}

Json sourceDetails(const std::map<std::string, std::string>& sources, const Profile& profile,
                   const Prediction& prediction, const std::optional<GroupTrace>& trace,
                   Language language) {
    Json listings = listingsOf(sources, profile, prediction, trace ? &*trace : nullptr);
    return {{"trace", trace ? traceJson(*trace, language) : ""},
            {"hasListings", !listings.empty()},
            {"listings", std::move(listings)},
            {"countsNote", profile.lines.empty() ? "Nothing was counted." : countsNote(profile)},
            {"localMemory", inWordsOf(language, "Local memory")},
            {"rooflines", Json::array()}};
}

void addRoofline(const Roof& roof, const Point& point, Json& details) {
    const std::string title =
        (point.isPredicted() ? "Predicted on the " : "Measured on ") + roof.name;
    const Placement placement = place(point, roof);
    try {
        details["rooflines"].push_back(
            {{"picture", svgDataUrl(chartPicture({title, {roof}, {point}}, PictureFormat::Svg))},
             {"description",
              fmt::format("{}: {} reaches {}% of the roof, whose {} is the nearer limit.", title,
                          point.label, roughly(100 * placement.fraction),
                          placement.computeBound ? "arithmetic" : "bandwidth")}});
    } catch (const MachineError& error) {
        details["whyNoRoofline"] = error.what();
    }
}

std::optional<Gpu> gpuOf(const Prediction& prediction, const JudgeOptions& options) {
    if (options.gpu) {
        return options.gpu;
    }
    const auto found = std::ranges::find(allGpus(), prediction.gpu, &Gpu::name);
    return found != allGpus().end() ? std::optional(*found) : std::nullopt;
}

} // namespace

Json detailsOf(const Kit& kit, const Judgement& judgement, const Submission& submission,
               const JudgeOptions& options) {
    const Result& result = judgement.result;
    const Prediction prediction = result.predicted.value_or(Prediction());
    Json details = sourceDetails(submission.files, judgement.profile.value_or(Profile()),
                                 prediction, judgement.trace, result.language);
    if (const std::optional<Gpu> gpu =
            result.predicted ? gpuOf(prediction, options) : std::nullopt) {
        const Roof roof = nominalRoof(*gpu);
        addRoofline(roof, pointOf(result.exercise, prediction, result.language, roof), details);
    }
    const fs::path roofs = options.roofs.value_or(kit.roofs());
    if (const auto roof = result.measured ? storedRoof(roofs, result.device) : std::nullopt) {
        addRoofline(*roof, pointOf(result.exercise, result, *roof), details);
    }
    if (!result.predicted && !result.measured && result.passed(Stage::Build) &&
        result.find(Stage::Correctness) != nullptr && !result.passed(Stage::Correctness)) {
        details["whyNoRoofline"] = "an answer gets its place on it once it is right.";
    }
    return details;
}

Json detailsOf(const ProgramReport& report, const Gpu& gpu) {
    const Profile& profile = report.profile;
    Json details =
        sourceDetails(report.sources, profile, report.prediction, report.trace, profile.language);
    // With no job to go by, the work is what was counted, for the traffic that was predicted.
    Prediction kernels = report.prediction;
    const Counts total = profile.total();
    const double countedBytes = static_cast<double>(total.global.cost) * profile.model.sectorBytes;
    if (!kernels.kernels.empty() && countedBytes > 0 && kernels.trafficBytes > 0) {
        kernels.seconds = 0;
        for (const KernelTime& kernel : kernels.kernels) {
            kernels.seconds += kernel.seconds;
        }
        kernels.bytes = kernels.dramBytes > 0 ? kernels.dramBytes : kernels.trafficBytes;
        kernels.operations = static_cast<double>(total.floatOperations) *
                             (report.sampled ? kernels.trafficBytes / countedBytes : 1);
        kernels.alone[Resource::Transfers] = 0;
        const Roof roof = nominalRoof(gpu);
        addRoofline(roof, pointOf("this program", kernels, profile.language, roof), details);
    }
    return details;
}

} // namespace gpulab
