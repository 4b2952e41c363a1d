// Making buffers, and what buffers and images have in common.
#include "api/opencl/memory.h"

#include <sys/mman.h>

#include <bit>

namespace gpulab::opencl {
namespace {

constexpr cl_mem_flags kernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags hostAccessFlags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostPointerFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

cl_mem createBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host) {
    const auto buffer = std::make_shared<Memory>();
    buffer->context = objectOf<Context>(context);
    checkMemoryFlags(flags);
    if (bytes == 0 || bytes > maxAllocationBytes()) {
        fail(CL_INVALID_BUFFER_SIZE, fmt::format("it asks for {} bytes, and a buffer has 1 to {}",
                                                 bytes, maxAllocationBytes()));
    }
    buffer->bytes = bytes;
    allocate(*buffer, flags, host);
    return publish(buffer);
}

cl_mem createSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                       const void* info) {
    const auto parent = objectOf<Memory>(handle);
    require(!parent->parent && !parent->image, CL_INVALID_MEM_OBJECT,
            "a sub-buffer or an image cannot be divided");
    require(type == CL_BUFFER_CREATE_TYPE_REGION && info != nullptr, CL_INVALID_VALUE);
    const auto [origin, bytes] = *static_cast<const cl_buffer_region*>(info);
    require(bytes > 0, CL_INVALID_BUFFER_SIZE, "it asks for 0 bytes");
    if (cappedSum(origin, bytes) > parent->bytes) {
        fail(CL_INVALID_VALUE, protocol::rangeCause(origin, bytes, parent->bytes));
    }
    if (const auto alignment = EngineLink::instance().model().bufferAlignment;
        origin % alignment != 0) {
        protocol::CallFault fault = protocol::failedCall(
            CL_MISALIGNED_SUB_BUFFER_OFFSET, currentCall(),
            fmt::format(
                "it starts at byte {}, and on a GPU a sub-buffer starts at a multiple of {}",
                origin, alignment));
        fault.finding.advice = "A CPU may ask for less. Round the origin up to "
                               "CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits, or pass the "
                               "kernel the whole buffer and an offset.";
        fail(std::move(fault));
    }
    const auto part = std::make_shared<Memory>();
    shareStorage(*part, parent, flags);
    part->offset = origin;
    part->bytes = bytes;
    return publish(part);
}

Answer memoryInfo(cl_mem handle, cl_mem_info name) {
    const auto memory = objectOf<Memory>(handle);
    switch (name) {
    case CL_MEM_TYPE:
        return answer<cl_mem_object_type>(memory->image ? memory->image->type
                                                        : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return answer<cl_mem_flags>(memory->flags);
    case CL_MEM_SIZE:
        return answer<std::size_t>(memory->bytes);
    case CL_MEM_HOST_PTR:
        return answer<void*>((memory->flags & CL_MEM_USE_HOST_PTR) != 0
                                 ? memory->storage->hostView() + memory->offset
                                 : nullptr);
    case CL_MEM_MAP_COUNT:
        return answer<cl_uint>(static_cast<cl_uint>(
            std::ranges::count_if(memory->storage->mappings, [&](const auto& mapping) {
                return mapping->memory == memory.get();
            })));
    case CL_MEM_REFERENCE_COUNT:
        return answer<cl_uint>(memory->references());
    case CL_MEM_CONTEXT:
        return answer<cl_context>(handleOf(memory->context));
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return answer<cl_mem>(handleOf(memory->parent));
    case CL_MEM_OFFSET:
        return answer<std::size_t>(memory->image ? 0 : memory->offset);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

void setDestructorCallback(cl_mem handle, void (*function)(cl_mem, void*), void* data) {
    const auto memory = objectOf<Memory>(handle);
    require(function != nullptr, CL_INVALID_VALUE, "the callback is null");
    memory->destructorCallbacks.emplace_back(function, data);
}

void enqueueMigrate(cl_command_queue handle, cl_uint count, const cl_mem* objects,
                    cl_mem_migration_flags flags, cl_uint waits, const cl_event* waitList,
                    cl_event* event) {
    const auto queue = objectOf<Queue>(handle);
    constexpr cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(count > 0 && objects != nullptr && (flags & ~known) == 0, CL_INVALID_VALUE);
    for (cl_mem object : std::span(objects, count)) {
        memoryFor(*queue, object);
    }
    enqueue(queue, {.type = CL_COMMAND_MIGRATE_MEM_OBJECTS}, {waits, waitList, event});
}

} // namespace

Storage::Storage(std::uint64_t bytes, cl_mem_flags flags, void* host)
    : number_(EngineLink::instance().newObjectNumber()), bytes_(bytes) {
    EngineLink& engine = EngineLink::instance();
    request::Allocate message{number_, bytes, host != nullptr && !engine.aside};
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
        view_ = static_cast<char*>(host);
        awaitsFirstData_ = message.inHostMemory = true;
        message.stack = programStack();
    }
    const std::string refusal = engine.ask(message).refusal;
    require(refusal.empty(), CL_MEM_OBJECT_ALLOCATION_FAILURE, refusal);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
        writeFirstData(static_cast<const char*>(host));
    }
}

Storage::~Storage() {
    EngineLink::instance().tell(request::Release{number_});
    if (ownsView_) {
        munmap(view_, bytes_);
    }
}

