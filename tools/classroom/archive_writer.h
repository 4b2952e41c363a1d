// Makes zip files and tarballs. The same entries give the same bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpulab {

struct ArchiveEntry {
    std::string path, bytes;
    bool executable = false;
};

enum class ArchiveFormat : std::uint8_t { Zip, Tar, TarGz };

/// @throws MachineError
std::string archiveOf(const std::vector<ArchiveEntry>& entries, ArchiveFormat format);

} // namespace gpulab
