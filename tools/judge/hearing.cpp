#include "judge/hearing.h"

#include "judge/correctness.h"
#include "judge/machine.h"
#include "judge/safety.h"
#include "judge/speed.h"
#include "judge/standby.h"
#include "judge/technique.h"
#include "result/units.h"

#include <gpulab/detail/errors.h>

#include <fmt/format.h>

#include <future>

namespace gpulab {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t keptOutputBytes = 8192;

/// One of these that `correctness` has reported is not told again.
bool endsARun(Kind kind) {
    return kind == Kind::BadLaunch || kind == Kind::Deadlock || kind == Kind::ApiMisuse ||
           kind == Kind::Crash;
}

/// Fills in the checks of one result, stage by stage. Marks are given afterwards.
class Hearing {
public:
    Hearing(const Trial& trial, const JudgeOptions& options, Judgement& judgement,
            std::future<Simulated> watching)
        : trial_(trial), options_(options), result_(judgement.result), profile_(judgement.profile),
          driver_(judgement.driver), watching_(std::move(watching)),
          worker_(options.standby ? options.standby->takeFor(trial.build) : nullptr) {
        if (!worker_) {
            startWorker();
        }
    }

    void hold() {
        device_ = trial_.build.onRanks() ? hostDevice(trial_.kit) : worker_->device();
        result_.device = device_.name;
        driver_ = device_.driver;
        runDeviceAndSimulator();
        if (watching_.valid()) {
            trial_.kit.progress("watching the ranks");
            watched_ = watching_.get();
        }
        if (onDevice_.assessment.has(Kind::CompileError)) {
            return conclude(Stage::Build, "", onDevice_.assessment.findings);
        }
        conclude(Stage::Build, "", {});
        if (simulator_ && wants(Stage::Correctness)) {
            confirmOnDevice();
        }
        if (wants(Stage::Speed) && onDevice_.assessment.findings.empty()) {
            runSpeed();
        }
        if (simulator_ && wants(Stage::Safety)) {
            simulator_->cover(onDevice_.kernels, device_);
        }
        concludeCorrectness();
        concludeSafety();
        concludeTechnique();
        if (wants(Stage::Correctness) && onDevice_.assessment.findings.empty()) {
            runPrivateCases();
        }
    }

private:
    void startWorker() {
        worker_.reset();
        worker_ = std::make_unique<WorkerProcess>(
            trial_.kit, trial_.build,
            WorkerPlan{.limits = limitsOf(trial_.kit, trial_.exercise.rubric)});
    }

    /// They come last, so that nothing else in the result depends on them.
    void runPrivateCases() {
        std::vector<Sizes> cases;
        for (const std::string& name : options_.privateCases.cases) {
            if (cases.emplace_back(sizesNamed(name)).size() != trial_.problem.sizes.size()) {
                throw detail::UsageError(fmt::format("{}: the case '{}' must give {}, joined by x",
                                                     options_.privateCases.file.string(), name,
                                                     fmt::join(trial_.problem.sizes, ", ")));
            }
        }
        if (cases.empty()) {
            return;
        }
        // Should the machine fail now, the whole result is for review.
        Check& check =
            result_.checks.emplace_back(Check{.stage = Stage::Correctness,
                                              .status = CheckStatus::NotRun,
                                              .visibility = options_.privateCases.visibility});
        if (!worker_ || !worker_->alive()) {
            startWorker();
        }
        check.findings =
            checkCorrectness(trial_, *worker_, cases, options_.seed).assessment.findings;
        check.name =
            check.findings.empty() ? counted(cases.size(), "case") : check.findings[0].caseName;
        check.status = CheckStatus::Passed;
    }

    bool wants(Stage stage) const { return result_.find(stage) != nullptr; }
    Check* check(Stage stage) { return const_cast<Check*>(result_.find(stage)); }

    void conclude(Stage stage, std::string name, std::vector<Finding> findings,
                  const std::string& obstacle = "") {
        if (Check* found = check(stage)) {
            found->name = std::move(name);
            found->findings = std::move(findings);
            found->status = obstacle.empty() ? CheckStatus::Passed : CheckStatus::NotRun;
            found->reason = obstacle;
        }
    }

