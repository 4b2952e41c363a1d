/// @file
/// Reading source files as editors save them. Include <JC/util.h> to use fileToString().
#pragma once

#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

namespace jc {

/// Returns the bytes of a file, unchanged.
/// @throws std::runtime_error naming the file and the reason, if it cannot be read.
inline std::string fileToString(const std::string& fileName) {
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(fileName.c_str(), "rbe"),
                                                           close);
    std::string bytes;
    char block[1 << 14];
    while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
        bytes.append(block, std::fread(block, 1, sizeof block, file.get()));
    }
    if (!file || std::ferror(file.get())) {
        throw std::runtime_error("cannot read " + fileName + ": " + std::strerror(errno));
    }
    return bytes;
}

namespace detail {

/// Converts `bytes` to UTF-8, with U+FFFD for each `unit` bytes that are not in `encoding`.
inline std::string toUtf8(std::string bytes, const char* encoding, std::size_t unit = 1) {
    // glibc's UTF-8 reader lets code points above U+10FFFF through; "UTF-32" as a target does not.
    const auto convert = [](std::string& from, const char* source, const char* target,
                            std::size_t skip, const std::string& replacement) {
        iconv_t converter = iconv_open(target, source);
        if (reinterpret_cast<std::ptrdiff_t>(converter) == -1) {
            throw std::runtime_error(std::string("this system cannot convert text from ") + source);
        }
        std::string to(from.size() * 4 + 4, '\0');
        char* in = &from[0];
        char* out = &to[0];
        std::size_t inLeft = from.size();
        std::size_t outLeft = to.size();
        while (iconv(converter, &in, &inLeft, &out, &outLeft) == std::size_t(-1)) {
            const std::size_t bad = skip < inLeft ? skip : inLeft;
            in += bad;
            inLeft -= bad;
            out += replacement.copy(out, replacement.size());
            outLeft -= replacement.size();
        }
        iconv_close(converter);
        to.resize(to.size() - outLeft);
        return to;
    };
    std::string wide = convert(bytes, encoding, "UTF-32LE", unit, std::string("\xFD\xFF\0\0", 4));
    return convert(wide, "UTF-32LE", "UTF-8", 4, "");
}

/// Returns a text file as UTF-8 with LF line ends, a final newline and no byte-order mark.
/// UTF-16 is known by its mark; what is not UTF-8 is read as Windows-1252, a superset of Latin-1.
inline std::string decodeText(const std::string& bytes) {
    std::string text;
    if (bytes.compare(0, 2, "\xFF\xFE") == 0 || bytes.compare(0, 2, "\xFE\xFF") == 0) {
        text = toUtf8(bytes, "UTF-16", 2);
    } else {
        const std::string body = bytes.substr(bytes.compare(0, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0);
        text = toUtf8(body, "UTF-8") == body ? body : toUtf8(body, "WINDOWS-1252");
    }
    std::string clean;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\r') {
            clean += text[i];
        } else if (text[i + 1] != '\n') {
            clean += '\n';
        }
    }
    if (clean.empty() || clean.back() != '\n') {
        clean += '\n';
    }
    return clean;
}

/// Returns a directive that makes a compiler call the next line "line 1 of fileName".
inline std::string lineDirective(const std::string& fileName) {
    std::string directive = "#line 1 \"";
    for (const char c : fileName) {
        directive += c == '"' || c == '\\' ? "\\" : "";
        directive += c == '\n' ? ' ' : c;
    }
    return directive + "\"\n";
}

/// Renames the pragma that enabled printf before OpenCL 1.2, which -Werror would now refuse.
inline std::string withoutAmdPrintfPragma(std::string source) {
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

/// Returns a kernel file ready for a driver's compiler, whose log will name the real file.
inline std::string loadKernelSource(const std::string& fileName) {
    return lineDirective(fileName) + withoutAmdPrintfPragma(decodeText(fileToString(fileName)));
}

} // namespace detail
} // namespace jc
