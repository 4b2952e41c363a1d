#include "judge/correctness.h"

namespace gpulab {
namespace {

/// The smallest failing case is often too small to show a shape, so look on for one that does.
void seekPattern(const Trial& trial, WorkerProcess& worker, std::span<const Sizes> cases,
                 std::uint64_t seed, Finding& finding) {
    for (const Sizes& sizes : cases) {
        const Instance instance(trial.problem, sizes, seed, Draw::Reals);
        const Assessment larger =
            assess(trial.build, worker.limits(), instance, worker.run(instance));
        if (!larger.pattern.empty()) {
            finding.message += ". On case " + instance.name() + ", " + larger.pattern;
        }
        if (!larger.pattern.empty() || !worker.alive()) {
            return;
        }
    }
}

} // namespace

Correctness checkCorrectness(const Trial& trial, WorkerProcess& worker,
                             std::span<const Sizes> cases, std::uint64_t seed) {
    Correctness result;
    for (const Sizes& sizes : cases) {
        ++result.cases;
        for (const Draw draw : {Draw::SmallIntegers, Draw::Reals}) {
            const Instance instance(trial.problem, sizes, seed, draw);
            const Run run = worker.run(instance);
            noteKernels(result.kernels, run, sizes);
            Assessment now = assess(trial.build, worker.limits(), instance, run);
            // A failed build prints its own log, which the finding shows already.
            if (!run.output.empty() && !now.has(Kind::CompileError) &&
                (result.output.empty() || !now.findings.empty())) {
                result.output = run.output;
                result.outputCase = instance.name();
            }
            if (now.findings.empty()) {
                result.assessment = now.warnings.empty() ? result.assessment : now;
                continue;
            }
            Finding& last = now.findings.back();
            if (now.pattern.empty() &&
                (last.kind == Kind::WrongResult || last.kind == Kind::OutputNotWritten)) {
                seekPattern(trial, worker, cases.subspan(result.cases), seed, last);
            }
            result.assessment = std::move(now);
            result.failedSizes = sizes;
            result.failedDraw = draw;
            return result;
        }
    }
    return result;
}

} // namespace gpulab
