/// @file
/// Building and timing kernels. Include <JC/util.h> to use these.
#pragma once

#include <JC/util/files.h>
#include <gpulab/base/kernel_source.h>
#include <gpulab/opencl.h>

#include <iostream>
#include <string>
#include <vector>

namespace jc {

/// Builds the OpenCL C source in `fileName` for `devices`, with the compiler's `options`.
/// @throws cl::Error if the build fails, after printing the log, with the real file name and
///         lines, to standard error.
/// @throws std::runtime_error if the file cannot be read.
inline cl::Program buildProgram(const std::string& fileName, const cl::Context& context,
                                const std::vector<cl::Device>& devices,
                                const std::string& options = "") {
    // This accepts the file however an editor has saved it, and puts its name into the log.
    const std::string source = gpulab::detail::kernelSource(fileName, fileToString(fileName));
    cl::Program program(context, source);
    try {
        program.build(devices, options.c_str());
    } catch (const cl::Error&) {
        for (const cl::Device& device : devices) {
            std::cerr << fileName << " did not build for " << device.getInfo<CL_DEVICE_NAME>()
                      << ":\n"
                      << gpulab::detail::withFileLines(
                             program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device),
                             program.getInfo<CL_PROGRAM_SOURCE>())
                      << '\n';
        }
        throw;
    }
    return program;
}

/// Builds `fileName` for one device. See the overload for several.
inline cl::Program buildProgram(const std::string& fileName, const cl::Context& context,
                                const cl::Device& device, const std::string& options = "") {
    return buildProgram(fileName, context, std::vector<cl::Device>{device}, options);
}

/// Launches `kernel`, waits for it and returns its time on the device in nanoseconds.
/// @throws cl::Error if the launch fails, or, before launching, if `queue` does not profile.
inline cl_ulong runAndTimeKernel(const cl::Kernel& kernel, const cl::CommandQueue& queue,
                                 const cl::NDRange& global,
                                 const cl::NDRange& local = cl::NullRange) {
    if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) == 0) {
        throw cl::Error(CL_PROFILING_INFO_NOT_AVAILABLE,
                        "jc::runAndTimeKernel needs a queue with profiling: create it with "
                        "CL_QUEUE_PROFILING_ENABLE");
    }
    cl::Event event; // The device records in it when the kernel starts and ends.
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, &event);
    event.wait();
    return event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
           event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
}

} // namespace jc
