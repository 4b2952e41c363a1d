/// @file
/// Rounding, comparing and printing numbers. Include <JC/util.h> to use these.
#pragma once

#include <cmath>
#include <cstddef>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace jc {

/// Rounds `size` up to a multiple of `divisor`, as a global size must be of a work-group's size:
/// `closestMultiple(1000, 64)` is 1024, and so is `closestMultiple(1024, 64)`. The result has the
/// type of `size + divisor`, or is `unsigned` if that is a floating-point type.
/// @throws std::invalid_argument if `divisor` is zero or either argument is negative.
/// @throws std::overflow_error if the result does not fit its type.
template <typename Size, typename Divisor>
auto closestMultiple(Size size, Divisor divisor) {
    using Sum = decltype(size + divisor);
    using Result = std::conditional_t<std::is_integral_v<Sum>, Sum, unsigned>;
    const auto describeCall = [&] {
        return "jc::closestMultiple(" + std::to_string(size) + ", " + std::to_string(divisor) + ")";
    };
    const bool valid = divisor >= 1 && static_cast<double>(size) >= 0;
    if (!valid) {
        throw std::invalid_argument(describeCall() +
                                    ": the divisor must be positive and the size not negative");
    }
    const auto whole = static_cast<Result>(size);
    const auto step = static_cast<Result>(divisor);
    const Result remainder = whole % step;
    if (remainder == 0) {
        return whole;
    }
    const Result missing = step - remainder;
    if (whole > std::numeric_limits<Result>::max() - missing) {
        throw std::overflow_error(describeCall() + ": the result is too large; pass a std::size_t");
    }
    return whole + missing;
}

/// Prints a row-major matrix to standard output: a line a row, a space after each element.
template <typename T>
void showMatrix(T* matrix, std::size_t width, std::size_t height) {
    for (std::size_t row = 0; row < height; ++row) {
        for (std::size_t column = 0; column < width; ++column) {
            std::cout << matrix[row * width + column] << ' ';
        }
        std::cout << '\n';
    }
    std::cout.flush();
}

/// Says whether `a` and `b` agree to within `tolerance`. Equal values do. If one is zero or the
/// difference is subnormal, the test is `|a-b| < tolerance`; otherwise it is
/// `|a-b| / (|a|+|b|) < tolerance`, computed without overflow. NaN is close to nothing.
template <typename A, typename B, typename Tolerance>
bool closeEnough(A a, B b, Tolerance tolerance) {
    using Real = std::common_type_t<A, B, float>;
    const auto x = static_cast<Real>(a);
    const auto y = static_cast<Real>(b);
    if (x == y) {
        return true;
    }
    const Real difference = std::abs(x - y);
    if (x == 0 || y == 0 || difference < std::numeric_limits<Real>::min()) {
        return difference < tolerance;
    }
    const Real sum = std::abs(x) + std::abs(y);
    if (std::isinf(sum)) { // Halving both values keeps their ratio, and ends the overflow.
        return std::abs(x / 2 - y / 2) / (std::abs(x / 2) + std::abs(y / 2)) < tolerance;
    }
    return difference / sum < tolerance;
}

} // namespace jc
