// Each solution's fraction of its roof, as `gpulab check --stage speed` gives it.
#include "bench/bench.h"
#include "judge/judge.h"
#include "judge/roofs.h"
#include "result/units.h"

#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <cmath>

namespace gpulab::bench {

namespace {

void printFraction(const Kit& kit, const Exercise& exercise, const Submission& submission,
                   bool tuned) {
    const std::string name = exercise.id + (tuned ? ", tuned for a CPU" : "");
    const Result result =
        judge(kit, {}, exercise, submission, {{Stage::Speed}, freshSeed()}).result;
    if (!result.measured || !result.measured->roofFraction) {
        return fmt::print("{:46} SKIPPED: {}\n", name, result.checks.back().reason);
    }
    const Measured& m = *result.measured;
    if (tuned && exercise.id == "nbody") {
        const double native = nativeNbodySeconds(usableCores(), std::stoi(m.caseName));
        printRatio(name + " / native loop", m.operations / m.seconds * 1e-9,
                   m.operations / native * 1e-9, "GFLOP/s", {0.8, INFINITY});
    } else if (tuned) {
        printRatio(name + ": least time / time", 1e3 * m.seconds * *m.roofFraction, 1e3 * m.seconds,
                   "ms", {exercise.id == "vector-add" ? 0.8 : 0.7, INFINITY});
    } else {
        fmt::print("{:46} {:>6}% of its roof, {} on case {}\n", name,
                   roughly(100 * *m.roofFraction), secondsText(m.seconds), m.caseName);
        std::fflush(stdout);
    }
}

} // namespace

void benchSolutions(const Kit& kit, const Course& course) {
    measuredRoof(kit, {}, kit.roofs(), chosenDevice(kit, {}),
                 true); // In the same run as what is held against it.
    for (const Exercise& exercise : course.exercises) {
        if (exercise.rubric.points.contains(Stage::Speed)) {
            printFraction(kit, exercise, readSolution(exercise), false);
        }
        if (const fs::path tuned = exercise.solutionFolder / "cpu"; fs::exists(tuned)) {
            printFraction(kit, exercise, readSubmission(exercise, tuned), true);
        }
    }
}

} // namespace gpulab::bench
