// The course that comes with the kit. Nothing here is timed; `gpulab verify` runs all the rest.
#include "course/course.h"
#include "report/text.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

std::string shippedIds(bool onRanks) {
    std::string ids;
    for (const Exercise& exercise : loadCourse(sourceRoot()).exercises) {
        if ((exercise.kind == ExerciseKind::Mpi) == onRanks) {
            ids += exercise.id + " ";
        }
    }
    REQUIRE_FALSE(ids.empty());
    return ids;
}

std::string verifyCommand(const std::string& arguments) {
    return "gpulab verify --strict --untimed --jobs 1 --course . " + arguments;
}

} // namespace

// CI then runs all of `gpulab verify`, with every starter, mistake and alternative.
TEST_CASE("course: every solution passes", "[slow]") {
    mustRun(sourceRoot(), verifyCommand(shippedIds(false) + "--only files --only solution"));
}

TEST_CASE("course: the solutions that run on ranks", "[slow][needs-ranks]") {
    mustRun(sourceRoot(), verifyCommand(shippedIds(true) + "--only files --only solution"));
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
