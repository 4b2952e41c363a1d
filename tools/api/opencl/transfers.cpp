// Reads, writes, copies and fills, of buffers and of images.
#include "api/opencl/host_memory.h"

#include <bit>

namespace gpulab::opencl {
namespace {

using Sizes = const std::size_t*; ///< Three of them.
using Kind = request::Command::Kind;

/// A rectangle as the ...Rect calls give it. A pitch of 0 means no gaps.
Region rectangle(Sizes origin, Sizes size, std::size_t rowPitch, std::size_t slicePitch) {
    require(origin != nullptr && size != nullptr, CL_INVALID_VALUE,
            "an origin or the region is null");
    require(size[0] > 0 && size[1] > 0 && size[2] > 0, CL_INVALID_VALUE,
            "the region has a 0 in it; a dimension that is not used has size 1");
    rowPitch = rowPitch != 0 ? rowPitch : size[0];
    slicePitch = slicePitch != 0 ? slicePitch : cappedProduct(size[1], rowPitch);
    require(rowPitch >= size[0] && slicePitch >= cappedProduct(size[1], rowPitch), CL_INVALID_VALUE,
            "a pitch is smaller than the region (widths and pitches count bytes)");
    const std::uint64_t offset = cappedSum(cappedSum(origin[0], cappedProduct(origin[1], rowPitch)),
                                           cappedProduct(origin[2], slicePitch));
    return {offset, size[0], size[1], size[2], rowPitch, slicePitch};
}

/// Where the pixels of `part` lie in the host's memory.
Region hostPixels(const Part& part, std::size_t rowPitch, std::size_t slicePitch) {
    if (part.memory->image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slicePitch != 0) {
        rowPitch = std::exchange(slicePitch, 0);
    }
    const std::size_t origin[] = {0, 0, 0};
    const std::size_t size[] = {part.region.rowBytes, part.region.rows, part.region.slices};
    return rectangle(origin, size, rowPitch, slicePitch);
}

HostRegion hostRegion(const void* host, const Region& region) {
    require(host != nullptr, CL_INVALID_VALUE, "the host pointer is null");
    require(region.end() < 1ULL << 48, CL_INVALID_VALUE, "the host's region is too large");
    return {static_cast<char*>(const_cast<void*>(host)), region};
}

void enqueueRead(const std::shared_ptr<Queue>& queue, cl_command_type type, cl_bool blocking,
                 const Part& from, const HostRegion& to, const Links& links) {
    checkHostAccess(*from.memory, false);
    const auto run = [=](Event& event) { readToHost(event, from, to, ReadPurpose::Read); };
    enqueue(queue, {type, Kind::Download, blocking != CL_FALSE, from.region.bytes(), run}, links);
}

void enqueueWrite(const std::shared_ptr<Queue>& queue, cl_command_type type, cl_bool blocking,
                  const HostRegion& from, const Part& to, const Links& links) {
    checkHostAccess(*to.memory, true);
    const auto run = [=](Event& event) {
        writeFromHost(event, from, to, request::Write::Purpose::Upload);
    };
    enqueue(queue, {type, Kind::Upload, blocking != CL_FALSE, to.region.bytes(), run}, links);
}

void workOnDevice(const auto& message) {
    const std::string refusal = EngineLink::instance().ask(message).refusal;
    require(refusal.empty(), CL_MEM_OBJECT_ALLOCATION_FAILURE, refusal);
}

void enqueueCopy(const std::shared_ptr<Queue>& queue, cl_command_type type, const Part& from,
                 const Part& to, const Links& links) {
    require(from.memory->storage != to.memory->storage || !overlap(from.region, to.region),
            CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    const auto run = [=](Event&) {
        for (const Batch& batch : batchesOf(from.region, to.region)) {
            workOnDevice(request::Copy{from.memory->storage->use(), to.memory->storage->use(),
                                       batch.runs, batch.otherOffsets});
        }
    };
    enqueue(queue, {.type = type, .movedBytes = from.region.bytes(), .run = run}, links);
}

void enqueueFill(const std::shared_ptr<Queue>& queue, cl_command_type type, const Part& to,
                 const std::string& pattern, const Links& links) {
    const auto run = [=](Event&) {
        for (const Batch& batch : batchesOf(to.region, to.region)) {
            workOnDevice(
                request::Fill{to.memory->storage->use(), batch.runs, pattern, to.memory->image});
        }
    };
    enqueue(queue, {.type = type, .run = run}, links);
}

void readBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, std::size_t offset,
                std::size_t bytes, void* host, cl_uint waits, const cl_event* waitList,
                cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from = bufferPart(*queue, buffer, {offset, bytes});
    enqueueRead(queue, CL_COMMAND_READ_BUFFER, blocking, from, hostRegion(host, {0, bytes}),
                {waits, waitList, event});
}

void writeBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, std::size_t offset,
                 std::size_t bytes, const void* host, cl_uint waits, const cl_event* waitList,
                 cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part to = bufferPart(*queue, buffer, {offset, bytes});
    enqueueWrite(queue, CL_COMMAND_WRITE_BUFFER, blocking, hostRegion(host, {0, bytes}), to,
                 {waits, waitList, event});
}

void copyBuffer(cl_command_queue handle, cl_mem source, cl_mem target, std::size_t sourceOffset,
                std::size_t targetOffset, std::size_t bytes, cl_uint waits,
                const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from = bufferPart(*queue, source, {sourceOffset, bytes});
    const Part to = bufferPart(*queue, target, {targetOffset, bytes});
    enqueueCopy(queue, CL_COMMAND_COPY_BUFFER, from, to, {waits, waitList, event});
}

void fillBuffer(cl_command_queue handle, cl_mem buffer, const void* pattern,
                std::size_t patternBytes, std::size_t offset, std::size_t bytes, cl_uint waits,
                const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part to = bufferPart(*queue, buffer, {offset, bytes});
    if (pattern == nullptr || !std::has_single_bit(patternBytes) || patternBytes > 128 ||
        offset % patternBytes != 0 || bytes % patternBytes != 0) {
        fail(CL_INVALID_VALUE,
             fmt::format("the pattern has {} bytes. That must be a power of two up to 128, and "
                         "divide the offset {} and the size {}",
                         patternBytes, offset, bytes));
    }
    enqueueFill(queue, CL_COMMAND_FILL_BUFFER, to,
                {static_cast<const char*>(pattern), patternBytes}, {waits, waitList, event});
}

void readRectangle(cl_command_queue handle, cl_mem buffer, cl_bool blocking, Sizes origin,
                   Sizes hostOrigin, Sizes size, std::size_t rowPitch, std::size_t slicePitch,
                   std::size_t hostRowPitch, std::size_t hostSlicePitch, void* host, cl_uint waits,
                   const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from = bufferPart(*queue, buffer, rectangle(origin, size, rowPitch, slicePitch));
    const Region to = rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch);
    enqueueRead(queue, CL_COMMAND_READ_BUFFER_RECT, blocking, from, hostRegion(host, to),
                {waits, waitList, event});
}

