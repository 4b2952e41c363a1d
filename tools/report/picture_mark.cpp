#include "report/picture_mark.h"

#include <gpulab/base/files.h>

#include <boost/crc.hpp>

namespace gpulab {
namespace {

constexpr std::string_view markWords = "Drawn by gpulab, ";

std::string bigEndian(std::size_t number) {
    std::string bytes;
    for (const int shift : {24, 16, 8, 0}) {
        bytes += static_cast<char>(number >> shift);
    }
    return bytes;
}

std::string pngComment(const std::string& text) {
    const std::string chunk = std::string("tEXtComment") + '\0' + text;
    boost::crc_32_type checksum;
    checksum.process_bytes(chunk.data(), chunk.size());
    return bigEndian(chunk.size() - 4) + chunk + bigEndian(checksum.checksum());
}

/// Its length depends only on the format.
std::string markFor(std::string_view picture, PictureFormat format) {
    const std::string text = std::string(markWords) + contentHash(picture);
    switch (format) {
    case PictureFormat::Svg:
        return "<!-- " + text + " -->\n";
    case PictureFormat::Png:
        return pngComment(text);
    case PictureFormat::Pdf:
        return "% " + text + "\n";
    default:
        return text + "\n";
    }
}

/// Where the file's trailer begins. A mark inserted there moves nothing that an offset points to.
std::size_t trailerOf(const std::string& picture, PictureFormat format) {
    constexpr std::size_t lastPngChunkBytes = 12;
    if (format == PictureFormat::Png && picture.size() >= lastPngChunkBytes) {
        return picture.size() - lastPngChunkBytes;
    }
    if (format == PictureFormat::Pdf) {
        return std::min(picture.rfind("startxref"), picture.size());
    }
    return picture.size();
}

bool looksLikeOurs(const std::string& picture, PictureFormat format) {
    const auto has = [&](const char* part) { return picture.find(part) != picture.npos; };
    if (format == PictureFormat::Svg) {
        const bool plot = has(" viewBox=\"0 0 1100 660\"\n") && has("<desc>Produced by GNUPLOT") &&
                          has(R"(font-family="sans-serif" font-size="13.00")");
        return plot || has("\n  <title>The worst requests of a kernel</title>\n");
    }
    return format == PictureFormat::Terminal &&
           picture.substr(0, picture.find('\n')).ends_with(" (GFLOP/s)") &&
           picture.ends_with(" Operational intensity (FLOP/byte)\n");
}

} // namespace

std::string withMark(std::string picture, PictureFormat format) {
    picture.insert(trailerOf(picture, format), markFor(picture, format));
    return picture;
}

bool isOurPicture(const std::string& picture, PictureFormat format) {
    if (picture.find(markWords) == picture.npos) {
        return looksLikeOurs(picture, format);
    }
    const std::size_t length = markFor("", format).size();
    const std::size_t end = trailerOf(picture, format);
    return end >= length &&
           withMark(picture.substr(0, end - length) + picture.substr(end), format) == picture;
}

} // namespace gpulab
