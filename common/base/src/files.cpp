#include <gpulab/base/files.h>

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cstring>
#include <sstream>
#include <thread>

namespace gpulab {
namespace {

/// It is "." for the folder itself, and begins with ".." for a path outside.
fs::path pathBelow(const fs::path& path, const fs::path& folder) {
    return resolved(path).lexically_relative(resolved(folder));
}

[[noreturn]] void failToWrite(const fs::path& path, int error) {
    if ((error == ENOSPC || error == EDQUOT) && isTemporary(path)) {
        throw MachineError(fmt::format("the disk of the temporary folder {} is full: free space, "
                                       "or set TMPDIR to another folder",
                                       fs::temp_directory_path().string()));
    }
    throw MachineError(fmt::format("cannot write to {}: {}", path.string(), std::strerror(error)));
}

} // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

std::string readFile(const fs::path& file) {
    const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    std::string bytes;
    char block[1 << 14];
    ssize_t count = -1;
    while (input.get() >= 0 && (count = read(input.get(), block, sizeof block)) > 0) {
        bytes.append(block, count);
    }
    if (count < 0) {
        throw MachineError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
    }
    return bytes;
}

void writeFile(const fs::path& file, std::string_view bytes, Flush flush) {
    static std::atomic<unsigned> serial;
    if (file.has_parent_path()) {
        writableFolder(file.parent_path());
    }
    const std::string partial = fmt::format("{}.{}-{}.part", file.string(), getpid(), ++serial);
    const Descriptor out(open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    bool good = out.get() >= 0;
    while (good && !bytes.empty()) {
        const ssize_t written = write(out.get(), bytes.data(), bytes.size());
        good = written > 0 || errno == EINTR;
        bytes.remove_prefix(written > 0 ? static_cast<std::size_t>(written) : 0);
    }
    good = good && (flush == Flush::No || fsync(out.get()) == 0 || errno == EINVAL);
    if (!good || rename(partial.c_str(), file.c_str()) != 0) {
        const int error = errno;
        unlink(partial.c_str());
        failToWrite(file, error);
    }
}

fs::path writableFolder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error || access(folder.c_str(), W_OK | X_OK) != 0) {
        failToWrite(folder, error ? error.value() : errno);
    }
    return folder;
}

fs::path resolved(const fs::path& path) {
    // The first pass may uncover a link, as in "absent/../link".
    return fs::weakly_canonical(
        fs::weakly_canonical(path.is_absolute() ? path : fs::current_path() / path));
}

bool liesWithin(const fs::path& path, const fs::path& folder) {
    return *pathBelow(path, folder).begin() != "..";
}

bool isTemporary(const fs::path& path) {
    std::error_code none;
    const fs::path temporary = fs::temp_directory_path(none);
    if (none) {
        return false;
    }
    const std::string below = pathBelow(path, temporary);
    return below == "." || below.starts_with("gpulab-");
}

fs::path findProgram(const std::string& name) {
    const auto runnable = [](const fs::path& file) {
        return access(file.c_str(), X_OK) == 0 && !fs::is_directory(file);
    };
    if (name.find('/') != std::string::npos) {
        return runnable(name) ? fs::absolute(name) : fs::path();
    }
    std::istringstream folders(environmentValue("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (!folder.empty() && runnable(fs::path(folder) / name)) {
            return fs::absolute(fs::path(folder) / name);
        }
    }
    return {};
}

std::string environmentValue(const char* name, const std::string& fallback) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : fallback;
}

std::string contentHash(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

FileLock::FileLock(const fs::path& file, bool shared, const std::stop_token& stop)
    : file_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (file_.get() < 0) {
        failToWrite(file, errno);
    }
    // Polling keeps Ctrl-C working. Where the file system has no locks, work is merely repeated.
    while (flock(file_.get(), (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 &&
           errno == EWOULDBLOCK) {
        throwIfInterrupted(stop);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
    std::string name = fs::absolute(parent) / "gpulab-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        failToWrite(parent, errno);
    }
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace gpulab
