#include "classroom/names.h"

#include "report/text.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <sstream>

namespace gpulab {

std::vector<std::string> partsOf(const std::string& path) {
    std::vector<std::string> parts;
    std::istringstream stream(path);
    for (std::string part; std::getline(stream, part, '/');) {
        parts.insert(parts.end(), part.empty() ? 0 : 1, part);
    }
    return parts;
}

std::string lowered(std::string text) {
    std::ranges::transform(text, text.begin(), [](char c) {
        return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
    });
    return text;
}

std::string plainFileName(const std::string& name) {
    std::string plain = lowered(name);
    if (plain.ends_with(".txt") && std::ranges::count(plain, '.') > 1) {
        plain.resize(plain.size() - 4);
    }
    const std::size_t dot = std::min(plain.rfind('.'), plain.size());
    const std::string stem = plain.substr(0, dot);
    const bool bracketed = stem.ends_with(')');
    const std::size_t end = stem.size() - (bracketed ? 1 : 0);
    const std::size_t mark = stem.substr(0, end).find_last_not_of("0123456789");
    if (mark == stem.npos || mark == 0 || mark + 1 == end ||
        stem[mark] != (bracketed ? '(' : '-')) {
        return plain;
    }
    return trimmed(stem.substr(0, mark)) + plain.substr(dot);
}

bool isClutter(const std::string& path) {
    const std::vector<std::string> parts = partsOf(lowered(path));
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string& part = parts[i];
        const bool folder = i + 1 < parts.size();
        if (part.starts_with('.') || part == "__macosx" || part == "thumbs.db" ||
            part == "desktop.ini" ||
            (folder &&
             (part == "build" || part == "cmakefiles" || part.starts_with("cmake-build-")))) {
            return true;
        }
    }
    return false;
}

std::string folderNameOf(const std::string& text) {
    std::string name = oneLine(oneLine(text).substr(0, 100));
    for (char& c : name) {
        const auto byte = static_cast<unsigned char>(c);
        c = byte >= 0x80 || std::isalnum(byte) != 0 || std::strchr("-_.@", c) != nullptr ? c : '_';
    }
    return name.empty() || std::strchr("-.@", name[0]) != nullptr ? "_" + name : name;
}

std::optional<std::int64_t> timeIn(const std::string& text) {
    std::tm time{};
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): the widths bound them
    const int read = std::sscanf(
        text.c_str(), "%4d%*[^0-9]%2d%*[^0-9]%2d%*[^0-9]%2d%*[^0-9]%2d%*1[:-]%2d", &time.tm_year,
        &time.tm_mon, &time.tm_mday, &time.tm_hour, &time.tm_min, &time.tm_sec);
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    if (read < 5 || time.tm_year < 1970 || time.tm_mon < 1 || time.tm_mon > 12 ||
        time.tm_mday < 1 || time.tm_mday > 31 || time.tm_hour > 24 || time.tm_min > 59) {
        return std::nullopt;
    }
    time.tm_year -= 1900;
    time.tm_mon -= 1;
    return timegm(&time);
}

} // namespace gpulab
