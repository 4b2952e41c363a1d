#include "classroom/names.h"

#include "report/text.h"

#include <gpulab/base/text.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <regex>
#include <sstream>

namespace gpulab {

std::vector<std::string> partsOf(const std::string& path) {
    std::vector<std::string> parts;
    std::istringstream stream(path);
    for (std::string part; std::getline(stream, part, '/');) {
        if (!part.empty()) {
            parts.push_back(part);
        }
    }
    return parts;
}

std::string baseNameOf(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

std::string parentOf(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    return slash == path.npos ? "" : path.substr(0, slash);
}

std::string extensionOf(const std::string& path) {
    const std::string name = baseNameOf(path);
    const std::size_t dot = name.rfind('.');
    return dot == name.npos ? "" : lowercase(name.substr(dot));
}

std::string plainFileName(const std::string& name) {
    // What Canvas and browsers add to a name that they have seen before.
    static const std::regex repeated(
        R"((.+?)(?: ?\(\d+\)|-\d+|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})+)");
    std::string plain = lowercase(name);
    if (plain.ends_with(".txt") && std::ranges::count(plain, '.') > 1) {
        plain.resize(plain.size() - 4);
    }
    const std::size_t dot = std::min(plain.rfind('.'), plain.size());
    const std::string stem = plain.substr(0, dot);
    std::smatch match;
    const bool worthTrying = stem.size() < 256 && stem.find_first_of("-(") != stem.npos;
    if (worthTrying && std::regex_match(stem, match, repeated)) {
        return match.str(1) + plain.substr(dot);
    }
    return plain;
}

bool isClutter(const std::string& path) {
    const std::vector<std::string> parts = partsOf(lowercase(path));
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string& part = parts[i];
        const bool folder = i + 1 < parts.size();
        if ((part.starts_with('.') && part != "..") || part == "__macosx" || part == "thumbs.db" ||
            part == "desktop.ini" ||
            (folder &&
             (part == "build" || part == "cmakefiles" || part.starts_with("cmake-build-")))) {
            return true;
        }
    }
    return false;
}

std::string folderNameOf(const std::string& text) {
    std::string name = oneLine(text);
    if (name.size() > 100) {
        // File systems count bytes. A split character becomes U+FFFD, as it has in stored keys.
        name = oneLine(name.substr(0, 100));
    }
    for (char& c : name) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < 0x80 && std::isalnum(byte) == 0 && std::strchr("-_.@", c) == nullptr) {
            c = '_';
        }
    }
    return name.empty() || std::strchr("-.@", name[0]) != nullptr ? "_" + name : name;
}

std::string listed(std::vector<std::string> names) {
    if (names.size() > 6) {
        names.resize(6);
        names.emplace_back("and more");
    }
    return oneLine(firstColumns(fmt::format("{}", fmt::join(names, ", ")), 600));
}

} // namespace gpulab
