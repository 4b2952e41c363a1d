#include "judge/figure.h"

#include "judge/assess.h"
#include "judge/speed.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

void addSweep(const Trial& trial, const Sweep& sweep, Figure& figure) {
    BandwidthPanel panel{sweep.title, sweep.axis};
    for (const Curve& curve : sweep.curves) {
        trial.kit.progress("timing " + curve.label);
        WorkerProcess worker(trial.kit, trial.build,
                             {.limits = limitsOf(trial.kit, trial.exercise.rubric)});
        Line line{curve.label};
        for (const auto& [x, sizes] : curve.points) {
            const Timing timing = timeBriefly(trial, worker, sizes, curve.variant);
            if (!timing.measured) {
                figure.notes.push_back(fmt::format("{}: {} ends at case {}, where {}.", sweep.title,
                                                   curve.label, caseName(sizes),
                                                   timing.findings[0].message));
                break;
            }
            line.points.emplace_back(x, timing.measured->bytes / timing.measured->seconds * 1e-9);
        }
        panel.lines.insert(panel.lines.end(), line.points.empty() ? 0 : 1, line);
    }
    figure.bandwidths.insert(figure.bandwidths.end(), panel.lines.empty() ? 0 : 1, panel);
}

/// A wrong result is drawn all the same, since the picture often shows why.
std::optional<Run> runFor(const Trial& trial, WorkerProcess& worker, const Instance& instance,
                          Figure& figure) {
    Run run = worker.run(instance, {.keepMemory = true});
    const std::vector<Finding> findings =
        assess(trial.build, worker.limits(), instance, run).findings;
    if (!findings.empty() && figure.notes.empty()) {
        figure.notes.push_back(
            fmt::format("On case {}, {}.", instance.name(), findings[0].message));
    }
    return run.death || run.report.exception ? std::nullopt : std::optional(std::move(run));
}

void addPicture(const Trial& trial, WorkerProcess& worker, const Picture& picture, Figure& figure) {
    const Instance instance(trial.problem, picture.sizes, fixedSeed, Draw::Reals, 1);
    const auto array = std::ranges::find(instance.arrays(), picture.array,
                                         [](const JobArray& a) { return a.info.name; });
    if (array == instance.arrays().end() || array->info.shape.size() != 2) {
        throw detail::UsageError("problem.cpp has a picture of '" + picture.array +
                                 "', but no 2-D array of that name");
    }
    std::vector<std::byte> data = array->data;
    if (array->info.role == detail::Role::Output) {
        const std::optional<Run> run = runFor(trial, worker, instance, figure);
        if (!run) {
            return;
        }
        data = run->arrays[array - instance.arrays().begin()];
    }
    ImagePanel& panel = figure.images.emplace_back(
        ImagePanel{picture.title, picture.heat, array->info.shape[0], array->info.shape[1]});
    for (std::size_t i = 0; i < array->info.count(); ++i) {
        panel.values.push_back(elementAt(data, array->info.type, i));
    }
}

void addTimeline(const Trial& trial, WorkerProcess& worker, Figure& figure) {
    const Instance instance(trial.problem, trial.problem.timelineCase, fixedSeed, Draw::Reals);
    worker.run(instance); // This one compiles, and touches its memory for the first time.
    const std::optional<Run> run = runFor(trial, worker, instance, figure);
    if (!run || run->report.timeline.empty()) {
        return;
    }
    const std::uint64_t first =
        std::ranges::min(run->report.timeline, {}, &protocol::Span::start).start;
    for (const protocol::Span& span : run->report.timeline) {
        using Type = protocol::Span::Type;
        figure.timeline.push_back({span.type == Type::Kernel   ? "kernel"
                                   : span.type == Type::Upload ? "upload"
                                                               : "download",
                                   span.queue, 1e-9 * static_cast<double>(span.start - first),
                                   1e-9 * static_cast<double>(span.end - first)});
    }
}

} // namespace

Point pointOf(std::string label, const Result& result, const Roof& roof) {
    const Measured m = result.measured.value_or(Measured());
    return {std::move(label), m.operations,
            m.bytes,          result.device == roof.name ? m.seconds : 0,
            m.integerWork,    result.countedIntensity.value_or(0)};
}

std::vector<Point> pointsOf(const Kit& kit, const Exercise& exercise, const Submission& submission,
                            const Result& result, const Roof& roof) {
    const Problem problem = loadProblem(kit, exercise);
    std::vector<Point> points;
    if (!problem.tracedCases.empty()) {
        const Build build(kit, exercise, submission);
        WorkerProcess worker(kit, build, {.limits = limitsOf(kit, exercise.rubric)});
        for (const Sizes& sizes : problem.tracedCases) {
            kit.progress("timing " + caseName(sizes));
            const Timing timing = timeBriefly({kit, exercise, problem, build}, worker, sizes);
            if (!timing.measured) {
                break;
            }
            points.push_back(pointOf(caseName(sizes),
                                     {.device = result.device, .measured = timing.measured}, roof));
        }
    }
    return points.empty() ? std::vector{pointOf(exercise.id, result, roof)} : points;
}

bool hasFigure(const Problem& problem) {
    return !problem.sweeps.empty() || !problem.pictures.empty() || !problem.timelineCase.empty();
}

Figure figureOf(const Kit& kit, const Exercise& exercise, const Submission& submission) {
    const Problem problem = loadProblem(kit, exercise);
    if (!hasFigure(problem)) {
        throw detail::UsageError(exercise.id +
                                 " has no picture of its own. Try `gpulab roofline`.");
    }
    const Build build(kit, exercise, submission);
    const Trial trial{kit, exercise, problem, build};
    Figure figure;
    WorkerProcess worker(kit, build, {.limits = limitsOf(kit, exercise.rubric)});
    for (const Picture& picture : problem.pictures) {
        addPicture(trial, worker, picture, figure);
    }
    if (!problem.timelineCase.empty()) {
        addTimeline(trial, worker, figure);
    }
    for (const Sweep& sweep : problem.sweeps) {
        addSweep(trial, sweep, figure);
    }
    return figure;
}

} // namespace gpulab
