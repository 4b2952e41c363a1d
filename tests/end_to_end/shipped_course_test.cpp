// The course that comes with the kit. Nothing here is timed; `gpulab verify` runs all the rest.
#include "backends/backend.h"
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
    return "gpulab verify --untimed --jobs 1 --course . " + arguments;
}

/// Everything must pass. Without Oclgrind, what needs it must say so instead.
void verifyAllThatCanRun(const std::string& arguments, const std::string& environment = "") {
    const bool hasOclgrind =
        environment.empty() && !openClBackend().skipReason({kitRoot()}, Stage::Safety);
    const Reply run =
        shell(sourceRoot(), environment + verifyCommand(arguments) + " --json 2>/dev/null");
    INFO(run.output);
    const Reply reply = parsed(run.output);
    const Words statuses = reply.each("checks", "status");
    const Words details = reply.each("checks", "detail");
    CHECK(run.status == (hasOclgrind ? 0 : 3));
    CHECK(std::ranges::count(statuses, "passed") > 0);
    for (std::size_t i = 0; i < statuses.size(); ++i) {
        CHECK(statuses[i] == (contains(details[i], "Oclgrind") ? "not-run" : "passed"));
    }
    if (!hasOclgrind && environment.empty()) {
        std::puts("Not run for want of Oclgrind: the course's safety and technique stages");
    }
}

} // namespace

TEST_CASE("course: every starter fails and every solution passes", "[slow]") {
    verifyAllThatCanRun(shippedIds(false) + "--only files --only starter --only solution");
}

TEST_CASE("course: the starters and solutions that run on ranks", "[slow][needs-ranks]") {
    mustRun(sourceRoot(),
            verifyCommand(shippedIds(true) + "--only files --only starter --only solution"));
}

TEST_CASE("course: all the mistakes of two exercises", "[slow]") {
    verifyAllThatCanRun("vector-add matmul-tiled --only mistakes --only alternatives");
}

TEST_CASE("course: without Oclgrind, verify says what it could not run") {
    verifyAllThatCanRun("vector-add --only starter --only solution", "GPULAB_OCLGRIND=none ");
}
