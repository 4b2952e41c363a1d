// Recognises, in a compiler's log, the parts of CUDA that the engine does not have.
#pragma once

#include <optional>
#include <string>

namespace gpulab {

/// One sentence that names the first such part and its place, if an error is about one.
std::optional<std::string> leftOutIn(const std::string& log);

} // namespace gpulab
