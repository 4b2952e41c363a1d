#include "report/profile_view.h"

#include "report/prediction_view.h"
#include "result/units.h"
#include "result/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

/// A listing reaches this far above the first line that ran, and this far below the last.
constexpr int linesAbove = 12;
constexpr int linesBelow = 4;
/// Of a longer listing, only the lines that ran are shown.
constexpr int longestWholeListing = 250;

std::string trafficCell(const Traffic& traffic, const Style& style) {
    const std::string rate =
        traffic.requests == 0
            ? ""
            : fmt::format("{:.1f}/{:.1f}", traffic.costPerRequest(), traffic.leastPerRequest());
    const std::string cell = fmt::format("{:>6} {:>8}", countOrBlank(traffic.requests), rate);
    return traffic.isWasteful() ? style.paint(Tone::Bad, cell) : cell;
}

std::string shareCell(double share, const Style& style) {
    const std::string cell = fmt::format("{:>4}", percentOrBlank(share));
    return share >= 0.25 ? style.paint(Tone::Strong, cell) : cell;
}

/// A line that both loads and stores has its stores in a row of their own.
std::string rowsOfLine(const Counts& counts, const LineTime& time, double allSeconds,
                       const std::string& source, const Style& style) {
    const std::uint64_t stores = counts.globalStores.requests + counts.localStores.requests;
    const bool both = stores > 0 && stores < counts.global.requests + counts.local.requests;
    const double ofStores = both ? time.seconds[static_cast<std::size_t>(LinePart::Stores)] : 0;
    const auto share = [&](double seconds) {
        return shareCell(allSeconds > 0 ? seconds / allSeconds : 0, style);
    };
    std::string text = fmt::format(
        "{} {} {:>7} {:>4} {} {}",
        trafficCell(both ? counts.global.without(counts.globalStores) : counts.global, style),
        trafficCell(both ? counts.local.without(counts.localStores) : counts.local, style),
        countOrBlank(counts.floatOperations), percentOrBlank(counts.idleFraction()),
        share(time.total() - ofStores), source);
    if (const std::string atomics = atomicsText(counts); !atomics.empty()) {
        text += style.paint(Tone::Caution, "   [" + atomics + "]");
    }
    if (counts.barriers > 0) {
        text += style.paint(Tone::Caution, "   [" + counted(counts.barriers, "time") + "]");
    }
    text.erase(text.find_last_not_of(' ') + 1);
    if (both) {
        text += fmt::format("\n{} {} {:12} {} {}", trafficCell(counts.globalStores, style),
                            trafficCell(counts.localStores, style), "", share(ofStores),
                            style.paint(Tone::Faint, "     ^ its stores; its loads are above"));
    }
    return text + "\n";
}

std::string sourceTable(const std::string& file, const Profile& profile,
                        const Prediction& prediction, const Submission& submission,
                        const Style& style) {
    std::string text =
        style.paint(Tone::Faint,
                    fmt::format("     global memory{:>17}\n  reqs  sectors   reqs   passes   flops "
                                "idle time",
                                inWordsOf(profile.language, "local memory"))) +
        "  " + oneLine(file) + "\n";
    const auto lineCount = static_cast<int>(std::ranges::count(submission.files.at(file), '\n'));
    int first = lineCount;
    int last = 0;
    for (const LineCounts& ran : profile.lines) {
        if (ran.file == file) {
            first = std::min(first, std::max(1, ran.line - linesAbove));
            last = std::max(last, std::min(lineCount, ran.line + linesBelow));
        }
    }
    for (int number = first; number <= last; ++number) {
        const auto found = std::ranges::find_if(
            profile.lines, [&](const LineCounts& l) { return l.file == file && l.line == number; });
        if (found == profile.lines.end() && last - first >= longestWholeListing) {
            continue;
        }
        const LineTime* time = prediction.lineAt(file, number);
        text += rowsOfLine(found != profile.lines.end() ? found->counts : Counts(),
                           time != nullptr ? *time : LineTime(), prediction.seconds,
                           style.paint(Tone::Faint, fmt::format("{:4}", number)) + " " +
                               oneLine(submission.line(file, number)),
                           style);
    }
    return text + "\n";
}

