#include "backends/assess.h"

#include "backends/diagnostics.h"
#include "result/units.h"

#include <fmt/format.h>

#include <csignal>

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

namespace gpulab {
namespace {

Finding crashFinding(const Build& build, const WorkerExit& exit) {
    const int signal = exit.outcome.code;
    const bool memory = signal == SIGSEGV || signal == SIGBUS;
    const char* what = memory ? "a bad memory access" : strsignal(signal);
    if (signal == SIGKILL) {
        throw MachineError("the program was killed from outside, most likely because the "
                           "machine ran out of memory. Free some, and check again.");
    }
    if (signal == SIGXFSZ) {
        return {.kind = FindingKind::ResourceLimit,
                .message = "the program wrote a file that is too large"};
    }
    if (const auto place =
            exit.onHostThread && !exit.building ? build.locate(exit.stack) : std::nullopt) {
        return {.kind = FindingKind::Crash,
                .message = fmt::format("the host code crashed: {} (signal {})", what, signal),
                .places = {*place},
                .advice = build.submission().language() == Language::Cuda
                              ? "Look at the pointers and the indices on this line."
                          : exit.kernel.empty()
                              ? ""
                              : "If that line looks innocent: on a CPU, a kernel that overruns a "
                                "buffer damages the host's memory too, and the safety stage names "
                                "it. Otherwise step through the case in gdb, with the CMake build "
                                "in the exercise's folder."};
    }
    if (exit.building) {
        return {.kind = FindingKind::Crash,
                .message =
                    fmt::format("the driver's compiler crashed: {} (signal {})", what, signal),
                .advice = "That is a fault of the driver. Simplify what you last changed, or try "
                          "another device."};
    }
    return {
        .kind = FindingKind::Crash,
        .message =
            fmt::format("the program crashed{}: {} (signal {})",
                        exit.kernel.empty() ? "" : " after launching kernel '" + exit.kernel + "'",
                        what, signal),
        .advice =
            exit.kernel.empty()
                ? ""
                : "On a CPU a kernel is part of the program, and a fault in it, such as an index "
                  "far out of range, brings the program down. The safety stage looks for "
                  "the cause."};
}

Finding exitFinding(const Build& build, const Limits& limits, const WorkerExit& exit) {
    if (exit.garbled) {
        return {.kind = FindingKind::Crash,
                .message =
                    "the program wrote to the judge's channel, or overwrote the kit's memory"};
    }
    switch (exit.outcome.exitReason) {
    case ExitReason::OutOfTime:
        return {.kind = FindingKind::Timeout,
                .message = fmt::format(
                    "the case did not finish within the limit of {:g} s; {}", limits.time.count(),
                    exit.building         ? "the kernel compiler was still at work"
                    : exit.kernel.empty() ? "the host code had launched no kernel yet"
                                          : "the last kernel launched was '" + exit.kernel + "'")};
    case ExitReason::OutOfMemory:
        return {.kind = FindingKind::ResourceLimit,
                .message = "the program used more than the limit of " +
                           bytesText(static_cast<double>(limits.memoryBytes)) + " of memory"};
    case ExitReason::TooMuchOutput:
        return {.kind = FindingKind::ResourceLimit,
                .message = "the program printed more than the limit of " +
                           bytesText(static_cast<double>(limits.outputBytes)) + " in one case"};
    case ExitReason::TooManyProcesses:
        return {.kind = FindingKind::ResourceLimit,
                .message = "the program started too many processes"};
    case ExitReason::TooMuchDisk:
        return {.kind = FindingKind::ResourceLimit,
                .message = "the program wrote too many or too large files"};
    case ExitReason::Exited:
        return {.kind = FindingKind::Crash,
                .message = fmt::format("the program exited with status {} before solve() returned",
                                       exit.outcome.code),
                .advice = "Return from solve() instead of calling exit()."};
    case ExitReason::Signaled:
        break;
    }
    return crashFinding(build, exit);
}

Finding exceptionFinding(const std::string& what) {
    const bool memory = what == "std::bad_alloc" || what.starts_with("cannot allocate");
    return {.kind = memory ? FindingKind::ResourceLimit : FindingKind::Crash,
            .message = "solve() threw an exception: " + firstBytes(what, 500)};
}

} // namespace

bool Assessment::has(FindingKind kind) const {
    return std::ranges::count(findings, kind, &Finding::kind) > 0;
}

std::vector<Finding> findingsOf(const Build& build, const protocol::Fault& fault) {
    if (fault.finding.kind == FindingKind::CompileError) {
        return compileFindings(fault.finding.detail, "kernel.cl", build.submission());
    }
    Finding finding = fault.finding;
    if (const std::optional<SourceLocation> place = build.locate(fault.stack, true)) {
        finding.places.push_back(*place);
    }
    for (const protocol::RelatedCall& related : fault.relatedCalls) {
        if (std::optional<SourceLocation> place = build.locate(related.stack, true)) {
            place->note = related.note;
            finding.places.push_back(*place);
        }
    }
    return {finding};
}

Assessment assess(const Build& build, const Limits& limits, const Instance& instance,
                  const Run& run, Coverage coverage) {
    Assessment result;
    if (run.exit) {
        result.findings = {exitFinding(build, limits, *run.exit)};
    } else if (run.report.exception) {
        result.findings = {exceptionFinding(*run.report.exception)};
    } else {
        Comparison comparison = compare(instance, run.report.arrays, run.arrays, coverage);
        result.findings = std::move(comparison.findings);
        result.pattern = std::move(comparison.pattern);
    }
    // A failed call explains what came after it. An exception is about the last one; unchecked
    // calls pile up behind the first.
    if (!run.faults.empty()) {
        const std::vector<Finding> cause =
            findingsOf(build, run.report.explained ? run.faults.back() : run.faults.front());
        if (result.findings.empty()) {
            result.warnings = cause;
        } else if (run.exit && cause[0].kind != FindingKind::CompileError &&
                   cause[0].kind != FindingKind::HostAccess) {
            result.findings.insert(result.findings.begin(), cause.begin(), cause.end());
        } else {
            result = {.findings = cause};
        }
    }
    for (Finding& finding : result.findings) {
        finding.caseName = finding.kind != FindingKind::CompileError ? instance.name() : "";
    }
    return result;
}

} // namespace gpulab
