// Where the bad elements of an output lie, and what that suggests.
#pragma once

#include "problem/instance.h"

namespace gpulab {

enum class Mark : std::uint8_t { Right, Unwritten, Wrong };

/// Written so that NaN agrees with nothing.
inline bool agrees(double value, const Expected& expected) {
    return value == expected.value || std::abs(value - expected.value) <= expected.tolerance;
}

/// Such as "the result is transposed", or "" if there is no known pattern.
std::string patternOf(const Instance& instance, const JobArray& output,
                      std::span<const std::byte> got, const std::vector<Mark>& marks);

/// A small picture of the marks, or "" for a single element.
std::string mapOf(const detail::ArrayInfo& info, const std::vector<Mark>& marks);

} // namespace gpulab
