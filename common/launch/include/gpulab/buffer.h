/// @file
/// Device memory that knows its element type.
#pragma once

#include <gpulab/opencl.h>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace gpulab {

/// A `cl::Buffer` of `size()` elements of `T`. Copies share the memory, and it can be passed
/// wherever a `cl::Buffer` can. A `const T` says that kernels only read it.
template <typename T>
class Buffer : public cl::Buffer { // NOLINT(bugprone-exception-escape): the bindings' move
public:
    /// An empty buffer.
    Buffer() = default;

    /// Views `memory`, which must hold at least `count` elements.
    Buffer(cl::Buffer memory, std::size_t count) : cl::Buffer(std::move(memory)), count_(count) {}

    /// A buffer of `T` converts to one of `const T`.
    template <typename U, std::enable_if_t<std::is_same_v<const U, T>, int> = 0>
    Buffer(const Buffer<U>& other) : cl::Buffer(other), count_(other.count_), loan_(other.loan_) {}

    /// The number of elements.
    std::size_t size() const { return count_; }

    /// The size in bytes, as OpenCL's transfer calls want it.
    std::size_t bytes() const { return count_ * sizeof(T); }

private:
    /// @cond
    // Doxygen 1.9.8 would link to this friend, which it does not list.
    template <typename>
    friend class Buffer;
    friend class Resources;
    /// @endcond

    std::size_t count_ = 0;
    std::shared_ptr<void> loan_; // Gives pooled memory back when the last copy goes.
};

} // namespace gpulab
