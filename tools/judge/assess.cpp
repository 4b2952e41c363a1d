#include "judge/assess.h"

#include "judge/diagnostics.h"
#include "result/units.h"

#include <fmt/core.h>

#include <csignal>

#include <gpulab/detail/errors.h>

namespace gpulab {
namespace {

using detail::Ending;

Finding crashFinding(const Build& build, const Death& death) {
    const int signal = death.outcome.code;
    const bool memory = signal == SIGSEGV || signal == SIGBUS;
    const char* what = memory ? "a bad memory access" : strsignal(signal);
    if (signal == SIGKILL) {
        throw detail::MachineError("the program was killed from outside, most likely because the "
                                   "machine ran out of memory. Free some, and check again.");
    }
    if (signal == SIGXFSZ) {
        return {.kind = Kind::ResourceLimit,
                .message = "the program wrote a file that is too large"};
    }
    if (const auto place =
            death.onHostThread && !death.building ? build.locate(death.stack) : std::nullopt) {
        return {.kind = Kind::Crash,
                .message = fmt::format("the host code crashed: {} (signal {})", what, signal),
                .places = {*place},
                .advice = death.kernel.empty()
                              ? ""
                              : "If that line looks innocent: on a CPU, a kernel that overruns a "
                                "buffer damages the host's memory too, and the safety stage names "
                                "it. Otherwise step through the case in gdb, with the CMake build "
                                "in the exercise's folder."};
    }
    if (death.building) {
        return {.kind = Kind::Crash,
                .message =
                    fmt::format("the driver's compiler crashed: {} (signal {})", what, signal),
                .advice = "That is a fault of the driver. Simplify what you last changed, or try "
                          "another device."};
    }
    return {.kind = Kind::Crash,
            .message = fmt::format(
                "the program crashed{}: {} (signal {})",
                death.kernel.empty() ? "" : " after launching kernel '" + death.kernel + "'", what,
                signal),
            .advice = death.kernel.empty()
                          ? ""
                          : "On a CPU a kernel is part of the program, and an index far out of "
                            "range brings it down. The safety stage names the line."};
}

Finding deathFinding(const Build& build, const detail::Limits& limits, const Death& death) {
    if (death.garbled) {
        return {.kind = Kind::Crash,
                .message =
                    "the program wrote to the judge's channel, or overwrote the kit's memory"};
    }
    switch (death.outcome.ending) {
    case Ending::OutOfTime:
        return {.kind = Kind::Timeout,
                .message = fmt::format(
                    "the case did not finish within the limit of {:g} s; {}", limits.time.count(),
                    death.building ? "the kernel compiler was still at work"
                    : death.kernel.empty()
                        ? "the host code had launched no kernel yet"
                        : "the last kernel launched was '" + death.kernel + "'")};
    case Ending::OutOfMemory:
        return {.kind = Kind::ResourceLimit,
                .message = "the program used more than the limit of " +
                           bytesText(static_cast<double>(limits.memoryBytes)) + " of memory"};
    case Ending::TooMuchOutput:
        return {.kind = Kind::ResourceLimit,
                .message = "the program printed more than the limit of " +
                           bytesText(static_cast<double>(limits.outputBytes)) + " in one case"};
    case Ending::TooManyProcesses:
        return {.kind = Kind::ResourceLimit, .message = "the program started too many processes"};
    case Ending::TooMuchDisk:
        return {.kind = Kind::ResourceLimit,
                .message = "the program wrote too many or too large files"};
    case Ending::Exited:
        return {.kind = Kind::Crash,
                .message = fmt::format("the program exited with status {} before solve() returned",
                                       death.outcome.code),
                .advice = "Return from solve() instead of calling exit()."};
    case Ending::Signaled:
        break;
    }
    return crashFinding(build, death);
}

Finding exceptionFinding(const std::string& what) {
    const bool memory = what == "std::bad_alloc" || what.starts_with("cannot allocate");
    return {.kind = memory ? Kind::ResourceLimit : Kind::Crash,
            .message = "solve() threw an exception: " + what.substr(0, 500)};
}

} // namespace

bool Assessment::has(Kind kind) const {
    return std::ranges::count(findings, kind, &Finding::kind) > 0;
}

std::vector<Finding> findingsOf(const Build& build, const protocol::Fault& fault) {
    if (fault.finding.kind == Kind::CompileError) {
        return compileFindings(fault.finding.detail, "kernel.cl", build.submission());
    }
    Finding finding = fault.finding;
    if (const std::optional<Place> place = build.locate(fault.stack)) {
        finding.places.push_back(*place);
    }
    for (const protocol::Mention& mention : fault.mentions) {
        if (std::optional<Place> place = build.locate(mention.stack)) {
            place->note = mention.note;
            finding.places.push_back(*place);
        }
    }
    return {finding};
}

Assessment assess(const Build& build, const detail::Limits& limits, const Instance& instance,
                  const Run& run, Coverage coverage) {
    Assessment result;
    if (run.death) {
        result.findings = {deathFinding(build, limits, *run.death)};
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
        } else if (run.death && cause[0].kind != Kind::CompileError) {
            result.findings.insert(result.findings.begin(), cause.begin(), cause.end());
        } else {
            result = {.findings = cause};
        }
    }
    for (Finding& finding : result.findings) {
        finding.caseName = finding.kind != Kind::CompileError ? instance.name() : "";
    }
    return result;
}

} // namespace gpulab
