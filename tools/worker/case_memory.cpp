#include "worker/case_memory.h"

#include "problem/poison.h"

#include <gpulab/base/files.h>

#include <algorithm>

namespace gpulab::worker {
namespace {

using detail::Role;

std::string hashOf(std::span<const std::byte> data) {
    return contentHash({reinterpret_cast<const char*>(data.data()), data.size()});
}

} // namespace

void CaseMemory::prepare(const protocol::Load& load) {
    scalars_ = load.scalars;
    slots_.resize(load.arrays.size());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        Slot& slot = slots_[i];
        const std::size_t bytes = load.arrays[i].bytes();
        if (slot.whole() == nullptr || slot.info.bytes() != bytes || !load.options.keepMemory) {
            slot = {};
            // Wide enough for the rows that a last, unguarded group of a matrix overruns. A
            // multiple of 64 KiB suits every device's alignment of sub-buffers.
            constexpr std::size_t unit = 64 << 10;
            slot.guardBytes = guarded_ ? std::min(bytes / unit + 1, std::size_t{16}) * unit : 0;
            slot.whole =
                cl::Buffer(resources_.context(), CL_MEM_READ_WRITE, bytes + 2 * slot.guardBytes);
            const cl_buffer_region region{slot.guardBytes, bytes};
            slot.inner = guarded_ ? slot.whole.createSubBuffer(
                                        CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)
                                  : slot.whole;
        }
        slot.info = load.arrays[i];
        fill(slot, 0, slot.guardBytes, guardPoison(i));
        fill(slot, slot.guardBytes + bytes, slot.guardBytes, guardPoison(i));
    }
}

void CaseMemory::upload(std::size_t index, std::span<const std::byte> data) {
    slots_.at(index).hash = hashOf(data);
    uploadPart(index, 0, data);
}

void CaseMemory::uploadPart(std::size_t index, std::size_t offset,
                            std::span<const std::byte> data) {
    const Slot& slot = slots_.at(index);
    resources_.queue().enqueueWriteBuffer(slot.whole, CL_TRUE, slot.guardBytes + offset,
                                          data.size(), data.data());
}

void CaseMemory::poisonOutputs() {
    for (const Slot& slot : slots_) {
        if (slot.info.role == Role::Output) {
            fill(slot, slot.guardBytes, slot.info.bytes(), outputPoison);
        }
    }
}

void CaseMemory::markOutputs(const protocol::DriverHooks& driver) {
    for (const Slot& slot : slots_) {
        if (slot.info.role == Role::Output) {
            driver.markAsOutput(slot.whole());
        }
    }
}

protocol::ArrayState CaseMemory::inspect(std::size_t index) {
    const Slot& slot = slots_.at(index);
    protocol::ArrayState state;
    state.sent = slot.info.role == Role::Output ||
                 (slot.info.role == Role::Input && hashOf(download(index)) != slot.hash);
    const std::size_t elements = slot.guardBytes / sizeOf(slot.info.type);
    const std::uint64_t poison = poisonBits(slot.info.type, guardPoison(index));
    for (const bool after : {true, false}) {
        const auto guard =
            read(slot, after ? slot.guardBytes + slot.info.bytes() : 0, slot.guardBytes);
        for (std::size_t i = 0; i < elements; ++i) {
            if (bitsAt(guard, slot.info.type, i) != poison && state.strayWrites++ == 0) {
                state.firstStrayIndex =
                    static_cast<std::int64_t>(after ? slot.info.count() + i : i - elements);
            }
        }
    }
    return state;
}

std::span<const std::byte> CaseMemory::download(std::size_t index) {
    const Slot& slot = slots_.at(index);
    return read(slot, slot.guardBytes, slot.info.bytes());
}

double CaseMemory::scalar(const char* name, detail::ElementType type) const {
    for (const detail::Scalar& scalar : scalars_) {
        if (scalar.name == name && scalar.type == type) {
            return scalar.value;
        }
    }
    throw detail::ArgumentMismatch{name};
}

const cl::Buffer& CaseMemory::array(const char* name, detail::ElementType type,
                                    std::size_t& count) const {
    for (const Slot& slot : slots_) {
        if (slot.info.name == name && slot.info.type == type) {
            count = slot.info.count();
            return slot.inner;
        }
    }
    throw detail::ArgumentMismatch{name};
}

std::span<std::byte> CaseMemory::hostArray(const char* name, detail::ElementType type) const {
    const Aside aside;
    std::size_t count = 0;
    const cl::Buffer& buffer = array(name, type, count);
    const std::size_t bytes = count * sizeOf(type);
    void* memory =
        resources_.queue().enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    mappings_.emplace_back(buffer, memory);
    return {static_cast<std::byte*>(memory), bytes};
}

void CaseMemory::unmapAll() {
    for (const auto& [buffer, memory] : std::exchange(mappings_, {})) {
        resources_.queue().enqueueUnmapMemObject(buffer, memory);
    }
}

void CaseMemory::discard() {
    mappings_.clear();
    slots_.clear();
}

void CaseMemory::fill(const Slot& slot, std::size_t offset, std::size_t bytes, std::size_t poison) {
    if (bytes == 0) {
        return;
    }
    // A write, not clEnqueueFillBuffer, which some drivers do with a kernel that they first
    // compile.
    const std::span<std::byte> data = staging(bytes);
    fillWithPoison(data, slot.info.type, poison);
    resources_.queue().enqueueWriteBuffer(slot.whole, CL_TRUE, offset, bytes, data.data());
}

std::span<const std::byte> CaseMemory::read(const Slot& slot, std::size_t offset,
                                            std::size_t bytes) {
    const std::span<std::byte> data = staging(bytes);
    if (bytes > 0) {
        resources_.queue().enqueueReadBuffer(slot.whole, CL_TRUE, offset, bytes, data.data());
    }
    return data;
}

std::span<std::byte> CaseMemory::staging(std::size_t bytes) {
    staging_.resize(std::max(staging_.size(), bytes));
    return {staging_.data(), bytes};
}

} // namespace gpulab::worker
