// Finds the macros by which a kernel's text may differ between the real device and the engine.
#pragma once

#include "backends/kit.h"
#include "backends/run_options.h"
#include "course/submission.h"

#include <set>

namespace gpulab {

/// The names that the files' `#if`s and their like test, directly or through a macro of their own,
/// and that a driver's compiler may define.
std::set<std::string> testedMacros(const Submission& submission);

/// Options such as "-DNAME=1" and "-UNAME" that make `names` for the engine what they are on the
/// device. It is empty if they are sure to be alike already.
/// @throws MachineError if the device does not answer.
std::vector<std::string> macrosOfDevice(const Kit& kit, const RunOptions& run,
                                        const std::set<std::string>& names);

} // namespace gpulab
