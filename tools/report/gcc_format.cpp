#include "report/gcc_format.h"

#include "report/text.h"

#include <gpulab/base/files.h>

#include <fmt/format.h>

#include <sstream>

namespace gpulab {
namespace {

/// "file:line", with a path that opens from the working folder. Nothing if there is no such file.
std::optional<std::string> positionOf(const SourceLocation& place, const SourcePaths& sources) {
    const auto known = sources.paths.find(place.file);
    const fs::path file = known != sources.paths.end() ? known->second : fs::path(place.file);
    if (std::error_code absent; !fs::is_regular_file(file, absent)) {
        return std::nullopt;
    }
    const fs::path here = fs::current_path();
    const fs::path shown =
        liesWithin(file, here) ? resolved(file).lexically_relative(here) : resolved(file);
    // Editors pass over a message that has no line.
    return fmt::format("{}:{}", shown.string(), std::max(place.line, 1));
}

std::string generalPosition(const SourcePaths& sources) {
    return positionOf({sources.mainFile}, sources).value_or("gpulab");
}

std::string gccLine(const std::string& position, const char* severity, std::string_view message) {
    return oneLine(fmt::format("{}: {}: {}", position, severity, message)) + "\n";
}

/// Behind a bar, as GCC quotes the source, so that no editor takes it for a message.
std::string quotedDetail(const Finding& finding) {
    if (finding.kind == FindingKind::CompileError && !finding.places.empty() &&
        finding.places[0].line > 0) {
        return ""; // The log says the same again, with paths that do not open.
    }
    std::istringstream lines(printable(finding.detail));
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        text += line.empty() ? "" : "    | " + line + "\n";
    }
    return text;
}

std::string gccFinding(const Finding& finding, const char* severity, const SourcePaths& sources) {
    std::string position = generalPosition(sources);
    for (const SourceLocation& place : finding.places) {
        if (const auto own = positionOf(place, sources)) {
            position = *own;
            break;
        }
    }
    std::string text =
        gccLine(position, severity,
                fmt::format("{}{} [{}]", finding.message,
                            finding.caseName.empty() ? "" : " (case " + finding.caseName + ")",
                            nameOf(finding.kind))) +
        quotedDetail(finding);
    for (const SourceLocation& place : finding.places) {
        if (place.line == 0) {
            continue;
        }
        const std::optional<std::string> own = positionOf(place, sources);
        if (!own) { // Such as a kernel that the program holds as a string.
            text += gccLine(position, "note",
                            fmt::format("line {} of {} is `{}`{}{}", place.line, place.file,
                                        trimmed(place.source), place.note.empty() ? "" : ", ",
                                        place.note));
        } else if (!place.note.empty()) {
            text += gccLine(*own, "note", place.note);
        } else if (*own != position) {
            text += gccLine(*own, "note", "this line has a part in it");
        }
    }
    return text + gccLine(position, "note", adviceFor(finding));
}

std::string gccFindings(const std::vector<Finding>& findings, const char* severity,
                        const SourcePaths& sources) {
    std::string text;
    for (const Finding& finding : findings) {
        text += gccFinding(finding, severity, sources);
    }
    return text;
}

} // namespace

std::string gccText(const Result& result, const SourcePaths& sources) {
    const std::string general = generalPosition(sources);
    std::string text = gccFindings(result.findingsToFix(), "error", sources);
    for (const Check& check : result.checks) {
        text += gccFindings(check.warnings, "warning", sources);
        if (check.isPending()) {
            text += gccLine(general, "warning", titleOf(check) + " was not run: " + check.reason);
        }
    }
    for (const std::string& reason : result.review) {
        if (std::ranges::count(result.checks, reason, &Check::reason) == 0) {
            text += gccLine(general, "warning", "for review: " + reason);
        }
    }
    text += fmt::format("gpulab check: {} {}", result.exercise, nameOf(result.verdict()));
    if (result.find(Stage::Correctness) != nullptr) { // Without it there are no marks.
        text += fmt::format(", {:g} / {:g}", result.score(), result.maxScore);
    }
    return text + "\n";
}

std::string gccText(const ProgramReport& report, const SourcePaths& sources) {
    std::string text = gccFindings(report.findings, "error", sources) +
                       gccFindings(report.warnings, "warning", sources);
    for (const std::string& gap : report.gaps) {
        text += gccLine(generalPosition(sources), "warning", gap);
    }
    for (const std::string& note : report.notes) {
        text += gccLine(generalPosition(sources), "note", note);
    }
    return text + fmt::format("gpulab run: {}\n", nameOf(report.verdict()));
}

} // namespace gpulab
