/// @file
/// The OpenCL C++ bindings as the kit uses them: version 1.2, with exceptions.
#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120 ///< Unless it is set already.
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120 ///< Unless it is set already.
#endif
#if CL_HPP_TARGET_OPENCL_VERSION < 200 && !defined(CL_HPP_CL_1_2_DEFAULT_BUILD)
#define CL_HPP_CL_1_2_DEFAULT_BUILD ///< `cl::Program`'s constructors do not ask for OpenCL C 2.0.
#endif
#ifndef CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_ENABLE_EXCEPTIONS ///< A failed call throws `cl::Error`.
#endif

#include <CL/opencl.hpp>
