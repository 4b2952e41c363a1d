/// @file
/// Reading a file. Include <JC/util.h> to use it.
#pragma once

#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>

namespace jc {

/// Returns the bytes of a file, unchanged.
/// @throws std::runtime_error naming the file and the reason, if it cannot be read.
inline std::string fileToString(const std::string& fileName) {
    std::ifstream file(fileName, std::ios::binary);
    std::string bytes;
    char block[4096];
    while (file) {
        file.read(block, sizeof block);
        bytes.append(block, file.gcount());
    }
    if (!file.eof()) { // Something else than the end of the file has stopped the loop.
        throw std::runtime_error("cannot read " + fileName + ": " + std::strerror(errno));
    }
    return bytes;
}

} // namespace jc
