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
namespace detail {
// Older programs also pass a size that came from sqrt() or pow().
template <typename Number>
using WholeType =
    typename std::conditional<std::is_integral<Number>::value, Number, unsigned>::type;
} // namespace detail

/// Returns the smallest multiple of `divisor` that is not less than `size`, in the type that
/// `size + divisor` has. An exact multiple is left alone.
/// @throws std::invalid_argument if `divisor` is zero or either argument is negative.
/// @throws std::overflow_error if the result does not fit its type.
template <typename Size, typename Divisor>
auto closestMultiple(Size size, Divisor divisor) -> detail::WholeType<decltype(size + divisor)> {
    using Result = detail::WholeType<decltype(size + divisor)>;
    if (!(divisor >= 1) || !(static_cast<double>(size) >= 0)) {
        throw std::invalid_argument("jc::closestMultiple(" + std::to_string(size) + ", " +
                                    std::to_string(divisor) +
                                    "): the divisor must be positive and the size not negative");
    }
    const auto whole = static_cast<Result>(size);
    const auto step = static_cast<Result>(divisor);
    const Result missing = (step - whole % step) % step;
    if (whole > std::numeric_limits<Result>::max() - missing) {
        throw std::overflow_error("jc::closestMultiple(" + std::to_string(size) + ", " +
                                  std::to_string(divisor) +
                                  "): the result is too large; pass a std::size_t");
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
    using Real = typename std::common_type<A, B, float>::type;
    const auto x = static_cast<Real>(a);
    const auto y = static_cast<Real>(b);
    if (x == y) {
        return true;
    }
    const Real difference = std::abs(x - y);
    if (x == 0 || y == 0 || difference < std::numeric_limits<Real>::min()) {
        return difference < tolerance;
    }
    // Scaling by a power of two is exact, and changes nothing but the risk of overflow.
    const Real scale = std::isinf(std::abs(x) + std::abs(y)) ? Real(0.5) : Real(1);
    return std::abs(x * scale - y * scale) / (std::abs(x * scale) + std::abs(y * scale)) <
           tolerance;
}

} // namespace jc
