/// @file
/// How a problem's values reach an exercise's `Args`. <gpulab/exercise.h> and <gpulab/ranks.h>
/// include this.
#pragma once

#include <gpulab/detail/values.h>

#include <span>
#include <stdexcept>

namespace cl {
class Buffer;
}

namespace gpulab {

template <typename T>
class Buffer;

/// A problem's array in the host's memory, for a lab about host code.
template <typename T>
struct HostArray : std::span<T> {};

/// Code in `args.h` that holds the student's functions to a rule throws this. It fails the case,
/// with `what()` as the finding's message.
struct Objection : std::runtime_error {
    using std::runtime_error::runtime_error;
};

namespace detail {

/// The current case's values. They throw if the problem has no value of that name and type.
class ArgumentSource {
public:
    virtual double scalar(const char* name, ElementType type) const = 0;
    virtual const cl::Buffer& array(const char* name, ElementType type,
                                    std::size_t& count) const = 0;

    /// The same array, mapped into the host's memory until solve() returns.
    virtual std::span<std::byte> hostArray(const char* name, ElementType type) const = 0;

protected:
    ~ArgumentSource() = default;
};

struct NamedArgument {
    const ArgumentSource* source;
    const char* name;

    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    operator T() const {
        return static_cast<T>(source->scalar(name, elementTypeOf<T>()));
    }

    template <typename T>
    operator Buffer<T>() const {
        std::size_t count = 0;
        const cl::Buffer& memory = source->array(name, elementTypeOf<T>(), count);
        return {memory, count};
    }

    template <typename T>
    operator HostArray<T>() const {
        const std::span<std::byte> bytes = source->hostArray(name, elementTypeOf<T>());
        return {{reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)}};
    }
};

} // namespace detail

/// The base of an exercise's `Args`, whose members take their values from the problem:
/// @code
/// struct Args : gpulab::Arguments {
///     gpulab::Buffer<const float> a = named("a");
///     int n = named("n");
/// };
/// @endcode
class Arguments {
public:
    /// The kit calls this.
    Arguments(const detail::ArgumentSource& source) : source_(&source) {}

protected:
    /// The problem's array, size or scalar of that name. The member's type must be the problem's.
    detail::NamedArgument named(const char* name) const { return {source_, name}; }

private:
    const detail::ArgumentSource* source_;
};

} // namespace gpulab
