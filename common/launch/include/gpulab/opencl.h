/// @file
/// The OpenCL C++ bindings as the kit uses them: version 1.2, with exceptions.
#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120 ///< Unless it is set already.
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120 ///< Unless it is set already.
#endif
#ifndef CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_ENABLE_EXCEPTIONS ///< A failed call throws `cl::Error`.
#endif

#include <CL/opencl.hpp>
