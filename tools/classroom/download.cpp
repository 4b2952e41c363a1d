#include "classroom/download.h"

#include "classroom/archive_reader.h"
#include "classroom/layouts.h"
#include "classroom/names.h"
#include "classroom/student_files.h"
#include "report/json.h"

#include <gpulab/detail/errors.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace gpulab {

namespace {

using Files = std::vector<HandedFile>;

std::string nameIn(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

/// A platform puts its own words ahead of a file's name, so this goes by the ending.
bool mayBeOfInterest(const std::string& path, const Course& course) {
    const std::string name = plainFileName(nameIn(path));
    return hasArchiveName(path) || name.ends_with(packManifestName) || name.ends_with(".txt") ||
           name == "submission_metadata.yml" ||
           std::ranges::any_of(course.exercises, [&](const Exercise& exercise) {
               return std::ranges::any_of(exercise.files, [&](const std::string& file) {
                   return name.ends_with(lowered(file));
               });
           });
}

Files filesInFolder(const DownloadRequest& request, const Course& course) {
    Files files;
    std::error_code ignored;
    const auto skipClosed = fs::directory_options::skip_permission_denied;
    for (auto at = fs::recursive_directory_iterator(request.path, skipClosed); at != fs::end(at);
         ++at) {
        HandedFile file{.path = at->path().lexically_relative(request.path)};
        struct stat facts {};
        lstat(at->path().c_str(), &facts);
        file.modified = facts.st_mtime;
        if (S_ISDIR(facts.st_mode)) {
            if (fs::equivalent(*at, request.leaveOut, ignored) || isClutter(file.path + "/file")) {
                at.disable_recursion_pending();
            } else if (access(at->path().c_str(), R_OK | X_OK) != 0) {
                files.push_back(
                    {file.path + "/?", {}, "the folder " + file.path + " cannot be read"});
            } else if (fs::is_empty(*at)) {
                files.push_back({file.path + "/"}); // Its student must not vanish.
            }
            continue;
        }
        if (S_ISREG(facts.st_mode)) {
            file.stored = *at;
        } else if (mayBeOfInterest(file.path, course) || at->is_directory(ignored)) {
            file.objection = file.path + " is a link or a device, not a file";
        }
        files.push_back(std::move(file));
    }
    return files;
}

Files filesInArchive(const DownloadRequest& request, const Course& course) {
    Files files;
    ArchiveBudget budget{std::size_t{1} << 40, 1'000'000, "a million files"};
    readArchive(request.path, budget, [&](const ArchivedFile& found) {
        HandedFile& file =
            files.emplace_back(HandedFile{found.path, {}, found.objection, 0, found.modified});
        if (!file.objection.empty() || isClutter(file.path) ||
            !mayBeOfInterest(file.path, course)) {
            return;
        }
        try {
            const bool large = hasArchiveName(file.path) || file.path.ends_with(".yml");
            const std::string bytes = found.read(large ? mostHandinBytes : mostSourceBytes);
            file.stored = request.scratch / std::to_string(files.size());
            detail::writeFile(file.stored, bytes);
        } catch (const Refusal& refusal) {
            file.objection = plainFileName(file.path).ends_with(".txt") ? "" : refusal.what();
        }
    });
    return files;
}

std::set<std::string> topsOf(const Files& files) {
    std::set<std::string> tops;
    for (const HandedFile& file : files) {
        tops.insert(file.path.substr(0, file.path.find('/')));
    }
    return tops;
}

/// The files below the one folder that holds them all, if there is such a folder.
std::optional<Files> unwrapped(Files files) {
    if (topsOf(files).size() != 1 || std::ranges::any_of(files, [](const HandedFile& f) {
            return f.path.find('/') == std::string::npos;
        })) {
        return std::nullopt;
    }
    for (HandedFile& file : files) {
        file.path.erase(0, file.path.find('/') + 1);
    }
    return files;
}

bool isOneSubmission(const Files& files, const Course& course) {
    const auto named = [&](const std::string& top) {
        return std::ranges::any_of(course.exercises,
                                   [&](const Exercise& e) {
                                       return lowered(top) == lowered(e.id) || top == e.unit;
                                   }) ||
               top == "exercises" || top == packManifestName;
    };
    const auto source = [&](const std::string& top) {
        return std::ranges::any_of(course.exercises, [&](const Exercise& e) {
            return std::ranges::count(e.files, plainFileName(top)) > 0;
        });
    };
    // One student's loose kernel.cl must not swallow a class.
    std::set<std::string> others;
    for (const HandedFile& file : files) {
        const std::string top = file.path.substr(0, file.path.find('/'));
        if (!named(top) &&
            (hasArchiveName(file.path) || (top != file.path && source(nameIn(file.path))))) {
            others.insert(top);
        }
    }
    const std::set<std::string> tops = topsOf(files);
    return std::ranges::count(tops, "exercises") > 0 ||
           (others.size() < 2 &&
            (std::ranges::any_of(tops, named) || std::ranges::any_of(tops, source)));
}

std::string withoutArchiveEnding(std::string name) {
    while (hasArchiveName(name)) {
        name.erase(name.rfind('.'));
    }
    return name;
}

Download byFolder(const Files& files) {
    Download download{"folders"};
    std::map<std::string, Handin> handins;
    for (HandedFile file : files) {
        const std::size_t slash = file.path.find('/');
        if (slash == std::string::npos && !hasArchiveName(file.path) && file.objection.empty()) {
            download.unclaimed.push_back(file.path);
            continue;
        }
        const std::string name = slash == std::string::npos ? withoutArchiveEnding(file.path)
                                                            : file.path.substr(0, slash);
        file.path.erase(0, slash == std::string::npos ? 0 : slash + 1);
        handins[name].people = {{.name = name}};
        handins[name].key = name;
        handins[name].files.push_back(std::move(file));
    }
    for (auto& [name, handin] : handins) {
        download.handins.push_back(std::move(handin));
    }
    return download;
}

Download sortOut(const DownloadRequest& request, const Course& course) {
    const bool folder = fs::is_directory(request.path);
    const fs::path whole = fs::weakly_canonical(request.path);
    const std::string name = withoutArchiveEnding(whole.filename());
    const auto one = [&](Files files) {
        return Download{"one submission", {{name, {{.name = name}}, std::move(files)}}};
    };
    Download asOne = one({{whole.filename(), request.path}});
    if (!folder && (request.single || !hasArchiveName(request.path))) {
        return asOne;
    }

    Files files = folder ? filesInFolder(request, course) : filesInArchive(request, course);
    std::erase_if(files, [](const HandedFile& f) {
        return f.path.empty() || (isClutter(f.path) && f.objection.empty());
    });
    if (request.single) {
        return one(files);
    }
    for (std::optional<Files> level = files; level; level = unwrapped(*level)) {
        if (std::optional<Download> download = platformDownload(*level)) {
            return *download;
        }
    }
    // An archive usually has one folder around everything. In a folder, that would be a student.
    while (!folder && !isOneSubmission(files, course) && unwrapped(files)) {
        files = *unwrapped(files);
    }
    if (isOneSubmission(files, course)) {
        return folder ? one(files) : asOne;
    }
    return byFolder(files);
}

} // namespace

Download openDownload(const DownloadRequest& request, const Course& course) {
    Download download;
    try {
        download = sortOut(request, course);
    } catch (const Refusal& refusal) {
        throw detail::UsageError(request.path.string() + " cannot be read: " + refusal.what() +
                                 ". Download it again.");
    }
    if (download.handins.empty()) {
        throw detail::UsageError(
            request.path.string() +
            " holds no submission. Name a platform's download, a folder with one "
            "folder or archive for each student, or one student's files.");
    }
    std::map<std::string, int> uses;
    for (const Handin& handin : download.handins) {
        ++uses[lowered(folderNameOf(handin.key))];
    }
    for (Handin& handin : download.handins) {
        const std::string safe = folderNameOf(handin.key);
        handin.key = uses[lowered(safe)] == 1
                         ? safe
                         : safe + "-" + detail::contentHash(handin.key).substr(0, 6);
    }
    std::ranges::sort(download.handins, {}, &Handin::key);
    return download;
}

} // namespace gpulab
