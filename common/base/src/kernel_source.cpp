#include <gpulab/base/kernel_source.h>

#include <gpulab/base/text.h>

#include <iomanip>
#include <map>
#include <sstream>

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

std::string withFileLines(std::string log, const std::string& source) {
    std::map<unsigned long, std::string, std::greater<>> fileAfterLine;
    std::istringstream lines(source);
    unsigned long number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (const std::string_view start = "#line 1 \""; line.starts_with(start)) {
            std::istringstream(line.substr(start.size() - 1)) >> std::quoted(fileAfterLine[number]);
        }
    }
    const std::string_view unnamed = "<kernel>:";
    for (std::size_t at = 0; (at = log.find(unnamed, at)) != log.npos; ++at) {
        char* end = nullptr;
        const unsigned long line = std::strtoul(&log[at + unnamed.size()], &end, 10);
        if (const auto file = fileAfterLine.upper_bound(line); file != fileAfterLine.end()) {
            const std::string place = file->second + ":" + std::to_string(line - file->first);
            log.replace(at, end - &log[at], place);
            at += place.size() - 1;
        }
    }
    return log;
}

std::size_t sizeOfKernelType(const std::string& name) {
    static const std::map<std::string, std::size_t> scalars{
        {"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
        {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
    static const std::map<std::string, std::size_t> lanes{{"", 1},  {"2", 2}, {"3", 4},
                                                          {"4", 4}, {"8", 8}, {"16", 16}};
    const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    const auto scalar = scalars.find(name.substr(0, digits));
    const auto width = lanes.find(name.substr(digits));
    return scalar != scalars.end() && width != lanes.end() ? scalar->second * width->second : 0;
}

} // namespace gpulab::detail
