#include "authoring/borrow.h"
#include "authoring/completeness.h"
#include "authoring/handout.h"
#include "support/own_course.h"

#include <gpulab/base/errors.h>

using namespace gpulab;
using namespace gpulab::test;

namespace {

const Course& shippedLender() {
    static const Course course = loadCourse(sourceRoot());
    return course;
}

Words idsOfCourseIn(const fs::path& root) {
    Words ids;
    for (const Exercise& exercise : loadCourse(root).exercises) {
        ids.push_back(exercise.unit + "/" + exercise.id);
    }
    return ids;
}

} // namespace

TEST_CASE("borrow: each shipped exercise stands alone, with its problem and all its variants") {
    for (const Exercise& original : shippedLender().exercises) {
        INFO(original.id);
        const ScratchFolder root;
        borrowExercises(shippedLender(), root.path(), {.ids = {original.id}, .unit = "week-1"});
        const Course course = loadCourse(root.path());
        const Exercise& copy = course.exercise(original.id);
        CHECK(copy.prerequisites.empty());
        CHECK(copy.problemFiles().size() == original.problemFiles().size());
        CHECK(rubricText(copy.rubric) == rubricText(original.rubric));
        for (const Exercise& view : copy.inEachLanguage()) {
            CHECK(missingParts(view, readVariants(view), true).faults.value_or("").empty());
        }
        CHECK_NOTHROW(refuseLeaks(course, studentsFiles(course, course.exercises)));
    }
}

TEST_CASE("borrow: prerequisites come first or are dropped, and nothing is overwritten") {
    const OwnCourse own;
    const fs::path root = own.root() / "mine";
    const auto borrow = [&](const BorrowOptions& options) {
        return borrowExercises(shippedLender(), root, options).changes;
    };
    borrow({.ids = {"transpose"}, .unit = "early"});
    CHECK_CONTAINS(borrow({.ids = {"matmul-tiled"}}).warnings.at(0), "builds on matmul-naive,");
    CHECK(loadCourse(root).exercise("matmul-tiled").prerequisites == Words{"transpose"});

    own.append("mine/exercises/03-matmul/problem/problem.cpp", "// Mine\n");
    own.write("mine/exercises/course.toml",
              "languages = [\"cuda\"]\n" + own.read("mine/exercises/course.toml"));
    const std::string before = own.everythingIn("mine");
    for (const auto& refusal : std::vector<std::pair<BorrowOptions, std::string>>{
             {{.ids = {"vector-add", "transpose"}}, "has early/transpose already"},
             {{.ids = {"vector-add", "matmul-naive"}}, "problem.cpp exists and differs"},
             {{.ids = {"matmul-naive", "packing-datatype"}, .unit = "u"}, "different units"},
             {{.ids = {"vector-ad"}}, "Did you mean 'vector-add'"},
             {{.ids = {"checked-launch"}}, "OpenCL only"},
             {{.ids = {"vector-add"}, .unit = "../up"}, "one folder's name"}}) {
        CHECK_CONTAINS(messageOf<UsageError>([&] { borrow(refusal.first); }), refusal.second);
    }
    own.write("mine/solutions/blocked", "");
    CHECK_THROWS_AS(borrow({.ids = {"vector-add"}, .unit = "blocked"}), MachineError);
    fs::remove(root / "solutions/blocked");
    CHECK_FALSE(fs::exists(root / "exercises/blocked"));
    CHECK(own.everythingIn("mine") == before);

    const ScratchFolder fresh;
    borrowExercises(shippedLender(), fresh.path(),
                    {.ids = {"coalescing"}, .withPrerequisites = true});
    const Words ids = idsOfCourseIn(fresh.path());
    CHECK(ids.front() == "01-basics/vector-add");
    CHECK(ids.back() == "02-memory/coalescing");
}

TEST_CASE("borrow: links are mended, and a solution can follow later") {
    const OwnCourse own;
    own.append("mine/exercises/unit/first/README.md",
               "[a](../second/README.md#marks) [b](kernel.cl) [c](../../../docs/cuda.md)\n");
    const Course lender = loadCourse(own.root() / "mine");
    const std::string sheet = "/exercises/unit/first/README.md";

    fs::rename(own.root() / "mine/solutions", own.root() / "aside");
    const Words warnings =
        borrowExercises(lender, own.root() / "alone", {.ids = {"first"}}).changes.warnings;
    CHECK_CONTAINS(own.read("alone" + sheet), "\na [b](kernel.cl) [c](../../../docs/cuda.md)\n");
    CHECK_CONTAINS(warnings.at(0), "linked to exercises/unit/second/README.md");
    CHECK_CONTAINS(warnings.at(1), "gpulab-solutions");

    fs::rename(own.root() / "aside", own.root() / "mine/solutions");
    own.write("alone" + sheet, "Mine\n");
    borrowExercises(lender, own.root() / "alone", {.ids = {"first"}});
    CHECK(own.read("alone" + sheet) == "Mine\n");
    CHECK_CONTAINS(own.read("alone/solutions/unit/first/kernel.cl"), OwnCourse::secretLine());
    CHECK(idsOfCourseIn(own.root() / "alone") == Words{"unit/first"});

    borrowExercises(lender, own.root() / "both", {.ids = {"second"}, .unit = "other"});
    borrowExercises(lender, own.root() / "both", {.ids = {"first"}});
    CHECK_CONTAINS(own.read("both" + sheet), "[a](../../other/second/README.md#marks)");
}
