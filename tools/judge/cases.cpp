#include "judge/cases.h"

namespace gpulab {
namespace {

/// The smallest failing case is often too small to show a shape, so look on for one that does.
void seekPattern(const JudgeContext& context, WorkerProcess& worker, std::span<const Sizes> cases,
                 std::uint64_t seed, Finding& finding) {
    for (const Sizes& sizes : cases) {
        const Instance instance(context.problem, sizes, seed, Draw::Reals);
        const Assessment larger =
            assess(context.build, worker.limits(), instance, worker.run(instance));
        if (!larger.pattern.empty()) {
            finding.message += ". On case " + instance.name() + ", " + larger.pattern;
        }
        if (!larger.pattern.empty() || !worker.alive()) {
            return;
        }
    }
}

} // namespace

void noteKernels(KernelCases& kernels, const Run& run, const Sizes& sizes) {
    for (const KernelId& kernel : kernelsOf(run.report.kernels)) {
        kernels.try_emplace(kernel, sizes);
    }
}

CaseResults runCases(const JudgeContext& context, WorkerProcess& worker,
                     std::span<const Sizes> cases, std::uint64_t seed) {
    CaseResults result;
    for (const Sizes& sizes : cases) {
        ++result.count;
        for (const Draw draw : {Draw::SmallIntegers, Draw::Reals}) {
            const Instance instance(context.problem, sizes, seed, draw);
            const Run run = worker.run(instance);
            noteKernels(result.kernels, run, sizes);
            Assessment now = assess(context.build, worker.limits(), instance, run);
            // A failed build prints its own log, which the finding shows already.
            if (!run.output.empty() && !now.has(FindingKind::CompileError) &&
                (result.output.empty() || !now.findings.empty())) {
                result.output = run.output;
                result.outputCase = instance.name();
            }
            if (now.findings.empty()) {
                if (!now.warnings.empty()) {
                    result.assessment = now;
                }
                continue;
            }
            Finding& last = now.findings.back();
            if (now.pattern.empty() && (last.kind == FindingKind::WrongResult ||
                                        last.kind == FindingKind::OutputNotWritten)) {
                seekPattern(context, worker, cases.subspan(result.count), seed, last);
            }
            result.assessment = std::move(now);
            result.failed = {sizes, seed, draw};
            return result;
        }
    }
    return result;
}

} // namespace gpulab
