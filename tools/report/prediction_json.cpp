// A Prediction as JSON, and back.
#include "report/json_document.h"

namespace gpulab {
namespace {

Json kernelJson(const KernelTime& kernel) {
    return {{"name", kernel.name},
            {"launches", kernel.launches},
            {"seconds", kernel.seconds},
            {"groupSize", kernel.groupSize},
            {"localBytes", kernel.localBytes},
            {"registers", kernel.registers},
            {"spilledRegisters", kernel.spilledRegisters},
            {"occupancy", kernel.occupancy.fraction},
            {"residentGroups", kernel.occupancy.groups},
            {"occupancyLimit", nameOf(kernel.occupancy.limit)}};
}

KernelTime kernelFrom(const Json& json) {
    KernelTime kernel{.name = json.at("name"),
                      .launches = json.at("launches"),
                      .seconds = json.at("seconds"),
                      .groupSize = json.at("groupSize"),
                      .localBytes = json.at("localBytes"),
                      .registers = json.at("registers"),
                      .spilledRegisters = json.at("spilledRegisters"),
                      .occupancy = {json.at("residentGroups"), json.at("occupancy")}};
    for (int i = 0; i <= static_cast<int>(OccupancyLimit::Grid); ++i) {
        if (const auto limit = static_cast<OccupancyLimit>(i);
            json.at("occupancyLimit").get<std::string>() == nameOf(limit)) {
            kernel.occupancy.limit = limit;
        }
    }
    return kernel;
}

} // namespace

Json predictionJson(const Prediction& prediction) {
    Json alone = Json::object();
    for (std::size_t i = 0; i < resourceCount; ++i) {
        alone[std::string(nameOf(static_cast<Resource>(i)))] = prediction.alone.seconds.at(i);
    }
    Json json{{"gpu", prediction.gpu}, {"seconds", prediction.seconds}};
    if (!prediction.caseName.empty()) {
        json.update({{"case", prediction.caseName},
                     {"operations", prediction.operations},
                     {"bytes", prediction.bytes},
                     {"integerWork", prediction.integerWork},
                     {"roofFraction", prediction.roofFraction}});
    }
    json.update({{"limiter", nameOf(prediction.alone.limiter())},
                 {"secondsAlone", alone},
                 {"trafficBytes", prediction.trafficBytes},
                 {"dramBytes", prediction.dramBytes},
                 {"guessed", prediction.guessed},
                 {"medianError", modelErrorPercent / 100},
                 {"kernels", listOf(prediction.kernels, kernelJson)}});
    return json;
}

Prediction predictionFrom(const Json& json) {
    Prediction prediction{.gpu = json.at("gpu"),
                          .seconds = json.at("seconds"),
                          .trafficBytes = json.at("trafficBytes"),
                          .dramBytes = json.at("dramBytes"),
                          .guessed = json.at("guessed"),
                          .caseName = json.at("case"),
                          .operations = json.at("operations"),
                          .bytes = json.at("bytes"),
                          .integerWork = json.at("integerWork"),
                          .roofFraction = json.at("roofFraction")};
    if (!(prediction.seconds > 0 && prediction.bytes > 0 && prediction.operations >= 0)) {
        throw std::runtime_error("its predicted seconds and bytes must be positive");
    }
    for (std::size_t i = 0; i < resourceCount; ++i) {
        prediction.alone.seconds.at(i) =
            json.at("secondsAlone").value(std::string(nameOf(static_cast<Resource>(i))), 0.0);
    }
    for (const Json& kernel : json.at("kernels")) {
        prediction.kernels.push_back(kernelFrom(kernel));
    }
    return prediction;
}

} // namespace gpulab