    void runDeviceAndSimulator() {
        std::stop_source stop;
        std::future<void> simulation;
        GpuModel model;
        if (!trial_.exercise.onHost() && (wants(Stage::Safety) || wants(Stage::Technique))) {
            model = trial_.kit.gpuModel(options_.gpuModel.empty() ? trial_.exercise.rubric.gpuModel
                                                                  : options_.gpuModel);
            watched_.obstacle = simulatorProblem(trial_.kit);
            if (watched_.obstacle.empty()) {
                simulator_.emplace(trial_, model, stop.get_token());
                simulation = std::async(std::launch::async, &Simulator::runOwnCases, &*simulator_,
                                        !wants(Stage::Safety));
            }
        }
        const std::span<const Sizes> cases = trial_.problem.cases;
        trial_.kit.progress("running on " + result_.device);
        onDevice_ = checkCorrectness(
            trial_, *worker_, wants(Stage::Correctness) ? cases : cases.first(1), options_.seed);
        if (!simulation.valid()) {
            return;
        }
        trial_.kit.progress("simulating a GPU");
        // Host code that hung on the device hangs in the simulator too, and no marks depend on it.
        if (onDevice_.assessment.has(Kind::CompileError) ||
            (!worker_->alive() && simulation.wait_for(15s) != std::future_status::ready)) {
            stop.request_stop();
        }
        std::optional<Simulator> asDevice;
        if (wants(Stage::Safety) && !stop.stop_requested() &&
            simulator_->picksOtherKernels(onDevice_.kernels)) {
            asDevice.emplace(trial_, model).runAs(worker_->device());
        }
        try {
            simulation.get();
            if (asDevice) {
                simulator_->absorb(std::move(*asDevice));
            }
        } catch (const detail::Interrupted&) {
            detail::throwIfInterrupted();
            simulator_.reset();
            watched_.obstacle = "the program does not finish.";
        }
    }

    /// The simulator's cases follow the student's tiles, so it may have met a size that fails.
    void confirmOnDevice() {
        if (onDevice_.assessment.findings.empty() && simulated().wrongResult) {
            Correctness extra =
                checkCorrectness(trial_, *worker_, {&simulated().wrongSizes, 1}, fixedSeed);
            if (!extra.assessment.findings.empty()) {
                onDevice_.assessment = std::move(extra.assessment);
            }
        } else if ((onDevice_.assessment.has(Kind::WrongResult) ||
                    onDevice_.assessment.has(Kind::OutputNotWritten)) &&
                   simulated().findings.empty() && !simulated().wrongResult && simulator_ &&
                   simulator_->rightAndClean(Instance(trial_.problem, onDevice_.failedSizes,
                                                      options_.seed, onDevice_.failedDraw))) {
            result_.review.push_back(
                fmt::format("Case {} is wrong on the device, but right and clean in the simulator. "
                            "Unless the code "
                            "takes another path there, the driver may have miscompiled it.",
                            caseName(onDevice_.failedSizes)));
        }
    }

    void runSpeed() {
        Timing timing;
        std::string obstacle;
        try {
            if (simulator_) {
                simulator_->rest();
            }

            if (trial_.kit.beAlone) {
                worker_.reset(); // Its threads could spin while another student is timed.
                trial_.kit.beAlone();
                startWorker();
            }
            trial_.kit.progress("timing");
            timing = timeRuns(trial_, *worker_, options_.seed);
            onDevice_.kernels.merge(timing.kernels);
            if (Measured* m =
                    timing.measured ? &result_.measured.emplace(*timing.measured) : nullptr) {
                const Placement placement =
                    place({"This run", m->operations, m->bytes, m->seconds, m->integerWork},
                          measuredRoof(trial_.kit, device_));
                m->roofFraction = placement.fraction;
                m->notes.insert(m->notes.end(), placement.note.empty() ? 0 : 1, placement.note);
            }
        } catch (const detail::MachineError& error) {
            obstacle = error.what();
        }
        // Being right on the small cases only is not being right. Being slow on a large one is no
        // wrong answer, though.
        if (wants(Stage::Correctness) && !timing.findings.empty() &&
            timing.findings[0].kind != Kind::Timeout) {
            onDevice_.assessment.findings = std::move(timing.findings);
            return;
        }
        conclude(Stage::Speed, timing.measured ? timing.measured->caseName : "", timing.findings,
                 obstacle);
    }

