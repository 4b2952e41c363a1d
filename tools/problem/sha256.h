#pragma once

#include <string>
#include <string_view>

namespace gpulab {

/// 64 hex digits. For where somebody might gain by finding a collision, or the input.
std::string sha256(std::string_view bytes);

} // namespace gpulab
