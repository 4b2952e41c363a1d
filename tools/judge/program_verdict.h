// Decides what the run of a program shows. These functions are pure.
#pragma once

#include "protocol/engine_control.h"
#include "result/program_report.h"

#include <gpulab/base/process.h>

namespace gpulab {

struct ProgramEvidence {
    GpuModel model;
    Language language = Language::OpenCl;
    bool sampled = false;
    ProcessResult outcome;
    protocol::control::CaseReport seen; ///< Its faults' findings have their lines already.
};

/// Whether a signal from outside ended it, and no fault of its own.
bool wasStopped(const ProcessResult& outcome);

/// All of the report but the text of its lines.
ProgramReport decideProgram(const ProgramEvidence& evidence);

} // namespace gpulab
