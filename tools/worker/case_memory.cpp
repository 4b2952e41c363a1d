#include "worker/case_memory.h"

#include <utility>

namespace gpulab::worker {

void CaseMemory::allocate(std::size_t index, std::size_t bytes, std::size_t guardBytes) {
    buffers_.resize(std::max(buffers_.size(), index + 1));
    Buffers& made = buffers_[index] = {};
    made.whole = cl::Buffer(resources_.context(), CL_MEM_READ_WRITE, bytes + 2 * guardBytes);
    const cl_buffer_region region{guardBytes, bytes};
    made.inner = guardBytes > 0 ? made.whole.createSubBuffer(CL_MEM_READ_WRITE,
                                                             CL_BUFFER_CREATE_TYPE_REGION, &region)
                                : made.whole;
}

void CaseMemory::write(std::size_t index, std::size_t offset, std::span<const std::byte> data) {
    resources_.queue().enqueueWriteBuffer(buffers_[index].whole, CL_TRUE, offset, data.size(),
                                          data.data());
}

void CaseMemory::read(std::size_t index, std::size_t offset, std::span<std::byte> data) {
    resources_.queue().enqueueReadBuffer(buffers_[index].whole, CL_TRUE, offset, data.size(),
                                         data.data());
}

void CaseMemory::markOutputs(const protocol::DriverHooks& driver) {
    for (const Slot& slot : slots()) {
        if (slot.info.role == detail::Role::Output) {
            driver.markAsOutput(buffers_[indexOf(slot)].whole());
        }
    }
}

double CaseMemory::scalar(const char* name, detail::ElementType type) const {
    return scalarNamed(name, type);
}

const cl::Buffer& CaseMemory::array(const char* name, detail::ElementType type,
                                    std::size_t& count) const {
    const Slot& slot = arrayNamed(name, type);
    count = slot.info.count();
    return buffers_[indexOf(slot)].inner;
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
    buffers_.clear();
    forgetArrays();
}

} // namespace gpulab::worker
