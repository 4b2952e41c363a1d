// Arrays and scalars as they travel between a problem and a student's code: by name and type.
#pragma once

#include <gpulab/detail/element_type.h>

#include <string>
#include <vector>

namespace gpulab::detail {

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

/// Thrown when `Args` asks for what the problem does not have.
struct ArgumentMismatch {
    std::string name;

    std::string message() const {
        return "args.h asks for '" + name + "', but problem.cpp has nothing of that name and type";
    }
};

} // namespace gpulab::detail
