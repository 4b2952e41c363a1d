#include "classroom/archive_writer.h"

#include "classroom/utf8_locale.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace gpulab {

std::string archiveOf(const std::vector<ArchiveEntry>& entries, ArchiveFormat format) {
    std::optional<Utf8Locale> names; // With it, a zip file says that its names are UTF-8.
    if (std::ranges::all_of(entries, [](auto& e) { return toUtf8(e.path, "UTF-8") == e.path; })) {
        names.emplace();
    }
    std::string bytes;
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(),
                                                             archive_write_free);
    const auto check = [&](la_ssize_t status) {
        if (status < 0 && status != ARCHIVE_WARN) {
            const char* reason = archive_error_string(writer.get());
            throw MachineError(std::string("cannot make the archive: ") +
                               (reason != nullptr ? reason : ""));
        }
    };
    check(format == ArchiveFormat::Zip ? archive_write_set_format_zip(writer.get())
                                       : archive_write_set_format_gnutar(writer.get()));
    if (format == ArchiveFormat::TarGz) {
        check(archive_write_add_filter_gzip(writer.get()));
        check(archive_write_set_filter_option(writer.get(), "gzip", "timestamp", nullptr));
    }
    check(archive_write_set_bytes_in_last_block(writer.get(), 1));
    const auto append = [](archive*, void* to, const void* block, std::size_t size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(block), size);
        return static_cast<la_ssize_t>(size);
    };
    check(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));

    for (const ArchiveEntry& entry : entries) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header(archive_entry_new(),
                                                                              archive_entry_free);
        archive_entry_set_pathname(header.get(), entry.path.c_str());
        archive_entry_set_size(header.get(), static_cast<la_int64_t>(entry.bytes.size()));
        archive_entry_set_mode(header.get(), AE_IFREG | (entry.executable ? 0755 : 0644));
        archive_entry_set_mtime(header.get(), archiveEntryDate, 0);
        check(archive_write_header(writer.get(), header.get()));
        check(archive_write_data(writer.get(), entry.bytes.data(), entry.bytes.size()));
    }
    check(archive_write_close(writer.get()));
    return bytes;
}

} // namespace gpulab