std::uint64_t Storage::use() {
    if (std::exchange(awaitsFirstData_, false)) {
        writeFirstData(view_);
    }
    return number_;
}

char* Storage::hostView() {
    if (view_ == nullptr) { // Only the pages that the program maps cost memory.
        void* pages = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        require(pages != MAP_FAILED, CL_MAP_FAILURE, "the host has too little memory");
        view_ = static_cast<char*>(pages);
        ownsView_ = true;
    }
    return view_;
}

void Storage::writeFirstData(const char* host) const {
    for (std::uint64_t done = 0; done < bytes_; done += request::transferLimit) {
        const std::uint64_t bytes = std::min(bytes_ - done, request::transferLimit);
        const request::Write message{
            number_, {{done, bytes}}, {host + done, bytes}, request::Write::Purpose::FirstData};
        const std::string refusal = EngineLink::instance().ask(message).refusal;
        require(refusal.empty(), CL_MEM_OBJECT_ALLOCATION_FAILURE, refusal);
    }
}

Memory::~Memory() {
    if (storage) {
        storage->mappings.remove_if(
            [this](const auto& mapping) { return mapping->memory == this; });
    }
    for (; !destructorCallbacks.empty(); destructorCallbacks.pop_back()) {
        callBackSoon([callback = destructorCallbacks.back(), gone = handle()] {
            callback.first(static_cast<cl_mem>(gone), callback.second);
        });
    }
}

void checkMemoryFlags(cl_mem_flags flags) {
    require((flags & ~(kernelAccessFlags | hostAccessFlags | hostPointerFlags)) == 0,
            CL_INVALID_VALUE, "a flag is unknown");
    require(
        std::popcount(flags & kernelAccessFlags) <= 1 &&
            std::popcount(flags & hostAccessFlags) <= 1 &&
            ((flags & CL_MEM_USE_HOST_PTR) == 0 || std::popcount(flags & hostPointerFlags) == 1),
        CL_INVALID_VALUE, "two of the flags exclude each other");
}

void allocate(Memory& memory, cl_mem_flags flags, void* host) {
    const bool takesData = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    require(takesData == (host != nullptr), CL_INVALID_HOST_PTR,
            "a host pointer goes with CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, and only with "
            "those");
    memory.flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
    memory.storage = std::make_shared<Storage>(memory.bytes, flags, host);
}

void shareStorage(Memory& memory, const std::shared_ptr<Memory>& parent, cl_mem_flags flags) {
    checkMemoryFlags(flags);
    require((flags & hostPointerFlags) == 0, CL_INVALID_VALUE,
            "the flags about host pointers are those of the parent buffer");
    for (const cl_mem_flags group : {kernelAccessFlags, hostAccessFlags}) {
        const cl_mem_flags inherited = parent->flags & group;
        const cl_mem_flags asked = flags & group;
        require(asked == 0 || asked == inherited || asked == CL_MEM_HOST_NO_ACCESS ||
                    inherited == 0 || inherited == CL_MEM_READ_WRITE,
                CL_INVALID_VALUE, "the flags allow more than those of the parent buffer");
        flags |= asked == 0 ? inherited : 0;
    }
    memory.flags = flags | (parent->flags & hostPointerFlags);
    memory.context = parent->context;
    memory.parent = parent;
    memory.storage = parent->storage;
    memory.offset = parent->offset;
}

std::shared_ptr<Memory> memoryFor(const Queue& queue, cl_mem handle) {
    auto memory = objectOf<Memory>(handle);
    require(memory->context == queue.context, CL_INVALID_CONTEXT,
            "the buffer or image belongs to another context than the queue");
    return memory;
}

Part bufferPart(const Queue& queue, cl_mem buffer, Region region) {
    const auto memory = memoryFor(queue, buffer);
    require(!memory->image, CL_INVALID_MEM_OBJECT, "it was given an image for a buffer");
    if (region.rowBytes == 0 || region.end() > memory->bytes) {
        const std::uint64_t bytes =
            region.allRows() == 1 ? region.rowBytes : region.end() - region.offset;
        fail(CL_INVALID_VALUE, protocol::rangeCause(region.offset, bytes, memory->bytes));
    }
    region.offset += memory->offset;
    return {memory, region};
}

void checkHostAccess(const Memory& memory, bool writes) {
    const cl_mem_flags forbidding =
        CL_MEM_HOST_NO_ACCESS | (writes ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY);
    require((memory.flags & forbidding) == 0, CL_INVALID_OPERATION,
            "the CL_MEM_HOST_ flag that it was made with forbids that");
}

void addBufferCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateBuffer, createBuffer);
    GPULAB_ENTRY(clCreateSubBuffer, createSubBuffer);
    GPULAB_ENTRY(clGetMemObjectInfo, memoryInfo);
    GPULAB_ENTRY(clSetMemObjectDestructorCallback, setDestructorCallback);
    GPULAB_ENTRY(clEnqueueMigrateMemObjects, enqueueMigrate);
    GPULAB_ENTRY(clRetainMemObject, retainObject<Memory>);
    GPULAB_ENTRY(clReleaseMemObject, releaseObject<Memory>);
}

} // namespace gpulab::opencl
