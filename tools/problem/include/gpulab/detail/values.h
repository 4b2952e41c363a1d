// Arrays and scalars as they travel between a problem and a student's code: by name and type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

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

struct Scalar {
    std::string name;
    ElementType type = ElementType::Int;
    double value = 0; // Holds every value of every ElementType exactly.

    void fields(auto& visit) { visit(name, type, value); }
};

enum class Role : std::uint8_t { Input, OverwritableInput, Output };

struct ArrayInfo {
    std::string name;
    ElementType type = ElementType::Float;
    Role role = Role::Input;
    std::vector<std::size_t> shape; // Row-major.

    std::size_t count() const {
        std::size_t product = 1;
        for (const std::size_t extent : shape) {
            product *= extent;
        }
        return product;
    }
    std::size_t bytes() const { return count() * sizeOf(type); }

    void fields(auto& visit) { visit(name, type, role, shape); }
};

} // namespace gpulab::detail
