#include "engine/runtime/images.h"
#include "support/test.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <bit>
#include <cmath>

namespace gpulab::engine {
namespace {

// OpenCL C's CLK_ constants.
constexpr std::uint32_t clkNormalized = 1, clkEdge = 2, clkBorder = 4, clkRepeat = 6, clkMirror = 8,
                        clkNearest = 0x10, clkLinear = 0x20;

using FloatColor = std::array<float, 4>;
using PixelBytes = std::vector<std::uint8_t>;

/// An image of single floats, four wide, in which each pixel holds its own number. A row has room
/// for 5 pixels and a slice for 20. Gives -1 where sampleImage() gives nothing.
float sampleNumbered(std::uint32_t type, std::uint32_t sampler, const Coordinates& at) {
    const ImageLayout image{type, CL_R, CL_FLOAT, 4, 3, 2, 2, 20, 80};
    float pixel = 0;
    const std::optional<Color> color = sampleImage(image, sampler, at, [&](std::uint64_t offset) {
        REQUIRE((offset < 160 && offset % 80 < 60 && offset % 20 < 16));
        pixel = static_cast<float>(offset) / 4;
        return std::as_bytes(std::span(&pixel, 1));
    });
    return color ? std::bit_cast<float>((*color)[0]) : -1;
}

float sampleRow(std::uint32_t sampler, double x) {
    return sampleNumbered(CL_MEM_OBJECT_IMAGE1D, sampler, {{x}});
}

PixelBytes storedPixel(std::uint32_t order, std::uint32_t type, const auto& color) {
    const ImageLayout image{CL_MEM_OBJECT_IMAGE1D, order, type};
    PixelBytes pixel(pixelBytes(image));
    encodePixel(image, std::bit_cast<Color>(color), std::as_writable_bytes(std::span(pixel)));
    return pixel;
}

template <typename Result = FloatColor>
Result loadedPixel(std::uint32_t order, std::uint32_t type, const PixelBytes& pixel, double x = 0) {
    const auto source = [&](std::uint64_t) { return std::as_bytes(std::span(pixel)); };
    return std::bit_cast<Result>(
        sampleImage({CL_MEM_OBJECT_IMAGE1D, order, type}, clkBorder | clkNearest, {{x}}, source)
            .value());
}

} // namespace

TEST_CASE("images: only the formats of OpenCL have a size") {
    CHECK(pixelBytes({0, CL_RGBA, CL_FLOAT}) == 16);
    CHECK(pixelBytes({0, CL_RG, CL_HALF_FLOAT}) == 4);
    CHECK(pixelBytes({0, CL_RGB, CL_UNORM_SHORT_565}) == 2);
    CHECK(pixelBytes({0, CL_RGB, CL_FLOAT}) == 0);
    CHECK(pixelBytes({0, CL_BGRA, CL_UNORM_INT16}) == 0);
    CHECK(pixelBytes({0, CL_INTENSITY, CL_SIGNED_INT8}) == 0);
    CHECK(pixelBytes({0, 0, CL_FLOAT}) == 0);
}

TEST_CASE("images: a written color is reordered, rounded and saturated") {
    const FloatColor color{0.5F, 2, -1, NAN};
    CHECK(storedPixel(CL_RGBA, CL_UNORM_INT8, color) == PixelBytes{128, 255, 0, 0});
    CHECK(storedPixel(CL_BGRA, CL_SNORM_INT8, color) == PixelBytes{0x81, 127, 64, 0});
    CHECK(storedPixel(CL_RG, CL_HALF_FLOAT, color) == PixelBytes{0, 0x38, 0, 0x40});
    CHECK(storedPixel(CL_RGB, CL_UNORM_SHORT_565, color) == PixelBytes{0xE0, 0x87});
    const std::array<std::int32_t, 4> integers{300, -300, -1, 7};
    CHECK(storedPixel(CL_ARGB, CL_SIGNED_INT8, integers) == PixelBytes{7, 127, 128, 255});
    CHECK(storedPixel(CL_RA, CL_UNSIGNED_INT8, integers) == PixelBytes{255, 7});
}

TEST_CASE("images: channels that a format lacks have OpenCL's defaults, on the border too") {
    CHECK(loadedPixel(CL_R, CL_UNORM_INT8, {51}) == FloatColor{0.2F, 0, 0, 1});
    CHECK(loadedPixel(CL_A, CL_SNORM_INT8, {128}) == FloatColor{0, 0, 0, -1});
    CHECK(loadedPixel(CL_LUMINANCE, CL_HALF_FLOAT, {0, 0x40}) == FloatColor{2, 2, 2, 1});
    CHECK(loadedPixel(CL_INTENSITY, CL_HALF_FLOAT, {0, 0x40}) == FloatColor{2, 2, 2, 2});
    CHECK(loadedPixel<Color>(CL_RG, CL_SIGNED_INT8, {255, 3}) == Color{~0U, 3, 0, 1});
    CHECK(loadedPixel(CL_R, CL_UNORM_INT8, {51}, -1) == FloatColor{0, 0, 0, 1});
    CHECK(loadedPixel(CL_RA, CL_UNORM_INT8, {51, 51}, -1) == FloatColor{0, 0, 0, 0});
}

TEST_CASE("images: every normalized value survives being read and written") {
    for (int value = 0; value < 65536; value += 7) {
        const PixelBytes pixel{static_cast<std::uint8_t>(value),
                               static_cast<std::uint8_t>(value >> 8)};
        for (const std::uint32_t type : {CL_UNORM_INT16, CL_SNORM_INT16}) {
            REQUIRE(storedPixel(CL_R, type, loadedPixel(CL_R, type, pixel)) == pixel);
        }
    }
}

TEST_CASE("images: the sampler says what lies outside") {
    CHECK(sampleRow(clkNearest, 3.9) == 3);
    CHECK(sampleRow(clkNearest, 4) == -1);
    CHECK(sampleRow(0, -1) == -1);
    CHECK(sampleRow(clkNearest | clkEdge, 9) == 3);
    CHECK(sampleRow(clkNearest | clkBorder, 4) == 0);
    CHECK(sampleRow(clkNearest | clkNormalized | clkRepeat, 1.3) == 1);
    CHECK(sampleRow(clkNearest | clkNormalized | clkRepeat, -0.1) == 3);
    CHECK(sampleRow(clkNearest | clkNormalized | clkMirror, 1.3) == 2);
    CHECK(sampleRow(clkNearest | clkNormalized | clkMirror, 1) == 3);
}

TEST_CASE("images: a linear filter weighs the pixels whose centers are nearest") {
    CHECK(sampleRow(clkLinear, 1.75) == 1.25F);
    CHECK(sampleRow(clkLinear, 3.5) == 3);
    CHECK(sampleRow(clkLinear, 3.6) == -1);
    CHECK(sampleRow(clkLinear | clkBorder, 4) == 1.5F);
    CHECK(sampleRow(clkLinear | clkNormalized | clkRepeat, 0) == 1.5F);
    CHECK(sampleNumbered(CL_MEM_OBJECT_IMAGE2D, clkLinear, {{1, 1}}) == 3);
    CHECK(sampleNumbered(CL_MEM_OBJECT_IMAGE3D, clkLinear, {{1, 1, 1}}) == 13);
}

TEST_CASE("images: the layer of an array is rounded and clamped, but never filtered") {
    CHECK(sampleNumbered(CL_MEM_OBJECT_IMAGE1D_ARRAY, clkLinear, {{1, 0.6}}) == 20.5F);
    CHECK(sampleNumbered(CL_MEM_OBJECT_IMAGE2D_ARRAY, clkNearest, {{2, 1, 9}, true}) == 27);
    const ImageLayout image{CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_R, CL_FLOAT, 4, 3, 1, 2, 20, 80};
    CHECK(pixelOffset(image, {{2, 1, 1}, true}) == 108U);
    CHECK_FALSE(pixelOffset(image, {{2, 1, 2}, true}));
    CHECK_FALSE(pixelOffset(image, {{4, 0, 0}, true}));
}

TEST_CASE("images: no sampler and no coordinate reads outside the image") {
    for (std::uint32_t sampler = 0; sampler < 64; ++sampler) {
        for (const double x : {std::nan(""), HUGE_VAL, -HUGE_VAL, 3e38, -1e-30, -2147483648.0}) {
            for (const std::uint32_t type : {CL_MEM_OBJECT_IMAGE3D, CL_MEM_OBJECT_IMAGE2D_ARRAY}) {
                CHECK(sampleNumbered(type, sampler, {{x, x, x}}) < 34);
            }
        }
    }
}

} // namespace gpulab::engine
