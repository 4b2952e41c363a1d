// What the files that write JSON share.
#pragma once

#include "result/finding.h"
#include "result/prediction.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace gpulab {

using Json = nlohmann::ordered_json;

/// With the format's version first.
inline std::string dump(const Json& members) {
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

Json findingJson(const Finding& finding);
Json predictionJson(const Prediction& prediction);

/// Of an exercise's. Its lines are not kept.
Prediction predictionFrom(const Json& json);

/// Whole marks are written as integers.
inline Json marks(double points) {
    return points == std::floor(points) ? Json(static_cast<std::int64_t>(points)) : Json(points);
}

} // namespace gpulab
