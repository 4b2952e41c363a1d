#include "classroom/output_file.h"

#include "classroom/archive_writer.h"
#include "report/chart.h"
#include "report/json.h"
#include "report/json_document.h"
#include "report/picture_mark.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <memory>
#include <sstream>

namespace gpulab {
namespace {

/// HTML has the comments of SVG.
constexpr PictureFormat pageMark = PictureFormat::Svg;

bool isOurChartCsv(const std::string& text) {
    std::istringstream rows(text);
    std::string row;
    if (!std::getline(rows, row) || row + "\n" != chartCsv({})) {
        return false;
    }
    while (std::getline(rows, row)) {
        if (!row.starts_with("ceiling,\"") && !row.starts_with("point,\"")) {
            return false;
        }
    }
    return true;
}

bool isJsonWith(const std::string& text, std::initializer_list<const char*> keys) {
    const Json json = Json::parse(
        text, [](int depth, Json::parse_event_t, Json&) { return depth < 2; }, false);
    return std::ranges::all_of(keys, [&](const char* key) { return json.contains(key); });
}

/// archiveOf() gives every entry one date, so a file that someone added or changed stands out.
bool isOurZip(const std::string& bytes, std::string_view manifest) {
    const std::unique_ptr<archive, int (*)(archive*)> zip(archive_read_new(), archive_read_free);
    archive_read_support_format_zip_seekable(zip.get());
    int status = archive_read_open_memory(zip.get(), bytes.data(), bytes.size());
    bool hasManifest = false;
    while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        archive_entry* entry = nullptr;
        status = archive_read_next_header(zip.get(), &entry);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
            const char* name = archive_entry_pathname(entry);
            hasManifest |= name != nullptr && name == manifest;
            if (archive_entry_mtime(entry) != archiveEntryDate) {
                return false;
            }
        }
    }
    return status == ARCHIVE_EOF && hasManifest;
}

bool isOurOutput(const fs::path& file, OutputKind kind) {
    constexpr std::uintmax_t largestOutputBytes = 1U << 30;
    if (fs::file_size(file) > largestOutputBytes) {
        return false;
    }
    const std::string bytes = readFile(file);
    switch (kind) {
    case OutputKind::ChartCsv:
        return isOurChartCsv(bytes);
    case OutputKind::ChartJson:
        return isJsonWith(bytes, {"format", "ceilings", "otherRoofs"});
    case OutputKind::ProgramReport: // A script may have made an empty one with mktemp.
        return bytes.empty() || isJsonWith(bytes, {"format", "programStatus", "launches"});
    case OutputKind::Page:
        return bytes.empty() || isOurPicture(bytes, pageMark);
    case OutputKind::Pack:
        return isOurZip(bytes, packManifestName);
    case OutputKind::Bundle:
        return isOurZip(bytes, "README.md");
    default:
        return isOurPicture(bytes, pictureFormatOf(file).value());
    }
}

} // namespace

OutputFile::OutputFile(fs::path path, OutputKind kind, const std::vector<fs::path>& inputs)
    : path_(std::move(path)), kind_(kind) {
    if (const std::string ending = lowercase(path_.extension().string());
        kind_ == OutputKind::Page && ending != ".html" && ending != ".htm") {
        throw UsageError("--html " + path_.string() +
                         ": name the page to write, as in `--html page.html`");
    }
    refuseToWriteInto(inputs, path_);
    refuseForeignFile();
}

void OutputFile::write(const std::string& bytes) const {
    refuseForeignFile();
    writeFile(path_, kind_ == OutputKind::Picture ? withMark(bytes, pictureFormatOf(path_).value())
                     : kind_ == OutputKind::Page  ? withMark(bytes, pageMark)
                                                  : bytes);
}

void OutputFile::refuseForeignFile() const {
    const char* option = kind_ == OutputKind::ProgramReport ? "--report"
                         : kind_ == OutputKind::Page        ? "--html"
                                                            : "--out";
    const auto refuse = [=](const fs::path& path, const char* problem) {
        throw UsageError(fmt::format("{} {}. Move or remove it, or give {} another name.",
                                     path.string(), problem, option));
    };
    for (fs::path above = path_.parent_path(); above.has_relative_path();
         above = above.parent_path()) {
        if (fs::exists(fs::symlink_status(above)) && !fs::is_directory(above)) {
            refuse(above, "is not a folder");
        }
    }
    const fs::path file = resolved(path_.parent_path()) / path_.filename();
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_symlink(status)) {
        refuse(path_, "is a link, which would be lost");
    } else if (fs::exists(status) && !(fs::is_regular_file(status) && isOurOutput(file, kind_))) {
        refuse(path_, "exists, and is not as this command left it");
    }
}

void refuseToWriteInto(const std::vector<fs::path>& inputs, const fs::path& out) {
    for (const fs::path& input : inputs) {
        if (!input.empty() && liesWithin(out, input)) {
            throw UsageError(
                fmt::format("{} would be written into {}, which this command only reads. Name a "
                            "place outside it.",
                            out.string(), input.string()));
        }
    }
}

} // namespace gpulab
