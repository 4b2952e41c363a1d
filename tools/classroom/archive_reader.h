// Reads zip files and tarballs that nobody vouches for. Nothing is ever written under an entry's
// own name.
#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>

namespace gpulab {

/// An archive that is damaged or breaks a limit. The message is for its owner.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What is left to spend. One student's archives share one.
struct ArchiveBudget {
    std::size_t bytes, entries; ///< Unpacked, whether they are read or not.
    std::string limits;         ///< As the message states them.
};

struct ArchivedFile {
    std::string path;      ///< With '/' between its parts.
    std::string objection; ///< Set for a link, a device, or a path that leaves the archive.
    std::int64_t modified = 0;
    /// Returns its content. @throws Refusal if that is more than `most` bytes, or is damaged.
    std::function<std::string(std::size_t most)> read;
};

bool hasArchiveName(const std::string& path);

/// Visits each entry but the folders. @throws Refusal
void readArchive(const std::filesystem::path& file, ArchiveBudget& budget,
                 const std::function<void(const ArchivedFile&)>& visit);
void readArchive(std::string_view bytes, ArchiveBudget& budget,
                 const std::function<void(const ArchivedFile&)>& visit);

} // namespace gpulab
