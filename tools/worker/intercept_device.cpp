// Oclgrind claims to be every type of device at once. Host code that picks its kernel by device
// needs one answer: a GPU, or the real device when the judge wants to see that choice too.
#include "worker/trace.h"

#include <cstring>

using namespace gpulab::worker;
using gpulab::DeviceKind;

// Weak, so that a lab about devices can put imaginary ones in its place.
[[gnu::weak]] cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size,
                                     void* value, size_t* sizeOut) {
    const Trace& trace = Trace::instance();
    if (trace.setup.pluginFile.empty()) {
        return GPULAB_REAL(clGetDeviceInfo)(device, name, size, value, sizeOut);
    }
    const auto facts =
        trace.setup.imitate.value_or(gpulab::DeviceFacts{.name = "Simulated GPU",
                                                         .vendor = "gpulab",
                                                         .kind = DeviceKind::DiscreteGpu,
                                                         .computeUnits = 2,
                                                         .floatWidth = 1});
    const auto answerBytes = [&](const void* bytes, std::size_t count) {
        if (value != nullptr && size < count) {
            return CL_INVALID_VALUE;
        }
        if (value != nullptr) {
            std::memcpy(value, bytes, count);
        }
        if (sizeOut != nullptr) {
            *sizeOut = count;
        }
        return CL_SUCCESS;
    };
    const auto answer = [&](auto number) { return answerBytes(&number, sizeof number); };
    const bool cpu = facts.kind == DeviceKind::Cpu;
    switch (name) {
    case CL_DEVICE_TYPE:
        return answer(static_cast<cl_device_type>(cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU));
    case CL_DEVICE_NAME:
        return answerBytes(facts.name.c_str(), facts.name.size() + 1);
    case CL_DEVICE_VENDOR:
        return answerBytes(facts.vendor.c_str(), facts.vendor.size() + 1);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer(facts.computeUnits);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
        return answer(facts.floatWidth);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return answer(static_cast<cl_bool>(facts.kind != DeviceKind::DiscreteGpu));
    case CL_DEVICE_LOCAL_MEM_TYPE:
        return answer(static_cast<cl_device_local_mem_type>(cpu ? CL_GLOBAL : CL_LOCAL));
    default:
        return GPULAB_REAL(clGetDeviceInfo)(device, name, size, value, sizeOut);
    }
}
