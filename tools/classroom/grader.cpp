#include "classroom/grader.h"

#include "backends/backend.h"
#include "backends/devices.h"
#include "backends/engine_process.h"
#include "classroom/graded_languages.h"
#include "page/details.h"
#include "problem/sha256.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/parallel.h>
#include <gpulab/jit/compile_cache.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toolchain.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace gpulab {

namespace {

std::string hashOfAll(const FileHashes& files) {
    std::string all;
    for (const auto& [name, hash] : files) {
        all += name + ' ' + hash + '\n';
    }
    return sha256(all);
}

/// Hashes the course files that a verdict depends on, and so no hints, titles or weights.
std::string rubricHash(const Exercise& exercise, const PrivateCases& secret) {
    std::map<std::string, std::string> files = readSubmission(exercise, exercise.folder).files;
    for (const auto& [name, file] : exercise.problemFiles()) {
        files["problem/" + name] = readFile(file);
    }
    files["/rubric"] = rubricText(exercise.rubric);
    files["/private"] =
        fmt::format("{} {}", nameOf(secret.visibility), fmt::join(secret.cases, " "));
    for (auto& [name, text] : files) {
        text = sha256(text);
    }
    return hashOfAll(files);
}

/// How many times slower this machine is now than the one that the time limits were set on. It
/// runs long enough for a container's CPU quota to take effect.
double measureTimeScale() {
    constexpr double usualStepsPerSecond = 5e8;
    const auto began = std::chrono::steady_clock::now();
    Seconds taken{};
    double steps = 0;
    for (volatile std::uint64_t kept = 1; taken.count() < 0.3; steps += 1e6) {
        std::uint64_t state = kept;
        for (int i = 0; i < 1'000'000; ++i) {
            state = (state ^ (state >> 7)) * 0x9E3779B97F4A7C15;
        }
        kept = state;
        taken = std::chrono::steady_clock::now() - began;
    }
    return std::clamp(usualStepsPerSecond * taken.count() / steps, 1.0, 30.0);
}

std::string hostName() {
    char host[256] = {};
    gethostname(host, sizeof host - 1);
    return host;
}

/// Any number of judges may work on a machine at once, or one may be timing. The locks are files,
/// so that they hold between Slurm's tasks too.
class TimingLock {
public:
    explicit TimingLock(const Store& store)
        : queueFile_(store.state(hostName() + ".door")),
          lockFile_(store.state(hostName() + ".room")) {
        acquire(true);
    }

    void acquireExclusive() { acquire(false); }

private:
    void acquire(bool shared) {
        held_.reset();
        // Without a queue, a stream of shared locks would starve an exclusive one.
        const FileLock queue(queueFile_);
        held_.emplace(lockFile_, shared);
    }

    fs::path queueFile_, lockFile_;
    std::optional<FileLock> held_;
};

Result pendingResult(const Exercise& exercise, const std::string& reason) {
    Result result = unjudged(exercise);
    for (Check& check : result.checks) {
        check.reason = reason;
    }
    return result;
}

} // namespace

std::string GradingTask::submissionHash() const {
    return hashOfAll(files);
}

Grader::Grader(Kit kit, RunOptions run, const Course& course, const Store& store,
               const Texts& texts, GraderOptions options)
    : kit_(std::move(kit)), run_(std::move(run)), course_(course), store_(store), texts_(texts),
      options_(std::move(options)) {
    run_.progress = [](const std::string&) {};
    run_.traceWeight = feedbackTraceWeight;
}

const Grader::Rules& Grader::rulesOf(const std::string& exercise) {
    const auto [entry, fresh] = rules_.try_emplace(exercise);
    if (fresh) {
        PrivateCases secret = entry->second.privateCases =
            readPrivateCases(course_.exercise(exercise));
        for (const Visibility visibility : {Visibility::Visible, Visibility::AfterDueDate,
                                            Visibility::AfterPublished, Visibility::Hidden}) {
            secret.visibility = visibility;
            for (const Exercise& view : course_.exercise(exercise).inEachLanguage()) {
                entry->second.hashes[{view.language(), visibility}] = rubricHash(view, secret);
            }
        }
    }
    return entry->second;
}

