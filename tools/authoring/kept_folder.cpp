#include "authoring/kept_folder.h"

#include "course/handout_record.h"
#include "report/json_document.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <gpulab/base/text.h>

#include <algorithm>

namespace gpulab {

namespace {

/// "" if nothing is there.
std::string hashAt(const fs::path& file) {
    const fs::file_status status = fs::symlink_status(file);
    return !fs::exists(status)           ? ""
           : fs::is_regular_file(status) ? handedOutHash(readFile(file))
                                         : "no file";
}

bool staysInside(const fs::path& path) {
    return path.is_relative() && std::ranges::count(path, "..") == 0;
}

} // namespace

KeptFolder::KeptFolder(fs::path folder, std::string record)
    : folder_(std::move(folder)), record_(std::move(record)) {
    // "absent/../site" looks new, and is not.
    const bool taken = fs::exists(fs::symlink_status(folder_)) || fs::exists(resolved(folder_));
    if (folder_.empty() || (taken && !fs::is_directory(folder_))) {
        throw UsageError("'" + folder_.string() + "' is not a folder. Name a new one.");
    }
    const fs::path file = folder_ / record_;
    if (fs::is_symlink(file)) {
        throw UsageError(file.string() + " is a link. Put the file itself there.");
    }
    if (!fs::exists(file)) {
        return;
    }
    try {
        const Json json = Json::parse(decodeText(readFile(file)));
        if (json.at("format").get<int>() > 1) {
            throw UsageError(file.string() + " is from a newer gpulab. Use that one.");
        }
        json.at("files").get_to(hashes_);
        json.at("exercises").get_to(selection_);
    } catch (const Json::exception&) {
        throw UsageError(file.string() + " is damaged. Restore it, or remove it: then no file that "
                                         "differs is replaced.");
    }
    std::erase_if(hashes_, [](const auto& entry) { return !staysInside(entry.first); });
}

std::vector<std::string> KeptFolder::paths() const {
    std::vector<std::string> all;
    all.reserve(hashes_.size());
    for (const auto& [path, hash] : hashes_) {
        all.push_back(path);
    }
    return all;
}

bool KeptFolder::isOurs(const std::string& path, const std::string& hash) const {
    const auto known = hashes_.find(path);
    return known != hashes_.end() && known->second == hash;
}

void KeptFolder::refuseOthersFiles(const FileTree& files) const {
    if (fs::exists(folder_ / record_)) {
        return;
    }
    for (const auto& [path, bytes] : files) {
        if (const std::string found = hashAt(folder_ / path);
            !found.empty() && found != handedOutHash(bytes)) {
            throw UsageError((folder_ / path).string() +
                             " exists, and this command did not write it. Move or remove "
                             "it, or name another folder.");
        }
    }
}

/// Through a link, files would be written and removed somewhere else, such as in the course itself.
void KeptFolder::refuseDetour(const fs::path& path) const {
    for (fs::path above = path.parent_path(); !above.empty(); above = above.parent_path()) {
        const fs::file_status status = fs::symlink_status(folder_ / above);
        if (fs::exists(status) && !fs::is_directory(status)) {
            throw UsageError((folder_ / above).string() +
                             " is a link or a file, where a folder must be. Move or "
                             "remove it, or name another folder.");
        }
    }
}

void KeptFolder::write(const std::string& path, const std::string& bytes) const {
    writeFile(folder_ / path, bytes);
    if (bytes.starts_with("#!")) {
        std::error_code unsupported; // As on a Windows drive.
        fs::permissions(folder_ / path, fs::perms{0111}, fs::perm_options::add, unsupported);
    }
}

FolderChanges KeptFolder::update(const FileTree& files, const std::vector<std::string>& selection) {
    for (const auto& [path, bytes] : files) {
        refuseDetour(path);
    }
    for (const auto& [path, hash] : hashes_) {
        refuseDetour(path);
    }
    FolderChanges changes{.folder = folder_};
    std::map<std::string, std::string> hashes;
    for (const auto& [path, bytes] : files) {
        const std::string& wanted = hashes[path] = handedOutHash(bytes);
        const std::string found = hashAt(folder_ / path);
        if (found == wanted) {
            continue;
        }
        if (found.empty() || isOurs(path, found)) {
            write(path, bytes);
            (found.empty() ? changes.added : changes.updated).push_back(path);
        } else if (!isOurs(path, wanted)) { // Both sides have changed it.
            std::string aside = path + ".new";
            for (std::string there; !(there = hashAt(folder_ / aside)).empty() && there != wanted &&
                                    !isOurs(path, there);) {
                aside += ".new";
            }
            write(aside, bytes);
            changes.conflicts.emplace_back(path, aside);
        }
    }
    for (const auto& [path, hash] : hashes_) {
        const std::string found = files.contains(path) ? "" : hashAt(folder_ / path);
        if (!found.empty() && found == hash) {
            std::error_code notEmpty;
            for (fs::path gone = path; !gone.empty() && fs::remove(folder_ / gone, notEmpty);) {
                gone = gone.parent_path();
            }
            changes.removed.push_back(path);
        }
    }
    // Last, so that an update that was cut short can be run again.
    writeFile(folder_ / record_, dump({{"exercises", selection}, {"files", hashes}}));
    hashes_ = std::move(hashes);
    selection_ = selection;
    return changes;
}

} // namespace gpulab
