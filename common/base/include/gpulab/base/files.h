// Files that are never seen half written, locks, and folders that remove themselves.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace gpulab {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int get() const { return number_; }

private:
    int number_;
};

/// @throws MachineError if the file cannot be read.
std::string readFile(const fs::path& file);

/// Whether a file must outlast a loss of power too.
enum class Flush { No, ToDisk };

/// Replaces `file` in one step, making its folder if need be.
/// @throws MachineError if it cannot; the old content is then intact.
void writeFile(const fs::path& file, std::string_view bytes, Flush flush = Flush::No);

/// Makes `folder` and returns it. @throws MachineError unless it can be written to.
fs::path writableFolder(const fs::path& folder);

/// Where `path` leads once its missing folders are made: absolute, and with links followed.
fs::path resolved(const fs::path& path);

/// Whether `path`, with links followed, is `folder` or lies below it. Neither need exist.
bool liesWithin(const fs::path& path, const fs::path& folder);

/// Whether `path` is the temporary folder, or lies in one of the kit's folders there.
bool isTemporary(const fs::path& path);

/// Returns the program that `name` means on the PATH, or an empty path.
fs::path findProgram(const std::string& name);

/// Returns an environment variable, or `fallback` if it is empty or not set.
std::string environmentValue(const char* name, const std::string& fallback = "");

/// Returns 32 hex digits that identify `bytes`. The hash is fast, not cryptographic.
std::string contentHash(std::string_view bytes);

/// Excludes other threads and processes until it is destroyed or its process dies.
class FileLock {
public:
    /// A `shared` lock excludes only those that are not shared. `stop` ends the wait.
    explicit FileLock(const fs::path& file, bool shared = false, const std::stop_token& stop = {});

private:
    Descriptor file_;
};

/// A new, empty folder that is removed with all that it holds.
class ScratchFolder {
public:
    explicit ScratchFolder(const fs::path& parent = fs::temp_directory_path());
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

} // namespace gpulab
