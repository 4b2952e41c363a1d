#include "classroom/submitted_files.h"

#include "classroom/archive_reader.h"
#include "classroom/names.h"
#include "course/handout_record.h"
#include "course/submission.h"
#include "report/json.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <regex>

namespace gpulab {

namespace {

constexpr int maxNesting = 3;

/// Of the files that are not read, an archive lists this many: enough for a message.
constexpr std::size_t maxListedFiles = 200;

/// What a student's archive has used up, with those inside it.
struct ArchiveUsage {
    ArchiveBudget work{std::size_t{1} << 30, 200'000, "1 GiB or 200,000 files in all"};
    std::size_t sources = 0, sourceBytes = 0, unread = 0;
};

ArchivedFile fileOnDisk(const fs::path& file, std::string path) {
    return {.path = std::move(path),
            .size = fs::file_size(file),
            .copyTo = [file](const ArchivedFile::Sink& sink) {
                if (access(file.c_str(), R_OK) != 0) {
                    throw ReadError("it is closed to you");
                }
                sink(readFile(file));
            }};
}

class FileLister {
public:
    FileLister(const Course& course, Texts& texts) : texts_(texts) {
        for (const Exercise& exercise : course.exercises) {
            for (const std::string& name : exercise.knownFiles()) {
                sourceEndings_.insert(extensionOf(name));
            }
        }
    }

    void addFolder(const fs::path& folder) {
        const auto skipClosed = fs::directory_options::skip_permission_denied;
        for (auto at = fs::recursive_directory_iterator(folder, skipClosed); at != fs::end(at);
             ++at) {
            const std::string path = printable(at->path().lexically_relative(folder).string());
            const fs::file_status status = at->symlink_status();
            if (fs::is_regular_file(status)) {
                addTop(fileOnDisk(*at, path), *at);
            } else if (std::error_code broken; at.depth() == 0 && !isClutter(path + "/file") &&
                                               fs::is_symlink(status) && at->is_directory(broken)) {
                files.push_back({.path = path + "/", .skipReason = "it is a link, not a folder"});
            } else if (!fs::is_directory(status)) {
                addTop({.path = path, .isLink = true}, {});
            } else if (isClutter(path + "/file")) {
                at.disable_recursion_pending();
            } else if (access(at->path().c_str(), R_OK | X_OK) != 0) {
                files.push_back({.path = path + "/", .skipReason = "it is closed to you"});
            } else {
                files.push_back({path + "/"}); // If it is empty, its student must not vanish.
            }
        }
    }

    /// An entry of the download itself, whose faults are its owner's alone. `onDisk` may be empty.
    void addTop(const ArchivedFile& file, const fs::path& onDisk) {
        const std::size_t before = files.size();
        try {
            ArchiveUsage usage;
            add(file, onDisk, usage, 0);
        } catch (const ReadError& error) {
            files.resize(before);
            files.push_back({.path = file.path, .skipReason = error.what()});
        }
    }

    std::vector<SubmittedFile> files;

private:
    void add(const ArchivedFile& file, const fs::path& onDisk, ArchiveUsage& usage, int depth) {
        throwIfInterrupted();
        const std::string name = plainFileName(baseNameOf(file.path));
        const std::string ending = extensionOf(name);
        if (file.leavesArchive) {
            throw ReadError("the path " + oneLine(firstColumns(file.path, 200)) +
                            " leaves the archive");
        }
        const bool record = name == handoutRecord && !isClutter(parentOf(file.path) + "/file");
        if (file.path.empty() || (!record && isClutter(file.path + (name.empty() ? "file" : "")))) {
            return;
        }
        const bool source = !name.empty() && sourceEndings_.contains(ending);
        if (file.isLink && (source || hasArchiveName(name))) {
            files.push_back({.path = file.path, .skipReason = "it is a link, not a file"});
            return;
        }
        if (file.isLink || name.empty()) {
            list(file.path, usage);
            return;
        }
        if (hasArchiveName(name)) {
            open(file, onDisk, usage, depth);
        } else if (unreadEndings_.contains(ending)) {
            files.push_back(
                {.path = file.path, .skipReason = "only zip, 7z and tar archives are opened"});
        } else if (source && file.size > maxSourceBytes) {
            files.push_back(
                {.path = file.path, .skipReason = "it is larger than the limit of 1 MiB"});
        } else if (source || record || name.ends_with(packManifestName)) {
            keep(file.path, decodeText(file.read(maxSourceBytes)), usage);
        } else if (depth == 0 && name == "submission_metadata.yml") {
            keep(file.path, decodeText(file.read(maxHandinBytes)), usage);
        } else if ((ending == ".txt" || ending.empty()) && file.size <= maxSourceBytes) {
            addPlainText(file, usage);
        } else {
            list(file.path, usage);
        }
    }

