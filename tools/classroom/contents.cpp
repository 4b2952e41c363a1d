#include "classroom/contents.h"

#include "classroom/archive_reader.h"
#include "classroom/names.h"
#include "classroom/submitted_files.h"
#include "course/handout_record.h"
#include "report/json.h"

#include <gpulab/base/text.h>

#include <algorithm>

namespace gpulab {

namespace {

/// Changed or not: students are meant to play with it.
bool isOfADemo(const std::string& path, const Course& course) {
    return baseNameOf(parentOf(path)) == demoFolder &&
           std::ranges::any_of(course.knownExercises(), [&](const Exercise* exercise) {
               std::error_code tooLong;
               return fs::is_regular_file(exercise->folder / demoFolder / baseNameOf(path),
                                          tooLong);
           });
}

/// Students hand in whole copies of the course, with the kit's source, the problems and the demos.
std::vector<SubmittedFile> withoutCourseFiles(std::vector<SubmittedFile> files,
                                              const Course& course) {
    constexpr std::string_view sign = "exercises/course.toml";
    std::set<std::string> roots;
    for (const SubmittedFile& file : files) {
        if (file.path.ends_with(sign)) {
            roots.insert(file.path.substr(0, file.path.size() - sign.size()));
        }
    }
    std::erase_if(files, [&](const SubmittedFile& file) {
        const auto inKit = [&](const std::string& root) {
            return std::ranges::any_of(
                std::array{"tools/", "common/", "docs/", "tests/"},
                [&](auto part) { return file.path.starts_with(root + part); });
        };
        return (file.skipReason.empty() && (file.path.empty() || file.path.ends_with('/'))) ||
               baseNameOf(parentOf(file.path)) == "problem" || isOfADemo(file.path, course) ||
               std::ranges::any_of(roots, inKit);
    });
    return files;
}

/// The exercise that a file, or a folder or an archive above it, is named after. The innermost
/// wins.
const Exercise* exerciseOf(const std::string& path, const Course& course) {
    std::vector<std::string> parts = partsOf(path);
    const std::string file = plainFileName(parts.back());
    const std::vector<const Exercise*> known = course.knownExercises();
    const auto isUsual = [&](const Exercise* e) {
        return std::ranges::count(e->knownFiles(), file) > 0;
    };
    if (std::ranges::any_of(known, isUsual)) { // One may have a scan.cl, beside `scan`.
        parts.pop_back();
    } else {
        parts.back().resize(parts.back().size() - extensionOf(path).size());
    }
    for (; !parts.empty(); parts.pop_back()) {
        const std::string part = lowercase(withoutArchiveEnding(parts.back()));
        for (const std::string& name : {part, plainFileName(part)}) {
            const auto found =
                std::ranges::find(known, name, [](const Exercise* e) { return lowercase(e->id); });
            if (found != known.end()) {
                return *found;
            }
        }
    }
    return nullptr;
}

/// The versions of the starters that the student's own copy of the course began with.
StarterVersions handedOutIn(const std::vector<SubmittedFile>& files, const Texts& texts) {
    StarterVersions versions;
    for (const SubmittedFile& file : files) {
        const bool packed = file.path.ends_with(packManifestName);
        if (!file.text.empty() && (packed || file.path.ends_with(handoutRecord))) {
            for (const auto& [path, hash] :
                 handedOutHashes(texts[file.text], packed ? "starters" : "files")) {
                versions.emplace(baseNameOf(parentOf(path)) + "/" + baseNameOf(path), hash);
            }
        }
    }
    return versions;
}

/// Which of the exercise's files a source with another name could be.
std::string roleOf(const Source& source, const Exercise& exercise, const Starters& starters) {
    const std::string ending = extensionOf(plainFileName(source.path));
    const bool header = ending == ".h" || ending == ".hpp";
    if (exercise.hasKernels() && !header && isCudaSource(source.path, source.text)) {
        return cudaFile;
    }
    const bool host = source.text.find("args.h") != std::string::npos && !header;
    const bool kernel = ending == ".cl" || (definesKernel(source.text) && !host);
    std::string best;
    double bestSimilarity = -1;
    for (const std::string& name : exercise.knownFiles()) {
        if (name == cudaFile) {
            continue;
        }
        const std::string wanted = extensionOf(name);
        const double similarity = starters.similarity(source.text, exercise.id, name);
        const bool fits =
            kernel ? wanted == ".cl"
                   : wanted != ".cl" && header == (wanted != ".cpp") && (host || similarity >= 0.6);
        if (fits && similarity > bestSimilarity) {
            best = name;
            bestSimilarity = similarity;
        }
    }
    return best;
}

Source sourceFor(const SubmittedFile& file, const Exercise& exercise,
                 const StarterVersions& handedOut, Starters& starters, const Texts& texts) {
    Source source{
        .path = file.path, .hash = file.text, .text = texts[file.text], .upload = file.upload};
    const std::vector<std::string> names = exercise.knownFiles();
    const auto named =
        std::ranges::find(names, plainFileName(baseNameOf(file.path)), plainFileName);
    source.rightlyNamed =
        named != names.end() && (*named != cudaFile || isCudaSource(file.path, source.text));
    source.name = source.rightlyNamed ? *named : roleOf(source, exercise, starters);
    const std::pair version(exercise.id + "/" + source.name, handedOutHash(source.text));
    source.untouched = handedOut.contains(version) || starters.versions().contains(version);
    if (!source.untouched && handedOut.empty()) {
        source.untouched = source.byHistory = starters.committed(exercise).contains(version);
    }
    return source;
}

} // namespace

Contents contentsOf(const Handin& handin, const Exercise& exercise, const Course& course,
                    Starters& starters, const Texts& texts) {
    const std::vector<SubmittedFile> files = withoutCourseFiles(handin.files, course);
    std::map<std::string, std::int64_t> newest; // By the name of what was uploaded.
    const auto uploadName = [](const SubmittedFile& file) {
        return plainFileName(file.path.substr(0, file.path.find('/')));
    };
    std::size_t sources = 0;
    std::size_t bytes = 0;
    for (const SubmittedFile& file : files) {
        newest[uploadName(file)] = std::max(newest[uploadName(file)], file.upload);
        sources += file.text.empty() ? 0 : 1;
        bytes += file.size;
    }
    if (sources > maxHandinSources || bytes > maxHandinBytes) {
        return {.unread = {"it holds more than the limit of 64 MiB or 5000 files of source code"}};
    }

    const StarterVersions handedOut = handedOutIn(files, texts);
    Contents contents{.namesStarters = !handedOut.empty()};
    for (const SubmittedFile& file : files) {
        const bool replaced = file.upload < newest[uploadName(file)];
        if (!file.skipReason.empty()) {
            if (!replaced) {
                contents.unread.push_back(file.path + " was not read: " + file.skipReason);
            }
        } else if (file.path.ends_with(packManifestName) && !file.text.empty()) {
            contents.packedVersion =
                firstBytes(packedCourseVersion(texts[file.text]).value_or(""), 40);
        } else if (!file.path.ends_with(handoutRecord)) {
            contents.paths.push_back(file.path);
        }
        if (file.text.empty() || extensionOf(file.path) == ".json") {
            continue;
        }
        const Exercise* owner = exerciseOf(file.path, course);
        const bool other = owner != nullptr && owner->id != exercise.id;
        if (other &&
            starters.isToday(owner->id, baseNameOf(file.path), handedOutHash(texts[file.text]))) {
            continue;
        }
        Source source = sourceFor(file, other ? *owner : exercise, handedOut, starters, texts);
        source.inOwnFolder = owner != nullptr;
        source.replaced = replaced;
        source.markedLate = file.markedLate;
        if (other && !source.untouched && !source.name.empty()) {
            contents.elsewhere.insert(owner->id);
        }
        if (other) {
            source.name.clear(); // It stays, for an instructor to name.
            source.untouched = true;
        }
        contents.sources.push_back(std::move(source));
    }
    return contents;
}

} // namespace gpulab
