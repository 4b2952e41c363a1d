#include "classroom/bundle.h"

#include "backends/backend.h"
#include "backends/build.h"
#include "classroom/archive_writer.h"
#include "classroom/file_tree.h"
#include "classroom/store.h"
#include "course/private_cases.h"
#include "report/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpulab {

namespace {

FileTree gradedCourse(const Kit& kit, const Course& course,
                      const std::vector<Exercise>& exercises) {
    FileTree tree{{"exercises/course.toml", courseFileOf(course, exercises)}};
    for (const Exercise& exercise : exercises) {
        loadProblem(kit, exercise); // Better to fail here than in the platform's build.
        addCourseFiles(tree, course, exercise.folder / "exercise.toml");
        addCourseFiles(tree, course, exercise.folder / "problem");
        addCourseFiles(tree, course, exercise.problemFolder);
        addCourseFiles(tree, course, readPrivateCases(exercise).file);
        // Those of a language that is not offered too, so that they are not taken for work.
        for (const std::string& name : exercise.knownFiles()) {
            addCourseFiles(tree, course, exercise.folder / name);
        }
    }
    return tree;
}

std::string uuidOf(const std::string& text) {
    const std::string hex = contentHash(text);
    return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                       hex.substr(17, 3), hex.substr(20, 12));
}

std::string packed(const FileTree& tree, ArchiveFormat format) {
    std::vector<ArchiveEntry> entries;
    for (const auto& [path, bytes] : tree) {
        entries.push_back({path, bytes, bytes.starts_with("#!")});
    }
    return archiveOf(entries, format);
}

} // namespace

std::string bundleOf(const Kit& kit, const Course& course, const std::vector<Exercise>& exercises,
                     Platform platform, const std::vector<std::string>& flags) {
    std::vector<std::string> ids;
    std::vector<std::string> problems;
    std::vector<std::string> noScores;
    std::string arguments;
    for (const Exercise& exercise : exercises) {
        ids.push_back(exercise.id);
        noScores.push_back(fmt::format("\"{}\":null", exercise.id));
        arguments += " --exercise " + shellWord(exercise.id);
        problems.push_back(fmt::format(
            "- `{}`, of {:g} points{}", exercise.id, exercise.weight * exercise.rubric.maxScore(),
            exercise.hasKernels() ? ", in " + titlesOf(exercise.languages) : ""));
    }
    for (const std::string& flag : flags) {
        arguments += " " + shellWord(flag);
    }
    const bool ranks = std::ranges::any_of(
        exercises, [](const Exercise& exercise) { return backendOf(exercise).needsMpi(); });

    FileTree package; // What the scripts of every platform rely on.
    FileTree outer;
    addFiles(package, kit.data("bundles") / "shared", "");
    addFiles(outer, kit.data("bundles") / nameOf(platform), "");
    for (FileTree* tree : {&package, &outer}) {
        fillIn(*tree, {{"ARGUMENTS", arguments.substr(1)},
                       {"IDS", fmt::format("{}", fmt::join(ids, " "))},
                       {"PROBLEMS", fmt::format("{}", fmt::join(problems, "\n"))},
                       {"NO_SCORES", fmt::format("{}", fmt::join(noScores, ","))},
                       {"UUID", uuidOf(course.title + arguments)},
                       {"RANKS", ranks ? "yes" : "no"}});
    }
    for (const auto& [path, bytes] : kitSource(kit)) {
        package["kit/" + path] = bytes;
    }
    for (const auto& [path, bytes] : gradedCourse(kit, course, exercises)) {
        package["course/" + path] = bytes;
    }
    package["seed.json"] = freshSeedFile();

    if (platform == Platform::Autolab) {
        outer["autograde.tar"] = packed(package, ArchiveFormat::Tar);
        return packed(outer, ArchiveFormat::Zip);
    }
    for (const auto& [path, bytes] : package) {
        const bool forImage = path.starts_with("kit/") || path == "install.sh";
        const char* folder = forImage ? "image/" : "question/tests/";
        outer[(platform == Platform::PrairieLearn ? folder : "") + path] = bytes;
    }
    return packed(outer, ArchiveFormat::Zip);
}

} // namespace gpulab
