// The host's conversions of __half. Kernels have theirs in the engine's built-ins.
#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {

constexpr int halfInfinity = 0x7C00, halfSign = 0x8000;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): <cuda_fp16.h> declares these.

extern "C" float __gpulab_from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const float special = fraction == 0 ? INFINITY : NAN;
    const float magnitude =
        exponent == 31 ? special
                       : std::ldexp(static_cast<float>(exponent == 0 ? fraction : 1024 + fraction),
                                    std::max(exponent, 1) - 25);
    return (bits & halfSign) != 0 ? -magnitude : magnitude;
}

/// The rounding is 0 to the nearest, 1 toward zero, 2 upward or 3 downward.
extern "C" std::uint16_t __gpulab_to_half(double value, int rounding) {
    const bool isNegative = std::signbit(value);
    int magnitude = halfInfinity | (std::isnan(value) ? 0x200 : 0);
    if (std::isfinite(value)) {
        const int exponent = std::max(std::ilogb(value), -14);
        const double units = std::ldexp(std::abs(value), 10 - exponent);
        const bool shrinks = rounding == 1 || rounding == (isNegative ? 2 : 3);
        const double rounded = rounding == 0 ? std::nearbyint(units)
                               : shrinks     ? std::floor(units)
                                             : std::ceil(units);
        // The leading bit of `rounded` adds one to the exponent's field, as does a carry.
        magnitude = std::min((exponent + 14) * 1024 + static_cast<int>(rounded),
                             shrinks ? halfInfinity - 1 : halfInfinity);
    }
    return static_cast<std::uint16_t>(magnitude | (isNegative ? halfSign : 0));
}

// NOLINTEND(readability-identifier-naming)
