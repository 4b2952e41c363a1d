// What a prediction costs, and what it says of the solutions.
#include "backends/backend.h"
#include "backends/full_size.h"
#include "bench/bench.h"
#include "judge/program_run.h"
#include "result/units.h"

#include <fmt/format.h>

namespace gpulab::bench {
namespace {

/// All of the model's run, from the start of its engine. In `check`, some of it runs beside the
/// other analysis, so it adds at most this.
void timePrediction(const Kit& kit, const Exercise& exercise) {
    const RunOptions run;
    const Submission solution = readSolution(exercise);
    const Problem problem = loadProblem(kit, exercise);
    const Build build(kit, run, exercise, solution, backendOf(exercise).recipe(run));
    if (!build.errors().empty()) {
        throw std::runtime_error(exercise.id + " does not compile");
    }
    const JudgeContext context{kit, run, exercise, problem, build};
    std::vector<std::string> units;
    if (exercise.language() == Language::Cuda) {
        units.push_back(build.bitcode());
    }
    FullSize fullSize;
    const double seconds =
        inTurn(3, {[&] {
                   return secondsOf(
                       [&] { fullSize = runAtFullSize(context, {.gpus = {usualGpu()}}, units); });
               }})[0];
    const std::string name = fmt::format("{}, {}", exercise.id, nameOf(exercise.language()));
    if (fullSize.predictions.empty()) {
        return fmt::print("{:46} SKIPPED: {}\n", name,
                          fullSize.whyNone.empty() ? "it is not timed" : fullSize.whyNone);
    }
    const Prediction& predicted = fullSize.predictions.begin()->second;
    printRatio(name + ": predicting / a second", seconds, 1, "s", {0, 1});
    fmt::print("    predicted for {}: {}, {}% of the roof, {}{}\n", predicted.caseName,
               secondsText(predicted.seconds), roughly(100 * predicted.roofFraction),
               nameOf(predicted.alone.limiter()), predicted.guessed ? ", guessed" : "");
}

} // namespace

void benchPrediction(const Kit& kit, const Course& course) {
    for (const Exercise& exercise : course.exercises) {
        for (const Exercise& view : exercise.inEachLanguage()) {
            if (view.hasKernels()) {
                timePrediction(kit, view);
            }
        }
    }
    const auto transposing = [&](const char* side) {
        const ProgramOptions program{
            .files = {kit.source() / "tools/bench/published/transposes.cu"},
            .arguments = {side, "padded-32x8"},
            .sample = true};
        return [&kit, program] { return secondsOf([&] { runProgram(kit, {}, program); }); };
    };
    const std::vector<double> seconds = inTurn(5, {transposing("32768"), transposing("1024")});
    printRatio("run --sample: a million groups / a thousand", seconds[0], seconds[1], "s",
               {0, 1.25});
}

} // namespace gpulab::bench
