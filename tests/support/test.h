// Catch2, in version 2 or 3, and a few helpers.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include <gpulab/base/files.h>

#include <algorithm>

namespace gpulab::test {

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// What `action` throws as an Error, or "" if it throws nothing.
template <typename Error = std::exception>
std::string messageOf(const auto& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

} // namespace gpulab::test

/// Shows the whole text on failure.
#define CHECK_CONTAINS(text, part)                                                                 \
    do {                                                                                           \
        const std::string whole = std::string(text);                                               \
        INFO(whole);                                                                               \
        CHECK(gpulab::test::contains(whole, part));                                                \
    } while (false)
