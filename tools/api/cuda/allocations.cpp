#include "api/cuda/allocations.h"

#include "api/cuda/host_accesses.h"
#include "api/cuda/streams.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <deque>
#include <set>

namespace gpulab::cuda {
namespace {

using AllocationKind = Allocation::Kind;

constexpr std::size_t rememberedFrees = 4096;
constexpr std::size_t pitchUnit = 512;

struct Allocations {
    std::map<std::uint64_t, Allocation> byAddress;
    std::map<std::uint64_t, std::uint64_t> onHost; ///< The address, by buffer.
    std::set<std::uint64_t> registeredForKernels;
    std::deque<std::uint64_t> freed;
    std::uint64_t deviceBytes = 0;
};

/// With `address` 0, the engine chooses one.
void* place(Allocation allocation) {
    using Place = request::Place;
    const Place::Kind kind = allocation.isShared()                       ? Place::Kind::Shared
                             : allocation.kind == AllocationKind::Device ? Place::Kind::Device
                                                                         : Place::Kind::Registered;
    Descriptor memory;
    const request::Reply reply = EngineLink::instance().ask(
        Place{kind, allocation.buffer, allocation.bytes, allocation.address}, &memory);
    require(reply.refusal.empty(), reply.refusal, cudaErrorMemoryAllocation);
    const int how = allocation.address != 0 ? MAP_FIXED : MAP_FIXED_NOREPLACE;
    allocation.address = wire::decode<std::uint64_t>(reply.data);
    void* pointer = pointerTo(allocation.address);
    if (allocation.isShared() && mmap(pointer, allocation.bytes, PROT_READ | PROT_WRITE,
                                      MAP_SHARED | how, memory.get(), 0) != pointer) {
        EngineLink::instance().tell(request::Release{allocation.buffer});
        fail(cudaErrorMemoryAllocation, "the host has no room to map it");
    }
    auto& all = lasting<Allocations>();
    all.byAddress[allocation.address] = allocation;
    if (allocation.kind != AllocationKind::Device) {
        all.onHost[allocation.buffer] = allocation.address;
    }
    if (!allocation.isVariable) { // Ahead of main(), it would give way to any other handler.
        watchHostAccesses();
    }
    return pointer;
}

void allocate(void** result, std::uint64_t bytes, AllocationKind kind) {
    give(result, nullptr);
    std::uint64_t& used = lasting<Allocations>().deviceBytes;
    const std::uint64_t room = EngineLink::instance().facts().globalBytes - used;
    const bool isOnDevice = kind == AllocationKind::Device;
    require(!isOnDevice || bytes <= room,
            fmt::format("it asks for {} bytes, and {} are free", bytes, room),
            cudaErrorMemoryAllocation);
    if (bytes > 0) {
        *result = place({kind, 0, bytes, EngineLink::instance().newObjectNumber()});
        used += isOnDevice ? bytes : 0;
    }
}

void release(Allocation& allocation) {
    auto& all = lasting<Allocations>();
    forgetHostAccesses(allocation);
    EngineLink::instance().tell(request::Release{allocation.buffer});
    all.onHost.erase(allocation.buffer);
    all.deviceBytes -= allocation.kind == AllocationKind::Device ? allocation.bytes : 0;
    if (allocation.kind == AllocationKind::Registered) {
        all.registeredForKernels.erase(allocation.address);
        all.byAddress.erase(std::uint64_t{allocation.address});
        return;
    }
    if (allocation.isShared()) {
        munmap(pointerTo(allocation.address), allocation.bytes);
    }
    allocation.isFreed = true;
    all.freed.push_back(allocation.address);
    if (all.freed.size() > rememberedFrees) {
        const auto oldest = all.byAddress.find(all.freed.front());
        if (oldest != all.byAddress.end() && oldest->second.isFreed) {
            all.byAddress.erase(oldest);
        }
        all.freed.pop_front();
    }
}

void freeMemory(void* pointer, bool isPinned) {
    if (pointer == nullptr) {
        return;
    }
    const Allocation* found = allocationAt(addressOf(pointer));
    const char* advice = "Free each allocation once, by the pointer that it began with: cudaFree "
                         "for cudaMalloc, cudaFreeHost for cudaMallocHost, and free for malloc.";
    if (found == nullptr || found->isVariable || found->kind == AllocationKind::Registered) {
        failAsFault("CUDA has not allocated this memory", advice);
    }
    if (found->isFreed) {
        failAsFault("this memory has been freed already", advice);
    }
    if (found->address != addressOf(pointer)) {
        failAsFault("the pointer has been moved from the start of its allocation", advice);
    }
    if ((found->kind == AllocationKind::Pinned) != isPinned) {
        failAsFault(isPinned ? "this is the device's memory" : "this is the host's memory", advice);
    }
    release(lasting<Allocations>().byAddress.at(found->address));
}

void waitAndFree(void* pointer, bool isPinned) {
    if (pointer != nullptr) {
        awaitDevice();
    }
    freeMemory(pointer, isPinned);
}

void allocateRows(void** pointer, std::size_t* pitch, std::size_t widthBytes, double rows) {
    const double bytes = (static_cast<double>(widthBytes) + pitchUnit) * rows;
    require(bytes < 1e18, "it asks for more than any GPU has", cudaErrorMemoryAllocation);
    give(pitch, (widthBytes + pitchUnit - 1) / pitchUnit * pitchUnit);
    allocate(pointer, *pitch * static_cast<std::size_t>(rows), AllocationKind::Device);
}

} // namespace

const Allocation* allocationAt(std::uint64_t address) {
    const auto& all = lasting<Allocations>().byAddress;
    const auto next = all.upper_bound(address);
    const Allocation* below = next != all.begin() ? &std::prev(next)->second : nullptr;
    return below != nullptr && address - below->address < below->bytes ? below : nullptr;
}

void noteUseByKernels(std::uint64_t address) {
    const Allocation* memory = allocationAt(address);
    if (memory != nullptr && memory->kind == AllocationKind::Registered) {
        lasting<Allocations>().registeredForKernels.insert(memory->address);
    }
}

std::vector<Allocation> registeredForKernels() {
    std::vector<Allocation> found;
    for (const std::uint64_t address : lasting<Allocations>().registeredForKernels) {
        found.push_back(*allocationAt(address));
    }
    return found;
}

const Allocation* hostAllocationOf(std::uint64_t buffer) {
    const auto& onHost = lasting<Allocations>().onHost;
    const auto found = onHost.find(buffer);
    return found != onHost.end() ? allocationAt(found->second) : nullptr;
}

void addVariable(const DeviceVariable& variable, std::uint64_t buffer) {
    lasting<Allocations>().byAddress[variable.address] = {AllocationKind::Device, variable.address,
                                                          variable.bytes, buffer, true};
}

void shareVariable(const DeviceVariable& variable, void* standIn) {
    if (const Allocation* known = allocationAt(variable.address)) {
        place({AllocationKind::Managed, addressOf(standIn), variable.bytes, known->buffer, true});
    }
}

void freeAllAllocations() {
    auto& all = lasting<Allocations>().byAddress;
    std::vector<std::uint64_t> live;
    for (const auto& [address, allocation] : all) {
        if (!allocation.isVariable && !allocation.isFreed) {
            live.push_back(address);
        }
    }
    for (const std::uint64_t address : live) {
        release(all.at(address));
    }
}

} // namespace gpulab::cuda

