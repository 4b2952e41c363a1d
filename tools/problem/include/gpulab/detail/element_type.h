// The types that a problem's arrays and scalars can have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpulab::detail {

enum class ElementType : std::uint8_t { Float, Double, Int, UInt, UChar };

template <typename T>
constexpr ElementType elementTypeOf() {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, float>) {
        return ElementType::Float;
    } else if constexpr (std::is_same_v<Plain, double>) {
        return ElementType::Double;
    } else if constexpr (std::is_same_v<Plain, std::int32_t>) {
        return ElementType::Int;
    } else if constexpr (std::is_same_v<Plain, std::uint32_t>) {
        return ElementType::UInt;
    } else {
        static_assert(std::is_same_v<Plain, std::uint8_t>,
                      "use float, double, int, unsigned or unsigned char");
        return ElementType::UChar;
    }
}

constexpr std::size_t sizeOf(ElementType type) {
    return type == ElementType::Double ? 8 : type == ElementType::UChar ? 1 : 4;
}

} // namespace gpulab::detail
