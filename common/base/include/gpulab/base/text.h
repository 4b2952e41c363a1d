// Text as users save and type it. Everything that these functions return is UTF-8.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

/// Converts `bytes` from an encoding that ICU knows, with U+FFFD for whatever is invalid in it.
std::string toUtf8(std::string_view bytes, const char* encoding);

/// Decodes a file that was saved as UTF-8, UTF-16 or Windows-1252. The result has LF line ends, a
/// final newline and no byte-order mark.
std::string decodeText(std::string_view bytes);

/// Returns ". Did you mean 'x'?" if one of `known` is close to `word`, and otherwise a sentence
/// that lists them all.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

} // namespace gpulab
