#include "classroom/bundle.h"

#include "classroom/archive_writer.h"
#include "classroom/names.h"
#include "classroom/store.h"
#include "course/private_cases.h"
#include "judge/build.h"
#include "report/text.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>
#include <toolchain.h>

#include <algorithm>

namespace gpulab {

namespace {

using Entries = std::vector<ArchiveEntry>;

/// A file, or all the files of a folder, at `to`.
void add(Entries& entries, const fs::path& from, const fs::path& to) {
    if (fs::is_directory(from)) {
        for (const fs::path& below : fs::directory_iterator(from)) {
            if (!isClutter(below.filename().string() + (fs::is_directory(below) ? "/file" : ""))) {
                add(entries, below, to / below.filename());
            }
        }
    } else if (fs::is_regular_file(from) &&
               std::ranges::count(entries, to.lexically_normal().string(), &ArchiveEntry::path) ==
                   0) {
        std::string bytes = detail::readFile(from);
        const bool script = bytes.starts_with("#!");
        entries.push_back({to.lexically_normal(), std::move(bytes), script});
    }
}

void addKit(Entries& entries) {
    const fs::path source = toolchain::source;
    if (!fs::exists(source / "tools/setup.sh")) {
        throw detail::MachineError("a bundle carries the kit's source, which is no longer in " +
                                   source.string() + ". Build the kit again.");
    }
    for (const char* part : {"CMakeLists.txt", "LICENSE", "common", "tools"}) {
        add(entries, source / part, fs::path("kit") / part);
    }
    std::erase_if(entries,
                  [](const ArchiveEntry& e) { return e.path.starts_with("kit/tools/bench/"); });
}

void addCourse(Entries& entries, const Kit& kit, const Course& course,
               const std::vector<Exercise>& exercises) {
    const auto copy = [&](const fs::path& path) {
        const fs::path below = path.lexically_relative(course.root);
        if (*below.begin() == "..") {
            throw detail::UsageError(path.string() +
                                     " lies outside the course, so a bundle cannot hold it");
        }
        add(entries, path, "course" / below);
    };
    for (const Exercise& exercise : exercises) {
        loadProblem(kit, exercise); // Better to fail here than in the platform's build.
        copy(exercise.folder / "exercise.toml");
        copy(exercise.folder / "problem");
        copy(exercise.problemFolder);
        copy(readPrivateCases(exercise).file);
        for (const std::string& name : exercise.files) {
            copy(exercise.folder / name);
        }
    }
    entries.push_back({"course/exercises/course.toml", courseFileOf(course, exercises)});
}

std::string uuidOf(const std::string& text) {
    const std::string hex = detail::contentHash(text);
    return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                       hex.substr(17, 3), hex.substr(20, 12));
}

void replaceAll(std::string& text, const std::string& mark, const std::string& with) {
    for (std::size_t at = 0; (at = text.find(mark, at)) != text.npos; at += with.size()) {
        text.replace(at, mark.size(), with);
    }
}

} // namespace

std::string bundleOf(const Kit& kit, const Course& course, const std::vector<Exercise>& exercises,
                     Platform platform, const std::vector<std::string>& flags) {
    std::vector<std::string> ids;
    std::string arguments;
    std::string problems;
    for (const Exercise& exercise : exercises) {
        ids.push_back(exercise.id);
        arguments += " --exercise " + shellWord(exercise.id);
        problems += fmt::format("- `{}`, of {:g} points\n", exercise.id,
                                exercise.weight * exercise.rubric.maxScore());
    }
    for (const std::string& flag : flags) {
        arguments += " " + shellWord(flag);
    }
    const bool ranks = std::ranges::count(exercises, ExerciseKind::Mpi, &Exercise::kind) > 0;

    Entries package; // What the scripts of every platform rely on.
    Entries outer;
    add(package, kit.data("bundles") / "shared", "");
    add(outer, kit.data("bundles") / nameOf(platform), "");
    for (Entries* entries : {&package, &outer}) {
        for (ArchiveEntry& entry : *entries) {
            replaceAll(entry.bytes, "@ARGUMENTS@", arguments.substr(1));
            replaceAll(entry.bytes, "@IDS@", fmt::format("{}", fmt::join(ids, " ")));
            replaceAll(entry.bytes, "@PROBLEMS@\n", problems);
            replaceAll(entry.bytes, "@UUID@", uuidOf(course.title + arguments));
            replaceAll(entry.bytes, "@RANKS@", ranks ? "yes" : "no");
        }
    }
    addKit(package);
    addCourse(package, kit, course, exercises);
    package.push_back({"seed.json", freshSeedFile()});
    std::ranges::sort(package, {}, &ArchiveEntry::path);

    if (platform == Platform::Autolab) {
        outer.push_back({"autograde.tar", archiveOf(package, ArchiveFormat::Tar)});
    } else {
        for (ArchiveEntry& entry : package) {
            const bool forImage = entry.path.starts_with("kit/") || entry.path == "install.sh";
            entry.path.insert(0, platform != Platform::PrairieLearn ? ""
                                 : forImage                         ? "image/"
                                                                    : "question/tests/");
            outer.push_back(std::move(entry));
        }
    }
    std::ranges::sort(outer, {}, &ArchiveEntry::path);
    return archiveOf(outer, ArchiveFormat::Zip);
}

} // namespace gpulab
