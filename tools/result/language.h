// The two languages that kernels are written in.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpulab {

enum class Language : std::uint8_t { OpenCl, Cuda };

constexpr std::array allLanguages{Language::OpenCl, Language::Cuda};

/// The name in course files, options and JSON.
constexpr std::string_view nameOf(Language language) {
    return language == Language::Cuda ? "cuda" : "opencl";
}

/// The name in a sentence.
constexpr std::string_view titleOf(Language language) {
    return language == Language::Cuda ? "CUDA" : "OpenCL";
}

constexpr std::optional<Language> languageNamed(std::string_view name) {
    for (const Language language : allLanguages) {
        if (nameOf(language) == name) {
            return language;
        }
    }
    return std::nullopt;
}

} // namespace gpulab
