#include "engine/runtime/buffer.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpulab::engine {

Mark* Buffer::marks() {
    std::fill_n(marks_.get(), std::exchange(setBytes_, 0), setMark);
    return marks_.get();
}

void Buffer::write(std::uint64_t offset, std::span<const std::byte> data) {
    std::ranges::copy(data, data_.get() + offset);
    if (offset <= setBytes_) {
        setBytes_ = std::max(setBytes_, offset + data.size());
    } else {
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
    setBytes_ = 0;
    holdsGarbage = incomplete = false;
}

} // namespace gpulab::engine
