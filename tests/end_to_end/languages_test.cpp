// The commands of students and instructors, in a course that has two languages.
#include "support/own_course.h"
#include "support/two_languages.h"

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("languages: check judges the edited one, and its replay keeps it") {
    const TwoLanguageLab lab;
    CHECK_CONTAINS(lab.text({"check", "--stage", "build"}).output,
                   "To work in CUDA, fill in kernel.cu");
    lab.write("kernel.cu", lab.rightCuda);
    const Reply cuda = lab.check({"correctness"});
    CHECK(cuda["language"] == "cuda");
    CHECK(cuda.number("score") == 4);
    CHECK(lab.json({"list"})["exercises/0/state"] == "passed");
    CHECK(lab.json({"hint"})["hints/0"] == "Each thread copies one.");

    lab.write("kernel.cl", lab.right);
    lab.write("kernel.cu", lab.wrongCuda);
    CHECK(lab.text({"check"}).status == 2);
    CHECK_CONTAINS(
        lab.text({"check", "--language", "cuda", "--stage", "correctness", "--seed", "7"}).output,
        "gpulab check copy --language cuda --seed 7");
}

TEST_CASE("languages: pack takes all that is or may be edited, and says what it leaves out") {
    const TwoLanguageLab lab;
    const auto packed = [&](const std::string& course) {
        return parsed(mustRun(lab.scratch() / course, "gpulab pack copy --json 2>/dev/null"));
    };
    CHECK(packed(lab.course())["exercises/0/files/2"] ==
          "kernel.cu"); // Nothing says what the starters were.

    mustRun(lab.course(), "gpulab handout ../theirs");
    lab.put("theirs/exercises/unit/copy/kernel.cu", lab.rightCuda);
    CHECK(packed("theirs")["exercises/0/files/0"] == "kernel.cu");
    CHECK_FALSE(packed("theirs").has("exercises/0/files/1"));

    lab.put("theirs/exercises/unit/copy/kernel.cl", lab.right);
    CHECK(packed("theirs").each("exercises", "id") == Words{"copy"});
    CHECK(packed("theirs")["exercises/0/files/2"] == "kernel.cu");
    CHECK_CONTAINS(mustRun(lab.scratch() / "theirs", "gpulab pack copy --language opencl"),
                   "left out: kernel.cu");
}

TEST_CASE("languages: a handout has those that are allowed, and an update loses no work") {
    const TwoLanguageLab lab;
    const fs::path theirs = lab.scratch() / "theirs/exercises/unit/copy";
    lab.allow(R"(["opencl"])");
    mustRun(lab.course(), "gpulab handout ../theirs");
    CHECK_FALSE(fs::exists(theirs / "kernel.cu"));
    writeFile(theirs / "kernel.cl", lab.right);

    lab.allow(R"(["cuda"])");
    mustRun(lab.course(), "gpulab handout ../theirs");
    CHECK(readFile(theirs / "kernel.cu") == lab.read("kernel.cu"));
    CHECK(readFile(theirs / "kernel.cl") == lab.right);
    CHECK_FALSE(fs::exists(theirs / "host.cpp"));
    CHECK_CONTAINS(mustRun(theirs, "gpulab pack"), "(this course offers copy in CUDA only)");

    writeFile(lab.solution() / "kernel.cu", lab.rightCuda);
    lab.write("kernel.cu", lab.rightCuda);
    CHECK_CONTAINS(shell(lab.course(), "gpulab handout ../theirs").output,
                   "kernel.cu is the solution of copy");
}

TEST_CASE("languages: new writes those that the course allows") {
    const OwnCourse course;
    CHECK(fs::exists(course.root() / "mine/solutions/unit/first/cuda-mistakes.toml"));
    const std::string file = "mine/exercises/course.toml";
    course.write(file, "languages = [\"cuda\"]\n" + course.read(file));
    const Reply verified =
        parsed(mustRun(course.root() / "mine", "gpulab new unit/third >/dev/null; gpulab verify "
                                               "third --json --only files --only solution"));
    CHECK(verified["checks/0/name"] == "CUDA files");
    CHECK(verified.each("checks", "status") == Words{"passed", "passed", "passed"});
    CHECK_FALSE(fs::exists(course.root() / "mine/exercises/unit/third/host.cpp"));
    CHECK_FALSE(fs::exists(course.root() / "mine/solutions/unit/third/mistakes.toml"));
}

TEST_CASE("languages: grade takes the better answer, and says which") {
    const TwoLanguageLab lab;
    lab.hand("ann/kernel.cl", lab.wrong);
    lab.hand("ann/kernel.cu", lab.rightCuda);
    lab.hand("bob/kernel.cl", lab.right);
    lab.hand("bob/kernel.cu", lab.wrongCuda);
    CHECK(lab.grade().status == 0);
    CHECK(lab.graded("ann", "copy") == "4");
    CHECK(lab.graded("bob", "copy") == "4");
    CHECK_CONTAINS(lab.output("feedback/ann/feedback.html"), "the one in CUDA counts");
    CHECK_CONTAINS(lab.output("feedback/bob/feedback.html"), "the one in OpenCL counts");
    CHECK(lab.grade().number("judged") == 0);

    lab.grade({"--student", "bob", "--file", "kernel.cu"});
    CHECK(lab.graded("bob", "copy") == "0");
}

TEST_CASE("languages: work in one that is not allowed is held, and judged once it is") {
    const TwoLanguageLab lab;
    lab.allow(R"(["opencl"])");
    lab.hand("ann/kernel.cl", lab.read("kernel.cl"));
    lab.hand("ann/kernel.cu", lab.rightCuda);
    lab.hand("bob/kernel.cl", lab.right);
    CHECK(lab.grade().status == 3);
    CHECK(lab.graded("ann", "status") == "review");
    CHECK_CONTAINS(lab.graded("ann", "notes"), "this course offers copy in OpenCL only");

    lab.allow(R"(["opencl", "cuda"])");
    const Reply again = lab.gradeWith({"--exercise", "copy", "--out", "graded"});
    CHECK(again.number("judged") == 1); // The answer in OpenCL keeps its result.
    CHECK(lab.graded("ann", "copy") == "4");
    CHECK(lab.graded("bob", "copy") == "4");
}

TEST_CASE("languages: an answer in CUDA is judged once, whether or not it can be timed") {
    const TwoLanguageLab lab;
    lab.hand("ann/kernel.cu", lab.rightCuda);
    const Words timed = lab.gradeWords({"--protection", lab.protection});
    CHECK(lab.json(timed).number("judged") == 1);
    CHECK(lab.json(timed).number("judged") == 0);
}

TEST_CASE("languages: timing that needs a GPU stops neither verify nor a class") {
    const TwoLanguageLab lab;
    lab.edit("exercise.toml", "[limits]", "[speed]\npoints = 1\ntarget = 0.001\n[limits]");
    writeFile(lab.solution() / "kernel.cu", lab.rightCuda);
    writeFile(lab.solution() / "cuda-mistakes.toml", "format = 1\n");
    CHECK(lab.json({"verify", "--language", "cuda", "--only", "solution"})["checks/0/status"] ==
          "passed");

    lab.hand("ann/kernel.cu", lab.wrongCuda);
    lab.hand("bob/kernel.cl", lab.wrong);
    CHECK(lab.grade().number("judged") == 2);
    CHECK(lab.graded("bob", "copy") == "0");
}
