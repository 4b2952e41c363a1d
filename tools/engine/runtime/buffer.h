// Memory of the device's own, with a mark for each byte that says whether it has been set.
#pragma once

#include <gpulab/base/files.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace gpulab::engine {

/// One of the three below, or else the number of the origin whose garbage the byte holds.
using Mark = std::uint8_t;
constexpr Mark neverWritten = 0;
constexpr Mark unknownMark = 254; ///< It depends on work-items that were left out.
constexpr Mark setMark = 255;

/// Zeros, which cost no memory until they are written.
template <typename T>
class ZeroedArray {
public:
    ZeroedArray() = default;

    /// @throws std::bad_alloc
    explicit ZeroedArray(std::size_t count)
        : values_(static_cast<T*>(std::calloc(count + 1, sizeof(T)))) {
        if (!values_) {
            throw std::bad_alloc();
        }
    }

    T* get() const { return values_.get(); }

private:
    struct Free {
        void operator()(T* values) const { std::free(values); }
    };
    std::unique_ptr<T, Free> values_;
};

/// Ranges must lie inside the buffer.
class Buffer {
public:
    explicit Buffer(std::uint64_t bytes);

    /// One that the host can map too. The host's stores are not seen, so all of it counts as set.
    /// @throws std::bad_alloc
    Buffer(std::uint64_t bytes, Descriptor& forHost);

    std::uint64_t bytes() const { return bytes_; }
    std::byte* data() const { return data_.get(); }
    bool isShared() const { return isShared_; }
    Mark* marks();
    bool isAllSet() const { return setBytes_ == bytes_; }

    void write(std::uint64_t offset, std::span<const std::byte> data);
    void copy(Buffer& from, std::uint64_t fromOffset, std::uint64_t offset, std::uint64_t bytes);
    void markAsUnset();
    void markAsSet() { setBytes_ = bytes_; }

    bool isOutput = false;
    bool holdsGarbage = false; ///< Whether some mark may be an origin's number.
    bool incomplete = false;   ///< Whether work-items that were left out might have written to it.

private:
    std::uint64_t bytes_;
    std::shared_ptr<std::byte> data_;
    bool isShared_ = false;
    ZeroedArray<Mark> marks_;
    /// The first so many bytes are set, whatever their marks say. An input needs no marks at all.
    std::uint64_t setBytes_ = 0;
};

} // namespace gpulab::engine
