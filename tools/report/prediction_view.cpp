#include "report/prediction_view.h"

#include "result/units.h"
#include "result/vocabulary.h"

#include <fmt/format.h>

#include <span>

namespace gpulab {
namespace {

std::string changeText(double seconds, double earlier) {
    const double ratio = std::max(seconds, earlier) / std::min(seconds, earlier);
    if (ratio < 1.01) {
        return "as your last attempt";
    }
    return fmt::format("{} times as {} as your last attempt", roughly(ratio),
                       seconds < earlier ? "fast" : "slow");
}

std::string occupancyText(const KernelTime& kernel) {
    constexpr std::array causes{"", "; a multiprocessor takes no more groups",
                                "; registers limit it", "; local memory limits it",
                                "; the launch has no more groups"};
    const Occupancy& occupancy = kernel.occupancy;
    return fmt::format(
        "occupancy {:.0f}%, with {} of {} on a multiprocessor{}", 100 * occupancy.fraction,
        counted(occupancy.groups, "group"), counted(kernel.groupSize, "work-item"),
        occupancy.fraction < 1 ? causes.at(static_cast<std::size_t>(occupancy.limit)) : "");
}

std::string kernelText(const KernelTime& kernel, Language language) {
    std::string needs = fmt::format("about {} registers", kernel.registers);
    if (kernel.spilledRegisters > 0) {
        needs += fmt::format(" and {} more that spill", kernel.spilledRegisters);
    }
    if (kernel.localBytes > 0) {
        needs += "; " + bytesText(static_cast<double>(kernel.localBytes)) + " of local memory";
    }
    return wrapped(fmt::format("{}: {} in {}; {}", oneLine(kernel.name),
                               secondsText(kernel.seconds), counted(kernel.launches, "launch"),
                               inWordsOf(language, needs)),
                   2) +
           wrapped(inWordsOf(language, occupancyText(kernel)), 4);
}

} // namespace

std::string predictionText(const Prediction& prediction, Language language,
                           std::optional<double> earlierSeconds) {
    const bool computes = prediction.operations > 0;
    const char* unit = prediction.integerWork ? "GOP/s" : "GFLOP/s";
    std::string text = fmt::format(
        "{} on the {}: {}, {} {}, {}% of its roof, limited by {}", prediction.caseName,
        oneLine(prediction.gpu), secondsText(prediction.seconds),
        roughly((computes ? prediction.operations : prediction.bytes) / prediction.seconds * 1e-9),
        computes ? unit : "GB/s", roughly(100 * prediction.roofFraction),
        titleOf(prediction.alone.limiter(), language));
    return earlierSeconds ? text + "; " + changeText(prediction.seconds, *earlierSeconds) : text;
}

std::string predictionCaveat(const Prediction& prediction) {
    return fmt::format("a model's estimate, whose median error is {:g}%{}", modelErrorPercent,
                       prediction.guessed ? ", and rougher here: the kernels follow data that "
                                            "the sampled groups have not made"
                                          : "");
}

std::string predictionDetail(const Prediction& prediction, Language language, const Style& style) {
    constexpr std::size_t mostKernels = 12;
    constexpr double barColumns = 40;
    std::vector<KernelTime> kernels = prediction.kernels;
    std::ranges::stable_sort(kernels, std::greater(), &KernelTime::seconds);
    std::string text;
    for (const KernelTime& kernel :
         std::span(kernels).first(std::min(kernels.size(), mostKernels))) {
        text += kernelText(kernel, language);
    }
    if (kernels.size() > mostKernels) {
        text += fmt::format("  and {}\n", counted(kernels.size() - mostKernels, "shorter kernel"));
    }
    text += "\n  If it alone took time:\n";
    const Resource limiter = prediction.alone.limiter();
    for (std::size_t i = 0; i < resourceCount; ++i) {
        const auto resource = static_cast<Resource>(i);
        const double seconds = prediction.alone[resource];
        if (seconds < prediction.seconds / 1000) {
            continue;
        }
        const auto columns = static_cast<std::size_t>(
            std::lround(barColumns * std::min(seconds / prediction.seconds, 1.0)));
        const std::string row = trimmed(
            fmt::format("{:19} {:>9}  {}{}", titleOf(resource, language), secondsText(seconds),
                        std::string(columns, '#'), resource == limiter ? "  the limiter" : ""));
        text += "    " + (resource == limiter ? style.paint(Tone::Strong, row) : row) + "\n";
    }
    return text +
           fmt::format(
               "    {:19} {:>9}\n\n  Of the {} in the sectors asked for, {} go to or from DRAM.\n",
               "together", secondsText(prediction.seconds), bytesText(prediction.trafficBytes),
               bytesText(prediction.dramBytes));
}

} // namespace gpulab
