/// @file
/// What <gpulab/exercise.h> is to a CUDA answer. The same `args.h` then gives `Args` plain
/// pointers, and the student defines `void solve(const Args&)`. It is C++17, and includes little,
/// since a CUDA file is compiled twice.
#pragma once

#include <gpulab/detail/element_type.h>

#include <cstdio>

namespace gpulab {
namespace detail {

// The worker defines these. With `countOnHost`, the array is a copy in pinned memory.
double cudaScalar(const char* name, ElementType type);
void* cudaArray(const char* name, ElementType type, std::size_t* countOnHost);

} // namespace detail

class Resources;

/// The forms for CUDA of what `args.h` names.
inline namespace cuda {

/// An array on the device.
template <typename T>
using Buffer = T*;

/// An array in the host's memory, which is pinned.
template <typename T>
class HostArray {
public:
    /// Refers to `count` elements that others own.
    HostArray(T* first, std::size_t count) : first_(first), count_(count) {}

    T* data() const { return first_; }          ///< Its first element.
    std::size_t size() const { return count_; } ///< In elements.

private:
    T* first_;
    std::size_t count_;
};

/// Code in `args.h` that holds the student's functions to a rule throws this. It fails the case,
/// with `what()` as the finding's message.
class Objection {
public:
    /// Keeps the start of a long message.
    explicit Objection(const char* message) { std::snprintf(text_, sizeof text_, "%s", message); }

    const char* what() const { return text_; } ///< The message.

private:
    char text_[500];
};

/// While one exists, the work done is the problem's own: it is not timed, checked or counted. Make
/// it ahead of the student's work, and wait for its work before it ends.
class Aside {
public:
    Aside();
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside();
};

} // namespace cuda

namespace detail {

// Turns into the problem's argument of this name, as whatever type is asked for.
struct CudaArgument {
    const char* name;

    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    operator T() const {
        return static_cast<T>(cudaScalar(name, elementTypeOf<T>()));
    }

    template <typename T>
    operator T*() const {
        return static_cast<T*>(cudaArray(name, elementTypeOf<T>(), nullptr));
    }

    template <typename T>
    operator HostArray<T>() const {
        std::size_t count = 0;
        void* first = cudaArray(name, elementTypeOf<T>(), &count);
        return {static_cast<T*>(first), count};
    }
};

} // namespace detail

inline namespace cuda {

/// The base of an exercise's `Args`. It is empty, so a kernel can take all of `Args` by value.
class Arguments {
protected:
    /// The problem's array, size or scalar of that name. The member's type must be the problem's.
    static detail::CudaArgument named(const char* name) { return {name}; }
};

} // namespace cuda
} // namespace gpulab

/// @cond
// <gpulab/detail/cuda_entry.h> defines these in the student's file, for the worker.
extern "C" void gpulabSolve();
extern "C" void gpulabDeviceName(char* name);
/// @endcond
