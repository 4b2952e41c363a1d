#include "judge/figure.h"

#include "judge/speed.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

namespace gpulab {

namespace {

void addSweep(const Trial& trial, const Sweep& sweep, Figure& figure) {
    BandwidthPanel panel{sweep.title, sweep.axis};
    for (const Curve& curve : sweep.curves) {
        trial.kit.progress("timing " + curve.label);
        WorkerProcess worker(trial.kit, trial.build, {.limits = limitsOf(trial.exercise.rubric)});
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

} // namespace

Figure figureOf(const Kit& kit, const Exercise& exercise, const Submission& submission) {
    const Problem problem = loadProblem(kit, exercise);
    if (problem.sweeps.empty()) {
        throw detail::UsageError(exercise.id +
                                 " has no picture of its own. Try `gpulab roofline`.");
    }
    const Build build(kit, exercise, submission);
    const Trial trial{kit, exercise, problem, build};
    Figure figure;
    for (const Sweep& sweep : problem.sweeps) {
        addSweep(trial, sweep, figure);
    }
    return figure;
}

} // namespace gpulab
