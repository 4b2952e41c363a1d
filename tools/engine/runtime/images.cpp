#include "engine/runtime/images.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

namespace gpulab::engine {
namespace {

enum class ChannelKind : std::uint8_t { Unorm, Snorm, Unsigned, Signed, Half, Float };

/// A pixel is a row of bit fields. Each holds one channel: r, g, b, a, l for luminance or i for
/// intensity.
struct PixelFormat {
    ChannelKind kind = ChannelKind::Unorm;
    std::string_view channels; ///< From the lowest bits up.
    std::array<unsigned, 4> bits{};
    std::size_t bytes = 0; ///< 0 if OpenCL has no such format.

    bool isInteger() const { return kind == ChannelKind::Unsigned || kind == ChannelKind::Signed; }
};

std::string_view channelsOf(std::uint32_t order) {
    constexpr std::pair<std::uint32_t, std::string_view> orders[] = {
        {CL_R, "r"},       {CL_A, "a"},         {CL_RG, "rg"},
        {CL_RA, "ra"},     {CL_RGBA, "rgba"},   {CL_BGRA, "bgra"},
        {CL_ARGB, "argb"}, {CL_LUMINANCE, "l"}, {CL_INTENSITY, "i"}};
    for (const auto& [known, channels] : orders) {
        if (known == order) {
            return channels;
        }
    }
    return {};
}

PixelFormat packedFormat(std::uint32_t type) {
    switch (type) {
    case CL_UNORM_SHORT_565:
        return {ChannelKind::Unorm, "bgr", {5, 6, 5}, 2};
    case CL_UNORM_SHORT_555:
        return {ChannelKind::Unorm, "bgr", {5, 5, 5}, 2};
    case CL_UNORM_INT_101010:
        return {ChannelKind::Unorm, "bgr", {10, 10, 10}, 4};
    default:
        return {};
    }
}

PixelFormat formatOf(const ImageLayout& image) {
    if (image.channelOrder == CL_RGB) {
        return packedFormat(image.channelType);
    }
    using enum ChannelKind;
    constexpr struct {
        std::uint32_t type;
        ChannelKind kind;
        unsigned bits;
    } types[] = {{CL_UNORM_INT8, Unorm, 8},         {CL_UNORM_INT16, Unorm, 16},
                 {CL_SNORM_INT8, Snorm, 8},         {CL_SNORM_INT16, Snorm, 16},
                 {CL_UNSIGNED_INT8, Unsigned, 8},   {CL_UNSIGNED_INT16, Unsigned, 16},
                 {CL_UNSIGNED_INT32, Unsigned, 32}, {CL_SIGNED_INT8, Signed, 8},
                 {CL_SIGNED_INT16, Signed, 16},     {CL_SIGNED_INT32, Signed, 32},
                 {CL_HALF_FLOAT, Half, 16},         {CL_FLOAT, Float, 32}};
    const std::string_view channels = channelsOf(image.channelOrder);
    for (const auto& [type, kind, bits] : types) {
        if (type != image.channelType) {
            continue;
        }
        const PixelFormat format{
            kind, channels, {bits, bits, bits, bits}, channels.size() * bits / 8};
        const bool gray = channels == "l" || channels == "i";
        const bool reordered = channels == "bgra" || channels == "argb";
        return (gray && format.isInteger()) || (reordered && bits != 8) ? PixelFormat{} : format;
    }
    return {};
}

std::uint32_t largestField(unsigned bits) {
    return ~0U >> (32 - bits);
}

std::uint32_t decodeChannel(ChannelKind kind, unsigned bits, std::uint32_t field) {
    const std::int32_t extended = static_cast<std::int32_t>(field << (32 - bits)) >> (32 - bits);
    switch (kind) {
    case ChannelKind::Unorm:
        return std::bit_cast<std::uint32_t>(static_cast<float>(field) /
                                            static_cast<float>(largestField(bits)));
    case ChannelKind::Snorm:
        return std::bit_cast<std::uint32_t>(std::max(
            -1.0F, static_cast<float>(extended) / static_cast<float>(largestField(bits - 1))));
    case ChannelKind::Signed:
        return extended;
    case ChannelKind::Half:
        return std::bit_cast<std::uint32_t>(cl_half_to_float(static_cast<cl_half>(field)));
    default:
        return field;
    }
}

std::uint32_t encodeChannel(ChannelKind kind, unsigned bits, std::uint32_t value) {
    const auto real = std::bit_cast<float>(value);
    const auto scaled = [&](float lowest, std::uint32_t largest) {
        const float bounded = std::isnan(real) ? 0 : std::clamp(real, lowest, 1.0F);
        return static_cast<std::uint32_t>(std::lrint(bounded * static_cast<float>(largest)));
    };
    const auto largestSigned = static_cast<std::int32_t>(largestField(bits - 1));
    switch (kind) {
    case ChannelKind::Unorm:
        return scaled(0, largestField(bits));
    case ChannelKind::Snorm:
        return scaled(-1, largestSigned);
    case ChannelKind::Unsigned:
        return std::min(value, largestField(bits));
    case ChannelKind::Signed:
        return std::clamp(static_cast<std::int32_t>(value), -largestSigned - 1, largestSigned);
    case ChannelKind::Half:
        return cl_half_from_float(real, CL_HALF_RTE);
    default:
        return value;
    }
}

/// Luminance and intensity are written from the red component.
std::size_t componentOf(char channel) {
    const std::size_t component = std::string_view("rgba").find(channel);
    return component == std::string_view::npos ? 0 : component;
}

/// No field straddles two of these words.
using PixelWords = std::array<std::uint32_t, 4>;

/// A pixel with no bytes has all fields zero, which gives the border color.
Color decodePixel(const PixelFormat& format, std::span<const std::byte> pixel) {
    PixelWords words{};
    std::copy_n(pixel.begin(), std::min(pixel.size(), format.bytes),
                std::as_writable_bytes(std::span(words)).begin());
    Color color{0, 0, 0, format.isInteger() ? 1U : std::bit_cast<std::uint32_t>(1.0F)};
    unsigned position = 0;
    for (std::size_t i = 0; i < format.channels.size(); position += format.bits[i++]) {
        const std::uint32_t field =
            words[position / 32] >> position % 32 & largestField(format.bits[i]);
        const std::uint32_t value = decodeChannel(format.kind, format.bits[i], field);
        const char channel = format.channels[i];
        const int copies = channel == 'i' ? 4 : channel == 'l' ? 3 : 1;
        std::fill_n(color.begin() + componentOf(channel), copies, value);
    }
    return color;
}

/// The bits of a sampler_t, as Clang's headers define them.
struct SamplerBits {
    enum Addressing : std::uint32_t { None = 0, Edge = 2, Border = 4, Repeat = 6, Mirror = 8 };
    static constexpr std::uint32_t normalized = 1, addressing = 0xE, linear = 0x20;
};

unsigned dimensionsOf(const ImageLayout& image) {
    if (image.type == CL_MEM_OBJECT_IMAGE3D) {
        return 3;
    }
    return image.type == CL_MEM_OBJECT_IMAGE2D || image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 2 : 1;
}

bool hasLayers(const ImageLayout& image) {
    return image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY || image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

struct ImageAxis {
    std::int64_t size;
    std::uint64_t pitch;

    bool contains(std::int64_t index) const { return index >= 0 && index < size; }
};

/// The axis of coordinate `d`, which may be that of the layers.
ImageAxis axisOf(const ImageLayout& image, unsigned d, std::size_t bytesPerPixel) {
    const auto axis = [](std::uint64_t size, std::uint64_t pitch) {
        return ImageAxis{std::max<std::int64_t>(1, static_cast<std::int64_t>(size)), pitch};
    };
    if (d == dimensionsOf(image)) {
        return axis(image.layers, image.slicePitch);
    }
    if (d == 0) {
        return axis(image.width, bytesPerPixel);
    }
    return d == 1 ? axis(image.height, image.rowPitch) : axis(image.depth, image.slicePitch);
}

/// Rounds down. A coordinate may be infinite or not a number, and a cast of those is undefined.
std::int64_t pixelIndex(double coordinate) {
    constexpr double far = 1e15;
    return std::isnan(coordinate)
               ? 0
               : static_cast<std::int64_t>(std::floor(std::clamp(coordinate, -far, far)));
}

/// The two pixels that a sample takes along one axis. They may lie outside the image.
struct AxisTaps {
    std::array<std::int64_t, 2> indices{};
    std::array<float, 2> weights{1, 0};
};

/// The arithmetic is in `float`, as in section 8.2 of the specification.
AxisTaps tapsAlong(std::int64_t size, double coordinate, std::uint32_t sampler) {
    const std::uint32_t addressing = sampler & SamplerBits::addressing;
    const bool normalized = (sampler & SamplerBits::normalized) != 0;
    if (normalized) {
        auto s = static_cast<float>(coordinate);
        if (addressing == SamplerBits::Repeat) {
            s -= std::floor(s);
        } else if (addressing == SamplerBits::Mirror) {
            s = std::fabs(s - 2 * std::rint(s / 2));
        }
        coordinate = s * static_cast<float>(size);
    }
    AxisTaps taps{{pixelIndex(coordinate), 0}};
    if ((sampler & SamplerBits::linear) != 0) {
        const float u = static_cast<float>(coordinate) - 0.5F;
        const float fraction = std::isfinite(u) ? u - std::floor(u) : 0;
        taps = {{pixelIndex(u), pixelIndex(u) + 1}, {1 - fraction, fraction}};
    }
    for (std::int64_t& index : taps.indices) {
        if (addressing == SamplerBits::Repeat) {
            index = (index % size + size) % size;
        } else if (addressing == SamplerBits::Edge || addressing == SamplerBits::Mirror) {
            index = std::clamp<std::int64_t>(index, 0, size - 1);
        }
    }
    return taps;
}

} // namespace

std::size_t pixelBytes(const ImageLayout& image) {
    return formatOf(image).bytes;
}

std::optional<Color> sampleImage(const ImageLayout& image, std::uint32_t sampler,
                                 const Coordinates& at, const PixelSource& source) {
    const PixelFormat format = formatOf(image);
    if (sampler == 0) {
        const std::optional<std::uint64_t> offset = pixelOffset(image, at);
        return offset ? std::optional(decodePixel(format, source(*offset))) : std::nullopt;
    }
    if (at.integer) {
        sampler &= SamplerBits::addressing;
    } else if (format.isInteger()) {
        sampler &= ~SamplerBits::linear;
    }
    const unsigned dimensions = dimensionsOf(image);
    std::array<ImageAxis, 3> axes{};
    std::array<AxisTaps, 3> taps{};
    for (unsigned d = 0; d < dimensions; ++d) {
        axes[d] = axisOf(image, d, format.bytes);
        taps[d] = tapsAlong(axes[d].size, at.values[d], sampler);
    }
    std::uint64_t layerStart = 0;
    if (hasLayers(image)) {
        const ImageAxis layers = axisOf(image, dimensions, format.bytes);
        const std::int64_t layer = pixelIndex(std::rint(at.values[dimensions]));
        layerStart = std::clamp<std::int64_t>(layer, 0, layers.size - 1) * layers.pitch;
    }

    std::array<float, 4> sum{};
    for (unsigned corner = 0; corner < 1U << dimensions; ++corner) {
        float weight = 1;
        bool inside = true;
        std::uint64_t offset = layerStart;
        for (unsigned d = 0; d < dimensions; ++d) {
            const unsigned side = corner >> d & 1;
            weight *= taps[d].weights[side];
            inside = inside && axes[d].contains(taps[d].indices[side]);
            offset += taps[d].indices[side] * axes[d].pitch;
        }
        if (weight == 0) {
            continue; // A sample at the center of the last pixel does not reach past it.
        }
        if (!inside && (sampler & SamplerBits::addressing) != SamplerBits::Border) {
            return std::nullopt;
        }
        const Color color =
            decodePixel(format, inside ? source(offset) : std::span<const std::byte>());
        if ((sampler & SamplerBits::linear) == 0) {
            return color;
        }
        for (std::size_t i = 0; i < sum.size(); ++i) {
            sum[i] = std::fma(weight, std::bit_cast<float>(color[i]), sum[i]);
        }
    }
    return std::bit_cast<Color>(sum);
}

std::optional<std::uint64_t> pixelOffset(const ImageLayout& image, const Coordinates& at) {
    const std::size_t bytes = pixelBytes(image);
    const unsigned coordinates = dimensionsOf(image) + (hasLayers(image) ? 1 : 0);
    std::uint64_t offset = 0;
    for (unsigned d = 0; d < coordinates; ++d) {
        const ImageAxis axis = axisOf(image, d, bytes);
        const std::int64_t index = pixelIndex(at.values[d]);
        if (!axis.contains(index)) {
            return std::nullopt;
        }
        offset += index * axis.pitch;
    }
    return offset;
}

void encodePixel(const ImageLayout& image, const Color& color, std::span<std::byte> pixel) {
    const PixelFormat format = formatOf(image);
    PixelWords words{};
    unsigned position = 0;
    for (std::size_t i = 0; i < format.channels.size(); position += format.bits[i++]) {
        const std::uint32_t field =
            encodeChannel(format.kind, format.bits[i], color[componentOf(format.channels[i])]);
        words[position / 32] |= (field & largestField(format.bits[i])) << position % 32;
    }
    std::copy_n(std::as_bytes(std::span(words)).begin(), std::min(pixel.size(), format.bytes),
                pixel.begin());
}

} // namespace gpulab::engine
