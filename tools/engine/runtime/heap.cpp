#include "engine/runtime/heap.h"

namespace gpulab::engine {
namespace {

constexpr std::size_t rememberedFrees = 4096;

std::uint64_t endOf(const Allocation& allocation) {
    return allocation.address + allocation.memory.bytes;
}

} // namespace

std::uint64_t Heap::chooseAddress(std::uint64_t bytes) {
    // At first, no index of 32 bits into floats leads to a neighbour. Each gap is an odd number of
    // the units by which Machine looks regions up.
    constexpr std::uint64_t unit = 1 << 24, mostWithWideGaps = 512;
    const std::uint64_t gap = (count_++ < mostWithWideGaps ? 1025 : 1) * unit;
    for (int wraps = 0; wraps < 2;) {
        const std::uint64_t address = next_ + gap;
        next_ = address + (bytes + unit / 2) / unit * unit; // So half a unit stays free.
        if (next_ + 2 * unit > endOfDeviceAddresses) {
            next_ = firstHeapAddress;
            ++wraps;
            continue;
        }
        const auto after = allocations_.upper_bound(address + bytes + unit / 2);
        if (after == allocations_.begin() ||
            endOf(std::prev(after)->second) + unit / 2 <= address) {
            return address;
        }
    }
    throw std::bad_alloc();
}

std::uint64_t Heap::add(Allocation allocation) {
    if (allocation.address == 0) {
        allocation.address = chooseAddress(allocation.memory.bytes);
    }
    const std::uint64_t address = allocation.address;
    allocations_[address] = std::move(allocation);
    return address;
}

void Heap::free(std::uint64_t address) {
    if (!isDeviceAddress(address)) { // It is the host's plain memory again.
        allocations_.erase(address);
        return;
    }
    allocations_[address].memory.buffer.reset();
    freed_.push_back(address);
    if (freed_.size() > rememberedFrees) {
        allocations_.erase(freed_.front());
        freed_.pop_front();
    }
}

const Allocation* Heap::near(std::uint64_t address) const {
    const auto next = allocations_.upper_bound(address);
    const Allocation* below = next != allocations_.begin() ? &std::prev(next)->second : nullptr;
    const Allocation* above = next != allocations_.end() ? &next->second : nullptr;
    if (below != nullptr && address <= endOf(*below)) {
        return below;
    }
    if (!isDeviceAddress(address)) {
        return nullptr;
    }
    const auto distanceOf = [&](const Allocation* one) {
        if (one == nullptr || !isDeviceAddress(one->address)) {
            return UINT64_MAX;
        }
        return one == above ? one->address - address : address - endOf(*one);
    };
    const Allocation* nearer = distanceOf(below) <= distanceOf(above) ? below : above;
    return distanceOf(nearer) != UINT64_MAX ? nearer : nullptr;
}

} // namespace gpulab::engine
