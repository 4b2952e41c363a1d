// The words for an OpenCL call that fails. The worker uses them on a real device and the engine's
// driver on the engine, so that a mistake reads the same on both.
#pragma once

#include "result/finding.h"

#include <JC/util/status.h>
#include <gpulab/base/kernel_source.h>
#include <gpulab/detail/launch_rules.h>

#include <CL/cl.h>
#include <fmt/format.h>

namespace gpulab::protocol {

struct CallFault {
    cl_int status = CL_SUCCESS;
    Finding finding;
};

inline CallFault failedCall(cl_int status, std::string_view function, std::string_view cause) {
    const bool memory =
        status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
    return {
        status,
        {.kind = memory ? FindingKind::ResourceLimit : FindingKind::ApiMisuse,
         .message = fmt::format("{} failed with {} ({}){}{}", function, jc::readableStatus(status),
                                status, cause.empty() ? "" : ": ", cause),
         .advice = "The call did nothing, so what depends on it cannot work."}};
}

inline std::string rangeCause(std::size_t offset, std::size_t bytes, std::size_t bufferBytes) {
    return fmt::format("it asks for {} bytes at offset {} of a buffer of {} bytes (sizes and "
                       "offsets count bytes, not elements)",
                       bytes, offset, bufferBytes);
}

inline CallFault failedBuild(cl_int status, const std::string& log) {
    return {status, {.kind = FindingKind::CompileError, .detail = log.substr(0, 1 << 16)}};
}

/// `names` are those of the program's kernels.
inline CallFault unknownKernel(std::string_view asked, const std::string& names) {
    return {CL_INVALID_KERNEL_NAME,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("the host asks for a kernel '{}', but the program has {}",
                                    asked, names.empty() ? "none" : "only: " + names),
             .advice = "The names must match exactly, and the function must be marked `kernel`."}};
}

inline CallFault unknownArgument(std::string_view kernel, cl_uint index, std::size_t count) {
    return {CL_INVALID_ARG_INDEX,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("the host sets argument {} of kernel '{}', which has {}, "
                                    "counted from 0 (CL_INVALID_ARG_INDEX)",
                                    index, kernel, count)}};
}

/// A kernel's parameter, as far as clGetKernelArgInfo tells.
struct ParameterFacts {
    std::string kernel;
    cl_uint index = 0;
    std::string name, type;
    bool local = false;

    std::string subject() const {
        return fmt::format("argument {} of kernel '{}', `{} {}`,", index, kernel, type, name);
    }

    CallFault refuse(cl_int status, std::string_view problem, std::string advice = "") const {
        return {
            status,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("{} {} ({})", subject(), problem, jc::readableStatus(status)),
             .advice = std::move(advice)}};
    }
};

/// Some drivers check none of this.
inline std::optional<CallFault> checkArgument(const ParameterFacts& parameter, std::size_t size,
                                              const void* value) {
    if (parameter.local) {
        if (value != nullptr || size == 0) {
            return parameter.refuse(
                size == 0 ? CL_INVALID_ARG_SIZE : CL_INVALID_ARG_VALUE,
                "is local memory, which takes a size and no data: pass cl::Local(bytes)");
        }
    } else if (parameter.type.ends_with('*')) {
        if (size != sizeof(cl_mem)) {
            return parameter.refuse(
                CL_INVALID_ARG_SIZE,
                fmt::format("takes a buffer, but the host passed a value of {} bytes", size));
        }
    } else if (const std::size_t wanted = detail::sizeOfKernelType(parameter.type);
               wanted != 0 && wanted != size) {
        return parameter.refuse(CL_INVALID_ARG_SIZE,
                                fmt::format("has {} bytes, but the host passed {}. Pass a cl_{}{}",
                                            wanted, size, parameter.type,
                                            parameter.type.ends_with('3')
                                                ? ", which is as large as four elements"
                                                : ""));
    }
    return std::nullopt;
}

constexpr std::size_t promisedConstantBytes = 64 << 10;

inline CallFault largeConstant(const ParameterFacts& parameter, std::size_t bytes) {
    return {CL_OUT_OF_RESOURCES,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("{} is in constant memory and has {} bytes, but OpenCL "
                                    "promises only {}",
                                    parameter.subject(), bytes, promisedConstantBytes),
             .advice = "A CPU allows more, but many GPUs do not. Constant memory is for small "
                       "tables: make this one `global const`."}};
}

inline detail::BrokenRule unsetArgument(cl_uint index, std::string_view name) {
    return {CL_INVALID_KERNEL_ARGS, fmt::format("argument {}, `{}`, was never set", index, name)};
}

/// `object` is "a buffer", "an image" or "a sampler".
inline CallFault releasedArgument(const ParameterFacts& parameter, std::string_view object) {
    return {CL_INVALID_KERNEL_ARGS,
            {.kind = FindingKind::ApiMisuse,
             .message = fmt::format("{} is {} that the host has released since it set the argument",
                                    parameter.subject(), object),
             .advice = "A kernel does not keep its arguments alive, and a temporary cl::Buffer is "
                       "released at its semicolon. Keep it in a variable until the launch."}};
}

inline CallFault refusedLaunch(std::string_view kernel, const detail::BrokenRule& rule,
                               bool onEngine) {
    return {rule.status,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("kernel '{}' cannot be launched{}: {} ({}, {})", kernel,
                                    onEngine ? " on a GPU" : "", rule.explanation,
                                    jc::readableStatus(rule.status), rule.status)}};
}

} // namespace gpulab::protocol
