#include "course/mistakes.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

std::size_t findOnce(const TomlTable& table, std::string_view key, const std::string& text) {
    const std::string wanted = table.text(key);
    const std::size_t at = text.find(wanted);
    if (at == std::string::npos || text.find(wanted, at + 1) != std::string::npos) {
        table.fail(key, fmt::format("must occur once in the file, but occurs {}: {}",
                                    at == std::string::npos ? "nowhere" : "more often", wanted));
    }
    return at;
}

std::string fileNameOf(const TomlTable& table, const Submission& submission) {
    return table.text("file", kernelFileOf(submission.language()));
}

std::string& fileOf(const TomlTable& table, Submission& submission) {
    const auto found = submission.files.find(fileNameOf(table, submission));
    if (found == submission.files.end()) {
        table.fail("file", "must be one of the student's files");
    }
    return found->second;
}

Variant readVariant(const TomlTable& table, const Exercise& exercise, const Submission& solution) {
    Variant variant{.name = table.text("name"), .submission = solution};
    if (table.has("from")) {
        const fs::path folder = exercise.solutionFolder / table.text("from");
        bool any = false;
        for (auto& [name, text] : variant.submission.files) {
            if (fs::is_regular_file(folder / name)) {
                text = decodeText(readFile(folder / name));
                any = true;
            }
        }
        if (!any) {
            table.fail("from", "must name a folder with some of the student's files");
        }
    }
    for (const TomlTable& edit : table.tables("edits")) {
        edit.allowOnly({"file", "replace", "with"});
        std::string& text = fileOf(edit, variant.submission);
        text.replace(findOnce(edit, "replace", text), edit.text("replace").size(),
                     edit.text("with"));
    }
    if (variant.submission.files == solution.files) {
        table.fail("edits", "must change the solution, unless 'from' does");
    }
    return variant;
}

} // namespace

std::vector<Variant> readVariants(const Exercise& exercise) {
    const Submission solution = readSolution(exercise);
    const fs::path path = exercise.solutionFolder / variantsFile(exercise.language());
    if (!fs::exists(path)) {
        return {};
    }
    const TomlTable file = TomlTable::read(path);
    file.allowOnly({"format", "mistake", "alternative"});
    std::vector<Variant> variants;
    for (const TomlTable& table : file.tables("mistake")) {
        table.allowOnly({"name", "from", "edits", "stage", "finding", "file", "at"});
        Variant variant = readVariant(table, exercise, solution);
        variant.finding = readFindingKind(table, "finding", table.text("finding"));
        const std::optional<Stage> stage = stageNamed(table.text("stage"));
        if (!stage || !exercise.rubric.points.contains(*stage)) {
            table.fail("stage", "must be one of the exercise's stages");
        }
        variant.stage = *stage;
        if (table.has("at")) {
            const std::string& text = fileOf(table, variant.submission);
            const auto before = std::string_view(text).substr(0, findOnce(table, "at", text));
            variant.place = {fileNameOf(table, solution),
                             1 + static_cast<int>(std::ranges::count(before, '\n'))};
        }
        variants.push_back(std::move(variant));
    }
    for (const TomlTable& table : file.tables("alternative")) {
        table.allowOnly({"name", "from", "edits"});
        variants.push_back(readVariant(table, exercise, solution));
    }
    return variants;
}

} // namespace gpulab
