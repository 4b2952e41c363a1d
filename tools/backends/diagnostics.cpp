#include "backends/diagnostics.h"

#include <algorithm>
#include <sstream>

namespace gpulab {
namespace {

constexpr std::size_t shownRows = 14;

std::vector<std::string> rowsOf(const std::string& log) {
    std::vector<std::string> rows;
    std::istringstream stream(log);
    for (std::string row; std::getline(stream, row);) {
        rows.push_back(row);
    }
    return rows;
}

/// Finds "kernel.cl:14" anywhere in a row: PoCL puts "error:" before it, and others after.
std::optional<SourceLocation> placeIn(const std::string& row, const Submission& submission) {
    for (const auto& [name, text] : submission.files) {
        const std::size_t at = row.find(name + ":");
        const long line = at == row.npos ? 0 : std::strtol(&row[at + name.size() + 1], nullptr, 10);
        if (line > 0) {
            return SourceLocation{name, static_cast<int>(line)};
        }
    }
    return std::nullopt;
}

/// Empty unless the row reports an error. `next` is the row after it.
std::string messageIn(const std::string& row, const std::string& next) {
    // The linker does not say "error". The compiler then does, but without the cause.
    for (const char* cause :
         {"undefined reference", "multiple definition", "relocation truncated"}) {
        if (const std::size_t at = row.find(cause); at != row.npos) {
            return row.substr(at);
        }
    }
    if (next.find("error: ld returned") != next.npos ||
        next.find("error: linker command") != next.npos) {
        return row;
    }
    const std::size_t at = row.find("error: ");
    std::string message = at != row.npos ? row.substr(at + 7) : "";
    const std::size_t colon = message.find(": ");
    // What is left of "error: kernel.cl:14:5: text", or of "...:14:5 <Spelling=...>: text".
    if (row.starts_with("error: ") && colon != message.npos && message.find(':') < colon) {
        message.erase(0, colon + 2);
    }
    return message;
}

std::string adviceOnCuda(const std::string& log) {
    if (log.find("undefined reference to `solve(") != log.npos) {
        return "kernel.cu must define `void solve(const Args& args)`.";
    }
    if (log.find("multiple definition of `main'") != log.npos) {
        return "kernel.cu has no `main`: the kit supplies it, and calls your `solve`. For a whole "
               "program, use `gpulab run`.";
    }
    for (const char* old : {"'__shfl", "'__ballot'", "'__any'", "'__all'"}) {
        if (log.find(std::string("undeclared identifier ") + old) != log.npos) {
            return "Since Volta, a warp's calls end in _sync and take a mask first, as in "
                   "__shfl_down_sync(0xffffffff, value, 1).";
        }
    }
    return "";
}

std::string adviceOn(const std::string& log, const std::string& file) {
    if (std::string advice = file.ends_with(".cu") ? adviceOnCuda(log) : ""; !advice.empty()) {
        return advice;
    }
    if (file.ends_with(".cl") && log.find("unknown type name '__global__'") != log.npos) {
        return "This is CUDA, and the file is for OpenCL C. An answer in CUDA goes in kernel.cu, "
               "if "
               "the course allows it.";
    }
    if (log.find("undefined reference to `solve(") != log.npos) {
        return "host.cpp must define `void solve(gpulab::Resources& resources, const Args& args)`.";
    }
    if (log.find("undefined reference") != log.npos) {
        return "A function is declared but not defined. Compare your signatures with those in "
               "args.h.";
    }
    if (log.find("relocation truncated") != log.npos || log.find("GOTPCREL") != log.npos) {
        return "Global and static arrays may take 2 GB in all. Use a std::vector for a larger one.";
    }
    if (log.find("int main(int, char**)") != log.npos) {
        return "host.cpp has no `main`: the kit supplies it, and calls your `solve`.";
    }
    return "";
}

} // namespace

std::vector<Finding> compileFindings(const std::string& log, const std::string& file,
                                     const Submission& submission) {
    Finding finding{.kind = FindingKind::CompileError, .advice = adviceOn(log, file)};
    std::optional<SourceLocation>
        lastMention; // A template's error lies in a header, "required from" here.
    const std::vector<std::string> rows = rowsOf(log);
    std::size_t shown = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::string& row = rows[i];
        const std::optional<SourceLocation> place = placeIn(row, submission);
        if (place) {
            lastMention = place;
        }
        const std::string message = messageIn(row, i + 1 < rows.size() ? rows[i + 1] : "");
        if (finding.message.empty() && !message.empty()) {
            finding.message = message;
            finding.places.assign(lastMention ? 1 : 0, lastMention.value_or(SourceLocation{}));
            finding.detail.clear();
            shown = 0;
        }
        if (!row.empty() && !row.ends_with("failed to build the program") && ++shown <= shownRows) {
            finding.detail += row.substr(0, 200) + "\n";
        }
    }
    if (finding.message.empty()) {
        finding.message = file + " does not compile";
    }
    if (finding.places.empty()) {
        finding.places.push_back({file, 0});
    }

    const auto source = submission.files.find(finding.places[0].file);
    std::vector<Finding> findings;
    if (source != submission.files.end()) {
        findings = strayCharacters(source->first, source->second);
    }
    for (Finding& stray : findings) {
        stray.kind = FindingKind::CompileError;
        stray.advice = "Such characters come with text pasted from slides or web pages.";
    }
    if (std::ranges::none_of(findings, [&](const Finding& stray) {
            return stray.places[0].line == finding.places[0].line;
        })) {
        findings.push_back(std::move(finding));
    }
    return findings;
}

} // namespace gpulab
