#include "classroom/download.h"

#include "classroom/archive_reader.h"
#include "classroom/layouts.h"
#include "classroom/names.h"
#include "classroom/submitted_files.h"
#include "report/json.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <algorithm>
#include <set>

namespace gpulab {

namespace {

using Files = std::vector<SubmittedFile>;

std::string topOf(const SubmittedFile& file) {
    return file.path.substr(0, file.path.find('/'));
}

bool isLoose(const SubmittedFile& file) {
    return file.path.find('/') == std::string::npos;
}

/// The files below the one folder or archive that holds them all, if there is one.
std::optional<Files> unwrapped(Files files) {
    if (files.empty() || std::ranges::any_of(files, [&](const SubmittedFile& file) {
            return isLoose(file) || topOf(file) != topOf(files[0]);
        })) {
        return std::nullopt;
    }
    for (SubmittedFile& file : files) {
        file.path.erase(0, file.path.find('/') + 1);
    }
    std::erase_if(files,
                  [](const SubmittedFile& f) { return f.path.empty() && f.skipReason.empty(); });
    return files;
}

bool isOneSubmission(const Files& files, const Course& course) {
    std::set<std::string> courseNames{"exercises", packManifestName, "src", "source", "kernels"};
    std::set<std::string> fileNames;
    for (const Exercise& exercise : course.exercises) {
        courseNames.insert({lowercase(exercise.id), lowercase(exercise.unit)});
        for (const std::string& name : exercise.knownFiles()) {
            fileNames.insert(name);
        }
    }
    bool likeOne = false;
    std::size_t looseSources = 0;
    std::set<std::string> others; // One student's loose kernel.cl must not swallow a class.
    for (const SubmittedFile& file : files) {
        const std::string top = topOf(file);
        if (top == "exercises") {
            return true;
        }
        if (courseNames.contains(lowercase(withoutArchiveEnding(top))) ||
            fileNames.contains(plainFileName(top))) {
            likeOne = true;
        } else if (hasArchiveName(top) || (!isLoose(file) && !file.text.empty())) {
            others.insert(top);
        } else if (!file.text.empty()) {
            ++looseSources;
        }
    }
    return likeOne ? others.size() < 2 : looseSources == 1 && others.empty();
}

Download byFolder(const Files& files) {
    Download download{Layout::Folders};
    std::map<std::string, Handin> handins;
    for (SubmittedFile file : files) {
        const std::string top = topOf(file);
        if (isLoose(file) && file.skipReason.empty()) {
            download.unclaimed.push_back(file.path);
            continue;
        }
        const std::string name = isLoose(file) && !hasArchiveName(top)
                                     ? top.substr(0, top.find('.'))
                                     : withoutArchiveEnding(top);
        if (!isLoose(file) && !hasArchiveName(top)) {
            file.path.erase(0, top.size() + 1);
        }
        handins[name].sender = {name, {{.name = name}}};
        handins[name].files.push_back(std::move(file));
    }
    for (auto& [name, handin] : handins) {
        download.handins.push_back(std::move(handin));
    }
    return download;
}

/// A straggler's one file or folder, under the name that a platform gave it.
std::optional<Download> namedByPlatform(const std::string& name, Files files, const Texts& texts) {
    for (SubmittedFile& file : files) {
        file.path = name + "/" + file.path;
    }
    return platformDownload(files, texts);
}

Download detectLayout(const fs::path& path, bool single, const Course& course, Texts& texts) {
    const std::string whole = printable(fs::weakly_canonical(path).filename().string());
    const std::string name = withoutArchiveEnding(whole);
    Sender sender{name, {{.name = name}}};
    const auto one = [&](Files files) {
        return Download{Layout::Single, {{sender, std::move(files)}}};
    };
    const bool folder = fs::is_directory(path);
    if (!folder && (single || !hasArchiveName(whole))) {
        const Files files = filesOfOne(path, course, texts);
        return single ? one(files) : platformDownload(files, texts).value_or(one(files));
    }
    Files files = filesIn(path, course, texts);
    if (single) {
        return one(files);
    }
    for (std::optional<Files> level = files; level; level = unwrapped(*level)) {
        if (std::optional<Download> download = platformDownload(*level, texts)) {
            return *download;
        }
    }
    // An archive usually has one folder around everything. In a folder, that would be a student.
    Files inner = files;
    while (!folder && !isOneSubmission(inner, course) && unwrapped(inner)) {
        sender.readings.push_back({.name = withoutArchiveEnding(topOf(inner[0]))});
        inner = *unwrapped(inner);
    }
    if (!isOneSubmission(inner, course)) {
        return byFolder(inner);
    }
    // A folder such as lab_1_2027_x would pass for Canvas's, which are always files.
    if (const auto named = namedByPlatform(whole, files, texts);
        named && !(folder && named->layout == Layout::Canvas)) {
        return *named;
    }
    if (!folder) {
        for (SubmittedFile& file : files) { // The archive's name may say which exercise it holds.
            file.path = whole + "/" + file.path;
        }
    }
    return one(files);
}

} // namespace

std::string nameOf(Layout layout) {
    constexpr std::array names{"Canvas",     "Moodle",  "Gradescope",
                               "Blackboard", "folders", "one submission"};
    return names.at(static_cast<std::size_t>(layout));
}

Download openDownload(const fs::path& path, bool single, const Course& course, Texts& texts) {
    Download download;
    try {
        download = detectLayout(path, single, course, texts);
    } catch (const ReadError& error) {
        throw UsageError(path.string() + " cannot be read: " + error.what() +
                         ". Download it again.");
    }
    if (download.handins.empty()) {
        throw UsageError(path.string() +
                         " holds no submission. Name a platform's download, a folder with one "
                         "folder or archive for each student, or one student's files.");
    }
    std::map<std::string, std::set<std::string>> uses;
    for (const Handin& handin : download.handins) {
        uses[lowercase(folderNameOf(handin.sender.key))].insert(handin.sender.key);
    }
    for (Handin& handin : download.handins) {
        std::string& key = handin.sender.key;
        const std::string safe = folderNameOf(key);
        key = uses[lowercase(safe)].size() == 1 ? safe : safe + "-" + contentHash(key).substr(0, 6);
    }
    std::ranges::sort(download.handins, {},
                      [](const Handin& h) { return std::pair(h.sender.key, h.time.clock); });
    return download;
}

} // namespace gpulab
