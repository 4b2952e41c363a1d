#include "authoring/lab_plots.h"

#include "backends/build.h"
#include "judge/figure.h"
#include "judge/judge.h"
#include "judge/roofs.h"
#include "report/chart.h"
#include "report/figure_picture.h"

#include <fmt/format.h>

namespace gpulab {

namespace {

std::vector<LabPlot> measuredPlots(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                                   const Problem& problem) {
    const Submission solution = readSolution(exercise);
    const Result result = judge(kit, run, exercise, solution, {{Stage::Speed}, freshSeed()}).result;
    const std::optional<Roof> roof = storedRoof(kit.roofs(), result.device);
    if (!result.measured || !roof) {
        return {};
    }
    const Chart chart{
        exercise.title, {*roof}, pointsOf(kit, run, exercise, solution, result, *roof)};
    std::vector<LabPlot> plots{
        {"roofline",
         fmt::format("The course's solution on {}. `gpulab roofline --roof device` draws yours.",
                     result.device),
         chartPicture(chart, PictureFormat::Svg)}};
    Figure figure = hasFigure(problem) ? figureOf(kit, run, exercise, solution) : Figure();
    for (ImagePanel& panel : figure.images) {
        panel.differences.reset(); // The solution has none, and the page is narrow.
    }
    if (!figure.empty()) {
        plots.push_back({"figure", "What `gpulab show` draws for the course's solution.",
                         figurePicture(figure, PictureFormat::Svg)});
    }
    return plots;
}

} // namespace

std::vector<LabPlot> plotsOf(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                             bool timed) {
    if (!exercise.rubric.points.contains(Stage::Speed)) {
        return {};
    }
    const Problem problem = loadProblem(kit, exercise);
    if (timed && fs::is_directory(exercise.solutionFolder)) {
        if (std::vector<LabPlot> plots = measuredPlots(kit, run, exercise, problem);
            !plots.empty()) {
            return plots;
        }
    }
    const Instance job(problem, problem.timedCases.front(), 0, Draw::SmallIntegers);
    const Roof roof = nominalRoof(usualGpu());
    const Point point{exercise.id, job.work().operations, job.work().bytes, 0, job.work().integer};
    return {{"roofline",
             fmt::format("The most that case {} could reach on {}, by its stated figures. `gpulab "
                         "roofline` marks where your own code lies.",
                         job.name(), roof.name),
             chartPicture({exercise.title, {roof}, {point}}, PictureFormat::Svg)}};
}

} // namespace gpulab
