/// @file
/// Single-letter options, for older course programs. <JC/util.h> includes this.
#pragma once

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <stdexcept>
#include <string>

/// Says whether `-option` is among the arguments.
inline bool argsContainsOption(char option, int argc, const char* const* argv) {
    for (int i = 1; i < argc; ++i) {
        if (argv[i][0] == '-' && argv[i][1] == option) {
            return true;
        }
    }
    return false;
}

/// Returns the `N` of `-option N` (or `-optionN`), or `fallback` if the option is absent.
/// @throws std::runtime_error if `N` is missing or is not an `int`.
inline int defaultOrViaArgs(int fallback, char option, int argc, const char* const* argv) {
    for (int i = 1; i < argc; ++i) {
        if (argv[i][0] != '-' || argv[i][1] != option) {
            continue;
        }
        const char* text = argv[i][2] != '\0' || i + 1 == argc ? argv[i] + 2 : argv[i + 1];
        char* end = nullptr;
        errno = 0;
        const long value = std::strtol(text, &end, 10);
        if (end == text || *end != '\0' || errno != 0 || value < INT_MIN || value > INT_MAX) {
            throw std::runtime_error(std::string("option -") + option +
                                     " needs a whole number, but got '" + text + "'");
        }
        return static_cast<int>(value);
    }
    return fallback;
}

/// Says whether an option's letter is missing from `known`, and if so names it on standard error.
/// A negative number is a value, not an option.
inline bool argsContainsUnknownOption(const char* known, int argc, const char* const* argv) {
    for (int i = 1; i < argc; ++i) {
        const char letter = argv[i][0] == '-' ? argv[i][1] : '\0';
        if (std::strchr(known, letter) == nullptr && (letter < '0' || letter > '9')) {
            std::cerr << "unknown option " << argv[i] << "; the letters are: " << known << '\n';
            return true;
        }
    }
    return false;
}
