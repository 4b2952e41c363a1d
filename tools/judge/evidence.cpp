#include "judge/evidence.h"

#include "backends/backend.h"
#include "backends/diagnostics.h"
#include "backends/engine_process.h"
#include "backends/left_out.h"
#include "gpu/gpus.h"
#include "judge/roofs.h"
#include "judge/standby.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>

namespace gpulab {
namespace {

using Worker = std::unique_ptr<WorkerProcess>;

std::vector<Finding> missingFiles(const Exercise& exercise, const Submission& submission) {
    std::vector<Finding> findings;
    findings.reserve(submission.problems.size());
    for (const std::string& problem : submission.problems) {
        findings.push_back({.kind = FindingKind::CompileError,
                            .message = problem,
                            .advice = fmt::format("This exercise's files are {}.",
                                                  fmt::join(exercise.files, " and "))});
    }
    return findings;
}

/// The analysed cases follow the student's tiles, so they may have met a size that fails.
void tryWrongCaseOnDevice(const JudgeContext& context, WorkerProcess& worker, Evidence& evidence) {
    const std::optional<WrongResult>& wrong = evidence.analysis.wrongResult;
    if (wrong && evidence.publicCases.assessment.findings.empty()) {
        evidence.wrongCaseOnDevice =
            runCases(context, worker, {&wrong->sizes, 1}, fixedSeed).assessment;
    }
}

/// Whether a driver's own fault could show in this way.
bool mayBeTheDriver(const Finding& finding) {
    const FindingKind kind = finding.kind;
    return kind == FindingKind::WrongResult || kind == FindingKind::OutputNotWritten ||
           kind == FindingKind::InputModified || kind == FindingKind::OutOfBounds ||
           kind == FindingKind::Crash || kind == FindingKind::Timeout;
}

/// Gives the analysis a case that failed on the device, unless it knows of a fault already.
bool isCleanInAnalysis(const JudgeContext& context, Analyzer& analyzer, const Evidence& evidence,
                       const std::vector<Finding>& faults, const CaseId& failed) {
    const Analysis& analysis = evidence.analysis;
    if (faults.empty() || !std::ranges::all_of(faults, mayBeTheDriver) || analysis.wrongResult ||
        analysis.endlessLoop || analysis.firstFault(context.exercise.rubric) != nullptr) {
        return false;
    }
    return analyzer.isRightAndClean(
        {evidence.device}, Instance(context.problem, failed.sizes, failed.seed, failed.draw),
        faults.front().kind == FindingKind::Timeout);
}

void placeUnderRoof(const JudgeContext& context, const JudgeOptions& options,
                    const DeviceFacts& device, Measured& m) {
    RunOptions run = context.run;
    if (context.build.isForGpu()) { // Its roof is measured through its OpenCL driver.
        run.deviceSelector = device.name;
    }
    try {
        const Roof roof =
            measuredRoof(context.kit, run, options.roofs.value_or(context.kit.roofs()), device);
        const Placement placement =
            place({"This run", m.operations, m.bytes, m.seconds, m.integerWork}, roof);
        m.roofFraction = placement.fraction;
        if (!placement.note.empty()) {
            m.notes.push_back(placement.note);
        }
    } catch (const MachineError&) {
        if (!context.build.isForGpu() || context.exercise.rubric.scores(Stage::Speed)) {
            throw;
        }
        m.notes.emplace_back("There is no roof, since OpenCL does not reach this GPU.");
    }
}

Timing timeUnderRoof(const JudgeContext& context, const JudgeOptions& options,
                     const DeviceFacts& device, Worker& worker) {
    Timing timing{.machineError = backendOf(context.exercise).whyNotTimed(context.build)};
    if (timing.machineError) {
        return timing;
    }
    try {
        if (options.acquireExclusive) {
            worker.reset(); // Its threads could spin while another student is timed.
            options.acquireExclusive();
            worker = startWorker(context);
        }
        context.run.progress("timing");
        timing = timeRuns(context, *worker, options.seed);
        if (timing.measured) {
            placeUnderRoof(context, options, device, *timing.measured);
        }
    } catch (const MachineError& error) {
        timing.machineError = error.what();
    }
    return timing;
}

PrivateRun runPrivateCases(const JudgeContext& context, const JudgeOptions& options,
                           Worker& worker) {
    std::vector<Sizes> cases;
    for (const std::string& name : options.privateCases.cases) {
        cases.push_back(sizesNamed(name));
        if (cases.back().size() != context.problem.sizes.size()) {
            throw UsageError(fmt::format("{}: the case '{}' must give {}, joined by x",
                                         options.privateCases.file.string(), name,
                                         fmt::join(context.problem.sizes, ", ")));
        }
    }
    PrivateRun run{.visibility = options.privateCases.visibility};
    try {
        if (!worker || !worker->alive()) {
            worker.reset();
            worker = startWorker(context);
        }
        run.results = runCases(context, *worker, cases, options.seed);
    } catch (const MachineError& error) {
        run.machineError = error.what();
    }
    return run;
}

void runStages(const JudgeContext& context, const JudgeOptions& options, Analyzer& analyzer,
               Evidence& evidence) {
    // Timing that earns nothing, and was not asked for by itself, leaves no verdict incomplete.
    const Rubric& rubric = context.exercise.rubric;
    const bool isTimed = !backendOf(context.exercise).whyNotTimed(context.build);
    if (!isTimed && !rubric.scores(Stage::Speed) && options.stages != std::set{Stage::Speed}) {
        evidence.stages.erase(Stage::Speed);
    }
    Worker worker = options.standby ? options.standby->takeFor(context) : nullptr;
    if (!worker) {
        worker = startWorker(context);
    }
    evidence.device = backendOf(context.exercise).device(context, *worker);

    // The analysis runs beside the public cases. The first of those also builds the kernels.
    analyzer.start(context, evidence.device);
    context.run.progress("running on " + evidence.device.name);
    const std::span<const Sizes> cases = context.problem.cases;
    evidence.publicCases =
        runCases(context, *worker, evidence.wants(Stage::Correctness) ? cases : cases.first(1),
                 options.seed);
    if (evidence.publicCases.assessment.has(FindingKind::CompileError)) {
        evidence = {.stages = evidence.stages,
                    .device = evidence.device,
                    .compileErrors = evidence.publicCases.assessment.findings};
        return;
    }
    evidence.analysis = analyzer.finish(
        {evidence.device, evidence.deviceKernels(), worker->alive(),
         !evidence.wants(Stage::Correctness) || evidence.publicCases.assessment.findings.empty()});
    if (evidence.wants(Stage::Correctness)) {
        tryWrongCaseOnDevice(context, *worker, evidence);
    }

    if (evidence.wants(Stage::Speed) && evidence.deviceFaults().findings.empty() &&
        (isTimed || !rubric.scoresPrediction())) {
        analyzer.stopWorkers();
        evidence.timing = timeUnderRoof(context, options, evidence.device, worker);
    }
    if (evidence.wants(Stage::Safety)) {
        analyzer.cover({evidence.device, evidence.deviceKernels()}, evidence.analysis);
    }
    if (evidence.wants(Stage::Correctness)) {
        const CaseId& failed =
            evidence.timing ? evidence.timing->failed : evidence.publicCases.failed;
        evidence.failedCaseIsClean = isCleanInAnalysis(context, analyzer, evidence,
                                                       evidence.deviceFaults().findings, failed);
    }

    // The private cases come last, so that nothing else in the result depends on them.
    if (evidence.wants(Stage::Correctness) && evidence.deviceFaults().findings.empty() &&
        !options.privateCases.cases.empty()) {
        PrivateRun& run = evidence.privateRun.emplace(runPrivateCases(context, options, worker));
        run.failedCaseIsClean = isCleanInAnalysis(
            context, analyzer, evidence, run.results.assessment.findings, run.results.failed);
    }
}

/// Whether something asks for it that is not `technique`.
bool needsPrediction(const Rubric& rubric, const JudgeOptions& options, const Evidence& evidence) {
    return options.gpu || (evidence.wants(Stage::Speed) && rubric.scoresPrediction());
}

/// Names the GPU that is counted on, the one that earns the marks for speed, and the one to show.
AnalysisRequest requestFor(const Exercise& exercise, const JudgeOptions& options,
                           Evidence& evidence) {
    const Rubric& rubric = exercise.rubric;
    const Gpu& usual =
        exercise.language() == Language::Cuda ? usualGpu() : usualGpuOf(rubric.gpuModel);
    const Gpu& marked = rubric.speedGpu.empty() ? usual : gpuNamed(rubric.speedGpu);
    const Gpu& shown = options.gpu ? *options.gpu : marked;
    AnalysisRequest request{evidence.wants(Stage::Safety), {options.countsOnGpu ? shown : usual}};
    for (const Gpu* gpu : {evidence.wants(Stage::Speed) ? &marked : &shown, &shown}) {
        if (std::ranges::count(request.gpus, gpu->id, &Gpu::id) == 0) {
            request.gpus.push_back(*gpu);
        }
    }
    evidence.shownGpu = shown.id;
    request.predicts = options.stages.empty() || evidence.wants(Stage::Technique) ||
                       needsPrediction(rubric, options, evidence);
    request.tracedOn = options.predictsTraced ? shown.id : "";
    return request;
}

void buildAndRun(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                 const Submission& submission, const JudgeOptions& options, Evidence& evidence) {
    const Backend& backend = backendOf(exercise);
    const BuildRecipe recipe = backend.recipe(run);
    run.progress("compiling");
    const std::shared_future<Problem> problem =
        std::async(std::launch::async, [&] { return loadProblem(kit, exercise, run.stop); });
    std::optional<Build> build; // The analyzer uses both of these until it is destroyed.

    std::unique_ptr<Analyzer> analyzer;
    if (!evidence.wants(Stage::Safety) && !evidence.wants(Stage::Technique) &&
        !needsPrediction(exercise.rubric, options, evidence)) {
        analyzer = std::make_unique<Analyzer>();
    } else if (const auto reason = backend.skipReason(kit, Stage::Safety)) {
        analyzer = std::make_unique<Analyzer>(reason);
    } else {
        analyzer = backend.analyzer(kit, run, exercise, submission,
                                    requestFor(exercise, options, evidence));
    }

    build.emplace(kit, run, exercise, submission, recipe);
    const JudgeContext context{kit, run, exercise, problem.get(), *build};
    evidence.compileErrors = build->errors();
    if (!evidence.compileErrors.empty()) {
        return;
    }
    for (const auto& [name, text] : submission.files) {
        std::ranges::move(strayCharacters(name, text),
                          std::back_inserter(evidence.strayCharacters));
    }
    try {
        runStages(context, options, *analyzer, evidence);
    } catch (const RefusedProgram& refusal) {
        if (const std::optional<std::string> sentence = leftOutIn(refusal.what())) {
            throw MachineError(*sentence);
        }
        evidence.compileErrors = compileFindings(refusal.what(), cudaFile, submission);
    }
}

} // namespace

KernelCases Evidence::deviceKernels() const {
    KernelCases kernels = publicCases.kernels;
    if (timing) {
        kernels.insert(timing->kernels.begin(), timing->kernels.end());
    }
    return kernels;
}

Assessment Evidence::deviceFaults() const {
    Assessment faults = publicCases.assessment;
    if (faults.findings.empty() && !wrongCaseOnDevice.findings.empty()) {
        return wrongCaseOnDevice;
    }
    // Being right on the small cases only is not being right. Being slow on a large one is no
    // wrong answer, though.
    if (faults.findings.empty() && wants(Stage::Correctness) && timing &&
        !timing->findings.empty() && timing->findings[0].kind != FindingKind::Timeout) {
        faults.findings = timing->findings;
    }
    return faults;
}

Evidence gatherEvidence(const Kit& kit, RunOptions run, const Exercise& exercise,
                        const Submission& submission, const JudgeOptions& options) {
    Evidence evidence{.compileErrors = missingFiles(exercise, submission)};
    for (const auto& [stage, points] : exercise.rubric.points) {
        if (stage == Stage::Build || options.stages.empty() || options.stages.contains(stage)) {
            evidence.stages.insert(stage);
        }
    }
    if (!evidence.compileErrors.empty()) {
        return evidence;
    }
    if (!backendOf(exercise).usesChosenDevice()) { // So that the roof is the host's.
        run.deviceSelector = "cpu";
        run.requiredDevice.reset();
    }
    try {
        buildAndRun(kit, run, exercise, submission, options, evidence);
    } catch (const MachineError& error) {
        return {.stages = evidence.stages, .device = evidence.device, .machineError = error.what()};
    }
    return evidence;
}

} // namespace gpulab
