#include "backends/backend.h"
#include "classroom/names.h"
#include "classroom/output_file.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "course/gpu_file.h"
#include "judge/figure.h"
#include "judge/roofs.h"
#include "roofline/roof_file.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <algorithm>

namespace gpulab {
namespace {

struct RooflineOptions {
    std::vector<std::string> ids;
    SourceOptions source;
    fs::path results;

    std::optional<double> bandwidth, peak, cores, clock;
    std::vector<std::string> gpus;
    std::vector<std::string> roofs; ///< Files, or "device".
    bool measure = false, ceilings = false;

    std::optional<double> bytes, operations, seconds;
    std::string title;
    std::vector<fs::path> outs;

    void declare(OptionParser parser) {
        parser.add("id", ids, exerciseIdHelp);
        source.declareSource(parser);
        parser.add("--results", results, "Plot the stored results in this folder")
            .existingFolder()
            .excludes("--from")
            .excludes("--solution")
            .excludes("--language");

        parser.add("--bandwidth", bandwidth, "State a roof: GB/s");
        parser.add("--peak", peak, "Its GFLOP/s").needs("--bandwidth");
        Option coresOption = parser.add("--cores", cores, "Or its cores");
        parser.add("--clock", clock, "and their clock in GHz").needs("--cores");
        coresOption.needs("--bandwidth").needs("--clock").excludes("--peak");
        parser.add("--gpu", gpus, "A modelled GPU, such as a100, or a .toml file").oneValueEach();
        parser
            .add("--roof", roofs,
                 "A roof saved with --out FILE.json, or `device` for this machine's")
            .oneValueEach();
        parser.flag("--measure", measure, "Measure this device's roof again");
        parser.flag("--ceilings", ceilings,
                    "Draw all ceilings, and not only those that explain a mark");

        Option bytesOption = parser.add("--bytes", bytes, "Plot work of your own: its bytes");
        parser.add("--operations", operations, "its operations").needs("--bytes");
        bytesOption.needs("--operations");
        parser.add("--seconds", seconds, "and, if known, its time").needs("--bytes");
        parser.add("--title", title, "The picture's title");
        parser.add("--out", outs, "Write a .svg, .png, .pdf, .txt, .csv or .json file")
            .oneValueEach();
    }
};

OutputKind outputKindOf(const fs::path& file) {
    if (pictureFormatOf(file)) {
        return OutputKind::Picture;
    }
    const std::string extension = lowercase(file.extension().string());
    if (extension == ".csv") {
        return OutputKind::ChartCsv;
    }
    if (extension == ".json") {
        return OutputKind::ChartJson;
    }
    throw UsageError("--out " + file.string() +
                     ": the name must end in .svg, .png, .pdf, .txt, .csv or .json");
}

std::vector<OutputFile> outputFilesOf(const RooflineOptions& options) {
    std::vector<fs::path> inputs{options.source.from, options.results};
    inputs.insert(inputs.end(), options.gpus.begin(), options.gpus.end());
    std::ranges::remove_copy(options.roofs, std::back_inserter(inputs), "device");
    std::vector<OutputFile> files;
    files.reserve(options.outs.size());
    for (const fs::path& out : options.outs) {
        files.emplace_back(out, outputKindOf(out), inputs);
    }
    return files;
}

std::string contentFor(const OutputFile& file, const Chart& chart) {
    if (const auto format = pictureFormatOf(file.path())) {
        return chartPicture(chart, *format);
    }
    return file.kind() == OutputKind::ChartCsv ? chartCsv(chart) : chartJson(chart);
}

/// Whether the marks go under a roof that is measured, read from a file or stated in figures.
bool namesOtherRoof(const RooflineOptions& options) {
    return options.bandwidth || !options.roofs.empty() || options.measure;
}

/// Those that --gpu names. With no roof named and no GPU here, kernels are shown on a modelled one.
std::vector<Gpu> gpusOf(const Invocation& call, const RooflineOptions& options,
                        const std::vector<Exercise>& exercises) {
    std::vector<Gpu> gpus;
    std::ranges::transform(options.gpus, std::back_inserter(gpus), chooseGpu);
    const auto first = std::ranges::find_if(exercises, &Exercise::hasKernels);
    if (!gpus.empty() || namesOtherRoof(options) || first == exercises.end() || options.bytes ||
        !call.run.deviceSelector.empty()) {
        return gpus;
    }
    const std::vector<DeviceFacts> devices =
        probe(call.kit, call.run, ProbeTask::ListDevices).devices;
    const auto isGpu = [](const DeviceFacts& device) {
        return device.kind == DeviceKind::DiscreteGpu || device.kind == DeviceKind::IntegratedGpu;
    };
    if (std::ranges::none_of(devices, isGpu)) {
        gpus.push_back(first->rubric.speedGpu.empty() ? usualGpu()
                                                      : gpuNamed(first->rubric.speedGpu));
    }
    return gpus;
}

/// This device's roof comes first, if it is wanted at all.
std::vector<Roof> roofsOf(const Invocation& call, const RooflineOptions& options,
                          const std::vector<Gpu>& gpus) {
    std::vector<Roof> roofs;
    if (options.bandwidth) {
        if (!options.peak && !options.cores) {
            throw UsageError("--bandwidth needs --peak, or --cores and --clock");
        }
        if (options.clock && !(*options.clock > 0 && *options.clock < 20)) {
            throw UsageError("--clock is in GHz, such as 1.15");
        }
        const double peak =
            options.peak ? *options.peak
                         : peakFromCores(options.cores.value_or(0), options.clock.value_or(0));
        roofs.push_back(statedRoof("Stated device", peak, *options.bandwidth));
    }
    for (const std::string& file : options.roofs) {
        if (file != "device") {
            roofs.push_back(readRoof(file));
        }
    }
    std::ranges::transform(gpus, std::back_inserter(roofs), nominalRoof);
    if (roofs.empty() || options.measure || std::ranges::count(options.roofs, "device") > 0) {
        roofs.insert(roofs.begin(),
                     measuredRoof(call.kit, call.run, call.kit.roofs(),
                                  chosenDevice(call.kit, call.run), options.measure));
    }
    return roofs;
}

/// Inside an exercise's folder, a plain `gpulab roofline` is about that exercise.
std::vector<Exercise> exercisesToPlot(const Invocation& call, const RooflineOptions& options,
                                      std::optional<Course>& course) {
    const bool asked = !options.ids.empty() || !options.source.ownFiles();
    if (!options.results.empty() || (!asked && options.bytes)) {
        return {};
    }
    try {
        course = loadCourse(call.course);
    } catch (const UsageError&) {
        if (asked) {
            throw;
        }
        return {};
    }
    if (options.ids.empty() &&
        (course->exerciseHere() != nullptr || !options.source.from.empty())) {
        return {course->exercise("")};
    }
    return asked ? exercisesIn(*course, options.ids, options.source.language)
                 : std::vector<Exercise>();
}

/// Stores this attempt, and draws the earlier ones.
void addTrail(const Course& course, const Exercise& exercise, const Submission& submission,
              Result& result, Chart& chart) {
    saveProgress(course, exercise, [&](ExerciseProgress& progress) {
        recordResult(progress, exercise, submission, result);
        for (const TimedAttempt& attempt : progress.attempts) {
            if (result.measured && attempt.device == chart.roofs.front().name &&
                attempt.files != submission.hash() && attempt.seconds > 0 && attempt.bytes > 0) {
                chart.trail.push_back({exercise.id, attempt.operations, attempt.bytes,
                                       attempt.seconds, attempt.integerWork});
            }
        }
        for (const PredictedAttempt& attempt : progress.predictions) {
            if (std::optional<Prediction> then = result.predicted;
                then && attempt.gpu == chart.roofs.front().name &&
                attempt.caseName == then->caseName && attempt.files != submission.hash() &&
                attempt.seconds > 0) {
                then->seconds = attempt.seconds;
                then->trafficBytes = attempt.trafficBytes;
                chart.trail.push_back(
                    pointOf(exercise.id, *then, result.language, chart.roofs.front()));
                chart.trail.back().limiter = "not recorded";
            }
        }
    });
}

/// Judges the exercise without timing it, and adds its predicted points to the chart.
Verdict plotPrediction(const Invocation& call, const SourceOptions& source, const Course& course,
                       const Exercise& exercise, const Gpu& gpu, Chart& chart) {
    if (!exercise.hasKernels()) {
        warn(exercise.id +
             " has no GPU kernels, and so is not on the chart. `--roof device` times it.");
        return Verdict::Passed;
    }
    const Submission submission = source.read(exercise);
    // Of a GPU that has only a roof, the usual one's traffic gives a bound.
    Judgement judgement = judge(call.kit, call.run, exercise, submission,
                                {.stages = {Stage::Correctness, Stage::Safety, Stage::Technique},
                                 .seed = freshSeed(),
                                 .gpu = gpu.predicts() ? gpu : usualGpu(),
                                 .predictsTraced = true});
    Result& result = judgement.result;
    if (source.ownFiles()) {
        addTrail(course, exercise, submission, result, chart);
    }
    call.printMessage(resultText(result, source.replayCommand(call, exercise, result), call.style) +
                      "\n");
    if (!result.predicted) {
        return result.verdict() == Verdict::Passed && !result.whyNotPredicted.empty()
                   ? Verdict::Incomplete
                   : result.verdict();
    }
    for (const Prediction& traced : judgement.traced) {
        chart.points.push_back(
            pointOf(traced.caseName, traced, result.language, chart.roofs.front()));
    }
    if (judgement.traced.empty()) {
        chart.points.push_back(
            pointOf(exercise.id, *result.predicted, result.language, chart.roofs.front()));
    }
    return result.verdict();
}

/// Judges and times the exercise, and adds its points to the chart.
Verdict plotExercise(const Invocation& call, const SourceOptions& source, const Course& course,
                     const Exercise& exercise, Chart& chart) {
    const Submission submission = source.read(exercise);
    Result result = judge(call.kit, call.run, exercise, submission, {.seed = freshSeed()}).result;
    call.printMessage(resultText(result, source.replayCommand(call, exercise, result), call.style) +
                      "\n");
    if (source.ownFiles()) {
        addTrail(course, exercise, submission, result, chart);
    }
    if (result.measured) {
        std::ranges::copy(
            pointsOf(call.kit, call.run, exercise, submission, result, chart.roofs.front()),
            std::back_inserter(chart.points));
        result.checks.pop_back(); // The speed stage: here, being slow is not a fault.
    } else if (result.verdict() == Verdict::Passed &&
               exercise.rubric.points.contains(Stage::Speed)) {
        warn(exercise.id + " was not timed, and so is not on the chart. " +
             backendOf(exercise).skipReason(call.kit, Stage::Speed).value_or(""));
        return Verdict::Incomplete;
    }
    return result.verdict();
}

void plotStoredResults(const RooflineOptions& options, Chart& chart) {
    std::vector<fs::path> files;
    // In a folder that `grade` wrote, feedback/ repeats every result, so only results/ is read.
    const fs::path graded = options.results / "results";
    const fs::path& folder = fs::is_directory(graded) ? graded : options.results;
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
        if (file.extension() == ".json") {
            files.push_back(file);
        }
    }
    std::ranges::sort(files);
    for (const fs::path& file : files) {
        const std::optional<Result> result = readResult(file);
        const bool isPredicted =
            result && result->predicted && !options.gpus.empty() && !namesOtherRoof(options) &&
            (result->predicted->gpu == chart.roofs.front().name || !result->measured);
        if (result && (result->measured || isPredicted) &&
            (options.ids.empty() || std::ranges::count(options.ids, result->exercise) > 0)) {
            std::string label = file.lexically_relative(options.results).replace_extension();
            if (label.starts_with("results/")) {
                label.erase(0, label.find('/') + 1);
            }
            chart.points.push_back(isPredicted ? pointOf(label, *result->predicted,
                                                         result->language, chart.roofs.front())
                                               : pointOf(label, *result, chart.roofs.front()));
        }
    }
    if (chart.points.empty()) {
        throw UsageError(options.results.string() +
                         " holds no timed result. `gpulab check --json > FILE.json` stores one.");
    }
}

Point statedWork(const RooflineOptions& options) {
    Point point{"Stated work", options.operations.value_or(0), options.bytes.value_or(0),
                options.seconds.value_or(0)};
    const auto inRange = [](double value) { return value >= 1e-12 && value <= 1e24; };
    if (!inRange(point.bytes) || !(point.operations == 0 || inRange(point.operations)) ||
        !inRange(options.seconds.value_or(1))) {
        throw UsageError(
            "--bytes and --seconds must be positive, and --operations must not be negative");
    }
    return point;
}

/// Returns false if this machine could not draw or write some of it.
bool outputChart(const Invocation& call, const Chart& chart, const std::vector<OutputFile>& files) {
    bool complete = true;
    std::string written;
    // The files come first, since a reader such as `head` may close the pipe.
    for (const OutputFile& file : files) {
        try {
            file.write(contentFor(file, chart));
            written += "Wrote " + oneLine(file.path().string()) + "\n";
        } catch (const MachineError& error) {
            warn(error.what());
            complete = false;
        }
    }
    if (call.json) {
        print(chartJson(chart));
    } else {
        try {
            print(chartPicture(chart, PictureFormat::Terminal) + "\n");
        } catch (const MachineError& error) {
            warn(error.what());
            complete = false;
        }
        print(chartTable(chart));
    }
    call.printMessage(written);
    return complete;
}

int runRoofline(const Invocation& call, const RooflineOptions& options) {
    // First, so that a bad name is refused before a minute of timing.
    const std::vector<OutputFile> files = outputFilesOf(options);
    std::optional<Course> course;
    std::vector<Exercise> exercises = exercisesToPlot(call, options, course);
    for (Exercise& exercise : exercises) {
        exercise = options.source.viewOf(exercise);
    }
    const std::vector<Gpu> gpus = gpusOf(call, options, exercises);
    Chart chart{.roofs = roofsOf(call, options, gpus), .allCeilings = options.ceilings};
    chart.title = options.title;
    if (chart.title.empty()) {
        chart.title = chart.roofs.size() > 1 ? "Rooflines" : "Roofline of " + chart.roofs[0].name;
    }
    if (!options.results.empty()) {
        plotStoredResults(options, chart);
    }
    if (options.bytes) {
        chart.points.push_back(statedWork(options));
    }
    ExitStatus status = exitPassed;
    for (const Exercise& exercise : exercises) {
        const Verdict verdict =
            gpus.empty() || namesOtherRoof(options)
                ? plotExercise(call, options.source, *course, exercise, chart)
                : plotPrediction(call, options.source, *course, exercise, gpus.front(), chart);
        if (verdict != Verdict::Passed && status != exitFault) {
            status = exitStatusOf(verdict);
        }
    }
    if (options.title.empty() && std::ranges::any_of(chart.points, &Point::isPredicted)) {
        chart.title = "Predicted on the " + chart.roofs[0].name;
    }
    const bool complete = outputChart(call, chart, files);
    if (!complete && status == exitPassed) {
        return exitIncomplete;
    }
    return status;
}

} // namespace

void addRooflineCommand(CommandLine& line) {
    line.add("roofline", "Measure or state a roof, and plot work on it", runRoofline);
}

} // namespace gpulab
