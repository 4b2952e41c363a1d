#include "roofline/roof_file.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <nlohmann/json.hpp>

namespace gpulab {

using Json = nlohmann::ordered_json;

std::string roofToJson(const Roof& roof) {
    Json list = Json::array();
    for (const Ceiling& ceiling : roof.ceilings) {
        list.push_back({{"id", ceiling.id},
                        {"label", ceiling.label},
                        {"kind", ceiling.kind == CeilingKind::Compute ? "compute" : "bandwidth"},
                        {"rate", ceiling.rate},
                        {"method", ceiling.method}});
    }
    const Json document{{"format", 1},
                        {"name", roof.name},
                        {"driver", roof.driver},
                        {"peakGflops", roof.peak()},
                        {"bandwidthGBs", roof.bandwidth()},
                        {"ridge", roof.ridge()},
                        {"ceilings", list},
                        {"notes", roof.notes}};
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Roof readRoof(const std::filesystem::path& file) {
    try {
        const Json document = Json::parse(decodeText(readFile(file)));
        if (document.at("format") != 1) {
            throw std::runtime_error("its format is not 1, so it may need a newer gpulab");
        }
        Roof roof{.name = document.at("name"),
                  .driver = document.value("driver", ""),
                  .notes = document.value("notes", std::vector<std::string>())};
        for (const Json& entry : document.at("ceilings")) {
            const Ceiling ceiling{entry.at("id"), entry.at("label"),
                                  entry.at("kind") == "compute" ? CeilingKind::Compute
                                                                : CeilingKind::Bandwidth,
                                  entry.at("rate"), entry.value("method", "")};
            if (!(ceiling.rate >= 1e-3 && ceiling.rate <= 1e9)) {
                throw std::runtime_error("the rate of " + ceiling.id + " is not from 0.001 to 1e9");
            }
            roof.ceilings.push_back(ceiling);
        }
        if (roof.find(ceilings::fp32) == nullptr || roof.find(ceilings::memory) == nullptr) {
            throw std::runtime_error("it lacks the ceiling fp32-fma or memory");
        }
        return roof;
    } catch (const std::exception& error) {
        throw UsageError(file.string() + " is not a saved roof: " + error.what() +
                         ". `gpulab roofline --out FILE.json` saves one.");
    }
}

} // namespace gpulab
