// What a page shows beside a verdict: the step-through, the source with its counts, and the
// roofline. `grade` stores it, since a result does not have what it is made from.
#pragma once

#include "judge/judge.h"
#include "report/json_document.h"
#include "result/program_report.h"

namespace gpulab {

/// For RunOptions::traceWeight. The first makes up to 3 MB. A student's feedback has a trace for
/// each exercise of the term.
constexpr std::uint32_t pageTraceWeight = 48'000, feedbackTraceWeight = 6'000;

/// `options` are those that it was judged with.
Json detailsOf(const Kit& kit, const Judgement& judgement, const Submission& submission,
               const JudgeOptions& options);

Json detailsOf(const ProgramReport& report, const Gpu& gpu);

} // namespace gpulab
