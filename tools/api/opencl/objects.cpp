#include "api/opencl/objects.h"

#include <deque>
#include <unordered_set>

namespace gpulab::opencl {

struct Handle {
    const cl_icd_dispatch* dispatch = &dispatchTable(); ///< Where the loader looks for it.
    Object* object = nullptr;
};

namespace {

/// A handle is used again only after so many others have been released.
constexpr std::size_t restingHandles = 1 << 16;

struct Handles {
    std::unordered_set<const void*> all;
    std::deque<Handle*> released;
};

Handles& handles() {
    static auto* state = new Handles; // Never destroyed: a program's static objects may outlive it.
    return *state;
}

Handle* newHandle() {
    Handles& pool = handles();
    if (pool.released.size() <= restingHandles) {
        auto* handle = new Handle;
        pool.all.insert(handle);
        return handle;
    }
    Handle* handle = pool.released.front();
    pool.released.pop_front();
    return handle;
}

} // namespace

Object::~Object() {
    if (handle_ != nullptr) {
        handle_->object = nullptr;
        handles().released.push_back(handle_);
    }
}

std::shared_ptr<Object> Object::find(const void* handle) {
    Object* object =
        handles().all.contains(handle) ? static_cast<const Handle*>(handle)->object : nullptr;
    return object != nullptr ? object->shared_from_this() : nullptr;
}

void Object::refuse(const void* handle, cl_int status, const char* noun) {
    if (handle == nullptr) {
        fail(status, fmt::format("the {} is null", noun));
    }
    if (handles().all.contains(handle) && !find(handle)) {
        fail(status, fmt::format("the {} has been released", noun));
    }
    fail(status, fmt::format("what was passed is no {}", noun));
}

void Object::retain() {
    if (handle_ == nullptr) {
        handle_ = newHandle();
        handle_->object = this;
    }
    ++references_;
    self_ = shared_from_this();
}

void Object::release() {
    if (--references_ == 0) {
        self_.reset();
    }
}

cl_platform_id thePlatform() {
    static Handle handle;
    return reinterpret_cast<cl_platform_id>(&handle);
}

cl_device_id theDevice() {
    static Handle handle;
    return reinterpret_cast<cl_device_id>(&handle);
}

} // namespace gpulab::opencl
