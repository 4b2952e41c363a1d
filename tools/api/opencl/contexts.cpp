// Contexts. Each holds the one device.
#include "api/opencl/objects.h"

#include <set>

namespace gpulab::opencl {
namespace {

using ContextCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_context makeContext(const cl_context_properties* properties, ContextCallback callback,
                       const void* data) {
    require(callback != nullptr || data == nullptr, CL_INVALID_VALUE,
            "there is user data, but no callback");
    const auto context = std::make_shared<Context>();
    std::set<cl_context_properties> seen;
    for (; properties != nullptr && properties[0] != 0; properties += 2) {
        const bool known =
            properties[0] == CL_CONTEXT_PLATFORM || properties[0] == CL_CONTEXT_INTEROP_USER_SYNC;
        require(known && seen.insert(properties[0]).second, CL_INVALID_PROPERTY,
                "a property is unknown, or is given twice");
        require(properties[0] != CL_CONTEXT_PLATFORM ||
                    properties[1] == reinterpret_cast<cl_context_properties>(thePlatform()),
                CL_INVALID_PLATFORM);
        context->properties.insert(context->properties.end(), properties, properties + 2);
    }
    if (properties != nullptr) {
        context->properties.push_back(0);
    }
    return publish(context);
}

cl_context createContext(const cl_context_properties* properties, cl_uint count,
                         const cl_device_id* devices, ContextCallback callback, void* data) {
    require(count > 0, CL_INVALID_VALUE, "the list of devices is empty");
    checkDevices(count, devices);
    return makeContext(properties, callback, data);
}

cl_context createContextFromType(const cl_context_properties* properties, cl_device_type type,
                                 ContextCallback callback, void* data) {
    checkDeviceType(type);
    return makeContext(properties, callback, data);
}

Answer contextInfo(cl_context handle, cl_context_info name) {
    const auto context = objectOf<Context>(handle);
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return answer<cl_uint>(context->references());
    case CL_CONTEXT_NUM_DEVICES:
        return answer<cl_uint>(1);
    case CL_CONTEXT_DEVICES:
        return answer<cl_device_id>(theDevice());
    case CL_CONTEXT_PROPERTIES:
        return answerList(context->properties);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

} // namespace

void addContextCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateContext, createContext);
    GPULAB_ENTRY(clCreateContextFromType, createContextFromType);
    GPULAB_ENTRY(clGetContextInfo, contextInfo);
    GPULAB_ENTRY(clRetainContext, retainObject<Context>);
    GPULAB_ENTRY(clReleaseContext, releaseObject<Context>);
}

} // namespace gpulab::opencl
