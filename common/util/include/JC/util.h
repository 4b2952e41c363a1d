/// @file
/// Helpers for a first OpenCL program: reading and building a kernel, timing it, and checking its
/// result. This header also brings in OpenCL's C++ bindings, set to throw `cl::Error` on failure.
#pragma once

#include <gpulab/opencl.h>

#include <JC/util/files.h>
#include <JC/util/kernels.h>
#include <JC/util/numbers.h>
#include <JC/util/status.h>
#include <JC/util/timer.h>
