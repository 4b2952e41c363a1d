// Buffers, and the commands that move their data.
#include "worker/query.h"
#include "worker/trace.h"

using namespace gpulab;
using namespace gpulab::worker;

namespace {

std::size_t sizeOf(cl_mem buffer) {
    return query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

std::string rangeText(cl_mem buffer, std::size_t offset, std::size_t size) {
    return protocol::rangeCause(offset, size, sizeOf(buffer));
}

cl_int record(const char* function, const Enqueue& command,
              const std::function<cl_int(cl_event*)>& call, const std::string& cause = "") {
    Trace& trace = Trace::instance();
    const cl_int status = trace.enqueue(command, call);
    return trace.check(status, function, status == CL_INVALID_VALUE ? cause : "");
}

template <typename T>
T* finish(T* made, cl_int status, cl_int* statusOut) {
    if (statusOut != nullptr) {
        *statusOut = status;
    }
    return made;
}

cl_mem countReferencesTo(cl_mem buffer) {
    if (buffer != nullptr) {
        const std::scoped_lock lock(Trace::instance().mutex);
        Trace::instance().buffers[buffer] = std::make_shared<int>(1);
    }
    return buffer;
}

void addReferences(cl_mem buffer, int change) {
    Trace& trace = Trace::instance();
    const std::scoped_lock lock(trace.mutex);
    const auto found = trace.buffers.find(buffer);
    if (found == trace.buffers.end()) {
        return;
    }
    *found->second += change;
    if (*found->second == 0) {
        trace.buffers.erase(found);
    }
}

/// The corner of a rectangle in a buffer. A problem's arrays are sub-buffers, in which PoCL 3
/// crashes on rectangles, so it is given the same bytes of the parent.
class Corner {
public:
    Corner(cl_mem bufferGiven, const std::size_t* originGiven, const std::size_t* region,
           std::size_t rowPitch, std::size_t slicePitch)
        : buffer(bufferGiven), origin(originGiven) {
        auto* parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
        if (parent == nullptr || origin == nullptr || region == nullptr ||
            Trace::instance().setup.onEngine) {
            return;
        }
        rowPitch = rowPitch != 0 ? rowPitch : region[0];
        slicePitch = slicePitch != 0 ? slicePitch : region[1] * rowPitch;
        const std::size_t start = origin[0] + origin[1] * rowPitch + origin[2] * slicePitch;
        const std::size_t bytes =
            region[0] + (region[1] - 1) * rowPitch + (region[2] - 1) * slicePitch;
        if (start > sizeOf(buffer) || bytes > sizeOf(buffer) - start) {
            overrun = rangeText(buffer, start, bytes);
            origin = nullptr; // So that the driver refuses it, though the parent has room.
        } else {
            inParent_ = {origin[0] + query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET),
                         origin[1], origin[2]};
            origin = inParent_.data();
        }
        buffer = parent;
    }

    Corner(const Corner&) = delete;
    Corner& operator=(const Corner&) = delete;

    cl_mem buffer;
    const std::size_t* origin;
    std::string overrun;

private:
    std::array<std::size_t, 3> inParent_{};
};

} // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* statusOut) {
    Trace& trace = Trace::instance();
    const auto began = std::chrono::steady_clock::now();
    cl_int status = CL_SUCCESS;
    cl_mem buffer = GPULAB_REAL(clCreateBuffer)(context, flags, size, host, &status);
    trace.noteSetup(began);
    trace.check(status, "clCreateBuffer", fmt::format("it asks for {} bytes", size));
    return finish(countReferencesTo(buffer), status, statusOut);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* info, cl_int* statusOut) {
    // A problem's arrays are sub-buffers between guard zones, which OpenCL would not divide again.
    auto* parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto asked =
        info != nullptr ? *static_cast<const cl_buffer_region*>(info) : cl_buffer_region{0, 0};
    const std::string cause = rangeText(buffer, asked.origin, asked.size);
    if (asked.origin > sizeOf(buffer) || asked.size > sizeOf(buffer) - asked.origin) {
        Trace::instance().refuse(
            protocol::failedCall(CL_INVALID_VALUE, "clCreateSubBuffer", cause));
        return finish(cl_mem(), CL_INVALID_VALUE, statusOut);
    }
    const cl_buffer_region region{
        asked.origin + query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET), asked.size};
    cl_int status = CL_SUCCESS;
    cl_mem part = GPULAB_REAL(clCreateSubBuffer)(parent != nullptr ? parent : buffer, flags, type,
                                                 &region, &status);
    Trace::instance().check(status, "clCreateSubBuffer", cause);
    return finish(countReferencesTo(part), status, statusOut);
}

