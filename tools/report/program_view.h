// What `gpulab run` prints.
#pragma once

#include "report/text.h"
#include "result/program_report.h"

namespace gpulab {

/// The findings, the counts beside the source, and last the verdict.
std::string programText(const ProgramReport& report, const Style& style);

} // namespace gpulab