void writeRectangle(cl_command_queue handle, cl_mem buffer, cl_bool blocking, Sizes origin,
                    Sizes hostOrigin, Sizes size, std::size_t rowPitch, std::size_t slicePitch,
                    std::size_t hostRowPitch, std::size_t hostSlicePitch, const void* host,
                    cl_uint waits, const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part to = bufferPart(*queue, buffer, rectangle(origin, size, rowPitch, slicePitch));
    const Region from = rectangle(hostOrigin, size, hostRowPitch, hostSlicePitch);
    enqueueWrite(queue, CL_COMMAND_WRITE_BUFFER_RECT, blocking, hostRegion(host, from), to,
                 {waits, waitList, event});
}

void copyRectangle(cl_command_queue handle, cl_mem source, cl_mem target, Sizes sourceOrigin,
                   Sizes targetOrigin, Sizes size, std::size_t sourceRowPitch,
                   std::size_t sourceSlicePitch, std::size_t targetRowPitch,
                   std::size_t targetSlicePitch, cl_uint waits, const cl_event* waitList,
                   cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from =
        bufferPart(*queue, source, rectangle(sourceOrigin, size, sourceRowPitch, sourceSlicePitch));
    const Part to =
        bufferPart(*queue, target, rectangle(targetOrigin, size, targetRowPitch, targetSlicePitch));
    enqueueCopy(queue, CL_COMMAND_COPY_BUFFER_RECT, from, to, {waits, waitList, event});
}

