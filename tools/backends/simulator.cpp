#include "backends/simulator.h"

#include "backends/assess.h"
#include "backends/left_out.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

namespace gpulab {
namespace {

using protocol::Reads;

/// About one second of the engine's time, and four.
constexpr std::uint64_t stepsPerGroup = 400'000'000, stepsPerCase = 2'000'000'000;

/// The first group of each launch and its last.
constexpr LaunchPolicy sampling{.sampleGroups = 2, .stepsInAll = 25'000'000};

/// The model may take about a second for one launch, and three for all. The groups that really run
/// only supply data for later launches to follow.
constexpr LaunchPolicy predicting{.sampleGroups = 4,
                                  .checks = false,
                                  .stepsInAll = 5'000'000,
                                  .stepsPerPrediction = 400'000'000,
                                  .stepsOfPredictions = 1'200'000'000};

/// About a second of recording, so that an endless loop is not slowed down for long.
constexpr std::uint64_t tracedLegsPerCase = 4'000'000;

/// Of the job's bytes, which a kernel that fuses several steps need not all move.
constexpr double leastShareOfBytes = 1.0 / 16;

/// The step limits end a kernel. This only ends host code that hangs.
Seconds hostTimeout(const JudgeContext& context) {
    return std::max(limitsOf(context.run, context.exercise.rubric).time * 10, Seconds(120));
}

void nameCase(const Instance& instance, Analysis& analysis) {
    for (std::vector<Finding>* list : {&analysis.findings, &analysis.warnings}) {
        for (Finding& finding : *list) {
            finding.caseName = instance.name();
        }
    }
}

/// The problem's array that a kernel's parameter stands for: the one of that name and size, or else
/// any of that size, if those are all alike. Null if there is none.
const detail::ArrayInfo* arrayFor(const TracedArray& traced, const Instance& instance) {
    const detail::ArrayInfo* found = nullptr;
    bool areAlike = true;
    for (const JobArray& array : instance.arrays()) {
        const detail::ArrayInfo& info = array.info;
        if (info.bytes() == traced.bytes && info.name == traced.name) {
            return &info;
        }
        if (info.bytes() == traced.bytes) {
            areAlike &=
                found == nullptr || (found->shape == info.shape && found->type == info.type);
            found = &info;
        }
    }
    return areAlike ? found : nullptr;
}

bool breaksALaunchRule(const Finding& finding) {
    return finding.kind == FindingKind::BadLaunch || finding.kind == FindingKind::ApiMisuse;
}

std::optional<std::string> tooFewOperations(const Instance& instance,
                                            const std::optional<Profile>& profile) {
    if (!profile || instance.work().integer) {
        return std::nullopt;
    }
    // A quarter leaves room for algorithms that save operations.
    const std::uint64_t done = profile->total().floatOperations;
    if (static_cast<double>(done) >= instance.work().operations / 4) {
        return std::nullopt;
    }
    return fmt::format("the result is not made on the device: the kernels do {} floating-point "
                       "operations, and the job needs {}",
                       done, instance.work().operations);
}

/// Why the kernels of a case did not all run to their end, if a limit or the engine is the cause.
std::optional<std::string> whyCutShort(const Instance& instance, const Simulation& seen) {
    if (seen.stoppedAt) {
        return fmt::format("case {} takes more steps than the engine allows, in the loop at {}:{}. "
                           "Do less work on small cases.",
                           instance.name(), seen.stoppedAt->file, seen.stoppedAt->line);
    }
    if (!seen.failure.empty()) {
        return fmt::format("the engine gave up on case {}: {}. Ask your instructor to review this.",
                           instance.name(), seen.failure);
    }
    return std::nullopt;
}

std::string whyUnfinished(const Instance& instance, const Simulation& seen, const char* when) {
    return whyCutShort(instance, seen)
        .value_or(fmt::format("case {} goes wrong when {}. Ask your instructor to review this.",
                              instance.name(), when));
}

std::string adviceOnLostUpdate(const char* others) {
    return fmt::format("Each atomic is indivisible, but a read and a later atomic together are "
                       "not, nor are two atomics. On a GPU {} run in between. Make the update one "
                       "atomic, or repeat atomic_cmpxchg until it returns the value that you "
                       "expected.",
                       others);
}

} // namespace

std::vector<SourceLocation> linesWithAtomics(const Profile& profile, bool alsoLocal) {
    std::vector<SourceLocation> atomics;
    for (const LineCounts& line : profile.lines) {
        if ((line.counts.globalAtomics > 0 || (alsoLocal && line.counts.localAtomics > 0)) &&
            atomics.size() < 3) {
            atomics.push_back({line.file, line.line});
        }
    }
    return atomics;
}

bool Simulator::EngineRun::isComplete() const {
    const Simulation& kernels = seen.simulation;
    return run.finished() && !kernels.incomplete && !kernels.stoppedAt && kernels.failure.empty();
}

bool Simulator::EngineRun::isRight(const Instance& instance) const {
    return isComplete() &&
           compare(instance, run.report.arrays, run.arrays, Coverage::Whole).findings.empty();
}

Simulator::Simulator(const JudgeContext& context, protocol::control::Setup setup,
                     std::unique_ptr<EngineProcess> engine)
    : context_(context), setup_(std::move(setup)), engine_(std::move(engine)) {}

void Simulator::stopWorker() {
    worker_.reset();
    engine_.reset();
}

bool Simulator::ensureWorker() {
    if (worker_ || startFailure_) {
        return worker_ != nullptr;
    }
    WorkerOptions options{.limits = limitsOf(context_.run, context_.exercise.rubric),
                          .setup = {.onEngine = true},
                          .onRealDevice = false};
    options.limits.time = hostTimeout(context_);
    options.wrap = [this](Command& command, const fs::path&) {
        engine_->serve(command);
        command.environment["MALLOC_PERTURB_"] = "165"; // So that freed host memory shows.
    };
    try {
        if (!engine_) {
            engine_ = std::make_unique<EngineProcess>(
                context_.kit, context_.run, setup_, context_.build.submission(), context_.exercise);
        }
        engine_->awaitReady();
        worker_ =
            std::make_unique<WorkerProcess>(context_.kit, context_.run, context_.build, options);
        engine_->closeProgramEnd();
    } catch (const RefusedProgram& refusal) {
        startFailure_ = leftOutIn(refusal.what()).value_or(refusal.what());
        engine_.reset();
    } catch (const MachineError& error) {
        startFailure_ = std::string("the engine does not start: ") + error.what();
        engine_.reset();
    }
    return worker_ != nullptr;
}

Simulator::EngineRun Simulator::runCase(const Instance& instance,
                                        protocol::control::CaseOptions options,
                                        const protocol::Options& workerOptions) {
    if (options.policy.stepsInAll == 0) {
        options.policy.stepsPerGroup = stepsPerGroup;
        options.policy.stepsInAll = stepsPerCase;
    }
    EngineRun outcome;
    bool open = false;
    const auto begin = [&] {
        engine_->beginCase(options);
        open = true;
    };
    const auto end = [&] {
        outcome.seen = engine_->endCase(hostTimeout(context_));
        open = false;
    };
    try {
        outcome.run = worker_->run(instance, workerOptions, {begin, end});
    } catch (const MachineError& error) { // The engine could not take the case's arrays.
        stopWorker();
        return {{.report = {.exception = error.what()}},
                {.simulation = {.failure = error.what(), .incomplete = true}}};
    }
    if (open) { // The worker has died in the case. What the engine saw until then still counts.
        end();
    }
    if (!engine_->alive()) {
        stopWorker();
    }
    return outcome;
}

std::vector<protocol::KernelUse> Simulator::launchesFor(const Sizes& sizes) {
    if (!ensureWorker()) {
        return {};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    return runCase(instance, {.skipKernels = true}, {.discardOutputs = true}).seen.kernels;
}

Simulator::CaseResult Simulator::simulate(const Sizes& sizes, const CaseOptions& options) {
    if (!ensureWorker()) {
        return {{.skipReason = startFailure_}};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    LaunchPolicy policy = traced({.count = options.count});
    if (options.count && context_.exercise.rubric.budgets.maxReloaded) {
        policy.stepsPerPrediction = predicting.stepsPerPrediction;
        policy.stepsOfPredictions = predicting.stepsOfPredictions;
    }
    const EngineRun outcome = runCase(
        instance,
        {.policy = policy, .readsAreOutput = context_.problem.arraysOnHost, .reads = Reads::Late});

    Analysis analysis = options.findFaults ? findFaults(instance, sizes, outcome) : Analysis();
    analysis.cases = 1;
    analysis.kernels = kernelsOf(outcome.seen.kernels);
    analysis.traces = tracesOf(instance, outcome);
    nameCase(instance, analysis);
    if (options.count && outcome.isComplete()) {
        analysis.profile = described(outcome.seen.simulation.profile, instance);
        analysis.profile->reloadedShare = outcome.seen.simulation.sampledProfile.reloadedShare;
    }
    std::optional<std::string> message = tooFewOperations(instance, analysis.profile);
    const bool right = outcome.isRight(instance);
    if (!message && right && options.findHostWork) {
        message = findHostWork(instance, outcome);
    }
    if (message) {
        (right ? analysis.hostComputed : analysis.idleKernels) =
            Finding{.kind = FindingKind::HostComputed,
                    .message = std::move(*message),
                    .places = {{"host.cpp", 0}},
                    .caseName = instance.name()};
    }
    return {std::move(analysis), outcome.seen.simulation.barrierLoopRanOnce};
}

Profile Simulator::described(Profile profile, const Instance& instance) const {
    profile.model = setup_.gpu.model;
    profile.language = context_.exercise.language();
    profile.caseName = instance.name();
    profile.operations = instance.work().operations;
    profile.bytes = instance.work().bytes;
    return profile;
}

/// Only cases with the fixed seed may be traced, since students see the values.
LaunchPolicy Simulator::traced(LaunchPolicy policy) const {
    policy.trace = {context_.run.traceWeight, tracedLegsPerCase};
    return policy;
}

std::vector<GroupTrace> Simulator::tracesOf(const Instance& instance,
                                            const EngineRun& outcome) const {
    std::vector<GroupTrace> traces = outcome.seen.simulation.traces;
    for (GroupTrace& trace : traces) {
        trace.model = setup_.gpu.model;
        trace.caseName = instance.name();
        for (TracedArray& array : trace.arrays) {
            const bool isBuffer = array.shape.empty() && array.space != MemorySpace::Local;
            if (const detail::ArrayInfo* info = isBuffer ? arrayFor(array, instance) : nullptr) {
                array.shape.assign(info->shape.begin(), info->shape.end());
                array.holdsFloats = info->type == detail::ElementType::Float;
            }
        }
    }
    return traces;
}

Simulator::EngineRun Simulator::runSampled(const Instance& instance, const LaunchPolicy& policy) {
    // Host code may wait for ever for a result that the missing groups would have made.
    worker_->setTimeLimit(limitsOf(context_.run, context_.exercise.rubric).time);
    EngineRun outcome = runCase(instance, {.policy = policy}, {.discardOutputs = true});
    if (workerHasExited()) {
        stopWorker();
    } else if (worker_) {
        worker_->setTimeLimit(hostTimeout(context_));
    }
    return outcome;
}

Simulator::Sampled Simulator::predict(const Sizes& sizes) {
    if (!ensureWorker()) {
        return {.whyNone = *startFailure_};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Sparing);
    const EngineRun outcome = runSampled(instance, predicting);
    const Simulation& seen = outcome.seen.simulation;
    Sampled sampled{.profile = described(seen.sampledProfile, instance),
                    .finished = outcome.run.finished() && seen.failure.empty()};
    sampled.profile.mostGroups = seen.mostGroups;
    const std::string prefix = "on case " + instance.name() + ", ";
    if (!sampled.finished) {
        sampled.whyNone = prefix + "the host code does not finish when only some groups run";
    } else if (!seen.whyNotAllPredicted.empty()) {
        sampled.whyNone = prefix + seen.whyNotAllPredicted;
    } else if (seen.prediction.kernels.empty()) {
        sampled.whyNone = prefix + "no kernel is launched";
    } else if (!seen.prediction.guessed &&
               (tooFewOperations(instance, sampled.profile) ||
                seen.prediction.trafficBytes < leastShareOfBytes * instance.work().bytes)) {
        sampled.whyNone = prefix + "the kernels do far less than the job needs";
    } else {
        Prediction& prediction = sampled.prediction.emplace(seen.prediction);
        prediction.caseName = instance.name();
        prediction.operations = instance.work().operations;
        prediction.bytes = instance.work().bytes;
        prediction.integerWork = instance.work().integer;
    }
    return sampled;
}

Analysis Simulator::sample(const Sizes& sizes) {
    if (!ensureWorker()) {
        return {.skipReason = startFailure_};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Sparing);
    const EngineRun outcome = runSampled(instance, traced(sampling));
    Analysis analysis = seenFaults(instance, outcome);
    analysis.traces = tracesOf(instance, outcome);
    analysis.cases = 1;
    analysis.kernels = kernelsOf(outcome.seen.kernels);
    // Once the host has read incomplete data, a call that fails may be the sampling's fault.
    if (!outcome.run.finished() && !outcome.run.faults.empty() && !outcome.seen.hostRead) {
        const Finding cause = findingsOf(context_.build, outcome.run.faults.back()).front();
        if (cause.kind == FindingKind::BadLaunch) {
            analysis.findings.push_back(cause);
            nameCase(instance, analysis);
        }
    }
    return analysis;
}

/// The engine's own findings, with the lines of host code that they name.
Analysis Simulator::seenFaults(const Instance& instance, const EngineRun& outcome) const {
    const protocol::control::CaseReport& seen = outcome.seen;
    Analysis analysis{.findings = seen.simulation.findings, .warnings = seen.simulation.warnings};
    const auto add = [&](const std::vector<protocol::Fault>& faults, std::vector<Finding>& list) {
        for (const protocol::Fault& fault : faults) {
            std::ranges::move(findingsOf(context_.build, fault), std::back_inserter(list));
        }
    };
    add(seen.unsafe, analysis.findings);
    add(seen.hostWarnings, analysis.warnings);
    nameCase(instance, analysis);
    return analysis;
}

Analysis Simulator::findFaults(const Instance& instance, const Sizes& sizes,
                               const EngineRun& outcome) {
    Analysis analysis = seenFaults(instance, outcome);
    analysis.endlessLoop = outcome.seen.simulation.stoppedAt;
    if (analysis.firstFault(context_.exercise.rubric) != nullptr) {
        return analysis;
    }
    analysis.skipReason = whyCutShort(instance, outcome.seen.simulation);
    if (analysis.skipReason) {
        return analysis;
    }
    const std::vector<Finding> wrong =
        assess(context_.build, worker_->limits(), instance, outcome.run).findings;
    if (wrong.empty()) {
        return analysis;
    }

    const Finding& first = wrong.front();
    if (breaksALaunchRule(first)) {
        analysis.findings.push_back(first);
    } else if (first.kind == FindingKind::CompileError) {
        analysis.skipReason =
            fmt::format("the engine's compiler, which takes OpenCL C 1.2, refuses {}:{}: {}",
                        first.places[0].file, first.places[0].line, first.message);
    } else if (outcome.run.exit || outcome.seen.simulation.incomplete) {
        analysis.skipReason = fmt::format("case {} does not finish on the engine: {}.",
                                          instance.name(), wrong.back().message);
    } else if (outcome.seen.lateRead && runCase(instance).isRight(instance)) {
        // It is wrong only if the read arrives late.
        std::ranges::move(findingsOf(context_.build, *outcome.seen.lateRead),
                          std::back_inserter(analysis.findings));
    } else if (outcome.seen.staleHostMemory) {
        std::ranges::move(findingsOf(context_.build, *outcome.seen.staleHostMemory),
                          std::back_inserter(analysis.findings));
    } else if (auto finding = blameAtomics(instance)) {
        analysis.findings.push_back(std::move(*finding));
    } else {
        const bool plainGpu = setup_.device.name.empty();
        analysis.wrongResult = {first, sizes,
                                plainGpu ? kernelsOf(outcome.seen.kernels) : std::set<KernelId>()};
    }
    return analysis;
}

/// For a case that was wrong with no finding: the cause, if it is right when work-items run one
/// after another, as they do on a CPU.
std::optional<Finding> Simulator::blameAtomics(const Instance& instance) {
    const auto runInTurn = [&](Schedule schedule) {
        const LaunchPolicy policy{.schedule = schedule, .interleave = false, .count = true};
        return ensureWorker() ? std::optional(runCase(instance, {policy})) : std::nullopt;
    };
    const std::optional<EngineRun> forward = runInTurn(Schedule::Forward);
    if (!forward || !forward->isRight(instance)) {
        return std::nullopt;
    }
    Finding finding{.places = linesWithAtomics(forward->seen.simulation.profile),
                    .caseName = instance.name()};
    if (finding.places.empty()) {
        return std::nullopt;
    }
    if (const auto backward = runInTurn(Schedule::Backward);
        backward && !backward->isRight(instance)) {
        finding.kind = FindingKind::OrderDependence;
        finding.message = "the result is right if the work-items run from the first to the last, "
                          "and wrong if they run the other way";
    } else {
        finding.kind = FindingKind::DataRace;
        finding.message = "an update is lost: the result is right if work-items run one after "
                          "another, and wrong if others get in between one work-item's steps";
        finding.advice = adviceOnLostUpdate("the other lanes of the warp");
    }
    return finding;
}

/// If the result changes when the host is shown other data than the device holds, it came from the
/// host. Returns the finding's message.
std::optional<std::string> Simulator::findHostWork(const Instance& instance,
                                                   const EngineRun& plain) {
    const bool onHost = context_.problem.arraysOnHost;
    const bool excused = !onHost && (!plain.seen.hostRead || context_.problem.hostMayFinish);
    if (excused || !ensureWorker()) {
        return std::nullopt;
    }
    const Run run = runCase(instance, {.reads = Reads::Scrambled, .scramblesShared = onHost}).run;
    if (run.exit) {
        stopWorker();
    }
    if (onHost && run.arrays == plain.run.arrays) {
        return "the result is not made on the device: it does not depend on what the host reads "
               "back";
    }
    // Host code that only checks the result may object to what it is shown.
    if (!onHost &&
        (run.finished() ? run.arrays != plain.run.arrays : plain.seen.hostWroteAfterRead)) {
        return "the result passes through the host: host.cpp reads data back from the device, and "
               "the output depends on it";
    }
    return std::nullopt;
}

Analysis Simulator::runBackward(const Sizes& sizes) {
    if (!ensureWorker()) {
        return {.skipReason = startFailure_};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    const EngineRun outcome = runCase(instance, {traced({.schedule = Schedule::Backward})});
    Analysis analysis = seenFaults(instance, outcome);
    analysis.traces = tracesOf(instance, outcome);
    if (analysis.firstFault(context_.exercise.rubric) != nullptr || outcome.isRight(instance)) {
        return analysis;
    }
    if (auto finding = outcome.isComplete() ? blameAtomics(instance) : std::nullopt) {
        analysis.findings.push_back(std::move(*finding));
    } else {
        analysis.skipReason = whyUnfinished(instance, outcome.seen.simulation,
                                            "the work-items run from the last to the first");
    }
    return analysis;
}

Analysis Simulator::runInPairs(const Sizes& sizes, std::vector<SourceLocation> atomics) {
    if (!ensureWorker()) {
        return {.skipReason = startFailure_};
    }
    const Instance instance(context_.problem, sizes, fixedSeed, Draw::Reals);
    const EngineRun outcome = runCase(instance, {.policy = {.pairGroups = true}});
    if (outcome.isRight(instance)) {
        return {};
    }
    if (!outcome.isComplete()) {
        return {.skipReason = whyUnfinished(instance, outcome.seen.simulation,
                                            "two groups run at the same time")};
    }
    return {.findings = {{.kind = FindingKind::DataRace,
                          .message = "an update is lost: the result is right if groups run one "
                                     "after another, and wrong if two run at the same time",
                          .places = std::move(atomics),
                          .advice = adviceOnLostUpdate("other groups"),
                          .caseName = instance.name()}}};
}

bool Simulator::isRightAndClean(const Instance& instance, bool inTime) {
    if (!ensureWorker()) {
        return false;
    }
    worker_->setTimeLimit(inTime ? limitsOf(context_.run, context_.exercise.rubric).time
                                 : hostTimeout(context_));
    const EngineRun outcome = runCase(instance, {.reads = Reads::Late});
    return outcome.isRight(instance) &&
           seenFaults(instance, outcome).firstFault(context_.exercise.rubric) == nullptr;
}

} // namespace gpulab
