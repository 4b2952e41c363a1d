#include "judge/timing.h"

#include "backends/backend.h"

namespace gpulab {
namespace {

/// A case is worth timing if a run of it is expected to take no longer than this.
constexpr double longestRunSeconds = 0.35;

/// Runs are repeated, within these counts, for about this long in all, verification included.
constexpr Seconds repeatFor{2.5};
constexpr std::size_t fewestRuns = 3, mostRuns = 9;

/// What the judge's clock may exceed the events by: two messages, and waking the driver's threads.
constexpr double latencySeconds = 0.002;

/// What a scored run is allowed, beyond its own time, for moving and inspecting the arrays.
constexpr double movingSeconds = 0.2, leastMovingRate = 1e8;

/// A case's arrays are held by the judge, the worker and the driver, beside this much of theirs.
constexpr double copiesOfArrays = 3.5, otherMemoryBytes = 5e8;

struct Sample {
    protocol::Times times;
    double wall;
    Reading reading;
};

double median(const std::vector<Sample>& samples, const auto& valueOf) {
    std::vector<double> values(samples.size());
    std::ranges::transform(samples, values.begin(), valueOf);
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

Measured summarize(const std::vector<Sample>& samples) {
    const auto seconds = [](const Sample& s) { return s.reading.seconds; };
    Measured measured{
        .runs = static_cast<int>(samples.size()),
        .seconds = median(samples, seconds),
        .fastestSeconds = seconds(std::ranges::min(samples, {}, seconds)),
        .slowestSeconds = seconds(std::ranges::max(samples, {}, seconds)),
        .kernelSeconds = median(samples, [](const Sample& s) { return s.times.kernel; }),
        .transferSeconds = median(samples, [](const Sample& s) { return s.times.transfer; }),
        .stagingSeconds = median(samples, [](const Sample& s) { return s.times.staging; }),
        .wallSeconds = median(samples, [](const Sample& s) { return s.wall; })};
    if (median(samples, [](const Sample& s) { return s.reading.byJudge ? 1 : 0; }) > 0) {
        measured.notes.emplace_back(
            "The time is the judge's own, because the events do not account for it: host code is "
            "at work between the launches, or the driver's clock is off.");
    }
    if (measured.slowestSeconds > 2 * measured.fastestSeconds) {
        measured.notes.emplace_back("The runs differ widely, so the machine is probably busy.");
    }
    return measured;
}

class Runner {
public:
    Runner(const JudgeContext& context, WorkerProcess& worker, std::uint64_t seed, int variant = 0)
        : context_(context), worker_(worker), seed_(seed), variant_(variant) {}

    /// Returns nothing once a run has gone wrong.
    std::optional<Sample> run(const Sizes& sizes, bool first) {
        // Small integers too: the bound on a long sum of reals would hide a dropped term.
        const Draw draw = first ? Draw::SmallIntegers : Draw::Reals;
        const Instance instance(context_.problem, sizes, ++seed_, draw, variant_);
        const Run run = worker_.run(instance, {.keepMemory = !first});
        noteKernels(timing.kernels, run, sizes);
        work = instance.work();
        timing.findings =
            assess(context_.build, worker_.limits(), instance, run, Coverage::Sampled).findings;
        if (!timing.findings.empty()) {
            timing.failed = {sizes, seed_, draw};
            return std::nullopt;
        }
        const protocol::Times& times = run.report.times;
        const bool scored = context_.exercise.rubric.scores(Stage::Speed);
        if (!backendOf(context_.exercise).usesChosenDevice()) {
            // There are no events, and none are missed.
            const Reading reading = readingOf({.setup = times.setup}, run.wallSeconds, scored);
            return Sample{times, run.wallSeconds, {reading.seconds, false}};
        }
        double wall = run.wallSeconds;
        if (scored) {
            // The worker says when it is done, and could lie. When the data left and came back it
            // cannot.
            const double moving =
                movingSeconds + static_cast<double>(instance.bytes()) / leastMovingRate;
            wall = std::max(wall, run.roundTripSeconds - context_.run.timeScale * moving);
        }
        return Sample{times, wall, readingOf(times, wall, scored)};
    }

    Timing finish(const Sizes& sizes, const std::vector<Sample>& samples) {
        Measured& measured = timing.measured.emplace(summarize(samples));
        measured.caseName = caseName(sizes);
        measured.operations = work.operations;
        measured.bytes = work.bytes;
        measured.integerWork = work.integer;
        measured.setupSeconds = worker_.setupSeconds();
        return timing;
    }

    Timing timing;
    Work work;

private:
    const JudgeContext& context_;
    WorkerProcess& worker_;
    std::uint64_t seed_;
    int variant_;
};

/// Halves the largest size until the case fits this machine's memory.
Sizes fitted(const Problem& problem, Sizes sizes) {
    const double room =
        (static_cast<double>(usableMemoryBytes()) - otherMemoryBytes) / copiesOfArrays;
    for (int step = 0; step < 8 && room < 1e9; ++step) {
        const auto bytes =
            static_cast<double>(Instance(problem, sizes, fixedSeed, Draw::Reals).bytes());
        if (bytes <= std::max(room, 2e7)) {
            break;
        }
        int& largest = *std::ranges::max_element(sizes);
        largest = (largest + 1) / 2;
    }
    return sizes;
}

} // namespace

Reading readingOf(const protocol::Times& times, double wallSeconds, bool scored) {
    const double busy =
        scored ? wallSeconds : wallSeconds - std::clamp(times.setup, 0.0, wallSeconds);
    if (!(times.all > 0 && times.all <= wallSeconds * 1.02)) {
        return {std::max(busy, 1e-6), true};
    }
    const double floor = scored ? 0.97 * busy - latencySeconds : 0.5 * busy - latencySeconds;
    if (times.all < floor) {
        return {scored ? floor : busy, true};
    }
    return {times.all, false};
}

Timing timeRuns(const JudgeContext& context, WorkerProcess& worker, std::uint64_t seed) {
    Runner runner(context, worker, seed);
    std::vector<Sizes> ladder = context.problem.timedCases;
    ladder[0] = fitted(context.problem, ladder[0]);
    std::vector<Sample> samples;
    std::size_t rung = 0;
    auto began = std::chrono::steady_clock::now();
    while (samples.size() < fewestRuns ||
           (samples.size() < mostRuns && std::chrono::steady_clock::now() - began < repeatFor)) {
        if (samples.empty()) {
            began = std::chrono::steady_clock::now();
            // The first run of a size may compile, and touches its memory for the first time.
            if (!runner.run(ladder[rung], true)) {
                return runner.timing;
            }
        }
        const std::optional<Sample> sample = runner.run(ladder[rung], false);
        if (!sample) {
            return runner.timing;
        }
        samples.push_back(*sample);
        if (samples.size() == 1 && rung + 1 < ladder.size()) {
            ladder[rung + 1] = fitted(context.problem, ladder[rung + 1]);
            const Work next = Instance(context.problem, ladder[rung + 1], seed, Draw::Reals).work();
            const double growth = std::max(next.operations / std::max(runner.work.operations, 1.0),
                                           next.bytes / runner.work.bytes);
            if (sample->reading.seconds * growth <= longestRunSeconds) {
                samples.clear();
                ++rung;
            }
        }
    }
    return runner.finish(ladder[rung], samples);
}

Timing timeBriefly(const JudgeContext& context, WorkerProcess& worker, const Sizes& sizes,
                   int variant) {
    Runner runner(context, worker, fixedSeed, variant);
    std::vector<Sample> samples;
    for (std::size_t run = 0; run <= fewestRuns; ++run) {
        const std::optional<Sample> sample = runner.run(sizes, run == 0);
        if (!sample) {
            return runner.timing;
        }
        if (run > 0) { // The first is the warm-up.
            samples.push_back(*sample);
        }
    }
    return runner.finish(sizes, samples);
}

} // namespace gpulab
