// Buffers and images. Their data lies in the engine, as it would in a discrete GPU's own memory.
#pragma once

#include "api/opencl/commands.h"
#include "api/opencl/region.h"

#include <list>

namespace gpulab::opencl {

struct Memory;

struct Mapping {
    const Memory* memory = nullptr;
    Region region; ///< In the storage.
    cl_map_flags flags = 0;
    bool unmapEnqueued = false;
    bool active = false; ///< From when the map runs until the unmap does.

    bool writes() const { return flags != CL_MAP_READ; }
};

/// One buffer of the engine, which sub-buffers share.
class Storage {
public:
    /// `host` has the first data, or with CL_MEM_USE_HOST_PTR it is the host's view for good.
    Storage(std::uint64_t bytes, cl_mem_flags flags, void* host);
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    /// For a command that runs. A GPU's driver takes the data of CL_MEM_USE_HOST_PTR at first use.
    std::uint64_t use();

    /// Where its mappings lie in the host's memory.
    char* hostView();

    std::list<std::shared_ptr<Mapping>> mappings;

private:
    void writeFirstData(const char* host) const;

    std::uint64_t number_, bytes_;
    char* view_ = nullptr;
    bool ownsView_ = false, awaitsFirstData_ = false;
};

struct Memory : Object {
    using Api = cl_mem;
    static constexpr cl_int invalid = CL_INVALID_MEM_OBJECT;
    static constexpr const char* noun = "buffer or image";

    ~Memory() override;

    std::shared_ptr<Context> context;
    std::shared_ptr<Memory> parent; ///< Of a sub-buffer, or of an image that shows a buffer.
    std::shared_ptr<Storage> storage;
    std::uint64_t offset = 0, bytes = 0; ///< Its part of the storage.
    cl_mem_flags flags = 0;
    std::optional<ImageLayout> image;
    std::size_t pixelBytes = 0;
    std::vector<std::pair<void (*)(cl_mem, void*), void*>> destructorCallbacks;
};

/// These check the arguments of the call that makes a buffer or an image, and give it its storage.
void checkMemoryFlags(cl_mem_flags flags);
void allocate(Memory& memory, cl_mem_flags flags, void* host);
void shareStorage(Memory& memory, const std::shared_ptr<Memory>& parent, cl_mem_flags flags);

/// Whether an image of that type has a depth or layers.
bool hasSlices(cl_mem_object_type type);

/// A part of a buffer or an image that a command uses.
struct Part {
    std::shared_ptr<Memory> memory;
    Region region; ///< In the storage.
};

/// These check the handle and the range.
Part bufferPart(const Queue& queue, cl_mem buffer, Region region);
Part imagePart(const Queue& queue, cl_mem image, const std::size_t* origin,
               const std::size_t* size);

std::shared_ptr<Memory> memoryFor(const Queue& queue, cl_mem handle);

/// Holds the host to the CL_MEM_HOST_ flags.
void checkHostAccess(const Memory& memory, bool writes);

} // namespace gpulab::opencl