bool Grader::followsRules(const Result& result) {
    return result.provenance && result.seed == store_.seed() &&
           result.provenance->gpulab == toolchain::version &&
           std::ranges::any_of(rulesOf(result.exercise).hashes, [&](const auto& entry) {
               return entry.second == result.provenance->rubric;
           });
}

bool Grader::hasAllStages(const Result& result, bool timed) const {
    const Exercise view = course_.exercise(result.exercise).in(result.language);
    const auto isThere = [&](Stage stage) { return result.find(stage) != nullptr; };
    return std::ranges::all_of(view.rubric.stages(false), isThere) &&
           (std::ranges::all_of(view.rubric.stages(timed), isThere) ||
            backendOf(view).skipReason(kit_, Stage::Speed));
}

void Grader::prepare(const std::vector<Exercise>& views, bool dryRun) {
    umask(022); // A student's files must be readable by the user that runs them.
    SandboxOptions sandbox{kit_.root,
                           {defaultCompiler(), clangProgram(), toolchain::launcher},
                           options_.secrets,
                           options_.protection};
    sandbox.secrets.insert(sandbox.secrets.end(), {course_.root / "solutions", store_.folder()});
    std::erase_if(sandbox.secrets, [](const fs::path& path) { return !fs::exists(path); });
    run_.sandbox = findSandbox(sandbox);
    // A judge keeps a second core busy for part of its time.
    run_.timeScale = measureTimeScale() * std::max(1.0, (options_.jobs + 1.0) / usableCores());

    const auto usesADevice = [](const Exercise& view) {
        return backendOf(view).usesChosenDevice();
    };
    if (run_.sandbox.protection != Protection::None && std::ranges::any_of(views, usesADevice)) {
        // With no device at all, each worker says so.
        if (const auto devices = probe(kit_, run_, ProbeTask::ListDevices).devices;
            !devices.empty()) {
            run_.requiredDevice = devices[chooseDevice(devices, run_.deviceSelector)];
        }
    }

    for (const Exercise& view : views) {
        rulesOf(view.id);
        if (options_.keepGoing) {
            continue;
        }
        if (const auto reason = skipReason(view, dryRun)) {
            throw MachineError(
                fmt::format("{}{} cannot be graded in full on this machine: {}\n"
                            "With --keep-going, the points that cannot be decided stay pending.",
                            view.id, view.language() == Language::Cuda ? " in CUDA" : "", *reason));
        }
    }
}

Judgement Grader::judgeOne(const GradingTask& task) const {
    const std::set<Language> languages = languagesOf(task.files);
    const Exercise& exercise = course_.exercise(task.exercise);
    if (languages.size() == 1) {
        return judgeIn(exercise.in(*languages.begin()), task);
    }
    const Judgement first = judgeIn(exercise.in(exercise.languages.front()), task);
    const Judgement second = judgeIn(exercise.in(exercise.languages.back()), task);
    Result result = betterOf(first.result, second.result);
    Judgement better = result.language == first.result.language ? first : second;
    better.result = std::move(result);
    return better;
}

Judgement Grader::judgeIn(const Exercise& view, const GradingTask& task) const {
    Judgement judgement = judgeUnderLock(run_, view, task);
    if (judgement.result.has(FindingKind::Timeout)) {
        // The machine may have become busy since it was measured.
        RunOptions slower = run_;
        slower.timeScale = 1.5 * measureTimeScale();
        if (slower.timeScale > 2 * run_.timeScale) {
            judgement = judgeUnderLock(slower, view, task);
        }
    }
    if (judgement.result.verdict() != Verdict::Passed) {
        // A full disk fails compiles, and is no student's fault.
        CompileCache::requireFit(fs::temp_directory_path());
    }
    Result& result = judgement.result;
    const Rules& rules = rules_.at(task.exercise);
    result.seed = store_.seed();
    result.provenance = {
        task.submissionHash(), rules.hashes.at({view.language(), rules.privateCases.visibility}),
        toolchain::version,    course_.version,
        judgement.driver,      run_.sandbox.description()};
    return judgement;
}

