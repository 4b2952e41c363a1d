// Reading and writing the pixels of an image, by OpenCL 1.2's rules for samplers and formats.
#pragma once

#include "result/program.h"

#include <array>
#include <functional>
#include <optional>
#include <span>

namespace gpulab::engine {

/// The bits of a float4, an int4 or a uint4, whichever the image's channel type calls for.
using Color = std::array<std::uint32_t, 4>;

/// As a kernel passes them: the layer of an array follows the other coordinates.
struct Coordinates {
    std::array<double, 3> values{};
    bool integer = false;
};

/// 0 for a format that is not supported.
std::size_t pixelBytes(const ImageLayout& image);

/// Gives the pixelBytes() bytes at an offset in the image's buffer.
using PixelSource = std::function<std::span<const std::byte>(std::uint64_t offset)>;

/// `sampler` holds CLK_ flags; 0 reads without one. Returns nothing if a pixel lies outside the
/// image and the sampler does not say what to do then.
std::optional<Color> sampleImage(const ImageLayout& image, std::uint32_t sampler,
                                 const Coordinates& at, const PixelSource& source);

/// Where write_image puts a pixel, or nothing if that is outside the image.
std::optional<std::uint64_t> pixelOffset(const ImageLayout& image, const Coordinates& at);

/// Fills the first pixelBytes() bytes of `pixel`.
void encodePixel(const ImageLayout& image, const Color& color, std::span<std::byte> pixel);

} // namespace gpulab::engine
