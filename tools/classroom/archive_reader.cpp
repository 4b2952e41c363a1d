#include "classroom/archive_reader.h"

#include "classroom/names.h"
#include "classroom/utf8_locale.h"

#include <gpulab/base/text.h>

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <memory>

namespace gpulab {

namespace {

[[noreturn]] void throwDamaged(archive* reader) {
    const char* reason = archive_error_string(reader);
    throw ReadError(std::string("it is damaged, locked or no zip, 7z or tar archive (") +
                    (reason != nullptr ? reason : "?") + ")");
}

void spend(std::size_t& left, std::size_t amount, const ArchiveBudget& budget) {
    if (amount > left) {
        throw ReadError("it holds more than the limit of " + budget.limits);
    }
    left -= amount;
}

ArchivedFile describeEntry(archive_entry* header) {
    const char* name = archive_entry_pathname(header);
    std::string path = name != nullptr ? name : "";
    // A zip file's names are CP437 unless it marks them as UTF-8, which macOS fails to do. So
    // libarchive's option hdrcharset=CP437 would garble the names from a Mac.
    if (toUtf8(path, "UTF-8") != path) {
        path = toUtf8(path, "CP437");
    }
    std::ranges::replace(path, '\\', '/');
    const auto type = archive_entry_filetype(header);
    ArchivedFile file{.size = static_cast<std::size_t>(archive_entry_size(header)),
                      .isLink = archive_entry_hardlink(header) != nullptr ||
                                (type != AE_IFREG && type != AE_IFDIR),
                      .leavesArchive = path.starts_with('/')};
    for (const std::string& part : partsOf(path)) {
        file.leavesArchive |= part == "..";
        if (part != ".") {
            file.path += part + "/";
        }
    }
    if (type != AE_IFDIR && !file.path.empty()) {
        file.path.pop_back();
    }
    return file;
}

} // namespace

std::string ArchivedFile::read(std::size_t most) const {
    const auto check = [&](std::size_t length) {
        if (length > most) {
            throw ReadError("it is larger than the limit of " + std::to_string(most >> 20) +
                            " MiB");
        }
    };
    check(size);
    std::string bytes;
    copyTo([&](std::string_view block) { check(bytes.append(block).size()); });
    return bytes;
}

bool hasArchiveName(const std::string& path) {
    // Canvas numbers a second upload: work.tar-1.gz.
    const std::string ending = extensionOf(path);
    const bool compressed = ending == ".gz" || ending == ".bz2" || ending == ".xz";
    return ending == ".zip" || ending == ".7z" || ending == ".tar" || ending == ".tgz" ||
           (compressed && lowercase(baseNameOf(path)).find(".tar") != std::string::npos);
}

std::string withoutArchiveEnding(std::string name) {
    if (!hasArchiveName(name)) {
        return name;
    }
    std::size_t dot = name.rfind('.');
    if (extensionOf(name) != ".zip") {
        for (std::size_t at = name.find('.'); at != name.npos; at = name.find('.', at + 1)) {
            if (lowercase(name.substr(at, 4)) == ".tar") {
                dot = at;
            }
        }
    }
    return name.erase(dot);
}

void readArchive(const std::filesystem::path& file, ArchiveBudget& budget,
                 const std::function<void(const ArchivedFile&)>& visit) {
    const Utf8Locale names;
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
    archive* reader = owner.get();
    for (const auto support : {archive_read_support_format_zip_seekable,
                               archive_read_support_format_7zip, archive_read_support_format_tar,
                               archive_read_support_format_empty, archive_read_support_filter_gzip,
                               archive_read_support_filter_bzip2, archive_read_support_filter_xz}) {
        support(reader);
    }
    if (archive_read_open_filename(reader, file.c_str(), 1 << 16) != ARCHIVE_OK) {
        throwDamaged(reader);
    }
    archive_entry* header = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader, &header)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN) {
            throwDamaged(reader);
        }
        ArchivedFile entry = describeEntry(header);
        // Only in a zip file can an entry be passed over without unpacking it.
        const bool zip = (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
        spend(budget.entries, 1, budget);
        spend(budget.bytes, zip ? 0 : entry.size, budget);
        entry.copyTo = [&](const ArchivedFile::Sink& sink) {
            std::array<char, 1 << 15> block{};
            while (const la_ssize_t got = archive_read_data(reader, block.data(), block.size())) {
                if (got < 0) {
                    throwDamaged(reader);
                }
                spend(budget.bytes, zip ? got : 0, budget); // Its stated size may lie.
                sink({block.data(), static_cast<std::size_t>(got)});
            }
        };
        visit(entry);
    }
}

} // namespace gpulab
