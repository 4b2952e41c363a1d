// Reads zip files, 7z files and tarballs that are not trusted. Nothing is ever written under an
// entry's own name.
#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>

namespace gpulab {

/// An archive that is damaged or breaks a limit. The message continues "... was not read: ".
struct ReadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The work that reading may still take. An archive shares it with those inside it.
struct ArchiveBudget {
    std::size_t bytes, entries; ///< Bytes count only if they must be unpacked.
    std::string limits;         ///< As the message states them.
};

struct ArchivedFile {
    using Sink = std::function<void(std::string_view)>;

    std::string path; ///< UTF-8, with '/' between its parts. A folder's ends in one.
    std::size_t size = 0;
    bool isLink = false; ///< Or a device.
    bool leavesArchive = false;
    /// Passes on its content, block by block. @throws ReadError if that is damaged, or too much.
    std::function<void(const Sink&)> copyTo;

    /// @throws ReadError also if it is longer than `most` bytes.
    std::string read(std::size_t most) const;
};

bool hasArchiveName(const std::string& path);

/// "work" for "work.tar.gz".
std::string withoutArchiveEnding(std::string name);

/// @throws ReadError
void readArchive(const std::filesystem::path& file, ArchiveBudget& budget,
                 const std::function<void(const ArchivedFile&)>& visit);

} // namespace gpulab
