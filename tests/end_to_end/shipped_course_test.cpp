// The course that comes with the kit. Nothing here is timed; `gpulab verify` runs all the rest.
#include "course/course.h"
#include "course/mistakes.h"
#include "report/text.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

std::string verifyCommand(const std::string& arguments) {
    return "gpulab verify --strict --untimed --jobs 1 --course . " + arguments;
}

} // namespace

// CI then runs all of `gpulab verify`, with every starter, solution, mistake and alternative.
TEST_CASE("course: every exercise is complete", "[slow]") {
    mustRun(sourceRoot(), verifyCommand("--only files"));
}

TEST_CASE("course: a solution of each unit passes, and of each way to run one", "[slow]") {
    mustRun(sourceRoot(),
            verifyCommand("--only solution host-api image-blur occupancy matmul-tiled "
                          "warp-reduction bfs cnn overlap checked-launch "
                          "kernel-specialization dynamic-compilation"));
}

TEST_CASE("course: the solutions that run on ranks", "[slow][needs-ranks]") {
    mustRun(sourceRoot(),
            verifyCommand("--only solution packing-deep-copy packing-datatype halo-exchange"));
}

// `gpulab verify` holds each solution's predicted time against that variant's.
TEST_CASE("course: each exercise with budgets has a plain approach to beat, in each language") {
    const std::set<std::string> withNoSlowerWay{"vector-add", "host-api", "roofline-sweep",
                                                "bug-hunt"};
    const std::set<std::string> withNoGainOnT4{"nbody", "kernel-specialization"}; // As they say.
    for (const Exercise& exercise : loadCourse(sourceRoot()).exercises) {
        if (!exercise.hasKernels() || !exercise.rubric.points.contains(Stage::Technique)) {
            continue;
        }
        CAPTURE(exercise.id);
        CHECK_CONTAINS(readFile(exercise.folder / "README.md"), "T4");
        const bool isExempt =
            withNoSlowerWay.contains(exercise.id) || withNoGainOnT4.contains(exercise.id);
        for (const Exercise& view : exercise.inEachLanguage()) {
            CHECK(std::ranges::count_if(readVariants(view), [](const Variant& variant) {
                      return variant.name.starts_with("plain: ");
                  }) == (isExempt ? 0 : 1));
        }
    }
}

TEST_CASE("course: the starter, the mistakes and the alternatives of one exercise", "[slow]") {
    mustRun(sourceRoot(),
            verifyCommand("vector-add --only starter --only mistakes --only alternatives"));
}

TEST_CASE("course: without Clang, verify says what it could not run") {
    const Reply run = shell(
        sourceRoot(),
        "GPULAB_CLANG=none " +
            verifyCommand(
                "vector-add --language opencl --only starter --only solution --json 2>/dev/null"));
    INFO(run.output);
    CHECK(run.status == 3);
    const Reply reply = parsed(run.output);
    CHECK(reply.each("checks", "status") == Words{"passed", "not-run"});
    CHECK_CONTAINS(reply["checks/1/detail"], "needs Clang");
}
