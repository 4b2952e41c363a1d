/// @file
/// What an exercise's `args.h` includes. That header derives `Args` from gpulab::Arguments and
/// declares the student's `void solve(gpulab::Resources&, const Args&)`.
#pragma once

#include <gpulab/launch.h>

#include <JC/util.h>
#include <gpulab/detail/values.h>

namespace gpulab {

/// A problem's array in the host's memory, for an exercise of the kind "host".
template <typename T>
struct HostArray : std::span<T> {};

/// Code in `args.h` that holds the student's functions to a rule throws this. It fails the case,
/// with `what()` as the finding's message.
struct Objection : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The same for code that was compiled at run time: `what()` is the compiler's log.
struct CompileObjection : Objection {
    using Objection::Objection;
};

/// While one exists, the work done is the problem's own: it is not timed, and its OpenCL calls are
/// not traced. Wait for such work before the Aside ends.
class Aside {
public:
    Aside();
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside();

private:
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    bool wasRecording_;
};

namespace detail {

/// The current case's values. Both throw if the problem has no value of that name and type.
class ArgumentSource {
public:
    virtual double scalar(const char* name, ElementType type) const = 0;
    virtual std::pair<cl::Buffer, std::size_t> array(const char* name, ElementType type) const = 0;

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
        auto [memory, count] = source->array(name, elementTypeOf<T>());
        return {std::move(memory), count};
    }

    template <typename T>
    operator HostArray<T>() const {
        const std::span<std::byte> bytes = source->hostArray(name, elementTypeOf<T>());
        return {{reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)}};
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
