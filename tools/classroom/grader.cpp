#include "classroom/grader.h"

#include "problem/sha256.h"

#include <gpulab/detail/compile_cache.h>
#include <gpulab/detail/errors.h>

#include <fmt/format.h>
#include <toolchain.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

namespace gpulab {

namespace {

using detail::FileLock;

std::string hashOf(const std::map<std::string, std::string>& files) {
    std::string all;
    for (const auto& [name, text] : files) {
        all += name + ' ' + sha256(text) + '\n';
    }
    return sha256(all);
}

/// All of the instructor's that a verdict depends on. Hints, titles and weights are not part of it.
std::string rubricHash(const Exercise& exercise, const PrivateCases& secret) {
    std::map<std::string, std::string> files = readSubmission(exercise, exercise.folder).files;
    for (const auto& [name, file] : exercise.problemFiles()) {
        files["problem/" + name] = detail::readFile(file);
    }
    files["/rubric"] = rubricText(exercise.rubric);
    files["/private"] =
        fmt::format("{} {}", nameOf(secret.visibility), fmt::join(secret.cases, " "));
    return hashOf(files);
}

/// How many times slower than the machine that the limits were set on, just now. It runs for long
/// enough to meet a container's quota.
double measureSlowness() {
    constexpr double usualStepsPerSecond = 5e8;
    const auto began = std::chrono::steady_clock::now();
    detail::Seconds taken{};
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

/// Any number of judges may work on a machine at once, or one may be timing. The locks are files,
/// so that they hold between Slurm's tasks too.
class Turn {
public:
    explicit Turn(const Store& store) {
        char host[256] = {};
        gethostname(host, sizeof host - 1);
        door_ = store.state(host + std::string(".door"));
        room_ = store.state(host + std::string(".room"));
        enter(true);
    }

    void enter(bool shared) {
        inside_.reset();
        const FileLock queue(
            door_); // Or a stream of sharers would starve one who waits to be alone.
        inside_.emplace(room_, shared);
    }

private:
    fs::path door_, room_;
    std::optional<FileLock> inside_;
};

bool timedOut(const Result& result) {
    return std::ranges::any_of(result.checks, [](const Check& check) {
        return std::ranges::count(check.findings, Kind::Timeout, &Finding::kind) > 0;
    });
}

Result pending(const Exercise& exercise, const std::string& reason) {
    Result result = unjudged(exercise);
    for (Check& check : result.checks) {
        check.reason = reason;
    }
    return result;
}

} // namespace

Grader::Grader(Kit kit, const Course& course, std::vector<Exercise> exercises, const Store& store,
               GraderOptions options)
    : kit_(std::move(kit)), course_(course), exercises_(std::move(exercises)), store_(store),
      options_(std::move(options)), seed_(store.seed()) {
    kit_.progress = [](const std::string&) {};
    for (const Exercise& exercise : exercises_) {
        PrivateCases& secret = privateCases_.emplace_back(readPrivateCases(exercise));
        secret.visibility = options_.visibility.value_or(secret.visibility);
        rubricHashes_.push_back(rubricHash(exercise, secret));
    }
}

std::optional<Result> Grader::matchingResult(const GradingTask& task) const {
    const std::optional<Result> stored = store_.result(task.student, exercises_[task.exercise].id);
    if (!stored || !stored->provenance || stored->seed != seed_) {
        return std::nullopt;
    }
    const Provenance now = provenanceOf(task);
    const Provenance& then = *stored->provenance;
    const bool same =
        then.submission == now.submission && then.rubric == now.rubric && then.gpulab == now.gpulab;
    return same ? stored : std::nullopt;
}

bool Grader::isCurrent(const GradingTask& task) const {
    const std::optional<Result> stored = matchingResult(task);
    return stored && !stored->isUnfinished() &&
           std::ranges::all_of(optionsFor(task.exercise).stages,
                               [&](Stage stage) { return stored->find(stage) != nullptr; });
}

Result Grader::refusal(const GradingTask& task, const std::vector<std::string>& problems,
                       bool earnsNothing) const {
    const Exercise& exercise = exercises_[task.exercise];
    Result result = earnsNothing ? judge(kit_, exercise, {.problems = problems}, {}).result
                                 : pending(exercise, fmt::format("{}.", fmt::join(problems, "; ")));
    result.seed = seed_;
    result.provenance = provenanceOf(task);
    result.provenance->submission.clear();
    return result;
}

void Grader::prepare(bool rehearse) {
    umask(022); // A student's files must be readable by the user that runs them.
    SandboxWishes wishes{kit_.root,
                         {detail::defaultCompiler(), oclgrindProgram(), toolchain::launcher},
                         options_.secrets,
                         options_.protection};
    wishes.secrets.insert(wishes.secrets.end(), {course_.root / "solutions", store_.folder()});
    std::erase_if(wishes.secrets, [](const fs::path& path) { return !fs::exists(path); });
    kit_.sandbox = findSandbox(wishes);
    // A judge keeps a second core busy for part of its time.
    kit_.slowness =
        measureSlowness() * std::max(1.0, (options_.jobs + 1.0) / detail::usableCores());

    for (std::size_t i = 0; i < exercises_.size() && !options_.keepGoing; ++i) {
        if (const std::string obstacle = obstacleTo(i, rehearse); !obstacle.empty()) {
            throw detail::MachineError(
                fmt::format("{} cannot be graded in full on this machine: {}\n"
                            "With --keep-going, the points that cannot be decided stay pending.",
                            exercises_[i].id, obstacle));
        }
    }
}

Result Grader::judgeOne(const GradingTask& task) const {
    Judgement judgement = judgeInTurn(kit_, task);
    if (timedOut(judgement.result)) { // The machine may have become busy since it was measured.
        Kit patient = kit_;
        patient.slowness = 1.5 * measureSlowness();
        if (patient.slowness > 2 * kit_.slowness) {
            judgement = judgeInTurn(patient, task);
        }
    }
    if (judgement.result.verdict() !=
        Verdict::Passed) { // A full disk fails compiles, and is no student's fault.
        detail::CompileCache::requireFit(fs::temp_directory_path());
    }
    Result result = std::move(judgement.result);
    result.seed = seed_;
    result.provenance = provenanceOf(task);
    result.provenance->driver = judgement.driver;
    result.provenance->protection = kit_.sandbox.description();
    return result;
}

void Grader::run(const std::vector<GradingTask>& tasks,
                 const std::function<void(const GradingTask&, const Result&)>& done) const {
    std::atomic<std::size_t> next = 0;
    std::mutex telling;
    std::vector<std::future<void>> jobs(options_.jobs);
    for (std::future<void>& job : jobs) {
        job = std::async(std::launch::async, [&] {
            try {
                for (std::size_t i = next++; i < tasks.size(); i = next++) {
                    const Result result = judgeOne(tasks[i]);
                    store_.keep(tasks[i].student, result);
                    const std::scoped_lock lock(telling);
                    done(tasks[i], result);
                }
            } catch (...) {
                next = tasks.size();
                throw;
            }
        });
    }
    std::ranges::for_each(jobs, &std::future<void>::get);
}

Submission Grader::submissionOf(const GradingTask& task) const {
    const Exercise& exercise = exercises_[task.exercise];
    const fs::path folder =
        task.files.empty() ? store_.filesOf(task.student, exercise.id) : task.files;
    return readSubmission(exercise, fs::is_directory(folder) ? folder : exercise.folder);
}

Provenance Grader::provenanceOf(const GradingTask& task) const {
    return {hashOf(submissionOf(task).files), rubricHashes_[task.exercise], toolchain::version,
            course_.version};
}

JudgeOptions Grader::optionsFor(std::size_t exercise) const {
    return {.stages = exercises_[exercise].rubric.stages(!options_.untimed),
            .seed = seed_,
            .privateCases = privateCases_[exercise]};
}

Judgement Grader::judgeInTurn(Kit kit, const GradingTask& task) const {
    Turn turn(store_);
    kit.beAlone = [&] { turn.enter(false); }; // It stays alone for the little that follows.
    const Exercise& exercise = exercises_[task.exercise];
    try {
        return judge(kit, exercise, submissionOf(task), optionsFor(task.exercise));
    } catch (const std::exception& error) { // A worker can say that the course is at fault.
        return {pending(exercise, error.what())};
    }
}

std::string Grader::obstacleTo(std::size_t index, bool rehearse) const {
    const Exercise& exercise = exercises_[index];
    const auto scored = [&](Stage stage) {
        return exercise.rubric.points.contains(stage) && exercise.rubric.points.at(stage) > 0;
    };
    if (exercise.kind == ExerciseKind::OpenCl &&
        (scored(Stage::Safety) || scored(Stage::Technique))) {
        if (std::string problem = simulatorProblem(kit_); !problem.empty()) {
            return problem;
        }
    }
    if (std::string problem = exercise.kind == ExerciseKind::Mpi ? ranksProblem() : "";
        !problem.empty()) {
        return problem;
    }
    if (!rehearse) {
        return "";
    }
    JudgeOptions options = optionsFor(index);
    options.stages.erase(Stage::Speed);
    const bool solved = std::ranges::any_of(exercise.files, [&](const std::string& name) {
        return fs::exists(exercise.solutionFolder / name);
    });
    const Submission known =
        solved ? readSolution(exercise) : readSubmission(exercise, exercise.folder);
    const Result result = judge(kit_, exercise, known, options).result;
    for (const Check& check : result.checks) {
        if (check.status == CheckStatus::Failed && (solved || check.stage == Stage::Build)) {
            return fmt::format("its own {} fails {}: {}", solved ? "solution" : "starter",
                               nameOf(check.stage), check.findings[0].message);
        }
        if (check.isPending() && check.maxScore > 0) {
            return check.reason;
        }
    }
    return "";
}

} // namespace gpulab
