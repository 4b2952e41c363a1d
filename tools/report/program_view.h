// What `gpulab run` prints.
#pragma once

#include "report/text.h"
#include "result/program_report.h"

namespace gpulab {

/// The findings, the counts beside the source, and last the verdict.
std::string programText(const ProgramReport& report, const Style& style);

/// What was found, in a few words.
std::string programSummary(const ProgramReport& report);

std::string programPredictionText(const Prediction& prediction);

} // namespace gpulab
