// The page of one or more verdicts, each with its details.
#pragma once

#include "backends/kit.h"
#include "course/course.h"
#include "report/json_document.h"
#include "result/program_report.h"

namespace gpulab {

/// No page is larger, whatever it is about.
constexpr std::size_t mostPageBytes = 4'900'000;

struct VerdictPage {
    std::string title, subtitle;
    /// What sectionOf() gives, with any further members that assets/verdict.html shows.
    std::vector<Json> sections;
    /// If set, the name of a script beside the page. The page loads again when that changes.
    std::string stampFile;
};

/// `details` may be null. Points that are not `final` are not written as marks.
Json sectionOf(const Result& result, Json details, bool final = true);

/// The page of `check`. `replay` is the command that gives the result again.
VerdictPage pageOf(const Exercise& exercise, const Result& result, Json details,
                   const std::string& replay);

/// The page of `run`.
VerdictPage pageOf(const std::string& program, const ProgramReport& report, Json details);

/// Details that would make it too large are left out, from the first section on, and it says so.
std::string pageHtml(const Kit& kit, const VerdictPage& page);

/// The content of VerdictPage::stampFile, for a page with this HTML.
std::string stampScript(const std::string& html);

} // namespace gpulab
