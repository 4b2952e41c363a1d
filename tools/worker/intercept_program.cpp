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
    return queryText(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

/// Runs clBuildProgram or clCompileProgram with the options that the judge needs.
cl_int compile(cl_program program, const char* options, auto call) {
    Trace& trace = Trace::instance();
    std::string asked = options != nullptr ? options : "";
    if (asked.ends_with(detail::argumentInfoOption)) { // Resources adds it too.
        asked.resize(asked.size() - std::strlen(detail::argumentInfoOption));
    }
    // Optimised, Oclgrind refuses right kernels, loses line numbers and misses faults.
    const std::string forced =
        asked + detail::argumentInfoOption + (trace.simulator != nullptr ? " -cl-opt-disable" : "");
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
    trace.buildOptions[program] = asked;
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) {
        return trace.fail(status, {.kind = FindingKind::CompileError,
                                   .detail = buildLog(program).substr(0, 1 << 16)});
    }
    return trace.check(status, "clBuildProgram", "the options were '" + asked + "'");
}

struct Parameter {
    std::string kernel, name, type;
    cl_kernel_arg_address_qualifier space;
};

Parameter parameterOf(cl_kernel kernel, cl_uint index) {
    return {queryText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME),
            queryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME),
            queryText(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME),
            query<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index,
                                                   CL_KERNEL_ARG_ADDRESS_QUALIFIER)};
}

/// What is wrong with an argument, if anything. Some drivers check none of this.
std::optional<std::string> argumentProblem(const Parameter& parameter, std::size_t size,
                                           const void* value) {
    if (parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        if (value != nullptr || size == 0) {
            return "is local memory, which takes a size and no data: pass cl::Local(bytes)";
        }
    } else if (parameter.type.ends_with('*')) {
        if (size != sizeof(cl_mem)) {
            return fmt::format("takes a buffer, but the host passed a value of {} bytes", size);
        }
    } else if (const std::size_t wanted = detail::sizeOfKernelType(parameter.type);
               wanted != 0 && wanted != size) {
        return fmt::format(
            "has {} bytes, but the host passed {}. Pass a cl_{}{}", wanted, size, parameter.type,
            parameter.type.ends_with('3') ? ", which is as large as four elements" : "");
    }
    return std::nullopt;
}

std::optional<std::string> constantProblem(const Parameter& parameter, const void* value) {
    constexpr std::size_t promised = 64 << 10;
    if (parameter.space != CL_KERNEL_ARG_ADDRESS_CONSTANT || value == nullptr) {
        return std::nullopt;
    }
    const auto bytes =
        query<std::size_t>(clGetMemObjectInfo, *static_cast<const cl_mem*>(value), CL_MEM_SIZE);
    if (bytes <= promised) {
        return std::nullopt;
    }
    return fmt::format("is in constant memory and has {} bytes, but OpenCL promises only {}", bytes,
                       promised);
}

/// Each work-item takes the place of its mirror image, so that they run in the opposite order.
constexpr const char* mirror = "#define get_local_id(d) (get_local_size(d) - 1 - get_local_id(d))\n"
                               "#define get_group_id(d) (get_num_groups(d) - 1 - get_group_id(d))\n"
                               "#define get_global_id(d) (2 * get_global_offset(d) + "
                               "get_global_size(d) - 1 - get_global_id(d))\n#line 1\n";

} // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* errcode_ret) {
    std::string source;
    for (cl_uint i = 0; strings != nullptr && i < count && strings[i] != nullptr; ++i) {
        const bool counted = lengths != nullptr && lengths[i] > 0;
        source.append(strings[i], counted ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    }
    source = (Trace::instance().setup.mirrored ? mirror : "") + withFileNames(std::move(source));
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
        const std::string names = queryText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
        trace.fail(
            status,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("the host asks for a kernel '{}', but the program has {}",
                                    kernel_name, names.empty() ? "none" : "only: " + names),
             .advice = "The names must match exactly, and the function must be marked "
                       "`kernel`."});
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
        return trace.fail(
            CL_INVALID_ARG_INDEX,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format(
                 "the host sets argument {} of kernel '{}', which has {}, "
                 "counted from 0 (CL_INVALID_ARG_INDEX)",
                 arg_index, queryText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), count)});
    }
    const Parameter parameter = parameterOf(kernel, arg_index);
    const std::string subject = fmt::format("argument {} of kernel '{}', `{} {}`,", arg_index,
                                            parameter.kernel, parameter.type, parameter.name);
    if (const auto problem = argumentProblem(parameter, arg_size, arg_value)) {
        return trace.fail(CL_INVALID_ARG_SIZE,
                          {.kind = FindingKind::BadLaunch,
                           .message = subject + " " + *problem + " (CL_INVALID_ARG_SIZE)"});
    }
    if (const auto problem = constantProblem(parameter, arg_value)) {
        return trace.fail(CL_OUT_OF_RESOURCES,
                          {.kind = FindingKind::BadLaunch,
                           .message = subject + " " + *problem,
                           .advice = "A CPU allows more, but many GPUs do not. Constant memory is "
                                     "for small tables: make this one `global const`."});
    }
    KernelArgument argument{.set = true};
    const bool buffer = parameter.type.ends_with('*') && arg_value != nullptr;
    if (buffer && trace.simulator != nullptr && *static_cast<const cl_mem*>(arg_value) != nullptr) {
        argument.bufferBytes = query<std::size_t>(
            clGetMemObjectInfo, *static_cast<const cl_mem*>(arg_value), CL_MEM_SIZE);
    }
    const cl_int status = GPULAB_REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
    if (status == CL_SUCCESS) {
        const std::scoped_lock lock(trace.mutex);
        trace.kernelArguments[kernel].resize(count);
        trace.kernelArguments[kernel][arg_index] = argument;
    }
    return trace.check(status, "clSetKernelArg",
                       fmt::format("{} was given {} bytes", subject, arg_size));
}
