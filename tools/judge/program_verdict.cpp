#include "judge/program_verdict.h"

#include "backends/diagnostics.h"
#include "result/vocabulary.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

namespace gpulab {
namespace {

void addFindingsOf(const std::vector<protocol::Fault>& faults, const Submission& sources,
                   std::vector<Finding>& findings) {
    for (const protocol::Fault& fault : faults) {
        if (fault.finding.kind == FindingKind::CompileError) {
            Finding error = compileFindings(fault.finding.detail, "the kernel", sources).back();
            error.advice = "The engine's compiler takes OpenCL C 1.2. Mend the first error: later "
                           "ones often follow from it.";
            findings.push_back(std::move(error));
        } else {
            findings.push_back(fault.finding);
        }
    }
}

void describeEnd(const ProgramEvidence& evidence, ProgramReport& report) {
    const ProcessResult& outcome = evidence.outcome;
    if (outcome.exitReason == ExitReason::Exited) {
        report.programStatus = outcome.code;
        if (outcome.code != 0) {
            report.notes.push_back(fmt::format("The program ended with status {}.", outcome.code));
        }
        return;
    }
    report.programStatus = 128 + outcome.code;
    const std::string signal = fmt::format("{} (signal {})", strsignal(outcome.code), outcome.code);
    if (wasStopped(outcome)) {
        report.gaps.push_back("The program was stopped before its end: " + signal + ".");
    } else if (std::ranges::count(report.findings, FindingKind::HostAccess, &Finding::kind) > 0) {
        report.notes.emplace_back("The program crashed at that access, as it would with a GPU.");
    } else if (report.sampled) {
        report.gaps.push_back("The program crashed: " + signal +
                              ". Incomplete outputs may be the cause, so try it without --sample.");
    } else {
        report.findings.push_back(
            {.kind = FindingKind::Crash,
             .message = "the program crashed: " + signal,
             .advice = !report.findings.empty() ? "This may follow from the findings above."
                       : evidence.language == Language::Cuda
                           ? "Kernels run in the engine, apart from the program, so this is a "
                             "fault of the host code."
                           : "Kernels run in the engine, apart from the program, so this is a "
                             "fault of the host code. A debugger shows the line: `gpulab run gdb "
                             "-- --args PROGRAM`."});
    }
}

void describeCoverage(const ProgramEvidence& evidence, ProgramReport& report) {
    const Simulation& kernels = evidence.seen.simulation;
    if (kernels.stoppedAt) {
        report.gaps.push_back(fmt::format(
            "A group took more steps than the engine allows, in the loop at {}:{}, and its launch "
            "was stopped. Most likely that loop does not end.",
            kernels.stoppedAt->file, kernels.stoppedAt->line));
    }
    if (!kernels.failure.empty()) {
        report.gaps.push_back("The engine gave up: " + kernels.failure + ".");
    } else if (evidence.seen.programs == 0 && evidence.language == Language::OpenCl) {
        report.gaps.emplace_back(
            "The program did not open OpenCL, so nothing was checked. It must use the system's "
            "loader, libOpenCL.so, and pass its environment on to programs that it starts. For "
            "CUDA, "
            "name the .cu files instead of what nvcc has made of them.");
    } else if (evidence.seen.launches.empty()) {
        report.notes.emplace_back("The program launched no kernel.");
    }
    if (!kernels.whyNotAllPredicted.empty()) {
        report.notes.push_back("Some launches have no prediction, and their event times mean "
                               "nothing: " +
                               kernels.whyNotAllPredicted + ".");
    }
    if (report.sampled) {
        std::uint64_t groups = 0;
        std::uint64_t groupsRun = 0;
        for (const ProgramLaunch& launch : report.launches) {
            groups += launch.grid.groups.volume();
            groupsRun += launch.groupsRun;
        }
        report.notes.push_back(fmt::format(
            "With --sample, {} of the {} groups ran. The program's outputs are incomplete, and the "
            "findings and counts are those of the groups that ran.",
            groupsRun, groups));
    }
}

} // namespace

bool wasStopped(const ProcessResult& outcome) {
    return outcome.exitReason != ExitReason::Exited &&
           std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS},
                              outcome.code) == 0;
}

ProgramReport decideProgram(const ProgramEvidence& evidence) {
    const protocol::control::CaseReport& seen = evidence.seen;
    ProgramReport report{.findings = seen.simulation.findings,
                         .warnings = seen.simulation.warnings,
                         .profile = seen.simulation.profile,
                         .prediction = seen.simulation.prediction};
    report.profile.model = evidence.model;
    report.profile.language = evidence.language;
    for (const protocol::control::LaunchRecord& launch : seen.launches) {
        report.launches.push_back({launch.kernel, launch.grid, launch.groupsRun, launch.predicted});
        report.sampled |= evidence.sampled && launch.groupsRun < launch.grid.groups.volume();
    }
    Submission sources;
    for (const protocol::control::SourceText& source : seen.sources) {
        sources.files[source.file] = source.text;
    }
    addFindingsOf(seen.unsafe, sources, report.findings);
    addFindingsOf(seen.hostWarnings, sources, report.warnings);
    // A program may try a call to see whether it works. One that is given incomplete outputs may
    // fail for that alone.
    const bool failed = !evidence.outcome.succeeded() && !wasStopped(evidence.outcome);
    addFindingsOf(seen.failedCalls, sources,
                  failed && !report.sampled ? report.findings : report.warnings);
    describeEnd(evidence, report);
    describeCoverage(evidence, report);
    reword(evidence.language, report.findings);
    reword(evidence.language, report.warnings);
    for (auto* sentences : {&report.gaps, &report.notes}) {
        for (std::string& sentence : *sentences) {
            sentence = inWordsOf(evidence.language, sentence);
        }
    }
    return report;
}

} // namespace gpulab
