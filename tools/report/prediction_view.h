// Predicted times for a terminal.
#pragma once

#include "report/text.h"
#include "result/prediction.h"

namespace gpulab {

/// The time, the rate, the share of the roof, the limiter, and the change from `earlierSeconds`.
std::string predictionText(const Prediction& prediction, Language language,
                           std::optional<double> earlierSeconds);

/// Says that it is no measurement, and how far it may be off.
std::string predictionCaveat(const Prediction& prediction);

/// Each kernel with its registers and occupancy, and the time that each resource alone would take.
std::string predictionDetail(const Prediction& prediction, Language language, const Style& style);

} // namespace gpulab
