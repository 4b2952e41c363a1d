// How C++ types answer to a kernel's parameters.
#pragma once

#include <gpulab/detail/checked_kernel.h>

#include <cmath>
#include <limits>
#include <tuple>

namespace gpulab {
template <typename T>
struct Local;
}

namespace gpulab::detail {

template <typename T>
concept Number = std::is_arithmetic_v<T>;

template <typename T>
std::string kernelTypeName() {
    if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? "float" : "double";
    } else if constexpr (std::is_integral_v<T>) {
        const char* name = sizeof(T) == 1   ? "char"
                           : sizeof(T) == 2 ? "short"
                           : sizeof(T) == 4 ? "int"
                                            : "long";
        return std::string(std::is_signed_v<T> ? "" : "u").append(name);
    } else if constexpr (std::is_union_v<T> && requires(T vector) { +vector.s[0]; }) { // cl_float4
        using Lanes = decltype(T::s);
        return kernelTypeName<std::remove_extent_t<Lanes>>() + std::to_string(std::extent_v<Lanes>);
    } else {
        return "";
    }
}

/// Whether a `To` holds exactly `value`. A long double holds every value of both types.
template <Number To, Number From>
bool survives(From value) {
    if constexpr (std::is_same_v<To, From>) {
        return true;
    } else {
        const auto wide = static_cast<long double>(value);
        if (!std::isfinite(wide)) {
            return std::is_floating_point_v<To>;
        }
        return wide >= static_cast<long double>(std::numeric_limits<To>::lowest()) &&
               wide <= static_cast<long double>(std::numeric_limits<To>::max()) &&
               static_cast<long double>(static_cast<To>(value)) == wide;
    }
}

template <typename T>
struct Passing {
    static_assert(
        std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_same_v<T, bool> &&
            !std::is_same_v<T, long double>,
        "a kernel's parameter is a gpulab::Buffer, a gpulab::Local, a number or a plain struct");

    template <typename Given>
    static constexpr bool accepts = std::is_same_v<Given, T> || (Number<T> && Number<Given>);

    static Parameter parameter() {
        return {Parameter::Kind::Value, kernelTypeName<T>(), sizeof(T)};
    }

    template <typename Given>
    static T convert(const Given& value, const CheckedKernel& kernel, const LaunchOn& on,
                     std::size_t index) {
        if constexpr (Number<T>) {
            if (!survives<T>(value)) {
                kernel.refuseValue(on, index, static_cast<long double>(value));
            }
        }
        return static_cast<T>(value);
    }

    static Argument argument(const T& value) { return {&value, sizeof value}; }
};

template <typename T>
struct Passing<Buffer<T>> {
    template <typename Given>
    static constexpr bool accepts =
        std::is_same_v<Given, Buffer<T>> || std::is_same_v<Given, Buffer<std::remove_const_t<T>>>;

    static Parameter parameter() {
        return {std::is_const_v<T> ? Parameter::Kind::ConstBuffer : Parameter::Kind::Buffer,
                kernelTypeName<std::remove_const_t<T>>(), sizeof(T)};
    }

    static Argument convert(const auto& buffer, const CheckedKernel& /*kernel*/,
                            const LaunchOn& /*on*/, std::size_t /*index*/) {
        return {&buffer(), sizeof(cl_mem), buffer() == nullptr && buffer.size() > 0};
    }

    static Argument argument(const Argument& converted) { return converted; }
};

template <typename T>
struct Passing<Local<T>> {
    template <typename Given>
    static constexpr bool accepts = false;

    static Parameter parameter() {
        return {Parameter::Kind::Local, kernelTypeName<T>(), sizeof(T)};
    }
};

template <typename T>
inline constexpr bool isLocal = false;
template <typename T>
inline constexpr bool isLocal<Local<T>> = true;

template <typename... Params>
struct Signature {
    /// The caller passes all but a Local.
    static constexpr std::size_t passed = (0 + ... + (isLocal<Params> ? 0 : 1));

    template <std::size_t Index>
    using At = Passing<std::tuple_element_t<Index, std::tuple<Params...>>>;

    template <typename... Given>
    static constexpr bool typesFit() {
        return []<std::size_t... Index>(std::index_sequence<Index...>) {
            return (At<Index>::template accepts<Given> && ...);
        }
        (std::index_sequence_for<Given...>());
    }
};

template <typename Declared, typename... Given>
concept RightNumberOfArguments = sizeof...(Given) == Declared::passed;

template <typename Declared, typename... Given>
concept RightTypesOfArguments = Declared::template typesFit<Given...>();

} // namespace gpulab::detail
