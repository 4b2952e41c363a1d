// Prepares OpenCL C source for a driver's compiler. Students' code sees this header, so its names
// are in `detail`, where `using namespace gpulab` does not reach them.
#pragma once

#include <string>

namespace gpulab::detail {

/// Returns a directive that makes a compiler call the next line "line 1 of fileName".
std::string lineDirective(const std::string& fileName);

/// Comments out the pragma that enabled printf before OpenCL 1.2, which -Werror would now refuse.
std::string withoutAmdPrintfPragma(std::string source);

/// Returns a kernel file's `bytes` as source, for which a compiler's log will name the real file.
std::string kernelSource(const std::string& fileName, const std::string& bytes);

/// NVIDIA's compiler ignores lineDirective(), and writes "<kernel>:12" for the twelfth line of
/// `source`. Returns its `log` with the files and the lines that the directives give.
std::string withFileLines(std::string log, const std::string& source);

/// Returns the size of a built-in OpenCL C type such as "float3", or 0 for any other name.
std::size_t sizeOfKernelType(const std::string& name);

} // namespace gpulab::detail
