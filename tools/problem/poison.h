// The patterns that fill outputs before a run, and the guard zones around every array.
//
// As floats they are signalling NaNs. Arithmetic turns such a NaN into a quiet one and, on most
// hardware, keeps its payload. So an element tells whether it was never written, was added to, or
// was computed from something beyond an array's end.
#pragma once

#include <gpulab/detail/values.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace gpulab {

constexpr std::size_t outputPoison = 0;

/// Each array's guards differ, or a copy from one guard to another would go unseen.
constexpr std::size_t guardPoison(std::size_t arrayIndex) {
    return 1 + arrayIndex;
}

/// The bits of one element.
constexpr std::uint64_t poisonBits(detail::ElementType type, std::size_t which,
                                   bool quiet = false) {
    const std::uint64_t payload = 0xA5A5 + which;
    if (type == detail::ElementType::Double) {
        return 0x7FF5A5A5A5A50000 | payload | (quiet ? 1ULL << 51 : 0);
    }
    return type == detail::ElementType::UChar ? payload & 0xFF
                                              : 0x7FA50000 | payload | (quiet ? 1U << 22 : 0);
}

inline void fillWithPoison(std::span<std::byte> data, detail::ElementType type, std::size_t which) {
    const std::uint64_t bits = poisonBits(type, which);
    std::memcpy(data.data(), &bits, std::min(data.size(), detail::sizeOf(type)));
    for (std::size_t done = detail::sizeOf(type); done < data.size(); done *= 2) {
        std::memcpy(data.data() + done, data.data(), std::min(done, data.size() - done));
    }
}

inline std::uint64_t bitsAt(std::span<const std::byte> data, detail::ElementType type,
                            std::size_t index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, data.data() + index * detail::sizeOf(type), detail::sizeOf(type));
    return bits;
}

} // namespace gpulab
