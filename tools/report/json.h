// Every JSON document that the program prints. docs/commands.md describes them.
#pragma once

#include "course/course.h"
#include "report/chart.h"
#include "result/figure.h"
#include "result/profile.h"

#include <gpulab/detail/device_facts.h>

namespace gpulab {

/// A row of `doctor` or `verify`.
struct StatusRow {
    std::string subject, name;
    CheckStatus status = CheckStatus::Passed;
    std::string detail;
};

std::string resultJson(const Result& result);
std::string courseJson(const Course& course);
std::string devicesJson(const std::vector<detail::DeviceFacts>& devices, std::size_t chosen);
std::string statusRowsJson(const std::vector<StatusRow>& rows,
                           const std::vector<std::string>& warnings = {});
std::string profileJson(const std::string& exercise, const Profile& profile);
std::string chartJson(const Chart& chart);
std::string figureJson(const Figure& figure);
std::string errorJson(const std::string& message);

/// Reads back what a roofline needs of a stored result. Returns nothing for other JSON.
/// @throws UsageError if the file is not JSON, or is a result of a newer format.
std::optional<Result> readMeasuredResult(const fs::path& file);

} // namespace gpulab
