// The kernels' printf. The format and the arguments come from a kernel, so they need not agree.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace gpulab::engine {

struct PrintArgument {
    enum class Type : std::uint8_t { Integer, Float, Pointer };
    Type type = Type::Integer;
    unsigned lanes = 1, laneBytes = 4;
    const std::byte* data = nullptr; ///< lanes * laneBytes of them.
};

/// The string at an address in the kernel's memory, or nothing if there is none.
using StringSource = std::function<std::optional<std::string>(std::uint64_t address)>;

/// Returns nothing if the format is invalid or asks for arguments that are not there.
std::optional<std::string> formatPrint(std::string_view format,
                                       std::span<const PrintArgument> arguments,
                                       const StringSource& strings);

} // namespace gpulab::engine
