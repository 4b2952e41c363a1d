// OpenCL's handles and reference counts. A handle outlives its object, because the loader reads it
// before the driver is called: so the use of a released object is an error, and no crash.
#pragma once

#include "api/opencl/calls.h"

#include <memory>

namespace gpulab::opencl {

struct Handle;

/// A class derived from it names its handle's type `Api`, the status `invalid`, and its `noun`.
class Object : public std::enable_shared_from_this<Object> {
public:
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object();

    /// Null for anything but the handle of a living object.
    static std::shared_ptr<Object> find(const void* handle);

    /// @throws Failure, which says what is wrong with `handle`.
    [[noreturn]] static void refuse(const void* handle, cl_int status, const char* noun);

    /// The program's own references. Other objects and commands keep it alive as well.
    cl_uint references() const { return references_; }
    void retain();
    void release();

    /// Null until the first retain().
    void* handle() const { return handle_; }

private:
    Handle* handle_ = nullptr;
    cl_uint references_ = 0;
    std::shared_ptr<Object> self_; ///< While the program has references.
};

/// @throws Failure
template <typename T>
std::shared_ptr<T> objectOf(typename T::Api handle) {
    auto object = std::dynamic_pointer_cast<T>(Object::find(handle));
    if (!object) {
        Object::refuse(handle, T::invalid, T::noun);
    }
    return object;
}

template <typename T>
typename T::Api handleOf(const std::shared_ptr<T>& object) {
    return object ? static_cast<typename T::Api>(object->handle()) : nullptr;
}

/// Gives the program a reference.
template <typename T>
typename T::Api publish(const std::shared_ptr<T>& object) {
    object->retain();
    return handleOf(object);
}

template <typename T>
void retainObject(typename T::Api handle) {
    objectOf<T>(handle)->retain();
}

template <typename T>
void releaseObject(typename T::Api handle) {
    const std::shared_ptr<T> object = objectOf<T>(handle);
    require(object->references() > 0, T::invalid, "it has been released already");
    object->release();
}

/// There is one of each.
cl_platform_id thePlatform();
cl_device_id theDevice();

/// These throw a Failure. A list may be empty, which means all devices.
void checkDevice(cl_device_id device);
void checkDevices(cl_uint count, const cl_device_id* devices);
void checkDeviceType(cl_device_type type);

/// Limits that the modelled GPU does not decide.
constexpr std::size_t maxImageSide = 16384, maxImageDepth = 2048, maxImageBufferPixels = 1 << 27;
std::uint64_t maxAllocationBytes();

struct Context : Object {
    using Api = cl_context;
    static constexpr cl_int invalid = CL_INVALID_CONTEXT;
    static constexpr const char* noun = "context";

    std::vector<cl_context_properties> properties;
};

struct Sampler : Object {
    using Api = cl_sampler;
    static constexpr cl_int invalid = CL_INVALID_SAMPLER;
    static constexpr const char* noun = "sampler";

    std::shared_ptr<Context> context;
    bool normalized = false;
    cl_addressing_mode addressing = CL_ADDRESS_NONE;
    cl_filter_mode filter = CL_FILTER_NEAREST;

    /// As OpenCL C has them: CLK_ADDRESS_CLAMP and the like.
    std::uint32_t kernelFlags() const;
};

} // namespace gpulab::opencl
