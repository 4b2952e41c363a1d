// Buffers, and the commands that move their data.
#include "worker/query.h"
#include "worker/trace.h"

#include <fmt/format.h>

using namespace gpulab;
using namespace gpulab::worker;

namespace {

/// Mappings that Reads::Scrambled has changed in place.
std::map<void*, std::span<std::byte>> scrambledMappings;

std::size_t sizeOf(cl_mem buffer) {
    return query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

std::string rangeText(cl_mem buffer, std::size_t offset, std::size_t size) {
    return fmt::format("it asks for {} bytes at offset {} of a buffer of {} bytes (sizes and "
                       "offsets count bytes, not elements)",
                       size, offset, sizeOf(buffer));
}

cl_int record(const Enqueue& command, const std::function<cl_int(cl_event*)>& call,
              const std::string& cause = "") {
    Trace& trace = Trace::instance();
    const cl_int status = trace.enqueue(command, call);
    return trace.check(status, command.what, status == CL_INVALID_VALUE ? cause : "");
}

Enqueue moving(const std::size_t* region, Enqueue command) {
    command.movedBytes = region != nullptr ? region[0] * region[1] * region[2] : 0;
    return command;
}

template <typename T>
T* finish(T* made, cl_int status, cl_int* statusOut) {
    if (statusOut != nullptr) {
        *statusOut = status;
    }
    return made;
}

} // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* statusOut) {
    Trace& trace = Trace::instance();
    const auto began = std::chrono::steady_clock::now();
    cl_int status = CL_SUCCESS;
    cl_mem buffer = GPULAB_REAL(clCreateBuffer)(context, flags, size, host, &status);
    trace.noteSetup(began);
    if (host != nullptr) {
        trace.noteHostData(Enqueue::Type::Upload);
    }
    trace.check(status, "clCreateBuffer", fmt::format("it asks for {} bytes", size));
    return finish(buffer, status, statusOut);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* info, cl_int* statusOut) {
    // A problem's arrays are sub-buffers between guard zones, which OpenCL would not divide again.
    auto* parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto asked =
        info != nullptr ? *static_cast<const cl_buffer_region*>(info) : cl_buffer_region{0, 0};
    const cl_buffer_region region{
        asked.origin + query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET), asked.size};
    cl_int status = CL_INVALID_VALUE;
    cl_mem part = nullptr;
    if (asked.origin <= sizeOf(buffer) && asked.size <= sizeOf(buffer) - asked.origin) {
        part = GPULAB_REAL(clCreateSubBuffer)(parent != nullptr ? parent : buffer, flags, type,
                                              &region, &status);
    }
    Trace::instance().check(status, "clCreateSubBuffer",
                            rangeText(buffer, asked.origin, asked.size));
    return finish(part, status, statusOut);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint waits, const cl_event* waitList,
                           cl_event* event) {
    return record(
        {.type = Enqueue::Type::Download,
         .what = "clEnqueueReadBuffer",
         .queue = queue,
         .waitList = {waitList, waits},
         .event = event,
         .blocking = blocking != CL_FALSE,
         .destination = {static_cast<std::byte*>(host), host != nullptr ? size : 0}},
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
        {.type = Enqueue::Type::Upload,
         .what = "clEnqueueWriteBuffer",
         .queue = queue,
         .waitList = {waitList, waits},
         .event = event,
         .blocking = blocking != CL_FALSE,
         .source = {static_cast<const std::byte*>(host), host != nullptr ? size : 0}},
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
        {.type = Enqueue::Type::DeviceCopy,
         .what = "clEnqueueCopyBuffer",
         .queue = queue,
         .waitList = {waitList, waits},
         .event = event,
         .movedBytes = size},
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
        {Enqueue::Type::DeviceCopy, "clEnqueueFillBuffer", queue, {waitList, waits}, event},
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
    const cl_int status =
        record(moving(region, {Enqueue::Type::Download,
                               "clEnqueueReadBufferRect",
                               queue,
                               {waitList, waits},
                               event,
                               blocking != CL_FALSE}),
               [&](cl_event* made) {
                   return GPULAB_REAL(clEnqueueReadBufferRect)(
                       queue, buffer, blocking, origin, hostOrigin, region, rowPitch, slicePitch,
                       hostRowPitch, hostSlicePitch, host, waits, waitList, made);
               });
    if (status == CL_SUCCESS && Trace::instance().scrambling()) {
        const std::size_t row = hostRowPitch != 0 ? hostRowPitch : region[0];
        const std::size_t slice = hostSlicePitch != 0 ? hostSlicePitch : row * region[1];
        for (std::size_t i = 0; i < region[1] * region[2]; ++i) {
            scramble({static_cast<std::byte*>(host) + (hostOrigin[2] + i / region[1]) * slice +
                          (hostOrigin[1] + i % region[1]) * row + hostOrigin[0],
                      region[0]});
        }
    }
    return status;
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t* origin, const size_t* hostOrigin,
                                const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* host,
                                cl_uint waits, const cl_event* waitList, cl_event* event) {
    return record(moving(region, {Enqueue::Type::Upload,
                                  "clEnqueueWriteBufferRect",
                                  queue,
                                  {waitList, waits},
                                  event,
                                  blocking != CL_FALSE}),
                  [&](cl_event* made) {
                      return GPULAB_REAL(clEnqueueWriteBufferRect)(
                          queue, buffer, blocking, origin, hostOrigin, region, rowPitch, slicePitch,
                          hostRowPitch, hostSlicePitch, host, waits, waitList, made);
                  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t* fromOrigin, const size_t* toOrigin,
                               const size_t* region, size_t fromRowPitch, size_t fromSlicePitch,
                               size_t toRowPitch, size_t toSlicePitch, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    return record(moving(region, {Enqueue::Type::DeviceCopy,
                                  "clEnqueueCopyBufferRect",
                                  queue,
                                  {waitList, waits},
                                  event}),
                  [&](cl_event* made) {
                      return GPULAB_REAL(clEnqueueCopyBufferRect)(
                          queue, from, to, fromOrigin, toOrigin, region, fromRowPitch,
                          fromSlicePitch, toRowPitch, toSlicePitch, waits, waitList, made);
                  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waits,
                         const cl_event* waitList, cl_event* event, cl_int* statusOut) {
    Trace& trace = Trace::instance();
    void* mapped = nullptr;
    const bool showsData = flags != CL_MAP_WRITE_INVALIDATE_REGION;
    const cl_int status = record(
        {showsData ? Enqueue::Type::Download : Enqueue::Type::Upload,
         "clEnqueueMapBuffer",
         queue,
         {waitList, waits},
         event,
         blocking != CL_FALSE},
        [&](cl_event* made) {
            cl_int result = CL_SUCCESS;
            mapped = GPULAB_REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size,
                                                     waits, waitList, made, &result);
            return result;
        },
        rangeText(buffer, offset, size));
    if (status == CL_SUCCESS && (query<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS) &
                                 CL_MEM_USE_HOST_PTR) != 0) {
        trace.noteOwnMemoryMapped();
    }
    if (status == CL_SUCCESS && flags != CL_MAP_READ) {
        trace.noteHostData(Enqueue::Type::Upload);
    }
    if (status == CL_SUCCESS && (flags & CL_MAP_READ) != 0 && trace.scrambling()) {
        scramble(scrambledMappings[mapped] = {static_cast<std::byte*>(mapped), size});
    }
    return finish(mapped, status, statusOut);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    if (const auto mapping = scrambledMappings.extract(mapped)) {
        scramble(mapping.mapped()); // The mapping is the simulator's own memory.
    }
    return record(
        {Enqueue::Type::Unmap, "clEnqueueUnmapMemObject", queue, {waitList, waits}, event},
        [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, waits, waitList,
                                                        made);
        });
}
