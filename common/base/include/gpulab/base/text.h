// Text as users save and type it. Once it is decoded, all text is UTF-8.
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

/// In any script. The result may have more or fewer bytes than `text`.
std::string lowercase(std::string_view text);

/// The columns that `text` takes in a terminal: two for CJK and emoji, none for combining marks.
std::size_t displayWidth(std::string_view text);

/// The longest start of `text` that fits in `columns`, or in `bytes`. No character is split.
std::string firstColumns(std::string_view text, std::size_t columns);
std::string firstBytes(std::string_view text, std::size_t bytes);

/// Returns ". Did you mean 'x'?" if one of `known` is close to `word`, and otherwise a sentence
/// that lists them all.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

} // namespace gpulab
