// Maps and unmaps. As on a discrete GPU, a map is a read into the host's memory, and the unmap of
// a mapping for writing is a write.
#include "api/opencl/host_memory.h"

namespace gpulab::opencl {
namespace {

void* enqueueMap(const std::shared_ptr<Queue>& queue, cl_command_type type, cl_bool blocking,
                 cl_map_flags flags, const Part& part, const Links& links) {
    const bool overwrites = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(overwrites || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0,
            CL_INVALID_VALUE, "the flags are unknown, or exclude each other");
    if ((flags & CL_MAP_READ) != 0) {
        checkHostAccess(*part.memory, false);
    }
    if ((flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0) {
        checkHostAccess(*part.memory, true);
    }
    Storage& storage = *part.memory->storage;
    const HostRegion view{storage.hostView(), part.region};
    const auto mapping = std::make_shared<Mapping>(Mapping{part.memory.get(), part.region, flags});

    Work work{type, request::Command::Kind::Download, blocking != CL_FALSE};
    ReadPurpose purpose = ReadPurpose::Read;
    if (overwrites) {
        work.kind = request::Command::Kind::Upload;
        purpose = ReadPurpose::Overwrite;
    } else if (mapping->writes()) {
        work.kind = request::Command::Kind::MapForUpdate;
        purpose = ReadPurpose::Update;
    }
    work.run = [=](Event& event) {
        event.keptAlive = part.memory;
        readToHost(event, part, view, purpose);
        mapping->active = true;
    };
    storage.mappings.push_back(mapping);
    try {
        enqueue(queue, std::move(work), links);
    } catch (const Failure&) {
        storage.mappings.remove(mapping);
        throw;
    }
    return view.bounds().data();
}

void* mapBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                std::size_t offset, std::size_t bytes, cl_uint waits, const cl_event* waitList,
                cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    return enqueueMap(queue, CL_COMMAND_MAP_BUFFER, blocking, flags,
                      bufferPart(*queue, buffer, {offset, bytes}), {waits, waitList, event});
}

void* mapImage(cl_command_queue handle, cl_mem image, cl_bool blocking, cl_map_flags flags,
               const std::size_t* origin, const std::size_t* size, std::size_t* rowPitch,
               std::size_t* slicePitch, cl_uint waits, const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const Part part = imagePart(*queue, image, origin, size);
    const ImageLayout& layout = *part.memory->image;
    require(rowPitch != nullptr && (slicePitch != nullptr || !hasSlices(layout.type)),
            CL_INVALID_VALUE, "there is no place for a pitch");
    *rowPitch = layout.rowPitch;
    giveBack(slicePitch, hasSlices(layout.type) ? layout.slicePitch : 0);
    return enqueueMap(queue, CL_COMMAND_MAP_IMAGE, blocking, flags, part, {waits, waitList, event});
}

void unmap(cl_command_queue handle, cl_mem object, void* pointer, cl_uint waits,
           const cl_event* waitList, cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    const auto memory = memoryFor(*queue, object);
    Storage& storage = *memory->storage;
    const auto found = std::ranges::find_if(storage.mappings, [&](const auto& mapping) {
        return mapping->memory == memory.get() && !mapping->unmapEnqueued &&
               storage.hostView() + mapping->region.offset == pointer;
    });
    require(found != storage.mappings.end(), CL_INVALID_VALUE,
            "the pointer is none that a map of this buffer or image has given");
    Mapping& ending = **found; // `run` keeps it alive, once it has left the list.
    const auto run = [memory, mapping = *found](Event& command) {
        command.keptAlive = memory; // An earlier write may take its data from the mapping.
        memory->storage->mappings.remove(mapping);
        if (mapping->writes()) {
            using Purpose = request::Write::Purpose;
            writeFromHost(command, {memory->storage->hostView(), mapping->region},
                          {memory, mapping->region},
                          mapping->flags == CL_MAP_WRITE_INVALIDATE_REGION ? Purpose::Upload
                                                                           : Purpose::WriteBack);
        }
    };
    enqueue(queue, {.type = CL_COMMAND_UNMAP_MEM_OBJECT, .run = run}, {waits, waitList, event});
    ending.unmapEnqueued = true;
}

} // namespace

void addMappingCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clEnqueueMapBuffer, mapBuffer);
    GPULAB_ENTRY(clEnqueueMapImage, mapImage);
    GPULAB_ENTRY(clEnqueueUnmapMemObject, unmap);
}

} // namespace gpulab::opencl
