// A machine with imaginary platforms and devices. These definitions take the place of the OpenCL
// loader's, and pass a call on to it unless it is about that machine.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

namespace imaginary {

inline bool on = false;
inline cl_device_id realDevice = nullptr;
inline std::vector<std::string> platforms; ///< A handle is the address of one of these.
inline std::vector<DeviceInfo> devices;    ///< Likewise.

template <typename T>
const T* among(const std::vector<T>& all, const void* handle) {
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const T& one) { return &one == handle; });
    return found != all.end() ? &*found : nullptr;
}

template <typename Function>
Function* real(Function& /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <typename Handle>
cl_int list(const std::vector<Handle>& handles, cl_uint room, Handle* out, cl_uint* count) {
    std::copy_n(handles.begin(), out != nullptr ? std::min<std::size_t>(room, handles.size()) : 0,
                out);
    if (count != nullptr) {
        *count = static_cast<cl_uint>(handles.size());
    }
    return handles.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

struct Answer {
    std::size_t room;
    void* out;
    std::size_t* size;

    cl_int bytes(const void* data, std::size_t count) const {
        if (out != nullptr && room < count) {
            return CL_INVALID_VALUE;
        }
        if (out != nullptr) {
            std::memcpy(out, data, count);
        }
        if (size != nullptr) {
            *size = count;
        }
        return CL_SUCCESS;
    }
    cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
    cl_int number(auto value) const { return bytes(&value, sizeof(decltype(value))); }
};

} // namespace imaginary

// NOLINTBEGIN(misc-definitions-in-headers): a student's program is one translation unit

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* out, cl_uint* count) {
    if (!imaginary::on) {
        return imaginary::real(clGetPlatformIDs, __func__)(room, out, count);
    }
    std::vector<cl_platform_id> handles(imaginary::platforms.size());
    for (std::size_t i = 0; i < handles.size(); ++i) {
        handles[i] = reinterpret_cast<cl_platform_id>(&imaginary::platforms[i]);
    }
    return imaginary::list(handles, room, out, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* out,
                         size_t* size) {
    const std::string* name = imaginary::among(imaginary::platforms, platform);
    if (name == nullptr) {
        return imaginary::real(clGetPlatformInfo, __func__)(platform, query, room, out, size);
    }
    return imaginary::Answer{room, out, size}.text(
        query == CL_PLATFORM_NAME ? *name : "OpenCL 1.2 imaginary");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type types, cl_uint room,
                      cl_device_id* out, cl_uint* count) {
    const std::string* name = imaginary::among(imaginary::platforms, platform);
    if (name == nullptr) {
        return imaginary::real(clGetDeviceIDs, __func__)(platform, types, room, out, count);
    }
    std::vector<cl_device_id> handles;
    for (DeviceInfo& device : imaginary::devices) {
        if (device.platform == *name && (device.type & types) != 0) {
            handles.push_back(reinterpret_cast<cl_device_id>(&device));
        }
    }
    return imaginary::list(handles, room, out, count);
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info query, size_t room, void* out,
                       size_t* size) {
    const DeviceInfo* device = imaginary::among(imaginary::devices, handle);
    if (device == nullptr) {
        return imaginary::real(clGetDeviceInfo, __func__)(handle, query, room, out, size);
    }
    const imaginary::Answer answer{room, out, size};
    switch (query) {
    case CL_DEVICE_PLATFORM:
        return answer.number(&*std::ranges::find(imaginary::platforms, device->platform));
    case CL_DEVICE_NAME:
        return answer.text(device->name);
    case CL_DEVICE_TYPE:
        return answer.number(device->type);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return answer.number(static_cast<cl_bool>(device->sharesHostMemory));
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer.number(device->computeUnits);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return answer.number(device->clockMegahertz);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return answer.number(device->globalBytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return answer.number(device->localBytes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return answer.number(device->maxGroupSize);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return answer.number(device->globalBytes / 4);
    default: // Whatever else a student likes to print is as on the real device.
        return clGetDeviceInfo(imaginary::realDevice, query, room, out, size);
    }
}

cl_int clRetainDevice(cl_device_id device) {
    return imaginary::among(imaginary::devices, device) != nullptr
               ? CL_SUCCESS
               : imaginary::real(clRetainDevice, __func__)(device);
}

cl_int clReleaseDevice(cl_device_id device) {
    return imaginary::among(imaginary::devices, device) != nullptr
               ? CL_SUCCESS
               : imaginary::real(clReleaseDevice, __func__)(device);
}

// NOLINTEND(misc-definitions-in-headers)
