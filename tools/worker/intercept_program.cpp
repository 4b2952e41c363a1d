// Programs and kernels: real file names in logs, forced options, and checked arguments.
#include "worker/query.h"
#include "worker/trace.h"

#include <gpulab/base/files.h>
#include <gpulab/base/kernel_source.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <algorithm>

using namespace gpulab;
using namespace gpulab::worker;

namespace {

/// Marks where a student's kernel file begins in a source that the host code loaded by itself.
std::string withFileNames(std::string source) {
    for (const std::string& file : Trace::instance().setup.kernelFiles) {
        const std::string directive = detail::lineDirective(file);
        try {
            std::string text = readFile(file);
            text.erase(text.find_last_not_of('\n') + 1);
            const std::size_t at = source.find(text);
            if (!text.empty() && at != source.npos && source.find(directive) == source.npos) {
                source.insert(at, "\n" + directive);
            }
        } catch (const std::runtime_error&) {
            continue; // The host code has left its folder. Lines will be counted from the top.
        }
    }
    return detail::withoutAmdPrintfPragma(std::move(source));
}

std::string buildLog(cl_program program) {
    cl_device_id device = nullptr;
    if (query<cl_uint>(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES) == 1) {
        device = query<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    }
    return detail::withFileLines(
        queryText(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG),
        queryText(clGetProgramInfo, program, CL_PROGRAM_SOURCE));
}

/// Runs clBuildProgram or clCompileProgram with the options that the judge needs.
cl_int compile(cl_program program, const char* options, auto call) {
    Trace& trace = Trace::instance();
    std::string asked = options != nullptr ? options : "";
    if (asked.ends_with(detail::argumentInfoOption)) { // Resources adds it too.
        asked.resize(asked.size() - std::strlen(detail::argumentInfoOption));
    }
    // The engine always knows the parameters, and names a kernel by the options that it was given.
    const std::string forced = asked + (trace.setup.onEngine ? "" : detail::argumentInfoOption);
    const auto began = std::chrono::steady_clock::now();
    const auto setBuilding = [&](bool building) {
        if (trace.status != nullptr) {
            trace.status->building = building ? 1 : 0;
        }
    };
    setBuilding(true);
    const cl_int status = call(forced.c_str());
    setBuilding(false);
    trace.noteSetup(began);
    const std::scoped_lock lock(trace.mutex);
    trace.builds[program] =
        protocol::buildOf(queryText(clGetProgramInfo, program, CL_PROGRAM_SOURCE), asked);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) {
        return trace.failed(protocol::failedBuild(status, buildLog(program)));
    }
    return trace.check(status, "clBuildProgram", "the options were '" + asked + "'");
}

cl_kernel_arg_address_qualifier addressSpaceOf(cl_kernel kernel, cl_uint index) {
    return query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index,
                                                  CL_KERNEL_ARG_ADDRESS_QUALIFIER);
}

} // namespace

protocol::ParameterFacts worker::parameterOf(cl_kernel kernel, cl_uint index) {
    return {queryText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), index,
            queryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME),
            queryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
            addressSpaceOf(kernel, index) == CL_KERNEL_ARG_ADDRESS_LOCAL};
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* errcode_ret) {
    std::string source;
    for (cl_uint i = 0; strings != nullptr && i < count && strings[i] != nullptr; ++i) {
        const bool counted = lengths != nullptr && lengths[i] > 0;
        source.append(strings[i], counted ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    }
    source = withFileNames(std::move(source));
    const char* text = source.c_str();
    return GPULAB_REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, void (*pfn_notify)(cl_program, void*), void* user_data) {
    return compile(program, options, [&](const char* forced) {
        return GPULAB_REAL(clBuildProgram)(program, num_devices, device_list, forced, pfn_notify,
                                           user_data);
    });
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                        const char* options, cl_uint num_input_headers,
                        const cl_program* input_headers, const char** header_include_names,
                        void (*pfn_notify)(cl_program, void*), void* user_data) {
    return compile(program, options, [&](const char* forced) {
        return GPULAB_REAL(clCompileProgram)(program, num_devices, device_list, forced,
                                             num_input_headers, input_headers, header_include_names,
                                             pfn_notify, user_data);
    });
}

cl_kernel clCreateKernel(cl_program program, const char* kernel_name, cl_int* errcode_ret) {
    Trace& trace = Trace::instance();
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = GPULAB_REAL(clCreateKernel)(program, kernel_name, &status);
    if (errcode_ret != nullptr) {
        *errcode_ret = status;
    }
    if (status == CL_INVALID_KERNEL_NAME) {
        trace.failed(protocol::unknownKernel(
            kernel_name, queryText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)));
    } else if (trace.check(status, "clCreateKernel") == CL_SUCCESS) {
        const std::scoped_lock lock(trace.mutex);
        trace.kernelArguments.erase(kernel); // A released kernel may have had this address.
    }
    return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void* arg_value) {
    Trace& trace = Trace::instance();
    const auto count = query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    if (kernel != nullptr && arg_index >= count) {
        return trace.refuse(protocol::unknownArgument(
            queryText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), arg_index, count));
    }
    const protocol::ParameterFacts parameter = parameterOf(kernel, arg_index);
    if (auto fault = protocol::checkArgument(parameter, arg_size, arg_value)) {
        return trace.refuse(std::move(*fault));
    }
    cl_mem buffer = nullptr;
    if (parameter.type.ends_with('*') && arg_value != nullptr) {
        buffer = *static_cast<const cl_mem*>(arg_value);
    }
    if (buffer != nullptr && addressSpaceOf(kernel, arg_index) == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
        const auto bytes = query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
        if (bytes > protocol::promisedConstantBytes) {
            return trace.refuse(protocol::largeConstant(parameter, bytes));
        }
    }
    const cl_int status = GPULAB_REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
    if (status != CL_SUCCESS) {
        return trace.check(status, "clSetKernelArg",
                           fmt::format("{} was given {} bytes", parameter.subject(), arg_size));
    }
    const std::scoped_lock lock(trace.mutex);
    const auto known = trace.buffers.find(buffer);
    trace.kernelArguments[kernel].resize(count);
    trace.kernelArguments[kernel][arg_index] = {true, known != trace.buffers.end() ? known->second
                                                                                   : nullptr};
    return status;
}
