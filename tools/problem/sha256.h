#pragma once

#include <string>
#include <string_view>

namespace gpulab {

/// 32 bytes. For where somebody might gain by finding a collision, or the input.
std::string sha256Digest(std::string_view bytes);

/// The same, as 64 hex digits.
std::string sha256(std::string_view bytes);

/// Whether sha256() could have given it.
inline bool isSha256(std::string_view text) {
    return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

} // namespace gpulab