std::string trafficLine(const std::string& name, const char* unit, const Traffic& traffic) {
    if (traffic.requests == 0) {
        return fmt::format("  {:14} not used\n", name);
    }
    return fmt::format("  {:14} {}, {:.2f} {} each (least {:.2f}); {} loaded, {} stored\n", name,
                       counted(traffic.requests, "request"), traffic.costPerRequest(), unit,
                       traffic.leastPerRequest(),
                       bytesText(static_cast<double>(traffic.bytesLoaded)),
                       bytesText(static_cast<double>(traffic.bytesStored)));
}

std::string totals(const Profile& profile) {
    const Counts total = profile.total();
    const std::string local = profile.language == Language::Cuda ? "shared" : "local";
    std::string text = trafficLine("global memory", "sectors", total.global) +
                       trafficLine(local + " memory", "passes", total.local);
    text += fmt::format(
        "  {:14} {} floating-point and {} integer operations; {} FLOP per global byte\n",
        "arithmetic", total.floatOperations, total.integerOperations, roughly(profile.intensity()));
    if (profile.operations > 0) {
        text += fmt::format(
            "  {:14} {} operations per value from global memory; {} with {} memory too\n", "reuse",
            roughly(profile.reuse()), roughly(profile.registerReuse()), local);
    }
    if (total.globalAtomics + total.localAtomics > 0) {
        text += fmt::format("  {:14} {} global, of which {} collide; {} {}, of which {} collide\n",
                            "atomics", total.globalAtomics, total.globalCollisions,
                            total.localAtomics, local, total.localCollisions);
    }
    text += fmt::format("  {:14} {} of {} busy in {}; the work is spread over the equal of {}{}\n",
                        inWordsOf(profile.language, "work-items"), profile.busyWorkItems,
                        profile.workItems, counted(profile.launches, "launch"),
                        roughly(profile.parallelism()),
                        profile.wholeCase ? " on case " + profile.wholeCase->caseName : "");
    return text + fmt::format("  {:14} {:.0f}% of lanes idle; {} passed\n", "warps",
                              100 * total.idleFraction(), counted(total.barriers, "barrier"));
}

} // namespace

std::string atomicsText(const Counts& counts) {
    const std::uint64_t atomics = counts.globalAtomics + counts.localAtomics;
    if (atomics == 0) {
        return "";
    }
    return fmt::format("{}, {} collide", counted(atomics, "atomic"),
                       counts.globalCollisions + counts.localCollisions);
}

std::string countsText(const Profile& profile, const Prediction& prediction,
                       const Submission& sources, const Style& style) {
    std::string text;
    for (const auto& [file, source] : sources.files) {
        if (std::ranges::count(profile.lines, file, &LineCounts::file) > 0) {
            text += sourceTable(file, profile, prediction, sources, style);
        }
    }
    return text + totals(profile);
}

std::string profileText(const Profile& profile, const Result& result, const Submission& submission,
                        const Style& style) {
    const GpuModel& model = profile.model;
    std::string text =
        fmt::format("{}   case {}, on the model '{}'\n\n",
                    style.paint(Tone::Strong, result.exercise), profile.caseName, model.name);
    text += countsText(profile, result.predicted.value_or(Prediction()), submission, style) + "\n" +
            requestsText(profile);
    if (const std::optional<Prediction>& predicted = result.predicted) {
        text += wrapped(fmt::format("Predicted for {}. This is {}.",
                                    predictionText(*predicted, profile.language, std::nullopt),
                                    predictionCaveat(*predicted)),
                        0) +
                "\n" + predictionDetail(*predicted, profile.language, style) + "\n";
    } else if (!result.whyNotPredicted.empty()) {
        text += wrapped("There is no predicted time: " + result.whyNotPredicted + ".", 0) + "\n";
    }
    return text +
           wrapped(fmt::format("Sectors and passes are per request, as actual/least, for warps of "
                               "{}, sectors of {} bytes and {} banks of {} bytes. {} Constant "
                               "memory and images are not counted.",
                               model.warpWidth, model.sectorBytes, model.banks, model.bankBytes,
                               profile.wholeCase
                                   ? "The counts are scaled up from a sample of the optimised code."
                                   : "The counts are those of the code as it is written."),
                   0);
}

} // namespace gpulab
