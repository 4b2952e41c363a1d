#include "engine/runtime/buffer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

namespace gpulab::engine {
namespace {

/// If a large part of an array is about to be written, the rest is likely to follow, and page
/// faults would take most of the time.
template <typename T>
void expectWrites(T* array, std::uint64_t count, std::uint64_t written) {
    constexpr std::size_t large = 1 << 20, hugePage = 2 << 20;
    void* start = array;
    std::size_t bytes = count * sizeof(T);
    if (written >= large && std::align(hugePage, hugePage, start, bytes) != nullptr) {
        madvise(start, bytes / hugePage * hugePage, MADV_HUGEPAGE);
    }
}

} // namespace

Buffer::Buffer(std::uint64_t bytes) : bytes_(bytes), marks_(bytes) {
    const auto zeros = std::make_shared<ZeroedArray<std::byte>>(bytes);
    data_ = {zeros, zeros->get()};
}

Buffer::Buffer(std::uint64_t bytes, Descriptor& forHost)
    : bytes_(bytes), isShared_(true), marks_(bytes), setBytes_(bytes) {
    forHost = Descriptor(memfd_create("gpulab", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    // If the host could shrink the file, a kernel's access would end the engine.
    const bool isReady = ftruncate(forHost.get(), static_cast<off_t>(bytes)) == 0 &&
                         fcntl(forHost.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0;
    void* memory = isReady
                       ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, forHost.get(), 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        throw std::bad_alloc();
    }
    data_ = {static_cast<std::byte*>(memory), [bytes](std::byte* start) { munmap(start, bytes); }};
}

Mark* Buffer::marks() {
    expectWrites(marks_.get(), setBytes_, setBytes_);
    std::fill_n(marks_.get(), std::exchange(setBytes_, 0), setMark);
    return marks_.get();
}

void Buffer::write(std::uint64_t offset, std::span<const std::byte> data) {
    expectWrites(data_.get(), bytes_, data.size());
    std::ranges::copy(data, data_.get() + offset);
    if (offset <= setBytes_) {
        setBytes_ = std::max(setBytes_, offset + data.size());
    } else {
        expectWrites(marks_.get(), bytes_, data.size());
        std::fill_n(marks_.get() + offset, data.size(), setMark);
    }
    incomplete &= !isAllSet();
}

void Buffer::copy(Buffer& from, std::uint64_t fromOffset, std::uint64_t offset,
                  std::uint64_t bytes) {
    if (&from != this && fromOffset + bytes <= from.setBytes_) {
        write(offset, {from.data() + fromOffset, bytes});
    } else {
        std::memmove(data() + offset, from.data() + fromOffset, bytes);
        const Mark* source = from.marks();
        std::memmove(marks() + offset, source + fromOffset, bytes);
        holdsGarbage |= from.holdsGarbage;
    }
    incomplete |= from.incomplete;
}

void Buffer::markAsUnset() {
    marks_ = ZeroedArray<Mark>(bytes_);
    setBytes_ = isShared_ ? bytes_ : 0;
    holdsGarbage = incomplete = false;
}

} // namespace gpulab::engine
