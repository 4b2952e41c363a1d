#include "judge/program_run.h"

#include "backends/cuda_build.h"
#include "backends/diagnostics.h"
#include "backends/engine_process.h"
#include "backends/left_out.h"
#include "backends/program_build.h"
#include "judge/program_verdict.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <csignal>

namespace gpulab {
namespace {

/// About a minute for one group: only a loop that does not end takes that long.
constexpr std::uint64_t programStepsPerGroup = 20'000'000'000;
constexpr std::uint64_t programStepsPerPrediction = 4'000'000'000;
constexpr std::uint32_t programSampleGroups = 8;

constexpr Seconds forEver{1e8};

/// While it lives, Ctrl-C ends the foreground program and not the kit, as with `time`.
class CtrlCGoesToProgram {
public:
    CtrlCGoesToProgram() : before_(std::signal(SIGINT, [](int) {})) {}
    CtrlCGoesToProgram(const CtrlCGoesToProgram&) = delete;
    CtrlCGoesToProgram& operator=(const CtrlCGoesToProgram&) = delete;
    ~CtrlCGoesToProgram() { std::signal(SIGINT, before_); }

private:
    void (*before_)(int);
};

/// Returns the executable that `files` name, or an empty path if they are all sources.
fs::path executableAmong(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
        if (isProgramSource(file) && !fs::is_regular_file(file)) {
            throw UsageError("there is no file " + file.string());
        }
    }
    const auto other = std::ranges::find_if_not(files, isProgramSource);
    if (other == files.end()) {
        return {};
    }
    if (files.size() > 1) {
        throw UsageError(fmt::format("name one executable, or only files that end in .c, .cpp or "
                                     ".cu. A program's own arguments "
                                     "follow `--`, as in `gpulab run {} -- {}`.",
                                     files[0].string(), files[1].string()));
    }
    for (const fs::path& candidate : {*other, "." / *other}) {
        if (fs::path program = findProgram(candidate); !program.empty()) {
            return program;
        }
    }
    if (!fs::exists(*other)) {
        throw UsageError("there is no program " + other->string() + ", here or on the PATH");
    }
    throw UsageError(
        other->string() +
        " is neither an executable nor a file that ends in .c, .cpp or .cu. Name the host "
        "program, which builds and launches the kernels.");
}

ProgramReport compileFailure(const std::vector<fs::path>& files, Language language,
                             const ProcessResult& compiler) {
    if (const auto sentence = leftOutIn(compiler.output)) {
        return {.gaps = {*sentence}};
    }
    Submission sources;
    for (const fs::path& file : files) {
        sources.files[file] = decodeText(readFile(file));
    }
    ProgramReport report{.findings = compileFindings(compiler.output, files.front(), sources)};
    for (Finding& finding : report.findings) {
        if (finding.message.starts_with("'__global__'")) {
            finding.advice = "A file with CUDA's kernels must have a name that ends in .cu.";
        } else if (finding.message.starts_with("'args.h'")) {
            finding.advice =
                "An exercise's answer is no whole program. Run `gpulab check` in its folder.";
        } else if (language == Language::OpenCl) {
            finding.advice = "Mend the first error, and run it again. A program that needs "
                             "libraries of its own is built by you: then name the executable.";
        } else if (!finding.advice.starts_with("Since Volta")) {
            finding.advice = "Mend the first error, and run it again. Name all of the program's "
                             "files, and the folders of its headers with -I.";
        }
        for (SourceLocation& place : finding.places) {
            place.source = sources.line(place.file, place.line);
        }
    }
    return report;
}

protocol::control::Setup setupFor(const std::optional<Gpu>& gpu, Language language) {
    protocol::control::Setup setup = setupAs(gpu.value_or(usualGpu()));
    if (language == Language::Cuda) {
        requireCuda(setup.gpu);
    }
    if (gpu) {
        setup.device.name = gpu->name;
    }
    return setup;
}

/// Makes the line of the call a place of each fault's finding.
void locateFaults(const fs::path& program, std::vector<protocol::Fault>& faults) {
    for (protocol::Fault& fault : faults) {
        if (const auto place = locateInProgram(program, fault.stack)) {
            fault.finding.places.push_back(*place);
        }
        for (const protocol::RelatedCall& related : fault.relatedCalls) {
            if (auto place = locateInProgram(program, related.stack)) {
                place->note = related.note;
                fault.finding.places.push_back(*place);
            }
        }
    }
}

/// Empty unless `file` could be a source file.
std::string sourceOnDisk(const fs::path& file) {
    std::error_code absent;
    try {
        return fs::is_regular_file(file, absent) && fs::file_size(file, absent) <= maxSourceBytes
                   ? decodeText(readFile(file))
                   : "";
    } catch (const MachineError&) {
        return "";
    }
}

/// Fills in the report's sources, and the lines that its findings quote.
void attachSources(const std::vector<protocol::control::SourceText>& built, ProgramReport& report) {
    Submission sources;
    for (const protocol::control::SourceText& source : built) {
        sources.files[source.file] = decodeText(source.text);
    }
    const auto load = [&](const std::string& file) {
        if (!sources.files.contains(file)) { // Host code, or a header.
            sources.files[file] = sourceOnDisk(file);
        }
    };
    for (std::vector<Finding>* list : {&report.findings, &report.warnings}) {
        for (Finding& finding : *list) {
            for (SourceLocation& place : finding.places) {
                load(place.file);
                place.source = sources.line(place.file, place.line);
            }
        }
    }
    for (const LineCounts& line : report.profile.lines) {
        load(line.file);
        report.sources.try_emplace(line.file, sources.files[line.file]);
    }
}

} // namespace

