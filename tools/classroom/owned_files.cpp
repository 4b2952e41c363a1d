#include "classroom/owned_files.h"

#include "classroom/names.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <regex>

namespace gpulab {

namespace {

constexpr const char* anyContent = "*";
constexpr std::array ownNames{
    "grades.csv", "gradebook.csv", "junit.xml", "report.html", "report-anonymous.html",
    "feedback",   "gradebooks",    "results",   "returns",     "starters",
    "submissions"};

/// All but the folders, by their paths below `root`. It follows no link.
std::vector<std::string> filesBelow(const fs::path& root, const std::string& name) {
    const fs::file_status status = fs::symlink_status(root / name);
    if (!fs::is_directory(status)) {
        return fs::exists(status) ? std::vector{name} : std::vector<std::string>();
    }
    std::vector<std::string> paths;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / name)) {
        if (!fs::is_directory(entry.symlink_status())) {
            paths.push_back(entry.path().lexically_relative(root));
        }
    }
    return paths;
}

std::vector<std::string> filesWhereOursGo(const fs::path& root) {
    std::vector<std::string> paths;
    for (const char* name : ownNames) {
        std::ranges::copy(filesBelow(root, name), std::back_inserter(paths));
    }
    return paths;
}

/// Whether a run could write this path.
bool hasOurName(const std::string& path, const Term& term) {
    const std::vector<std::string> parts = partsOf(path);
    const std::string& top = parts[0];
    const std::string& name = parts.back();
    return parts.size() == 1 ||
           (top == "gradebooks" && parts.size() == 2 && name.ends_with(".csv")) ||
           std::ranges::any_of(term.exercises, [&](const TermExercise& exercise) {
               if (top == "returns") {
                   return path == "returns/" + exercise.id + "-moodle.zip" ||
                          path == "returns/" + exercise.id + "-canvas.zip";
               }
               if (top == "submissions" || top == "starters") {
                   return parts.size() == (top == "starters" ? 3 : 4) && parts[1] == exercise.id &&
                          exercise.starter.contains(name);
               }
               return parts.size() == 3 && (name == exercise.id + ".json" ||
                                            (top == "feedback" && name == "feedback.html"));
           });
}

/// What writeFile() leaves behind when it is killed.
bool isPartialFile(const std::string& path) {
    static const std::regex ending(R"(\.\d+-\d+\.part$)");
    return path.ends_with(".part") && std::regex_search(baseNameOf(path), ending);
}

[[noreturn]] void refuseFiles(const Store& store, const std::vector<std::string>& paths) {
    throw UsageError(
        fmt::format("--out {} holds files that gpulab did not write, where its own go: "
                    "{}. Move them, or name another folder.",
                    store.folder().string(), listed(paths)));
}

} // namespace

void refuseUnfitFolder(const Store& store, const fs::path& download) {
    if (fs::exists(store.folder()) && !fs::is_directory(store.folder())) {
        throw UsageError("--out " + store.folder().string() + " is a file. Name a folder.");
    }
    if (!download.empty() &&
        (liesWithin(download, store.folder()) || liesWithin(store.folder(), download))) {
        throw UsageError(fmt::format("--out {} overlaps {}, which is only ever read. Name a folder "
                                     "beside it.",
                                     store.folder().string(), download.string()));
    }
    if (store.exists()) {
        return;
    }
    std::vector<std::string> others = filesWhereOursGo(store.folder());
    for (const std::string& path : filesBelow(store.folder(), "state")) {
        // A first run may have been refused or killed before it had a record.
        if (path != "state/lock" && !path.ends_with(".door") && !path.ends_with(".room") &&
            !path.starts_with("state/texts/") && !isPartialFile(path)) {
            others.push_back(path);
        }
    }
    if (!others.empty()) {
        refuseFiles(store, others);
    }
}

OwnedFiles::OwnedFiles(const Store& store, const Term& term) : store_(store) {
    const fs::path list = store.state("files.json");
    if (!fs::exists(list)) {
        const bool finished = fs::exists(store.state("marks.json"));
        for (const std::string& path : filesWhereOursGo(store.folder())) {
            if (hasOurName(path, term) && (finished || path.find('/') != path.npos) &&
                fs::is_regular_file(store.folder() / path)) {
                hashes_[path] = {contentHash(readFile(store.folder() / path))};
            }
        }
        return;
    }
    try {
        const auto json = nlohmann::json::parse(readFile(list));
        if (json.at("format").get<int>() > 1) {
            throw UsageError(list.string() + " was written by a newer gpulab. Use that one.");
        }
        json.at("files").get_to(hashes_);
    } catch (const nlohmann::json::exception&) {
        throw UsageError(list.string() + " is damaged. Restore it; or remove it, and every file "
                                         "with the name of one of gpulab's counts as its own.");
    }
}

bool OwnedFiles::isOurs(const std::string& path) const {
    const fs::path file = store_.folder() / path;
    const auto known = hashes_.find(path);
    if (known == hashes_.end() || !fs::is_regular_file(fs::symlink_status(file))) {
        return false;
    }
    const std::string bytes = readFile(file);
    return known->second.contains(anyContent) || known->second.contains(contentHash(bytes)) ||
           (path.starts_with("results/") && !nlohmann::json::accept(bytes)); // Damaged, not edited.
}

void OwnedFiles::refuseOthers(const Term& term) const {
    std::vector<std::string> others;
    std::vector<std::string> edited;
    for (const std::string& path : filesWhereOursGo(store_.folder())) {
        std::error_code broken;
        const bool linkToFolder = fs::is_directory(store_.folder() / path, broken);
        if ((hasOurName(path, term) || linkToFolder) && !isOurs(path)) {
            if (hashes_.contains(path)) {
                edited.push_back(path);
            } else {
                others.push_back(path);
            }
        }
    }
    if (!others.empty()) {
        refuseFiles(store_, others);
    }
    if (!edited.empty()) {
        throw UsageError(fmt::format(
            "--out {} has files that were changed after gpulab wrote them: {}. Move or delete "
            "them, and they are written anew. Marks are set by hand in overrides.csv.",
            store_.folder().string(), listed(edited)));
    }
}

void OwnedFiles::save() const {
    writeFile(store_.state("files.json"),
              nlohmann::json{{"format", 1}, {"files", hashes_}}.dump(1) + "\n", Flush::ToDisk);
}

void OwnedFiles::expect(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
        hashes_[path] = {anyContent};
    }
    save();
}

void OwnedFiles::replaceAll(const FileTree& files) {
    std::map<std::string, std::set<std::string>> wanted;
    for (const auto& [path, bytes] : files) {
        wanted[path] = {contentHash(bytes)};
        hashes_[path].merge(std::set(wanted[path]));
    }
    save();
    for (const auto& [path, bytes] : files) {
        const fs::path file = store_.folder() / path;
        if (!fs::exists(file) || readFile(file) != bytes) {
            // Only a result cannot be written again from the record.
            writeFile(file, bytes, path.starts_with("results/") ? Flush::ToDisk : Flush::No);
        }
    }
    std::vector<std::string> present = filesWhereOursGo(store_.folder());
    std::ranges::copy(filesBelow(store_.folder(), "state"), std::back_inserter(present));
    for (const std::string& path : present) {
        if (!files.contains(path) && (isPartialFile(path) || isOurs(path))) {
            std::error_code notEmpty;
            for (fs::path gone = path;
                 !gone.empty() && fs::remove(store_.folder() / gone, notEmpty);) {
                gone = gone.parent_path();
            }
        }
    }
    hashes_ = std::move(wanted);
    save();
}

} // namespace gpulab
