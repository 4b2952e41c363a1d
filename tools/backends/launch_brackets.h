// Editors that format CUDA as C++ turn `<<<` into `<< <`. nvcc takes that, and Clang does not.
#pragma once

#include <string>

namespace gpulab {

/// `source` with the brackets of each launch joined. All else keeps its line and column.
std::string withJoinedBrackets(std::string source);

} // namespace gpulab
