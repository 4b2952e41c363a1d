#include <gpulab/base/kernel_source.h>

#include <gpulab/base/text.h>

namespace gpulab::detail {

std::string lineDirective(const std::string& fileName) {
    std::string directive = "#line 1 \"";
    for (const char c : fileName) {
        if (c == '"' || c == '\\') {
            directive += '\\';
        }
        directive += c == '\n' ? ' ' : c;
    }
    return directive + "\"\n";
}

std::string withoutAmdPrintfPragma(std::string source) {
    const std::string name = "cl_amd_printf";
    for (auto at = source.find(name); at != std::string::npos; at = source.find(name, at + 1)) {
        const std::size_t line = source.rfind('\n', at) + 1;
        const std::size_t pragma = source.find("pragma", line);
        if (pragma < at && source[source.find_first_not_of(" \t", line)] == '#') {
            source.replace(pragma, 6, "//    ");
        }
    }
    return source;
}

std::string kernelSource(const std::string& fileName, const std::string& bytes) {
    return lineDirective(fileName) + withoutAmdPrintfPragma(decodeText(bytes));
}

} // namespace gpulab::detail
