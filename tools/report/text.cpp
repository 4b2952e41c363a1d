#include "report/text.h"

#include "report/prediction_view.h"
#include "result/units.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <sstream>

namespace gpulab {
namespace {

constexpr std::size_t pageWidth = 100;
constexpr std::size_t bodyIndent = 8;
constexpr int shownOutputLines = 20;

std::string padded(const std::string& text, std::size_t columns) {
    return text + std::string(columns - std::min(columns, displayWidth(text)), ' ');
}

std::string placesText(const std::vector<SourceLocation>& places, std::size_t indent,
                       const Style& style) {
    const auto label = [](const SourceLocation& place) {
        return oneLine(fmt::format("{}:{}", place.file, place.line));
    };
    const auto source = [](const SourceLocation& place) {
        return trimmed(oneLine(firstColumns(place.source, 160)));
    };
    std::size_t labelWidth = 0;
    std::size_t sourceWidth = 0;
    std::size_t noteWidth = 0;
    for (const SourceLocation& place : places) {
        labelWidth = std::max(labelWidth, displayWidth(label(place)));
        sourceWidth = std::max(sourceWidth, displayWidth(source(place)));
        noteWidth = std::max(noteWidth, displayWidth(place.note));
    }
    const bool sideBySide = indent + labelWidth + sourceWidth + noteWidth + 6 <= pageWidth;
    std::string text;
    for (const SourceLocation& place : places) {
        if (place.line == 0) {
            continue;
        }
        text += std::string(indent, ' ') +
                style.paint(Tone::Strong, padded(label(place), labelWidth)) + "   ";
        const std::string note = style.paint(Tone::Caution, oneLine(place.note));
        if (place.note.empty()) {
            text += source(place);
        } else if (sideBySide) {
            text += padded(source(place), sourceWidth + 3) + note;
        } else {
            text += source(place) + "\n" + std::string(indent + labelWidth + 3, ' ') + note;
        }
        text += '\n';
    }
    return text;
}

std::string speedText(const Measured& m) {
    std::string text = fmt::format("{}: {}, ", m.caseName, secondsText(m.seconds));
    if (m.operations > 0) {
        text += fmt::format("{} {}, ", roughly(rateOf(m)), rateUnitOf(m));
    }
    text += roughly(m.bytes / m.seconds * 1e-9) + " GB/s";
    if (m.roofFraction) {
        text += fmt::format(", {}% of the roof", roughly(100 * *m.roofFraction));
    }
    return text;
}

std::string speedDetail(const Measured& m) {
    std::string text = wrapped(
        fmt::format("median of {}, from {} to {}", counted(static_cast<std::size_t>(m.runs), "run"),
                    secondsText(m.fastestSeconds), secondsText(m.slowestSeconds)),
        22);
    std::string parts =
        m.kernelSeconds > 0 ? "kernels " + secondsText(m.kernelSeconds) : "by the host's clock";
    if (m.transferSeconds > 0) {
        parts += ", your transfers " + secondsText(m.transferSeconds);
    }
    parts += "; not counted: set-up " + secondsText(m.setupSeconds);
    if (m.stagingSeconds > 0) {
        parts += ", moving the arrays " + secondsText(m.stagingSeconds);
    }
    text += wrapped(parts, 22);
    for (const std::string& note : m.notes) {
        text += wrapped(note, 22);
    }
    return text;
}

double pointsOfChecks(const Result& result) {
    double points = 0;
    for (const Check& check : result.checks) {
        points += check.maxScore;
    }
    return points;
}

/// Whether the marks for speed go by the prediction.
bool scoresPrediction(const Result& result, const Check& check) {
    return !check.figures.empty() &&
           (!result.measured || result.measured->roofFraction != check.figures[0].value);
}

std::string predictedRow(const Result& result, const Style& style) {
    if (!result.predicted && result.whyNotPredicted.empty()) {
        return "";
    }
    const std::string text = result.predicted
                                 ? fmt::format("{} ({})",
                                               predictionText(*result.predicted, result.language,
                                                              result.earlierPredictedSeconds),
                                               predictionCaveat(*result.predicted))
                                 : "nothing: " + result.whyNotPredicted;
    return fmt::format("  {}  {:13} {}", style.paint(Tone::Faint, "~   "), "predicted",
                       wrapped(text, 22).substr(22));
}

/// Whether `safety` names the likely cause of a failed `correctness`. It is then shown first.
bool causeLeads(const Result& result) {
    const Check* correctness = result.find(Stage::Correctness);
    const Check* safety = result.find(Stage::Safety);
    return correctness != nullptr && safety != nullptr && !correctness->findings.empty() &&
           !safety->findings.empty();
}

/// What `correctness` found, but for the cause, which has just been shown.
std::string symptomsText(const Result& result, const Style& style) {
    const Check& correctness = *result.find(Stage::Correctness);
    std::string text;
    for (Finding finding : correctness.findings) {
        if (std::ranges::count(result.find(Stage::Safety)->findings, finding.message,
                               &Finding::message) == 0) {
            finding.message = fmt::format("{}, case {}: {}",
                                          result.language == Language::Cuda ? "In `correctness`"
                                                                            : "On the device",
                                          finding.caseName, finding.message);
            text += findingText(finding, bodyIndent, style);
        }
    }
    return text;
}

std::string findingsText(const Result& result, const Check& check, const Style& style) {
    const bool moved = !check.visibility && causeLeads(result);
    std::string text;
    if (!moved || check.stage != Stage::Correctness) {
        for (const Finding& finding : check.findings) {
            text += findingText(finding, bodyIndent, style);
        }
    }
    if (moved && check.stage == Stage::Safety) {
        text += symptomsText(result, style);
    }
    for (const Finding& warning : check.warnings) {
        text += warningText(warning, bodyIndent, style);
    }
    return text.empty() ? text : "\n" + text;
}

/// The first thing to fix, if `check` has it. Warnings wait until nothing has failed.
std::string firstFindingText(const Result& result, const Check& check, const Style& style) {
    const std::vector<Finding> all = result.findingsToFix();
    if (all.empty()) {
        return findingsText(result, check, style);
    }
    const bool leads = !check.findings.empty() && check.findings[0].message == all[0].message &&
                       (check.stage != Stage::Correctness || !causeLeads(result));
    return leads ? "\n" + findingText(all[0], bodyIndent, style) : "";
}

std::string outputText(const Result& result) {
    std::istringstream lines(printable(result.output));
    std::string text = "\n  Your code printed, on case " + oneLine(result.outputCase) + ":\n";
    int count = 0;
    for (std::string line; std::getline(lines, line);) {
        if (++count > shownOutputLines) {
            return text + "  | (and more: the program that CMake builds in the exercise's folder "
                          "shows it all)\n";
        }
        text += "  | " + printable(firstColumns(line, 200)) + "\n";
    }
    return text;
}

} // namespace

std::string Style::paint(Tone tone, const std::string& text) const {
    constexpr const char* codes[] = {"0", "32", "1;31", "33", "2", "1"};
    return color ? fmt::format("\033[{}m{}\033[0m", codes[static_cast<int>(tone)], text) : text;
}

std::string printable(std::string_view text) {
    const std::string valid = toUtf8(std::string(text), "UTF-8");
    std::string safe;
    for (std::size_t i = 0; i < valid.size(); ++i) {
        const auto byte = static_cast<unsigned char>(valid[i]);
        if (byte == 0xC2 && static_cast<unsigned char>(valid[i + 1]) < 0xA0) {
            safe += '?'; // The control characters U+0080 to U+009F take two bytes.
            ++i;
        } else if (byte == '\t') {
            safe += ' ';
        } else if (byte == 0x7F || (byte < ' ' && byte != '\n')) {
            safe += '?';
        } else {
            safe += valid[i];
        }
    }
    return safe;
}

std::string oneLine(std::string_view text) {
    std::string line = printable(text);
    std::ranges::replace(line, '\n', ' ');
    return line;
}

std::string trimmed(const std::string& text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == text.npos ? ""
                              : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string shellWord(const std::string& word) {
    if (!word.empty() && std::ranges::all_of(word, [](unsigned char c) {
            return std::isalnum(c) != 0 || std::strchr("/._-", c) != nullptr;
        })) {
        return word;
    }
    std::string quoted = "'";
    for (const char c : word) {
        quoted += c == '\'' ? "'\\''" : std::string(1, c);
    }
    return quoted + "'";
}

std::string wrapped(std::string_view text, std::size_t indent) {
    std::istringstream words(printable(text));
    std::string lines;
    std::size_t column = indent;
    for (std::string word; words >> word;) {
        const std::size_t width = displayWidth(word);
        if (!lines.empty() && column + 1 + width > pageWidth) {
            lines += '\n';
            column = indent;
        } else if (!lines.empty()) {
            lines += ' ';
            ++column;
        }
        lines += word;
        column += width;
    }
    return indented(lines, indent);
}

std::string indented(std::string_view text, std::size_t indent) {
    std::istringstream lines(printable(text));
    std::string result;
    for (std::string line; std::getline(lines, line);) {
        result += std::string(line.empty() ? 0 : indent, ' ') + line + "\n";
    }
    return result;
}

std::string titleOf(const Check& check) {
    return check.visibility ? "private cases" : std::string(nameOf(check.stage));
}

std::string headline(const Result& result, const Check& check) {
    if (check.stage == Stage::Speed && scoresPrediction(result, check)) {
        return fmt::format("{}: predicted to reach {}% of the roof, and {:g}% earns all the points",
                           check.caseName, roughly(100 * check.figures[0].value),
                           100 * check.figures[0].budget);
    }
    if (check.stage == Stage::Speed && result.measured) {
        return speedText(*result.measured);
    }
    if (check.status == CheckStatus::NotRun) {
        if (check.blockedBy) {
            return check.reason;
        }
        return std::ranges::count(result.review, check.reason) > 0 ? "held for review" : "not run";
    }
    if (check.findings.empty() && check.status == CheckStatus::Failed) {
        return "";
    }
    if (check.findings.empty()) {
        const bool oneCase = check.stage == Stage::Technique && !check.caseCount;
        const bool modelled = check.stage == Stage::Safety || check.stage == Stage::Technique;
        return (oneCase ? "case " : "") + check.name() + (modelled ? " on a modelled GPU" : "");
    }
    std::string kinds;
    for (const Finding& finding : check.findings) {
        if (kinds.find(nameOf(finding.kind)) == kinds.npos) {
            kinds += fmt::format("{}{}", kinds.empty() ? "" : ", ", nameOf(finding.kind));
        }
    }
    return check.caseName.empty() ? kinds : kinds + ", case " + check.caseName;
}

std::string figuresText(const Check& check) {
    if (check.stage != Stage::Technique || check.status != CheckStatus::Passed) {
        return "";
    }
    std::string text;
    for (const BudgetFigure& figure : check.figures) {
        std::string name = figure.key.substr(figure.key.find('-') + 1);
        std::ranges::replace(name, '-', ' ');
        text += fmt::format("{}{} {} (at {} {:g})", text.empty() ? "" : ", ", name,
                            roughly(figure.value < figure.budget / 1000 ? 0 : figure.value),
                            figure.key.starts_with("min") ? "least" : "most", figure.budget);
    }
    return text;
}

std::string scoreText(const Result& result) {
    std::string text = fmt::format("{:g} / {:g}", result.score(), result.maxScore);
    if (result.pendingScore() > 0) {
        text += fmt::format(", and {:g} pending", result.pendingScore());
    }
    if (result.find(Stage::Correctness) == nullptr) {
        text += " (marks need the correctness stage)";
    } else if (pointsOfChecks(result) < result.maxScore - 1e-9) {
        text += " (a stage with points was not asked for)";
    }
    return text;
}

std::string statusText(CheckStatus status, const Style& style) {
    if (status == CheckStatus::Passed) {
        return style.paint(Tone::Good, "ok  ");
    }
    return status == CheckStatus::Failed ? style.paint(Tone::Bad, "FAIL")
                                         : style.paint(Tone::Caution, "--  ");
}

std::string findingText(const Finding& finding, std::size_t indent, const Style& style) {
    std::string text;
    for (const std::string& part :
         {wrapped(finding.message, indent), placesText(finding.places, indent, style),
          indented(finding.detail, indent), wrapped(adviceFor(finding), indent)}) {
        if (!part.empty()) {
            text += part + "\n";
        }
    }
    return text;
}

std::string warningText(Finding warning, std::size_t indent, const Style& style) {
    warning.message = fmt::format("warning ({}): {}", nameOf(warning.kind), warning.message);
    return findingText(warning, indent, style);
}

std::string checkText(const Result& result, const Check& check) {
    std::string text = wrapped(check.status == CheckStatus::NotRun ? "Not run: " + check.reason
                                                                   : headline(result, check),
                               0) +
                       wrapped(figuresText(check), 0) + "\n";
    for (const Finding& finding : check.findings) {
        text += findingText(finding, 0);
    }
    for (const Finding& warning : check.warnings) {
        text += "Warning: " + findingText(warning, 0);
    }
    return text;
}

std::string resultText(const Result& result, const std::string& replay, const Style& style,
                       Findings shown) {
    std::string text = style.paint(Tone::Strong, result.exercise) + "   " + scoreText(result);
    if (result.language == Language::Cuda) {
        text += style.paint(Tone::Faint, "   in CUDA");
    }
    if (!result.device.empty()) {
        text += style.paint(Tone::Faint, "   on " + oneLine(result.device));
    }
    text += "\n\n";
    std::string lastReason;
    for (const Check& check : result.checks) {
        const std::string line =
            fmt::format("{:13} {}", titleOf(check), oneLine(headline(result, check)));
        text += fmt::format("  {}  {}\n", statusText(check.status, style), trimmed(line));
        if (check.stage == Stage::Speed && result.measured) {
            if (scoresPrediction(result, check)) {
                text += wrapped("measured on " + speedText(*result.measured), 22);
            }
            text += speedDetail(*result.measured);
        }
        text += wrapped(figuresText(check), 22);
        if (check.isPending() && check.reason != lastReason) {
            lastReason = check.reason;
            text += wrapped(check.reason, 22);
        }
        text += shown == Findings::All ? findingsText(result, check, style)
                                       : firstFindingText(result, check, style);
    }
    text += predictedRow(result, style);
    text.resize(text.find_last_not_of('\n') + 2);
    for (const std::string& reason : result.review) {
        if (std::ranges::count(result.checks, reason, &Check::reason) == 0) {
            text += "\n" + wrapped("For review: " + reason, 2);
        }
    }
    if (!result.output.empty()) {
        text += outputText(result);
    }
    if (result.verdict() == Verdict::Failed && !replay.empty()) {
        text += "\n  Replay: " + oneLine(replay) + "\n";
    }
    return text;
}

} // namespace gpulab
