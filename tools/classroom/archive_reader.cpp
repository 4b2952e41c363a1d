#include "classroom/archive_reader.h"

#include "classroom/names.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <memory>

namespace gpulab {

namespace {

using Visitor = std::function<void(const ArchivedFile&)>;

/// libarchive gives names in the thread's character set, and none that it cannot convert.
class Utf8Locale {
public:
    Utf8Locale() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(utf8_)) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() {
        uselocale(before_);
        if (utf8_ != nullptr) {
            freelocale(utf8_);
        }
    }

private:
    locale_t utf8_, before_;
};

[[noreturn]] void damaged(archive* reader) {
    const char* reason = archive_error_string(reader);
    throw Refusal(std::string("it is damaged, locked or no zip or tar archive (") +
                  (reason != nullptr ? reason : "?") + ")");
}

void spend(std::size_t& left, std::size_t amount, const ArchiveBudget& budget) {
    if (amount > left) {
        throw Refusal("it holds more than the limit of " + budget.limits);
    }
    left -= amount;
}

ArchivedFile describe(archive_entry* header) {
    const char* name = archive_entry_pathname(header);
    std::string path = name != nullptr ? name : "";
    std::ranges::replace(path, '\\', '/');
    ArchivedFile file{.modified = archive_entry_mtime(header)};
    bool leaves = path.starts_with('/');
    for (const std::string& part : partsOf(path)) {
        leaves |= part == "..";
        file.path += part == "." ? "" : (file.path.empty() ? "" : "/") + part;
    }
    if (leaves) {
        file.objection = "the path " + path.substr(0, 200) + " leaves the archive";
    } else if (archive_entry_hardlink(header) != nullptr ||
               (archive_entry_filetype(header) != AE_IFREG &&
                archive_entry_filetype(header) != AE_IFDIR)) {
        file.objection = path.substr(0, 200) + " is a link or a device, not a file";
    }
    return file;
}

void readAll(const std::function<int(archive*)>& open, ArchiveBudget& budget,
             const Visitor& visit) {
    const Utf8Locale names;
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
    archive* reader = owner.get();
    for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                               archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz}) {
        support(reader);
    }
    if (open(reader) != ARCHIVE_OK) {
        damaged(reader);
    }
    archive_entry* header = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader, &header)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN) {
            damaged(reader);
        }
        const auto stated = static_cast<std::size_t>(archive_entry_size(header));
        spend(budget.entries, 1, budget);
        spend(budget.bytes, stated, budget);
        ArchivedFile file = describe(header);
        file.read = [&](std::size_t most) {
            std::string bytes;
            char block[1 << 15];
            for (la_ssize_t got = 0; stated <= most && bytes.size() <= most &&
                                     (got = archive_read_data(reader, block, sizeof block)) != 0;) {
                if (got < 0) {
                    damaged(reader);
                }
                bytes.append(block, static_cast<std::size_t>(got));
            }
            if (std::max(stated, bytes.size()) > most) {
                throw Refusal(file.path.substr(0, 200) + " is larger than the limit of " +
                              std::to_string(most >> 20) + " MiB");
            }
            spend(budget.bytes, bytes.size() - std::min(stated, bytes.size()),
                  budget); // A size may lie.
            return bytes;
        };
        if (archive_entry_filetype(header) != AE_IFDIR || !file.objection.empty()) {
            visit(file);
        }
    }
}

} // namespace

bool hasArchiveName(const std::string& path) {
    // Canvas numbers a second upload: work.tar-1.gz.
    const std::string name = lowered(path);
    return std::ranges::any_of(std::array{".zip", ".tar", ".tgz"},
                               [&](const char* e) { return name.ends_with(e); }) ||
           (name.find(".tar") != std::string::npos &&
            std::ranges::any_of(std::array{".gz", ".bz2", ".xz"},
                                [&](const char* e) { return name.ends_with(e); }));
}

void readArchive(const std::filesystem::path& file, ArchiveBudget& budget, const Visitor& visit) {
    readAll(
        [&](archive* reader) { return archive_read_open_filename(reader, file.c_str(), 1 << 16); },
        budget, visit);
}

void readArchive(std::string_view bytes, ArchiveBudget& budget, const Visitor& visit) {
    readAll(
        [&](archive* reader) {
            return archive_read_open_memory(reader, bytes.data(), bytes.size());
        },
        budget, visit);
}

} // namespace gpulab