    void concludeCorrectness() {
        std::vector<Finding> findings = onDevice_.assessment.findings;
        result_.output = onDevice_.output.substr(0, keptOutputBytes);
        result_.outputCase = onDevice_.outputCase;
        for (Finding& finding : findings) {
            if (finding.kind == Kind::Timeout && simulated().endlessLoop) {
                finding.places = {*simulated().endlessLoop};
                finding.places[0].note = "this loop does not end in the simulator either";
            }
        }
        if (Check* correctness = check(Stage::Correctness)) {
            conclude(Stage::Correctness,
                     findings.empty() ? counted(onDevice_.cases, "case") : findings[0].caseName,
                     findings);
            correctness->warnings = onDevice_.assessment.warnings;
        } else if (!findings.empty()) {
            conclude(Stage::Speed, findings[0].caseName, findings);
        }
    }

    void concludeSafety() {
        Check* safety = check(Stage::Safety);
        if (safety == nullptr) {
            return;
        }
        std::vector<Finding> findings = simulated().findings;
        std::string obstacle = simulated().obstacle;
        const Assessment& device = onDevice_.assessment;
        if (wants(Stage::Correctness) && !findings.empty() && device.has(findings[0].kind) &&
            endsARun(findings[0].kind)) {
            findings.clear();
            obstacle = "the program does not get through.";
        }
        if (const auto& wrong = simulated().wrongResult;
            wrong && findings.empty() && device.findings.empty()) {
            if (simulated().wrongOnItsOwnPath) {
                findings = {*wrong};
                findings[0].message =
                    "with the kernel that the host picks for a GPU, " + wrong->message;
            } else if (wants(Stage::Correctness) && obstacle.empty()) {
                obstacle =
                    fmt::format("case {} is right on the device, but in the simulator {}. Ask your "
                                "instructor to review this.",
                                wrong->caseName, wrong->message);
                result_.review.push_back("The device and the simulator disagree on case " +
                                         wrong->caseName + ".");
            }
        }
        conclude(Stage::Safety,
                 findings.empty() ? counted(simulated().cases, "case") : findings[0].caseName,
                 findings, findings.empty() ? obstacle : "");
        safety->warnings = simulated().warnings;
    }

    void concludeTechnique() {
        profile_ = simulated().profile;
        if (profile_ && profile_->operations > 0) {
            const Traffic traffic = profile_->total().global;
            if (const auto bytes = static_cast<double>(traffic.bytesLoaded + traffic.bytesStored);
                bytes > 0) {
                result_.countedIntensity = profile_->operations / bytes;
            }
        }
        if (wants(Stage::Correctness) && !onDevice_.assessment.findings.empty()) {
            return; // The counts of a wrong kernel would send the student after the wrong thing.
        }
        if (const auto& hostComputed = simulated().hostComputed) {
            conclude(Stage::Technique, hostComputed->caseName, {*hostComputed});
        } else if (const std::vector<Finding>& broken = simulated().shortfalls; !broken.empty()) {
            conclude(Stage::Technique, broken[0].caseName, broken);
        } else if (simulated().rulesChecked) {
            conclude(Stage::Technique, counted(simulated().cases, "case"), {});
        } else if (profile_) {
            conclude(Stage::Technique, profile_->caseName,
                     checkBudgets(trial_.exercise.rubric.budgets, *profile_));
        } else {
            const std::string& obstacle = simulated().obstacle;
            conclude(Stage::Technique, "", {},
                     obstacle.empty() ? "the counted case does not finish on the modelled GPU."
                                      : obstacle);
        }
    }

    const Simulated& simulated() const { return simulator_ ? simulator_->result() : watched_; }

    const Trial& trial_;
    const JudgeOptions& options_;
    Result& result_;
    std::optional<Profile>& profile_;
    std::string& driver_;
    std::future<Simulated> watching_;
    std::unique_ptr<WorkerProcess> worker_;
    detail::DeviceFacts device_;
    Correctness onDevice_;
    std::optional<Simulator> simulator_;
    Simulated watched_; ///< Stands for the simulator's result where none runs.
};

} // namespace

void holdHearing(const Trial& trial, const JudgeOptions& options, Judgement& judgement,
                 std::future<Simulated> watching) {
    Hearing(trial, options, judgement, std::move(watching)).hold();
}

} // namespace gpulab
