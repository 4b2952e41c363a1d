// Every JSON document that the program prints. docs/commands.md describes them.
#pragma once

#include "course/hints.h"
#include "report/chart.h"
#include "result/figure.h"
#include "result/program_report.h"

#include <gpulab/base/device_facts.h>

namespace gpulab {

/// The file at the root of what `gpulab pack` writes.
constexpr const char* packManifestName = "gpulab-pack.json";

/// A row of `doctor` or `verify`.
struct StatusRow {
    std::string subject, name;
    CheckStatus status = CheckStatus::Passed;
    std::string detail;
};

std::string resultJson(const Result& result);
std::string courseJson(const Course& course, const Progress& progress);
std::string hintsJson(const Exercise& exercise, const std::vector<ShownHint>& shown);

/// An exercise that is packed in two languages is listed in each, one after the other.
std::string packJson(const Course& course, const std::vector<Exercise>& exercises);
std::string devicesJson(const std::vector<DeviceFacts>& devices, std::size_t chosen);
std::string statusRowsJson(const std::vector<StatusRow>& rows,
                           const std::vector<std::string>& warnings = {});
std::string profileJson(const std::string& exercise, const Profile& profile,
                        const std::optional<Prediction>& prediction);
std::string programJson(const ProgramReport& report);
std::string chartJson(const Chart& chart);
std::string figureJson(const Figure& figure);
/// What one run of `grade` did.
struct GradingSummary {
    std::string layout, folder;
    std::size_t submissions = 0, judged = 0;
    std::vector<std::string> review, notes, changes, unmatched;
    std::vector<std::string> settings; ///< The due dates and columns, as they were understood.
};

std::string gradingJson(const GradingSummary& summary);

/// What `new`, `handout` or `docs` did. Paths are relative to the folder.
struct FolderChanges {
    std::string folder;
    std::vector<std::string> added, updated, removed;
    std::vector<std::pair<std::string, std::string>>
        conflicts; ///< An edited file, and its new version.
    std::vector<std::string> warnings;
};

std::string changesJson(const FolderChanges& changes);
std::string writtenJson(const std::string& file);
std::string errorJson(const std::string& message);

/// From what packJson() wrote. Nothing if `manifest` is something else.
std::optional<std::string> packedCourseVersion(const std::string& manifest);

/// Reads back a stored result. Returns nothing for other JSON.
/// @throws UsageError if the file is not JSON, or is a result of a newer format.
std::optional<Result> readResult(const fs::path& file);

} // namespace gpulab
