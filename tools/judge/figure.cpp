#include "judge/figure.h"

#include "backends/backend.h"
#include "compare/compare.h"
#include "judge/timing.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

void addSweep(const JudgeContext& context, const Sweep& sweep, Figure& figure) {
    BandwidthPanel panel{sweep.title, sweep.axis};
    for (const Curve& curve : sweep.curves) {
        context.run.progress("timing " + curve.label);
        const auto worker = startWorker(context);
        Line line{curve.label};
        for (const auto& [x, sizes] : curve.points) {
            const Timing timing = timeBriefly(context, *worker, sizes, curve.variant);
            if (!timing.measured) {
                figure.notes.push_back(fmt::format("{}: {} ends at case {}, where {}.", sweep.title,
                                                   curve.label, caseName(sizes),
                                                   timing.findings[0].message));
                break;
            }
            line.points.emplace_back(x, timing.measured->bytes / timing.measured->seconds * 1e-9);
        }
        if (!line.points.empty()) {
            panel.lines.push_back(line);
        }
    }
    if (!panel.lines.empty()) {
        figure.bandwidths.push_back(panel);
    }
}

/// A wrong result is drawn all the same, since the picture often shows why.
std::optional<Run> runFor(const JudgeContext& context, WorkerProcess& worker,
                          const Instance& instance, Figure& figure) {
    Run run = worker.run(instance, {.keepMemory = true});
    const std::vector<Finding> findings =
        assess(context.build, worker.limits(), instance, run).findings;
    if (!findings.empty() && figure.notes.empty()) {
        figure.notes.push_back(
            fmt::format("On case {}, {}.", instance.name(), findings[0].message));
    }
    return run.finished() ? std::optional(std::move(run)) : std::nullopt;
}

/// A pixel is as bad as the worst of its channels.
Differences differencesOf(const std::vector<Mark>& marks, std::size_t channels) {
    Differences differences;
    for (std::size_t i = 0; i < marks.size() / channels; ++i) {
        const std::span pixel = std::span(marks).subspan(i * channels, channels);
        if (std::ranges::count(pixel, Mark::Wrong) > 0) {
            differences.wrong.push_back(i);
        } else if (std::ranges::count(pixel, Mark::Right) < std::ssize(pixel)) {
            differences.unwritten.push_back(i);
        }
    }
    return differences;
}

bool isInColor(const detail::ArrayInfo& info) {
    return info.shape.size() == 3 && info.shape[2] == 3;
}

ImagePanel panelOf(const Picture& picture, const detail::ArrayInfo& info,
                   std::span<const std::byte> data) {
    ImagePanel panel{picture.title, picture.heat, info.shape[0], info.shape[1]};
    const auto channel = [&](std::size_t i) {
        return elementAt(data, info.type, i) / (isReal(info.type) ? 1 : 255);
    };
    for (std::size_t i = 0; i < panel.rows * panel.cols; ++i) {
        if (isInColor(info)) {
            const std::array color{channel(3 * i), channel(3 * i + 1), channel(3 * i + 2)};
            panel.colors.push_back(color);
            panel.values.push_back((color[0] + color[1] + color[2]) / 3);
        } else {
            panel.values.push_back(elementAt(data, info.type, i));
        }
    }
    return panel;
}

void addPicture(const JudgeContext& context, WorkerProcess& worker, const Picture& picture,
                Figure& figure) {
    const Instance instance(context.problem, picture.sizes, fixedSeed, Draw::Reals, 1);
    const auto array = std::ranges::find(instance.arrays(), picture.array,
                                         [](const JobArray& a) { return a.info.name; });
    if (array == instance.arrays().end() ||
        (array->info.shape.size() != 2 && !isInColor(array->info))) {
        throw UsageError(
            "problem.cpp has a picture of '" + picture.array +
            "', but no array of that name whose shape is {height, width} or {height, width, 3}");
    }
    std::vector<std::byte> data(array->data.begin(), array->data.end());
    if (array->info.role == detail::Role::Output) {
        const std::optional<Run> run = runFor(context, worker, instance, figure);
        if (!run) {
            return;
        }
        data = run->arrays[array - instance.arrays().begin()];
    }
    ImagePanel& panel = figure.images.emplace_back(panelOf(picture, array->info, data));
    if (array->info.role == detail::Role::Output) {
        panel.differences =
            differencesOf(marksOf(instance, *array, data), isInColor(array->info) ? 3 : 1);
    }
}

void addTimeline(const JudgeContext& context, WorkerProcess& worker, Figure& figure) {
    const Instance instance(context.problem, context.problem.timelineCase, fixedSeed, Draw::Reals);
    worker.run(instance); // This one compiles, and touches its memory for the first time.
    const std::optional<Run> run = runFor(context, worker, instance, figure);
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
    return {std::move(label),
            m.operations,
            m.bytes,
            result.device == roof.name ? m.seconds : 0,
            m.integerWork,
            result.countedIntensity > 0 ? m.operations / *result.countedIntensity : 0};
}

Point pointOf(std::string label, const Prediction& prediction, Language language,
              const Roof& roof) {
    Point point{std::move(label),       prediction.operations,  prediction.bytes, 0,
                prediction.integerWork, prediction.trafficBytes};
    if (prediction.gpu == roof.name) {
        point.seconds = prediction.seconds;
        point.limiter = titleOf(prediction.alone.limiter(), language);
    }
    return point;
}

std::vector<Point> pointsOf(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                            const Submission& submission, const Result& result, const Roof& roof) {
    const Problem problem = loadProblem(kit, exercise);
    std::vector<Point> points;
    if (!problem.tracedCases.empty()) {
        const Build build(kit, run, exercise, submission, backendOf(exercise).recipe(run));
        const JudgeContext context{kit, run, exercise, problem, build};
        const auto worker = startWorker(context);
        for (const Sizes& sizes : problem.tracedCases) {
            run.progress("timing " + caseName(sizes));
            const Timing timing = timeBriefly(context, *worker, sizes);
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

Figure figureOf(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const Submission& submission) {
    const Problem problem = loadProblem(kit, exercise);
    if (!hasFigure(problem)) {
        throw UsageError(exercise.id + " has no picture of its own. Try `gpulab roofline`.");
    }
    const Build build(kit, run, exercise, submission, backendOf(exercise).recipe(run));
    const JudgeContext context{kit, run, exercise, problem, build};
    Figure figure;
    const auto worker = startWorker(context);
    for (const Picture& picture : problem.pictures) {
        addPicture(context, *worker, picture, figure);
    }
    // Only OpenCL's worker sees each command's own times.
    const std::optional<std::string> untimed =
        exercise.language() == Language::Cuda && !problem.timelineCase.empty()
            ? "a timeline is drawn for OpenCL only."
            : backendOf(exercise).whyNotTimed(build);
    if (untimed) {
        if (problem.pictures.empty()) {
            throw MachineError(exercise.id + "'s picture is one of times, and " + *untimed);
        }
        return figure;
    }
    if (!problem.timelineCase.empty()) {
        addTimeline(context, *worker, figure);
    }
    for (const Sweep& sweep : problem.sweeps) {
        addSweep(context, sweep, figure);
    }
    return figure;
}

} // namespace gpulab
