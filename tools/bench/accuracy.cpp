// The model against the published times of published/times.toml.
#include "bench/bench.h"
#include "gpu/launch_time.h"
#include "judge/program_run.h"
#include "result/units.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::bench {
namespace {

struct Row {
    std::size_t table;
    std::string name;
    Gpu gpu;
    Demand demand;
    double publishedSeconds;
    double predictedSeconds = 0;

    double error() const { return predictedSeconds / publishedSeconds - 1; }
};

using Rows = std::vector<Row>;

void addTable(const fs::path& folder, const Kit& kit, const TomlTable& table, Rows& rows) {
    Gpu gpu = gpuNamed(table.text("gpu"));
    gpu.clockGigahertz = table.number("clock-ghz", 0.1, 10, gpu.clockGigahertz);
    ProgramOptions program{.files = {folder / table.text("program")},
                           .arguments = {std::to_string(table.wholeNumber("size", 1, 1 << 30))},
                           .gpu = gpu,
                           .onlyPredicts = true};
    const std::vector<TomlTable> published = table.tables("rows");
    for (const TomlTable& row : published) {
        program.arguments.push_back(row.text("kernel"));
    }
    const ProgramReport report = runProgram(kit, {}, program);
    const std::size_t number = rows.empty() ? 0 : rows.back().table + 1;
    for (std::size_t i = 0; i < published.size(); ++i) {
        const std::string name =
            fmt::format("{}, {}, {}", gpu.id, table.text("title"), published[i].text("kernel"));
        const std::size_t second = 2 * i + 1;
        if (second >= report.launches.size() || !report.launches[second].predicted) {
            throw std::runtime_error(name + " has no prediction: " +
                                     (report.findings.empty() ? "" : report.findings[0].message));
        }
        rows.push_back({number, name, gpu, report.launches[second].predicted->demand,
                        1e-3 * published[i].number("ms", 0, 1e6)});
    }
}

Rows predictedWith(const Fit& fit, Rows rows) {
    for (Row& row : rows) {
        row.predictedSeconds = timeOfLaunch(row.demand, row.gpu, fit).seconds;
    }
    return rows;
}

/// The one with the least mean of the errors' logarithms, on a grid.
Fit bestFit(const Rows& rows) {
    Fit best;
    double least = INFINITY;
    for (int power = 4; power <= 16; ++power) {
        for (int cost = 2; cost <= 16; ++cost) {
            const Fit fit{power / 4.0, cost / 4.0};
            double sum = 0;
            for (const Row& row : predictedWith(fit, rows)) {
                sum += std::abs(std::log1p(row.error()));
            }
            best = sum < least ? fit : best;
            least = std::min(least, sum);
        }
    }
    return best;
}

double medianErrorPercent(const Rows& rows) {
    std::vector<double> errors(rows.size());
    std::ranges::transform(rows, errors.begin(),
                           [](const Row& row) { return std::abs(row.error()); });
    std::ranges::sort(errors);
    return 50 * (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]);
}

void printScores(const std::string& what, const Rows& rows) {
    double pairs = 0;
    double right = 0;
    for (const Row& slow : rows) {
        for (const Row& fast : rows) {
            if (slow.table == fast.table && slow.publishedSeconds >= 1.5 * fast.publishedSeconds) {
                ++pairs;
                right += slow.predictedSeconds > fast.predictedSeconds ? 1 : 0;
            }
        }
    }
    printRatio(what + ": median error", medianErrorPercent(rows), 100, "%", {0, 0.2});
    printRatio(what + ": pairs in order", right, pairs, "pairs", {0.95, INFINITY});
}

} // namespace

void benchAccuracy(const Kit& kit) {
    const fs::path folder = kit.source() / "tools/bench/published";
    Rows rows;
    for (const TomlTable& table : TomlTable::read(folder / "times.toml").tables("table")) {
        addTable(folder, kit, table, rows);
    }
    rows = predictedWith({}, rows);
    std::set<std::string> gpus;
    for (const Row& row : rows) {
        const LaunchTime time = timeOfLaunch(row.demand, row.gpu);
        fmt::print("{:46} predicted {:>8}, published {:>8} {:+4.0f}%  {}\n", row.name,
                   secondsText(row.predictedSeconds), secondsText(row.publishedSeconds),
                   100 * row.error(), nameOf(time.alone.limiter()));
        gpus.insert(row.gpu.id);
    }
    printScores(fmt::format("all {} kernels", rows.size()), rows);
    const Fit ofAll = bestFit(rows);
    fmt::print(
        "The model has the power {:g}, the cost {:g} and the stated error {:g}%. The best fit "
        "to all is {:g} and {:g}.\n",
        Fit().overlapPower, Fit().partialStoreCost, modelErrorPercent, ofAll.overlapPower,
        ofAll.partialStoreCost);
    Rows unseen;
    for (const std::string& gpu : gpus) {
        Rows own;
        Rows others;
        std::ranges::partition_copy(rows, std::back_inserter(own), std::back_inserter(others),
                                    [&](const Row& row) { return row.gpu.id == gpu; });
        const Fit fit = bestFit(others);
        fmt::print("{:8} median error {:.0f}%; left out of the fit, which is then {:g} and {:g}: "
                   "{:.0f}%\n",
                   gpu, medianErrorPercent(own), fit.overlapPower, fit.partialStoreCost,
                   medianErrorPercent(predictedWith(fit, own)));
        std::ranges::copy(predictedWith(fit, own), std::back_inserter(unseen));
    }
    printScores("each GPU left out", unseen);
}

} // namespace gpulab::bench