cl_int clRetainMemObject(cl_mem buffer) {
    addReferences(buffer, 1);
    return GPULAB_REAL(clRetainMemObject)(buffer);
}

cl_int clReleaseMemObject(cl_mem buffer) {
    addReferences(buffer, -1);
    return GPULAB_REAL(clReleaseMemObject)(buffer);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint waits, const cl_event* waitList,
                           cl_event* event) {
    return record(
        __func__, {Enqueue::Type::Download, queue, event, blocking != CL_FALSE},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, host,
                                                    waits, waitList, made);
        },
        rangeText(buffer, offset, size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint waits, const cl_event* waitList,
                            cl_event* event) {
    return record(
        __func__, {Enqueue::Type::Upload, queue, event, blocking != CL_FALSE},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, host,
                                                     waits, waitList, made);
        },
        rangeText(buffer, offset, size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset,
                           size_t toOffset, size_t size, cl_uint waits, const cl_event* waitList,
                           cl_event* event) {
    return record(
        __func__, {Enqueue::Type::DeviceCopy, queue, event},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueCopyBuffer)(queue, from, to, fromOffset, toOffset, size,
                                                    waits, waitList, made);
        },
        fromOffset + size > sizeOf(from) ? rangeText(from, fromOffset, size)
                                         : rangeText(to, toOffset, size));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t patternSize, size_t offset, size_t size, cl_uint waits,
                           const cl_event* waitList, cl_event* event) {
    return record(
        __func__, {Enqueue::Type::DeviceCopy, queue, event},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueFillBuffer)(queue, buffer, pattern, patternSize, offset,
                                                    size, waits, waitList, made);
        },
        fmt::format("with a pattern of {} bytes, {}", patternSize,
                    rangeText(buffer, offset, size)));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t* origin, const size_t* hostOrigin, const size_t* region,
                               size_t rowPitch, size_t slicePitch, size_t hostRowPitch,
                               size_t hostSlicePitch, void* host, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    const Corner from(buffer, origin, region, rowPitch, slicePitch);
    return record(
        __func__, {Enqueue::Type::Download, queue, event, blocking != CL_FALSE},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueReadBufferRect)(
                queue, from.buffer, blocking, from.origin, hostOrigin, region, rowPitch, slicePitch,
                hostRowPitch, hostSlicePitch, host, waits, waitList, made);
        },
        from.overrun);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t* origin, const size_t* hostOrigin,
                                const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* host,
                                cl_uint waits, const cl_event* waitList, cl_event* event) {
    const Corner to(buffer, origin, region, rowPitch, slicePitch);
    return record(
        __func__, {Enqueue::Type::Upload, queue, event, blocking != CL_FALSE},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueWriteBufferRect)(
                queue, to.buffer, blocking, to.origin, hostOrigin, region, rowPitch, slicePitch,
                hostRowPitch, hostSlicePitch, host, waits, waitList, made);
        },
        to.overrun);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                               const size_t* fromOrigin, const size_t* toOrigin,
                               const size_t* region, size_t fromRowPitch, size_t fromSlicePitch,
                               size_t toRowPitch, size_t toSlicePitch, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    const Corner from(source, fromOrigin, region, fromRowPitch, fromSlicePitch);
    const Corner to(target, toOrigin, region, toRowPitch, toSlicePitch);
    return record(
        __func__, {Enqueue::Type::DeviceCopy, queue, event},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueCopyBufferRect)(
                queue, from.buffer, to.buffer, from.origin, to.origin, region, fromRowPitch,
                fromSlicePitch, toRowPitch, toSlicePitch, waits, waitList, made);
        },
        from.overrun.empty() ? to.overrun : from.overrun);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waits,
                         const cl_event* waitList, cl_event* event, cl_int* statusOut) {
    void* mapped = nullptr;
    const bool showsData = flags != CL_MAP_WRITE_INVALIDATE_REGION;
    const cl_int status = record(
        __func__,
        {showsData ? Enqueue::Type::Download : Enqueue::Type::Upload, queue, event,
         blocking != CL_FALSE},
        [&](cl_event* made) {
            cl_int result = CL_SUCCESS;
            mapped = GPULAB_REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size,
                                                     waits, waitList, made, &result);
            return result;
        },
        rangeText(buffer, offset, size));
    return finish(mapped, status, statusOut);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    return record(__func__, {Enqueue::Type::Unmap, queue, event}, [&](cl_event* made) {
        return GPULAB_REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, waits, waitList, made);
    });
}
