#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpulab {

std::string roughly(double value) {
    if (value == 0 || !std::isfinite(value)) {
        return fmt::format("{}", value);
    }
    // The factor sends 9.996 to "10.0", not "10.00".
    const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005)));
    return fmt::format("{:.{}f}", value, std::clamp(2 - magnitude, 0, 9));
}

std::string secondsText(double seconds) {
    if (seconds >= 1) {
        return roughly(seconds) + " s";
    }
    return seconds >= 1e-3 ? roughly(seconds * 1e3) + " ms" : roughly(seconds * 1e6) + " us";
}

std::string bytesText(double bytes) {
    for (const char* unit : {"B", "KiB", "MiB"}) {
        if (bytes < 1024) {
            return fmt::format("{:g} {}", std::round(bytes * 10) / 10, unit);
        }
        bytes /= 1024;
    }
    return fmt::format("{:g} GiB", std::round(bytes * 10) / 10);
}

std::string counted(std::size_t count, const std::string& noun) {
    const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string countOrBlank(std::uint64_t count) {
    if (count == 0) {
        return "";
    }
    const auto number = static_cast<double>(count);
    if (number >= 999.5e6) {
        return roughly(number * 1e-9) + "G";
    }
    return count < 1'000'000 ? std::to_string(count) : roughly(number * 1e-6) + "M";
}

std::string percentOrBlank(double share) {
    return share >= 0.005 ? fmt::format("{:.0f}%", 100 * share) : "";
}

} // namespace gpulab