    /// It is of interest as a kernel, or as Blackboard's receipt.
    void addPlainText(const ArchivedFile& file, ArchiveUsage& usage) {
        const std::string text = decodeText(file.read(maxSourceBytes));
        const bool program = text.find('\0') != text.npos;
        if (!program && (definesKernel(text) || definesCudaKernel(text) ||
                         file.path.find("_attempt_") != text.npos)) {
            keep(file.path, text, usage);
        } else {
            list(file.path, usage);
        }
    }

    void keep(const std::string& path, const std::string& text, ArchiveUsage& usage) {
        usage.sourceBytes += text.size();
        if (++usage.sources > maxHandinSources || usage.sourceBytes > maxHandinBytes) {
            throw ReadError("it holds more than the limit of 64 MiB or 5000 files of source code");
        }
        files.push_back({path, texts_.add(text), text.size()});
    }

    void list(const std::string& path, ArchiveUsage& usage) {
        if (++usage.unread <= maxListedFiles || path.ends_with("exercises/course.toml")) {
            files.push_back({path});
        }
    }

    void open(const ArchivedFile& archive, const fs::path& onDisk, ArchiveUsage& usage, int depth) {
        if (depth == maxNesting) {
            throw ReadError(fmt::format("its archives are nested more than {} deep", maxNesting));
        }
        const fs::path file = onDisk.empty() ? scratch_.path() / std::to_string(depth) : onDisk;
        if (onDisk.empty()) {
            unpack(archive, file);
        }
        files.push_back({archive.path + "/"});
        readArchive(file, usage.work, [&](ArchivedFile inner) {
            inner.path = archive.path + "/" + inner.path;
            add(inner, {}, usage, depth + 1);
        });
    }

    static void unpack(const ArchivedFile& archive, const fs::path& file) {
        std::ofstream out(file, std::ios::binary);
        std::size_t written = 0;
        archive.copyTo([&](std::string_view block) {
            written += block.size();
            if (std::max(archive.size, written) > ArchiveUsage().work.bytes) {
                throw ReadError("it is larger than the limit of 1 GiB");
            }
            out << block;
        });
        if (!out.flush()) {
            throw MachineError("cannot write to the temporary folder " +
                               file.parent_path().string() +
                               ": free space there, or set TMPDIR to another");
        }
    }

    Texts& texts_;
    ScratchFolder scratch_;
    std::set<std::string> sourceEndings_{".cl",  ".ocl", ".opencl", ".c", ".cc",
                                         ".cpp", ".cxx", ".cu",     ".h", ".hpp"};
    std::set<std::string> unreadEndings_{".rar", ".gz", ".bz2", ".xz", ".zst", ".zipx", ".dmg"};
};

/// Whether `pattern` matches a short stretch of `text` that begins with `word`.
bool matchesAtWord(const std::string& text, std::string_view word, const std::regex& pattern) {
    for (std::size_t at = 0; (at = text.find(word, at)) != text.npos; ++at) {
        if (std::regex_search(text.substr(at, 200), pattern,
                              std::regex_constants::match_continuous)) {
            return true;
        }
    }
    return false;
}

} // namespace

std::vector<SubmittedFile> filesIn(const fs::path& path, const Course& course, Texts& texts) {
    FileLister lister(course, texts);
    if (fs::is_directory(path)) {
        lister.addFolder(path);
    } else {
        ArchiveBudget budget{std::size_t{1} << 40, 1'000'000, "a million files"};
        readArchive(path, budget, [&](const ArchivedFile& file) { lister.addTop(file, {}); });
    }
    std::ranges::stable_sort(lister.files, {}, &SubmittedFile::path);
    return std::move(lister.files);
}

std::vector<SubmittedFile> filesOfOne(const fs::path& file, const Course& course, Texts& texts) {
    FileLister lister(course, texts);
    lister.addTop(fileOnDisk(file, printable(file.filename().string())), file);
    return std::move(lister.files);
}

bool definesKernel(const std::string& text) {
    static const std::regex start(R"(kernel\s+(__attribute__[^;{]*)?void\s+\w+\s*\()");
    return matchesAtWord(text, "kernel", start);
}

bool definesCudaKernel(const std::string& text) {
    static const std::regex start(R"(__global__\s[^;{}(]*\w\s*\()");
    return matchesAtWord(text, "__global__", start);
}

bool isCudaSource(const std::string& path, const std::string& text) {
    return definesCudaKernel(text) ||
           (extensionOf(plainFileName(path)) == ".cu" && !definesKernel(text));
}

} // namespace gpulab