void readImage(cl_command_queue handle, cl_mem image, cl_bool blocking, Sizes origin, Sizes size,
               std::size_t rowPitch, std::size_t slicePitch, void* host, cl_uint waits,
               const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from = imagePart(*queue, image, origin, size);
    enqueueRead(queue, CL_COMMAND_READ_IMAGE, blocking, from,
                hostRegion(host, hostPixels(from, rowPitch, slicePitch)), {waits, waitList, event});
}

void writeImage(cl_command_queue handle, cl_mem image, cl_bool blocking, Sizes origin, Sizes size,
                std::size_t rowPitch, std::size_t slicePitch, const void* host, cl_uint waits,
                const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part to = imagePart(*queue, image, origin, size);
    enqueueWrite(queue, CL_COMMAND_WRITE_IMAGE, blocking,
                 hostRegion(host, hostPixels(to, rowPitch, slicePitch)), to,
                 {waits, waitList, event});
}

void copyImage(cl_command_queue handle, cl_mem source, cl_mem target, Sizes sourceOrigin,
               Sizes targetOrigin, Sizes size, cl_uint waits, const cl_event* waitList,
               cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from = imagePart(*queue, source, sourceOrigin, size);
    const Part to = imagePart(*queue, target, targetOrigin, size);
    require(from.memory->image->channelOrder == to.memory->image->channelOrder &&
                from.memory->image->channelType == to.memory->image->channelType,
            CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    enqueueCopy(queue, CL_COMMAND_COPY_IMAGE, from, to, {waits, waitList, event});
}

void copyImageToBuffer(cl_command_queue handle, cl_mem image, cl_mem buffer, Sizes origin,
                       Sizes size, std::size_t offset, cl_uint waits, const cl_event* waitList,
                       cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part from = imagePart(*queue, image, origin, size);
    const Part to = bufferPart(*queue, buffer, from.region.packedAt(offset));
    enqueueCopy(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, from, to, {waits, waitList, event});
}

void copyBufferToImage(cl_command_queue handle, cl_mem buffer, cl_mem image, std::size_t offset,
                       Sizes origin, Sizes size, cl_uint waits, const cl_event* waitList,
                       cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part to = imagePart(*queue, image, origin, size);
    const Part from = bufferPart(*queue, buffer, to.region.packedAt(offset));
    enqueueCopy(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, from, to, {waits, waitList, event});
}

void fillImage(cl_command_queue handle, cl_mem image, const void* color, Sizes origin, Sizes size,
               cl_uint waits, const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part to = imagePart(*queue, image, origin, size);
    require(color != nullptr, CL_INVALID_VALUE, "the color is null");
    enqueueFill(queue, CL_COMMAND_FILL_IMAGE, to,
                {static_cast<const char*>(color), sizeof(cl_float4)}, {waits, waitList, event});
}

} // namespace

void addTransferCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clEnqueueReadBuffer, readBuffer);
    GPULAB_ENTRY(clEnqueueWriteBuffer, writeBuffer);
    GPULAB_ENTRY(clEnqueueCopyBuffer, copyBuffer);
    GPULAB_ENTRY(clEnqueueFillBuffer, fillBuffer);
    GPULAB_ENTRY(clEnqueueReadBufferRect, readRectangle);
    GPULAB_ENTRY(clEnqueueWriteBufferRect, writeRectangle);
    GPULAB_ENTRY(clEnqueueCopyBufferRect, copyRectangle);
    GPULAB_ENTRY(clEnqueueReadImage, readImage);
    GPULAB_ENTRY(clEnqueueWriteImage, writeImage);
    GPULAB_ENTRY(clEnqueueCopyImage, copyImage);
    GPULAB_ENTRY(clEnqueueCopyImageToBuffer, copyImageToBuffer);
    GPULAB_ENTRY(clEnqueueCopyBufferToImage, copyBufferToImage);
    GPULAB_ENTRY(clEnqueueFillImage, fillImage);
}

} // namespace gpulab::opencl
