/// @file
/// The course utilities. They are header-only and build as C++11 or later.
#pragma once

// Programs that reach OpenCL through this header expect the dialect of <CL/cl.hpp>.
#include <CL/cl.hpp>

#include <JC/detail/arguments.h>
#include <JC/detail/kernels.h>
#include <JC/detail/numbers.h>
#include <JC/detail/source_text.h>
#include <JC/detail/status.h>
#include <JC/detail/timer.h>
