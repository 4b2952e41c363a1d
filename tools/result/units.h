// Quantities as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace gpulab {

/// Three significant digits and no exponent: "0.0833", "8.96", "1030".
std::string roughly(double value);

/// "850 us", "12.3 ms", "1.50 s".
std::string secondsText(double seconds);

/// "512 B", "32 KiB", "1.5 GiB".
std::string bytesText(double bytes);

/// "1 case", "12 cases".
std::string counted(std::size_t count, const std::string& noun);

/// For a table's cell: "", "4096", "16.8M".
std::string countOrBlank(std::uint64_t count);

/// For a table's cell: "12%" for 0.12, and "" for less than half a per cent.
std::string percentOrBlank(double share);

} // namespace gpulab