using namespace gpulab;
using namespace gpulab::cuda;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
    return runCall(__func__, [&] { allocate(pointer, bytes, AllocationKind::Device); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
    return runCall(__func__, [&] {
        streamOf(stream);
        allocate(pointer, bytes, AllocationKind::Device);
    });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t widthBytes, size_t height) {
    return runCall(__func__,
                   [&] { allocateRows(pointer, pitch, widthBytes, static_cast<double>(height)); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    return runCall(__func__, [&] {
        give(pointer, {nullptr, 0, extent.width, extent.height});
        allocateRows(&pointer->ptr, &pointer->pitch, extent.width,
                     static_cast<double>(extent.height) * static_cast<double>(extent.depth));
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned int /*flags*/) {
    return runCall(__func__, [&] { allocate(pointer, bytes, AllocationKind::Managed); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
    return runCall(__func__, [&] { allocate(pointer, bytes, AllocationKind::Pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned int /*flags*/) {
    return runCall(__func__, [&] { allocate(pointer, bytes, AllocationKind::Pinned); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned int /*flags*/) {
    return runCall(__func__, [&] {
        const std::uint64_t address = addressOf(pointer);
        require(pointer != nullptr && bytes > 0, "the range is empty");
        const auto& all = lasting<Allocations>().byAddress;
        const auto next = all.lower_bound(address);
        require(allocationAt(address) == nullptr &&
                    (next == all.end() || next->first - address >= bytes),
                "CUDA knows of this memory already", cudaErrorHostMemoryAlreadyRegistered);
        require(!isDeviceAddress(address), "this is not the host's memory");
        place(
            {AllocationKind::Registered, address, bytes, EngineLink::instance().newObjectNumber()});
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return runCall(__func__, [&] {
        const Allocation* found = allocationAt(addressOf(pointer));
        require(found != nullptr && found->kind == AllocationKind::Registered &&
                    found->address == addressOf(pointer),
                "no registered range begins here", cudaErrorHostMemoryNotRegistered);
        awaitDevice();
        release(lasting<Allocations>().byAddress.at(addressOf(pointer)));
    });
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned int /*flags*/) {
    return runCall(__func__, [&] {
        const Allocation* found = allocationAt(addressOf(onHost));
        require(found != nullptr && !found->isFreed && found->kind != AllocationKind::Device,
                "this memory is neither from cudaHostAlloc nor registered");
        noteUseByKernels(found->address);
        give(onDevice, onHost);
    });
}

cudaError_t cudaFree(void* pointer) {
    return runCall(__func__, [&] { waitAndFree(pointer, false); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return runCall(__func__, [&] {
        streamOf(stream);
        freeMemory(pointer, false);
    });
}

cudaError_t cudaFreeHost(void* pointer) {
    return runCall(__func__, [&] { waitAndFree(pointer, true); });
}

cudaError_t cudaMemGetInfo(size_t* freeBytes, size_t* totalBytes) {
    return runCall(__func__, [&] {
        give(totalBytes, EngineLink::instance().facts().globalBytes);
        give(freeBytes, *totalBytes - lasting<Allocations>().deviceBytes);
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return runCall(__func__, [&] {
        const Allocation* found = allocationAt(addressOf(pointer));
        void* same = const_cast<void*>(pointer);
        if (found == nullptr || found->isFreed) {
            give(attributes, {cudaMemoryTypeUnregistered, -2, nullptr, same});
        } else if (found->kind == AllocationKind::Device) {
            give(attributes, {cudaMemoryTypeDevice, 0, same, nullptr});
        } else {
            const bool isManaged = found->kind == AllocationKind::Managed;
            give(attributes,
                 {isManaged ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, same, same});
        }
    });
}