ProgramReport runProgram(const Kit& kit, const RunOptions& run, const ProgramOptions& options) {
    fs::path program = executableAmong(options.files);
    if (!program.empty() && !options.compilerFlags.empty()) {
        throw UsageError("-I and -D are for source files, and " + program.string() +
                         " is compiled already");
    }
    const Language language = program.empty() ? languageOfProgram(options.files) : Language::OpenCl;
    protocol::control::Setup setup = setupFor(options.gpu, language);
    if (const auto problem = engineProblem(kit)) {
        throw MachineError(*problem);
    }
    if (program.empty()) {
        run.progress("compiling");
        CompiledProgram compiled =
            compileProgram(kit, options.files, language, options.compilerFlags, run.stop);
        if (compiled.program.product.empty()) {
            return compileFailure(options.files, language, compiled.program.outcome);
        }
        program = compiled.program.product;
        setup.cudaUnits = std::move(compiled.cudaUnits);
    }
    EngineProcess engine(kit, run, setup);
    try {
        engine.awaitReady();
    } catch (const RefusedProgram& refusal) {
        return compileFailure(options.files, language, {.output = refusal.what()});
    }
    const LaunchPolicy checking{.count = true,
                                .sampleGroups = options.sample ? programSampleGroups : 0,
                                .stepsPerGroup = programStepsPerGroup,
                                .stepsPerPrediction = programStepsPerPrediction,
                                .trace = {run.traceWeight}};
    const LaunchPolicy predicting{.sampleGroups = 1,
                                  .checks = false,
                                  .stepsInAll = 1,
                                  .stepsPerPrediction = programStepsPerPrediction};
    engine.beginCase({.policy = options.onlyPredicts ? predicting : checking,
                      .readsAreOutput = true,
                      .reads = protocol::Reads::Late});

    Command command{.arguments = {program},
                    .limits = {.time = forEver, .memoryBytes = SIZE_MAX},
                    .stop = run.stop,
                    .foreground = true};
    command.arguments.insert(command.arguments.end(), options.arguments.begin(),
                             options.arguments.end());
    engine.serve(command);
    run.progress("");
    ProgramEvidence evidence{
        .model = setup.gpu.model, .language = language, .sampled = options.sample};
    {
        const CtrlCGoesToProgram guard;
        evidence.outcome = runCommand(command);
    }
    // Whoever stops a program does not want to wait for the rest of its kernel.
    evidence.seen = engine.endCase(wasStopped(evidence.outcome) ? Seconds(3) : forEver);
    for (auto* faults :
         {&evidence.seen.unsafe, &evidence.seen.hostWarnings, &evidence.seen.failedCalls}) {
        locateFaults(program, *faults);
    }
    ProgramReport report = decideProgram(evidence);
    attachSources(evidence.seen.sources, report);
    report.trace = chooseTrace(evidence.seen.simulation.traces, report.findings);
    if (report.trace) {
        report.trace->model = setup.gpu.model;
    }
    return report;
}

} // namespace gpulab
