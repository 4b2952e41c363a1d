#include "report/chart.h"

#include "report/text.h"
#include "result/prediction.h"
#include "result/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

namespace gpulab {
namespace {

std::string roofText(const Roof& roof) {
    std::string text =
        fmt::format("{} ({}): the ridge is at {} FLOP/byte\n", oneLine(roof.name),
                    roof.driver.empty() ? "stated" : "measured", roughly(roof.ridge()));
    for (const Ceiling& ceiling : roof.ceilings) {
        text += fmt::format("  {:18} {:>7} ", oneLine(ceiling.label), roughly(ceiling.rate));
        if (roof.driver.empty()) {
            text += fmt::format("{}\n", unitOf(ceiling));
        } else {
            text += fmt::format("{:9}{}\n", unitOf(ceiling), oneLine(ceiling.method));
        }
    }
    for (const std::string& note : roof.notes) {
        text += wrapped(note, 2);
    }
    return text;
}

std::string pointText(const Point& point, const Roof& roof, std::size_t index) {
    const Placement p = place(point, roof);
    const char* unit = point.integer ? "GOP/s" : "GFLOP/s";
    const auto rate = [&](double operations, double gigabytes) {
        return point.operations > 0 ? roughly(operations) + " " + unit
                                    : roughly(gigabytes) + " GB/s";
    };
    std::string text = fmt::format("{:2} {}: ", letterOf(index), oneLine(point.label));
    if (point.seconds > 0) {
        text += fmt::format("{}{} in {}, {}% of ", point.isPredicted() ? "predicted " : "",
                            rate(p.rate, p.gigabytesPerSecond), secondsText(point.seconds),
                            roughly(100 * p.fraction));
    }
    text += "the attainable " + rate(p.attainable, roof.bandwidth());
    const Placement own = place({"", point.operations, point.shownBytes(), 0, point.integer}, roof);
    text += point.isPredicted()
                ? ", limited by " + point.limiter + "\n"
                : fmt::format(", {}-bound\n", own.computeBound ? "compute" : "memory");
    std::string detail = "intensity " + roughly(own.intensity);
    if (point.trafficBytes > 0) {
        detail = point.operations > 0
                     ? detail + " by its own traffic, where the job allows " + roughly(p.intensity)
                     : "its traffic is " + roughly(point.trafficBytes / point.bytes) +
                           " times the job's bytes";
    }
    detail += fmt::format("; compute {}, memory {}, so at least {}", secondsText(p.computeSeconds),
                          secondsText(p.memorySeconds), secondsText(p.leastSeconds));
    if (point.seconds > 0 && own.memorySeconds > point.seconds && p.note.empty()) {
        detail += ". It is above the slope, since caches serve much of its traffic.";
    }
    text += wrapped(detail, 5);
    return text + wrapped(p.note, 5);
}

} // namespace

const char* unitOf(const Ceiling& ceiling) {
    if (ceiling.kind == CeilingKind::Bandwidth) {
        return "GB/s";
    }
    return ceiling.id == ceilings::int32 ? "GOP/s" : "GFLOP/s";
}

std::string letterOf(std::size_t index) {
    return index < 26 ? std::string(1, static_cast<char>('A' + index)) : "+";
}

std::string chartTable(const Chart& chart) {
    std::string text;
    for (const Roof& roof : chart.roofs) {
        text += (text.empty() ? "" : "\n") + roofText(roof);
    }
    if (!chart.points.empty()) {
        text += '\n';
    }
    for (std::size_t i = 0; i < chart.points.size(); ++i) {
        text += pointText(chart.points[i], chart.roofs.front(), i);
        std::vector<std::string> earlier;
        for (const Point& point : chart.trail) {
            if (point.label == chart.points[i].label) {
                earlier.push_back(roughly(100 * place(point, chart.roofs.front()).fraction) + "%");
            }
        }
        if (!earlier.empty()) {
            text += wrapped(fmt::format("earlier attempts: {}", fmt::join(earlier, ", ")), 5);
        }
    }
    if (std::ranges::any_of(chart.points, &Point::isPredicted)) {
        text +=
            fmt::format("\nThese times are a model's, whose median error is {:g}%. `--roof device` "
                        "measures this machine.\n",
                        modelErrorPercent);
    }
    return text;
}

std::string csvCell(const std::string& text) {
    const std::string line = oneLine(text);
    const std::size_t first = line.find_first_not_of(' ');
    std::string cell =
        first != line.npos && std::strchr("=+-@", line[first]) != nullptr ? "\"'" : "\"";
    for (const char c : line) {
        if (c == '"') {
            cell += '"';
        }
        cell += c;
    }
    return cell + '"';
}

std::string chartCsv(const Chart& chart) {
    std::string text =
        "type,roof,name,gflops,gigabytes_per_second,intensity,counted_intensity,seconds,"
        "compute_seconds,memory_seconds,attainable_gflops,bound,roof_fraction\n";
    const auto numberIf = [](bool known, double value) {
        return known ? fmt::format("{:.6g}", value) : "";
    };
    for (const Roof& roof : chart.roofs) {
        for (const Ceiling& ceiling : roof.ceilings) {
            const bool compute = ceiling.kind == CeilingKind::Compute;
            text += fmt::format("ceiling,{},{},{},{},,,,,,,,\n", csvCell(roof.name),
                                csvCell(ceiling.label), numberIf(compute, ceiling.rate),
                                numberIf(!compute, ceiling.rate));
        }
    }
    for (const Point& point : chart.points) {
        const Placement p = place(point, chart.roofs.front());
        const bool timed = point.seconds > 0;
        text += fmt::format(
            "{},{},{},{},{},{:.6g},{},{},{:.6g},{:.6g},{:.6g},{},{}\n",
            point.isPredicted() ? "predicted" : "point", csvCell(chart.roofs.front().name),
            csvCell(point.label), numberIf(timed, p.rate), numberIf(timed, p.gigabytesPerSecond),
            p.intensity, numberIf(point.trafficBytes > 0, point.operations / point.shownBytes()),
            numberIf(timed, point.seconds), p.computeSeconds, p.memorySeconds, p.attainable,
            p.computeBound ? "compute" : "memory", numberIf(timed, p.fraction));
    }
    return text;
}

} // namespace gpulab
