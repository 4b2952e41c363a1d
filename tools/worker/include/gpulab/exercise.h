/// @file
/// What an exercise's `args.h` includes. That header derives `Args` from gpulab::Arguments and
/// declares the student's `void solve(gpulab::Resources&, const Args&)`.
#pragma once

#include <gpulab/resources.h>

#include <JC/util.h>
#include <gpulab/detail/values.h>

namespace gpulab {
namespace detail {

/// The current case's values. Both throw if the problem has no value of that name and type.
class ArgumentSource {
public:
    virtual double scalar(const char* name, ElementType type) const = 0;
    virtual std::pair<cl::Buffer, std::size_t> array(const char* name, ElementType type) const = 0;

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
        auto [memory, count] = source->array(name, elementTypeOf<T>());
        return {std::move(memory), count};
    }
};

using Solve = void (*)(Resources&, const ArgumentSource&);

/// Defined by the library that the program links: it serves the judge, or runs one case for gdb.
int exerciseMain(int argc, char** argv, Solve solve);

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
