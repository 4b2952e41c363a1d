#include "classroom/output_file.h"
#include "cli/commands.h"
#include "judge/figure.h"
#include "judge/roofs.h"
#include "roofline/roof_file.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {
namespace {

OutputKind outputKindOf(const fs::path& file) {
    if (pictureFormatOf(file)) {
        return OutputKind::Picture;
    }
    if (strcasecmp(file.extension().c_str(), ".csv") == 0) {
        return OutputKind::ChartCsv;
    }
    if (strcasecmp(file.extension().c_str(), ".json") == 0) {
        return OutputKind::ChartJson;
    }
    throw UsageError("--out " + file.string() +
                     ": the name must end in .svg, .png, .pdf, .txt, .csv or .json");
}

std::vector<OutputFile> outputFilesOf(const Options& options) {
    std::vector<fs::path> inputs{options.from, options.results};
    std::ranges::remove_copy(options.roofs, std::back_inserter(inputs), "device");
    std::vector<OutputFile> files;
    files.reserve(options.outs.size());
    for (const std::string& out : options.outs) {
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

/// This device's roof comes first, if it is wanted at all.
std::vector<Roof> roofsOf(const Invocation& call) {
    const Options& options = call.options;
    std::vector<Roof> roofs;
    if (options.bandwidth) {
        if (!options.peak && !options.cores) {
            throw UsageError("--bandwidth needs --peak, or --cores and --clock");
        }
        if (options.clock && !(*options.clock > 0 && *options.clock < 20)) {
            throw UsageError("--clock is in GHz, such as 1.15");
        }
        roofs.push_back(statedRoof("Stated device",
                                   options.peak.value_or(peakFromCores(options.cores.value_or(0),
                                                                       options.clock.value_or(0))),
                                   *options.bandwidth));
    }
    for (const std::string& file : options.roofs) {
        if (file != "device") {
            roofs.push_back(readRoof(file));
        }
    }
    for (const std::string& id : options.gpus) {
        roofs.push_back(nominalRoof(gpuNamed(id)));
    }
    if (roofs.empty() || options.measure || std::ranges::count(options.roofs, "device") > 0) {
        roofs.insert(roofs.begin(),
                     measuredRoof(call.kit, call.run, call.kit.roofs(),
                                  chosenDevice(call.kit, call.run), options.measure));
    }
    return roofs;
}

/// Inside an exercise's folder, a plain `gpulab roofline` is about that exercise.
std::vector<Exercise> exercisesOf(const Options& options, std::optional<Course>& course) {
    const bool asked = !options.ids.empty() || options.solution || !options.from.empty();
    if (!options.results.empty() || (!asked && options.bytes)) {
        return {};
    }
    try {
        course = loadCourse(options.course);
    } catch (const UsageError&) {
        if (asked) {
            throw;
        }
        return {};
    }
    if (options.ids.empty() && (course->exerciseHere() != nullptr || !options.from.empty())) {
        return {course->exercise("")};
    }
    return asked ? course->named(options.ids) : std::vector<Exercise>();
}

/// Stores this attempt, and draws the earlier ones.
void addTrail(const Course& course, const Exercise& exercise, const Submission& submission,
              const Result& result, Chart& chart) {
    Invocation::remember(course, exercise, [&](ExerciseProgress& standing) {
        recordResult(standing, exercise, submission, result);
        for (const TimedAttempt& a : standing.attempts) {
            if (result.measured && a.device == chart.roofs.front().name &&
                a.files != submission.hash() && a.seconds > 0 && a.bytes > 0) {
                chart.trail.push_back(
                    {exercise.id, a.operations, a.bytes, a.seconds, a.integerWork});
            }
        }
    });
}

/// Returns the verdict.
Verdict addExercise(const Invocation& call, const Course& course, const Exercise& exercise,
                    Chart& chart) {
    const Submission submission = call.submissionFor(exercise);
    Result result = judge(call.kit, call.run, exercise, submission, {.seed = freshSeed()}).result;
    call.tell(resultText(result, call.replayOf(result), call.style) + "\n");
    if (call.ownFiles()) {
        addTrail(course, exercise, submission, result, chart);
    }
    if (result.measured) {
        std::ranges::copy(
            pointsOf(call.kit, call.run, exercise, submission, result, chart.roofs.front()),
            std::back_inserter(chart.points));
        result.checks.pop_back(); // Being slow is what the plot is there to show, not a fault.
    }
    return result.verdict();
}

void addResults(const Options& options, Chart& chart) {
    std::vector<fs::path> files;
    // What `grade` writes has each result a second time, as feedback.
    const fs::path graded = fs::path(options.results) / "results";
    for (const fs::path& file : fs::recursive_directory_iterator(
             fs::is_directory(graded) ? graded : fs::path(options.results))) {
        if (file.extension() == ".json") {
            files.push_back(file);
        }
    }
    std::ranges::sort(files);
    for (const fs::path& file : files) {
        const std::optional<Result> result = readResult(file);
        if (result && result->measured &&
            (options.ids.empty() || std::ranges::count(options.ids, result->exercise) > 0)) {
            std::string label = file.lexically_relative(options.results).replace_extension();
            label.erase(0, label.starts_with("results/") ? 8 : 0);
            chart.points.push_back(pointOf(label, *result, chart.roofs.front()));
        }
    }
    if (chart.points.empty()) {
        throw UsageError(options.results +
                         " holds no timed result. `gpulab check --json > FILE.json` stores one.");
    }
}

Point statedWork(const Options& options) {
    Point point{"Stated work", options.operations.value_or(0), options.bytes.value_or(0),
                options.seconds.value_or(0)};
    const auto sane = [](double value) { return value >= 1e-12 && value <= 1e24; };
    if (!sane(point.bytes) || !(point.operations == 0 || sane(point.operations)) ||
        !sane(options.seconds.value_or(1))) {
        throw UsageError(
            "--bytes and --seconds must be positive, and --operations must not be negative");
    }
    return point;
}

} // namespace

int runRoofline(const Invocation& call) {
    const Options& options = call.options;
    // A bad name must not cost a minute of timing.
    const std::vector<OutputFile> files = outputFilesOf(options);
    std::optional<Course> course;
    const std::vector<Exercise> exercises = exercisesOf(options, course);
    Chart chart{.roofs = roofsOf(call)};
    chart.title = !options.title.empty()   ? options.title
                  : chart.roofs.size() > 1 ? "Rooflines"
                                           : "Roofline of " + chart.roofs.front().name;
    if (!options.results.empty()) {
        addResults(options, chart);
    }
    if (options.bytes) {
        chart.points.push_back(statedWork(options));
    }
    int status = exitPassed;
    for (const Exercise& exercise : exercises) {
        const Verdict verdict = addExercise(call, *course, exercise, chart);
        status = status == exitFault || verdict == Verdict::Passed ? status : exitStatusOf(verdict);
    }

    const auto attempt = [&](const auto& action) {
        try {
            action();
        } catch (const MachineError& error) {
            Invocation::warn(error.what());
            status = status == exitPassed ? exitIncomplete : status;
        }
    };
    std::string written; // The files come first: whoever reads the output may stop early.
    for (const OutputFile& file : files) {
        attempt([&] {
            file.write(contentFor(file, chart));
            written += "Wrote " + oneLine(file.path().string()) + "\n";
        });
    }
    if (!options.json) {
        attempt([&] { Invocation::print(chartPicture(chart, PictureFormat::Terminal) + "\n"); });
    }
    Invocation::print(options.json ? chartJson(chart) : chartTable(chart));
    call.tell(written);
    return status;
}

} // namespace gpulab
