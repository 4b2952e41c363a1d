// CUDA answers with others' tools: nvcc, clangd, and a machine that claims to have a GPU.
#include "backends/cuda_build.h"
#include "course/course.h"
#include "report/text.h"
#include "support/own_course.h"
#include "support/two_languages.h"

#include <gpulab/base/parallel.h>

#include <regex>

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// Puts an nvidia-smi on the lab's PATH that names a T4, and hides any real GPU.
void claimGpu(Lab& lab) {
    const fs::path program = lab.scratch() / "bin/nvidia-smi";
    writeFile(program, "#!/bin/sh\necho 7.5\n");
    fs::permissions(program, fs::perms{0755});
    lab.environment["PATH"] = program.parent_path().string() + ":" + environmentValue("PATH");
    lab.environment["CUDA_VISIBLE_DEVICES"] = "-1";
}

} // namespace

TEST_CASE("nvcc: it builds each CUDA file of the kit unchanged", "[slow][needs-nvcc]") {
    std::map<fs::path, fs::path> problemOf;
    for (const Exercise& exercise : loadCourse(sourceRoot()).exercises) {
        problemOf[exercise.id] = exercise.problemFolder;
    }
    std::vector<fs::path> files;
    for (const char* folder : {"exercises", "solutions", "tests/fixtures", "tools"}) {
        std::ranges::copy_if(fs::recursive_directory_iterator(sourceRoot() / folder),
                             std::back_inserter(files),
                             [](const fs::path& file) { return file.extension() == ".cu"; });
    }
    REQUIRE(files.size() > 44);
    const ScratchFolder scratch;
    std::vector<ProcessResult> outcomes(files.size());
    parallelFor(files.size(), usableCores(), [&](std::size_t i) {
        const fs::path folder = files[i].parent_path();
        auto problem = problemOf.find(folder.filename());
        if (problem == problemOf.end()) { // An alternative may have a folder of its own.
            problem = problemOf.find(folder.parent_path().filename());
        }
        outcomes[i] = runCommand(
            {.arguments = {findNvcc(), "-c", files[i], "-o", scratch.path() / std::to_string(i),
                           "-arch=sm_75", "--extended-lambda", "-I",
                           kitRoot() / "include/gpulab-kit", "-I",
                           problem != problemOf.end() ? problem->second : folder / "problem", "-I",
                           folder / "../exercises/problem"},
             .limits = {.time = Seconds(300)}});
    });
    for (std::size_t i = 0; i < files.size(); ++i) {
        INFO(files[i] << "\n" << outcomes[i].output);
        CHECK(outcomes[i].succeeded());
    }
}

TEST_CASE("nvcc: an answer is built and linked for a GPU, whose absence costs no marks",
          "[needs-nvcc]") {
    TwoLanguageLab lab;
    claimGpu(lab);
    lab.write("kernel.cu", lab.rightCuda);
    const Reply built = lab.check({"build"});
    INFO(built.output);
    CHECK(built.status == 3);
    CHECK_CONTAINS(built.output, "--device cpu");
    CHECK_FALSE(contains(built.output, "nvcc does not compile"));
    CHECK_CONTAINS(built.output, "CUDA gave "); // Only a program that has started can say so.
    CHECK(lab.json({"check", "--stage", "correctness", "--device", "cpu"}).number("score") == 4);

    lab.write("kernel.cu", lab.cudaKernel("out[i] = gone;"));
    const Reply broken = lab.check({"build"});
    CHECK(broken[broken.check("build") + "findings/0/line"] == "6");
}

TEST_CASE("left out: an answer that needs it is held, and not marked down") {
    const TwoLanguageLab lab;
    lab.hand("ann/kernel.cu", "#include <thrust/copy.h>\n" + lab.rightCuda);
    lab.hand("bob/kernel.cu", std::regex_replace(lab.rightCuda, std::regex("<<<"), " << <"));
    CHECK(lab.grade().status == 3);
    CHECK(lab.graded("ann", "status") == "review");
    CHECK_CONTAINS(lab.graded("ann", "notes"), "kernel.cu:1: Thrust is left out");
    CHECK(lab.graded("bob", "copy") == "4");
}

TEST_CASE("clangd: it understands kernel.cu after `cmake -B build`", "[needs-clangd]") {
    const ScratchFolder scratch;
    const Reply reply = shell(
        scratch.path(), "cmake -S " + shellWord(sourceRoot() / "exercises/03-matmul/matmul-tiled") +
                            " -B build -DGPULAB_KIT=" + shellWord(kitRoot()) +
                            "; clangd --tweaks= --compile-commands-dir=build --check=" +
                            shellWord(sourceRoot() / "exercises/03-matmul/matmul-tiled/kernel.cu"));
    INFO(reply.output);
    CHECK(reply.status == 0);
    CHECK_CONTAINS(reply.output, "Compile command from CDB");
}
