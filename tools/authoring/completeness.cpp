#include "authoring/completeness.h"

#include "authoring/sheet_budgets.h"
#include "compare/compare.h"
#include "course/leaks.h"
#include "problem/poison.h"

#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpulab {

namespace {

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool anyFileContains(const Submission& submission, std::string_view part) {
    return std::ranges::any_of(submission.files,
                               [&](const auto& file) { return contains(file.second, part); });
}

void checkSheet(const Exercise& exercise, std::vector<std::string>& missing) {
    const std::string sheet = decodeText(readFile(exercise.folder / "README.md"));
    for (const char* heading :
         {"## The idea", "## Your task", "## Marks", "## On the roofline", "## To think about"}) {
        if (!contains(sheet, heading)) {
            missing.push_back(fmt::format("the heading \"{}\" in its README.md", heading));
        }
    }
    for (const std::string& budget : unstatedBudgets(sheet, exercise.rubric)) {
        missing.push_back(
            fmt::format("the number of `{}` under \"## Marks\" in its README.md", budget));
    }
    for (const auto& [stage, points] : exercise.rubric.points) {
        if (points > 0 && !contains(sheet, nameOf(stage))) {
            missing.push_back(
                fmt::format("a word in its README.md on the marks for {}", nameOf(stage)));
        }
    }
}

std::vector<std::string> missingEssentials(const Exercise& exercise) {
    std::vector<std::string> missing;
    for (const char* name : {"README.md", "CMakeLists.txt"}) {
        if (!fs::exists(exercise.folder / name)) {
            missing.push_back(exercise.folder / name);
        }
    }
    const Submission starter = readSubmission(exercise, exercise.folder);
    for (const std::string& name : exercise.files) {
        if (!starter.files.contains(name)) {
            missing.push_back("the starter " + name);
        }
    }
    // Outside a handout, that is how the kit tells which language a student has edited.
    if (!anyFileContains(starter, "TODO")) {
        missing.emplace_back("a TODO that marks the starter's gap");
    }
    if (const std::optional<std::string> leaked = solutionLineInHints(exercise)) {
        missing.push_back("hints that stop short of the solution's line `" + *leaked + "`");
    }
    return missing;
}

std::vector<std::string> missingCustoms(const Exercise& exercise,
                                        const std::vector<Variant>& variants) {
    std::vector<std::string> missing;
    const auto need = [&](bool has, const std::string& what) {
        if (!has) {
            missing.push_back(what);
        }
    };
    need(fs::exists(exercise.solutionFolder / "README.md"), exercise.solutionFolder / "README.md");
    if (fs::exists(exercise.folder / "README.md")) {
        checkSheet(exercise, missing);
    }
    need(exercise.hints.size() >= 3, "three hints");
    const auto mistakes =
        std::ranges::count_if(variants, [](const Variant& v) { return v.finding.has_value(); });
    const bool isCuda = exercise.language() == Language::Cuda;
    need(mistakes >= (isCuda ? 3 : 5), isCuda ? "three mistakes" : "five mistakes");
    need(std::ssize(variants) - mistakes >= (isCuda ? 1 : 2),
         isCuda ? "an alternative" : "two alternatives");
    for (const Stage stage : {Stage::Safety, Stage::Technique}) {
        need(!exercise.rubric.scores(stage) ||
                 std::ranges::any_of(
                     variants, [&](const Variant& v) { return v.finding && v.stage == stage; }),
             fmt::format("a mistake that fails {}, to show that its points can be lost",
                         nameOf(stage)));
    }
    return missing;
}

std::optional<std::string> sentenceOf(const char* start, const std::vector<std::string>& parts) {
    if (parts.empty()) {
        return std::nullopt;
    }
    return fmt::format("{} {}", start, fmt::join(parts, ", "));
}

using Filler = std::function<void(const Instance&, const detail::ArrayInfo&, std::span<std::byte>)>;

bool passesEveryCase(const Problem& problem, std::uint64_t seed, const Filler& fill) {
    return std::ranges::all_of(problem.cases, [&](const Sizes& sizes) {
        const Instance instance(problem, sizes, seed, Draw::Reals);
        std::vector<std::vector<std::byte>> arrays;
        for (const JobArray& array : instance.arrays()) {
            fill(instance, array.info, arrays.emplace_back(array.info.bytes()));
        }
        return compare(instance, std::vector<protocol::ArrayState>(arrays.size()), arrays,
                       Coverage::Whole)
            .findings.empty();
    });
}

} // namespace

MissingParts missingParts(const Exercise& exercise, const std::vector<Variant>& variants,
                          bool strict) {
    std::vector<std::string> faults = missingEssentials(exercise);
    std::vector<std::string> advice;
    std::ranges::copy(missingCustoms(exercise, variants),
                      std::back_inserter(strict ? faults : advice));
    return {sentenceOf("it needs", faults), sentenceOf("it could do with", advice)};
}

std::optional<std::string> acceptedShortcut(const Problem& problem, std::uint64_t seed) {
    std::vector<std::pair<std::string, Filler>> shortcuts{
        {"zeros", [](const Instance&, const detail::ArrayInfo&, std::span<std::byte>) {}},
        {"doing nothing",
         [](const Instance&, const detail::ArrayInfo& info, std::span<std::byte> data) {
             fillWithPoison(data, info.type, outputPoison);
         }}};
    const Instance first(problem, problem.cases.front(), seed, Draw::Reals);
    for (std::size_t i = 0; i < first.arrays().size(); ++i) {
        if (first.arrays()[i].info.role != detail::Role::Output) {
            shortcuts.emplace_back(
                "a copy of `" + first.arrays()[i].info.name + "`",
                [i](const Instance& instance, const detail::ArrayInfo&, std::span<std::byte> data) {
                    const std::span<const std::byte> input = instance.arrays().at(i).data;
                    std::copy_n(input.begin(), std::min(input.size(), data.size()), data.begin());
                });
        }
    }
    for (const auto& [name, fill] : shortcuts) {
        if (passesEveryCase(problem, seed, fill)) {
            return name + " passes every case. Tighten the tolerance, or add a case that shows it.";
        }
    }
    return std::nullopt;
}

} // namespace gpulab