void Grader::run(const std::vector<GradingTask>& tasks,
                 const std::function<void(const GradingTask&, const Result&)>& done) const {
    std::mutex reporting;
    parallelFor(tasks.size(), options_.jobs, [&](std::size_t i) {
        const Judgement judgement = judgeOne(tasks[i]);
        const Result& result = judgement.result;
        const Exercise view = course_.exercise(tasks[i].exercise).in(result.language);
        store_.keepDetails(
            result, detailsOf(kit_, judgement, submissionOf(view, tasks[i]), optionsFor(view)));
        store_.keep(tasks[i].student, result);
        const std::scoped_lock lock(reporting);
        done(tasks[i], result);
    });
}

JudgeOptions Grader::optionsFor(const Exercise& exercise) const {
    JudgeOptions options{.stages = exercise.rubric.stages(!options_.untimed),
                         .seed = store_.seed(),
                         .privateCases = rules_.at(exercise.id).privateCases};
    if (exercise.rubric.scores(Stage::Speed)) {
        options.roofs = options_.roofs / hostName();
    }
    return options;
}

Submission Grader::submissionOf(const Exercise& view, const GradingTask& task) const {
    Submission submission;
    for (const auto& [name, hash] : filesOfLanguage(view.language(), task.files)) {
        submission.files[name] = texts_[hash];
    }
    return submission;
}

Judgement Grader::judgeUnderLock(const RunOptions& run, const Exercise& view,
                                 const GradingTask& task) const {
    TimingLock lock(store_);
    try {
        JudgeOptions options = optionsFor(view);
        // It stays exclusive for the little that follows the timing.
        options.acquireExclusive = [&] { lock.acquireExclusive(); };
        return judge(kit_, run, view, submissionOf(view, task), options);
    } catch (const std::exception& error) { // A worker can say that the course is at fault.
        return {pendingResult(view, error.what())};
    }
}

std::optional<std::string> Grader::skipReason(const Exercise& exercise, bool dryRun) const {
    // With no GPU to time CUDA on, those marks are held. The answers in OpenCL can still be graded.
    const bool needsTiming =
        !exercise.rubric.scoresPrediction() &&
        (exercise.language() != Language::Cuda || exercise.languages.size() == 1);
    for (const Stage stage : allStages) {
        if (stage == Stage::Build ||
            (exercise.rubric.scores(stage) && (stage != Stage::Speed || needsTiming))) {
            if (auto reason = backendOf(exercise).skipReason(kit_, stage)) {
                return reason;
            }
        }
    }
    if (!dryRun) {
        return std::nullopt;
    }
    JudgeOptions options = optionsFor(exercise);
    options.stages.erase(Stage::Speed);
    const bool solved = std::ranges::any_of(exercise.files, [&](const std::string& name) {
        return fs::exists(exercise.solutionFolder / name);
    });
    const Submission known =
        solved ? readSolution(exercise) : readSubmission(exercise, exercise.folder);
    const Result result = judge(kit_, run_, exercise, known, options).result;
    for (const Check& check : result.checks) {
        if (check.status == CheckStatus::Failed && (solved || check.stage == Stage::Build)) {
            return fmt::format("its own {} fails {}: {}", solved ? "solution" : "starter",
                               nameOf(check.stage), check.findings[0].message);
        }
        if (check.isPending() && check.maxScore > 0) {
            return check.reason;
        }
    }
    return std::nullopt;
}

} // namespace gpulab
