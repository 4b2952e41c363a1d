// The student's wait after an edit of the kernel.
#include "backends/cuda_build.h"
#include "bench/bench.h"
#include "course/submission.h"
#include "judge/judge.h"
#include "judge/standby.h"

#include <JC/util.h>
#include <gpulab/resources.h>

#include <fmt/format.h>

namespace gpulab::bench {
namespace {

/// A solution in a scratch folder, whose kernel no cache has seen when a command is timed.
class EditedSolution {
public:
    EditedSolution(const Kit& kit, const Course& course, const Exercise& exercise)
        : EditedSolution(kit, course, exercise, readSolution(exercise)) {}

    EditedSolution(const Kit& kit, const Course& course, const Exercise& exercise,
                   Submission submission)
        : submission_(std::move(submission)), kernel_(kernelFileOf(exercise.language())),
          check_{kit.root / "bin/gpulab", "check", exercise.id, "--course", course.root, "--from",
                 folder_.path()} {
        for (const auto& [name, text] : submission_.files) {
            writeFile(folder_.path() / name, text);
        }
        check({"build"}); // Compiles the C++, which an edit of the kernel must leave alone.
    }

    double check(const std::vector<std::string>& stages, const fs::path& page = {}) {
        std::vector<std::string> command = check_;
        if (!page.empty()) {
            command.insert(command.end(), {"--html", page});
        }
        for (const std::string& stage : stages) {
            command.insert(command.end(), {"--stage", stage});
        }
        return editAndTime(command);
    }

    double editAndTime(const std::vector<std::string>& command) {
        writeFile(kernelFile(), fmt::format("{}typedef int Edit{};\n",
                                            submission_.files.at(kernel_), freshSeed()));
        ProcessResult outcome;
        const double seconds = secondsOf([&] {
            outcome = runCommand({.arguments = command, .limits = {.time = Seconds(600)}});
        });
        if (!outcome.succeeded()) {
            throw std::runtime_error("a solution did not pass:\n" + outcome.output);
        }
        peakBytes = outcome.peakMemoryBytes;
        return seconds;
    }

    fs::path kernelFile() const { return folder_.path() / kernel_; }
    std::size_t peakBytes = 0; ///< Of the largest process of the last command.

private:
    ScratchFolder folder_;
    Submission submission_;
    std::string kernel_;
    std::vector<std::string> check_;
};

Submission withLargeTiles(const Kit& kit, const Exercise& exercise) {
    Submission submission = readSolution(exercise);
    submission.files["kernel.cl"] = readFile(kit.source() / "tools/bench/large_tiles.cl");
    std::string& host = submission.files.at("host.cpp");
    const std::string_view tile = "tile = 64";
    host.replace(host.find(tile), tile.size(), "tile = 128");
    return submission;
}

} // namespace

void compileAndLaunch(const std::string& file) {
    Resources resources;
    cl::Kernel kernel = resources.kernel(file, "matmul");
    const Buffer<float> arrays[] = {resources.allocate<float>(256), resources.allocate<float>(256),
                                    resources.allocate<float>(256)};
    for (cl_uint i = 0; i < 3; ++i) {
        kernel.setArg(i, arrays[i]);
        kernel.setArg(3 + i, 16);
    }
    jc::runAndTimeKernel(kernel, resources.queue(), {16, 16}, {16, 16});
}

void benchLatency(const Kit& kit, const Course& course) {
    for (const std::string id : {"matmul-naive", "matmul-tiled", "matmul-registers"}) {
        EditedSolution solution(kit, course, course.exercise(id));
        const std::vector<double> seconds =
            inTurn(5, {[&] { return solution.check({"correctness"}); },
                       [&] {
                           return solution.editAndTime(
                               {kit.root / "bin/gpulab-bench", "--launch", solution.kernelFile()});
                       }});
        printRatio(id + ": check / compile and launch", seconds[0], seconds[1], "s", {0, 2});
    }
}

void benchCudaLatency(const Kit& kit, const Course& course) {
    const fs::path nvcc = findNvcc();
    if (nvcc.empty()) {
        fmt::print("The comparison with nvcc is skipped, because it is not installed.\n");
        return;
    }
    const Exercise exercise = course.exercise("matmul-tiled").in(Language::Cuda);
    EditedSolution solution(kit, course, exercise);
    const std::vector<double> seconds =
        inTurn(9, {[&] {
                       return solution.check({"correctness", "safety", "technique"});
                   },
                   [&] {
                       return solution.editAndTime({nvcc, "-c", solution.kernelFile(), "-o",
                                                    solution.kernelFile().replace_extension("o"),
                                                    "-I", kit.root / "include/gpulab-kit", "-I",
                                                    exercise.problemFolder});
                   }});
    printRatio("matmul-tiled: check / nvcc", seconds[0], seconds[1], "s", {0, 1.5});
}

void benchWatch(const Kit& kit, const Course& course) {
    for (const std::string id : {"vector-add", "transpose", "matmul-tiled", "reduction"}) {
        const Exercise& exercise = course.exercise(id);
        const auto saveAndWait = [&](bool ahead) {
            Submission files = readSolution(exercise);
            JudgeOptions options{exercise.rubric.stages(false), freshSeed()};
            options.standby =
                ahead ? std::make_shared<Standby>(kit, RunOptions(), exercise, files) : nullptr;
            files.files["kernel.cl"] += fmt::format("typedef int Edit{};\n", freshSeed());
            return secondsOf([&] {
                if (judge(kit, {}, exercise, files, options).result.verdict() != Verdict::Passed) {
                    throw std::runtime_error("the solution of " + id + " did not pass");
                }
            });
        };
        const std::vector<double> seconds =
            inTurn(5, {[&] { return saveAndWait(true); }, [&] { return saveAndWait(false); }});
        printRatio(id + ": with / without a standby", seconds[0], seconds[1], "s", {0, 0.9});
    }
}

void benchCheckPage(const Kit& kit, const Course& course) {
    const ScratchFolder folder;
    const std::vector<std::string> stages{"correctness", "safety", "technique"};
    for (const std::string id : {"vector-add", "transpose", "matmul-tiled", "reduction"}) {
        EditedSolution solution(kit, course, course.exercise(id));
        const std::vector<double> seconds =
            inTurn(5, {[&] { return solution.check(stages, folder.path() / "page.html"); },
                       [&] { return solution.check(stages); }});
        printRatio(id + ": check with / without --html", seconds[0], seconds[1], "s", {0, 1.5});
    }
}

void benchStages(const Kit& kit, const Course& course) {
    std::pair<std::size_t, std::string> peak;
    const auto compare = [&](const std::string& name, EditedSolution&& solution) {
        const std::vector<double> seconds =
            inTurn(3, {[&] { return solution.check({"correctness"}); },
                       [&] {
                           return solution.check({"correctness", "safety", "technique"});
                       }});
        printRatio(name + ": with / without the engine", seconds[1], seconds[0], "s", {0, 1.3});
        peak = std::max(peak, {solution.peakBytes, name});
    };
    for (const Exercise& exercise : course.exercises) {
        if (readSolution(exercise).files.contains("kernel.cl")) {
            compare(exercise.id, {kit, course, exercise});
        }
    }
    const Exercise& registers = course.exercise("matmul-registers");
    compare("128x128 tiles", {kit, course, registers, withLargeTiles(kit, registers)});
    printRatio(peak.second + ": largest process / limit", static_cast<double>(peak.first) * 1e-6,
               300, "MB", {0, 1});
}

} // namespace gpulab::bench
