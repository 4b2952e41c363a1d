// The student's loop: list, hint, watch, pack and the trail on the roofline.
#include "backends/backend.h"
#include "judge/judge.h"
#include "judge/standby.h"
#include "support/two_languages.h"

#include <future>

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// The fixture with hints, a second exercise, and no stage that needs the engine.
class StudentLab : public Lab {
public:
    StudentLab() {
        write("exercise.toml", "format = 1\ntitle = \"Copy\"\nhints = [\"one\", \"two\", "
                               "{ text = \"three\", for = [\"compile-error\"] }]\n"
                               "[correctness]\npoints = 4\n");
        fs::copy(exercise(), exercise() / "../second", fs::copy_options::recursive);
        write("../../course.toml",
              read("../../course.toml") + "\n[[exercise]]\npath = \"unit/second\"\nweight = 2\n");
    }

    fs::path progressFile() const { return course() / ".gpulab/progress.json"; }
    std::string state() const { return json({"list"})["exercises/0/state"]; }
};

/// A running `gpulab watch`, whose keys come from the test.
class Watching {
public:
    explicit Watching(const Lab& lab) : process_(commandIn(lab)) {}

    void press(char key) { REQUIRE(process_.send(std::as_bytes(std::span(&key, 1)))); }

    /// Returns what was printed up to and with `text`.
    std::string until(const std::string& text) {
        for (int tries = 0; tries < 3000 && !contains(unread_, text) && !process_.hasEnded();
             ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            unread_ += process_.takeOutput();
        }
        INFO(unread_);
        REQUIRE(contains(unread_, text));
        const std::size_t end = unread_.find(text) + text.size();
        return std::exchange(unread_, unread_.substr(end)).substr(0, end);
    }

    ProcessResult finish() { return process_.finish(); }

private:
    static Command commandIn(const Lab& lab) {
        Command command = lab.command({"watch"});
        command.wrapper = {"sh", "-c", "exec \"$@\" <&3", "sh"};
        return command;
    }

    Process process_;
    std::string unread_;
};

} // namespace

TEST_CASE("list follows the student's own checks") {
    const StudentLab lab;
    CHECK(lab.state() == "new");
    CHECK(lab.json({"list"})["next"] == "copy");
    lab.json({"check", "--from", ".", "--stage", "correctness"});
    lab.check({"build"});
    CHECK(lab.state() == "new");

    lab.check({"correctness"});
    CHECK(lab.state() == "passed");
    CHECK(lab.json({"list"})["next"] == "second");
    CHECK_CONTAINS(lab.text({"list"}).output, "4 of 12 points");

    lab.write("kernel.cl", "no kernel");
    CHECK(lab.state() == "edited");
    CHECK_CONTAINS(lab.text({"check"}).output, "gpulab hint copy");
    const Reply list = lab.json({"list"});
    CHECK(list["exercises/0/state"] == "failed");
    CHECK(list.number("exercises/0/score") == 0);
    CHECK(list.number("exercises/0/bestScore") == 4);
    CHECK_FALSE(contains(lab.text({"list"}).output, "\033"));
}

TEST_CASE("hint reveals one more each time, and loses none to a race") {
    const StudentLab lab;
    CHECK(lab.json({"hint"})["hints/0"] == "one");
    std::vector<std::future<Reply>> racing;
    for (const char* id : {"copy", "second", "second", "second"}) {
        racing.push_back(std::async(std::launch::async, [&, id] {
            return lab.text({"hint", id});
        }));
    }
    racing.clear();
    CHECK(lab.json({"list"}).each("exercises", "hintsShown") == Words{"2", "3"});
    CHECK_CONTAINS(lab.text({"hint"}).output, "three");
    CHECK_CONTAINS(lab.text({"hint"}).output, "That is the last one");
}

TEST_CASE("a progress file of format 1 opens, and no other is overwritten") {
    const StudentLab lab;
    writeFile(lab.progressFile(),
              R"({"format": 1, "exercises": {"gone": {"hintsShown": 2, "files": "",
        "verdict": "", "score": 0, "pendingScore": 0, "bestScore": 7, "attempts": [{"files": "f", "device": "d",
        "seconds": 1, "operations": 2, "bytes": 3, "integerWork": false}]}}})");
    lab.text({"hint"});
    CHECK_CONTAINS(readFile(lab.progressFile()), "\"bestScore\": 7");
    CHECK_CONTAINS(readFile(lab.progressFile()), "\"hintsShown\": 2");

    writeFile(lab.progressFile(), "{\"format\": 2}");
    const Reply check = lab.text({"check", "--stage", "correctness"});
    CHECK(check.status == 0);
    CHECK_CONTAINS(check.output, "newer gpulab");
    CHECK(readFile(lab.progressFile()) == "{\"format\": 2}");

    writeFile(lab.progressFile(), "{\"format\": 1, \"exer");
    CHECK_CONTAINS(lab.text({"list"}).output, "progress.json.damaged-");
    CHECK(lab.state() == "new");
}

TEST_CASE("a worker that was started ahead judges the newer files, or is not used") {
    const Lab lab;
    const Kit kit{.root = kitRoot(), .cache = kitRoot() / "test-cache"};
    const Exercise exercise = loadCourse(lab.course()).exercise("copy");
    Submission before = readSubmission(exercise, exercise.folder);
    const bool readsEarly = GENERATE(false, true);
    if (readsEarly) {
        before.files["host.cpp"] += "const std::string early = jc::fileToString(\"kernel.cl\");\n";
    }
    Submission after = before;
    after.files["kernel.cl"] = "no kernel";

    const RunOptions run;
    const auto isUsed = [&] {
        Standby standby(kit, run, exercise, before);
        const Build build(kit, run, exercise, after, backendOf(exercise).recipe(run));
        return standby.takeFor({kit, run, exercise, Problem(), build}) != nullptr;
    };
    CHECK(isUsed() == !readsEarly);
    for (const auto& [from, to] : {std::pair{&before, &after}, {&after, &before}}) {
        const JudgeOptions options{.stages = {Stage::Correctness},
                                   .standby = std::make_shared<Standby>(kit, run, exercise, *from)};
        CHECK(judge(kit, run, exercise, *to, options).result.verdict() ==
              (to == &before ? Verdict::Passed : Verdict::Failed));
    }
    after.files["host.cpp"] += "int another;\n";
    CHECK_FALSE(isUsed());
}

TEST_CASE("watch checks each save, drops an outdated check, and obeys keys") {
    StudentLab lab;
    lab.environment["GPULAB_CLANG"] = "no-such-clang";
    const std::string right = lab.read("kernel.cl");
    const std::string host = lab.read("host.cpp");
    lab.write("kernel.cl", "no kernel"); // Lab::write saves by renaming.
    Watching watch(lab);
    CHECK_CONTAINS(watch.until("q quit"), "compile-error");
    watch.press('h');
    watch.until("Hint 3 of 3, for the compile-error");

    // A check that would take the whole time limit.
    lab.write("kernel.cl", right);
    lab.write("host.cpp",
              "#include <unistd.h>\nvoid solve(gpulab::Resources&, const Args&) { pause(); }\n");
    watch.until("Watching");
    lab.write("host.cpp", host);
    CHECK_FALSE(contains(watch.until("not all was checked."), "timeout"));
    CHECK(lab.state() == "incomplete");

    watch.press('n');
    watch.until("unit/second");
    watch.press('q');
    CHECK(watch.finish().succeeded());
    CHECK(fs::is_empty(lab.scratch() / "tmp dir"));
}

TEST_CASE("watch says when an exercise is done, and keeps its page fresh once asked") {
    const StudentLab lab;
    Watching watch(lab);
    watch.until("Done.");
    CHECK(lab.state() == "passed");
    const fs::path page = lab.course() / ".gpulab/watch.html";
    CHECK_FALSE(fs::exists(page));

    watch.press('s');
    watch.until("cours%20d%27%C3%A9t%C3%A9/.gpulab/watch.html");
    CHECK_CONTAINS(readFile(page), "4 / 4");
    const std::string stamp = readFile(page.parent_path() / "watch-stamp.js");
    lab.write("kernel.cl", "no kernel");
    watch.until("watch.html");
    CHECK_CONTAINS(readFile(page), "compile-error");
    CHECK(readFile(page.parent_path() / "watch-stamp.js") != stamp);
}

TEST_CASE("watch turns to the language that is saved") {
    const TwoLanguageLab lab;
    Watching watch(lab);
    watch.until("Checking it in OpenCL");
    lab.write("kernel.cu", lab.rightCuda);
    watch.until("Checking it in CUDA");
    watch.until("Done.");
    lab.write("kernel.cl", "no kernel");
    watch.until("Checking it in OpenCL");
    CHECK_CONTAINS(watch.until("q quit"), "compile-error");
}

TEST_CASE("roofline draws the earlier attempts") {
    const StudentLab lab;
    CHECK(lab.json({"roofline"}).each("trail", "label").empty());
    lab.write("kernel.cl", lab.read("kernel.cl") + "// Another attempt.\n");
    CHECK(lab.json({"roofline", "--out", "trail.svg"}).each("trail", "label") == Words{"copy"});
    CHECK_CONTAINS(lab.read("trail.svg"), "your earlier attempts");
}

TEST_CASE("pack names its exercises and the course's version") {
    const StudentLab lab;
    const Reply packed = lab.json({"pack", "copy", "second"});
    CHECK(packed.each("exercises", "id") == Words{"copy", "second"});
    CHECK(packed["courseVersion"] == lab.json({"list"})["version"]);
    CHECK_CONTAINS(lab.read("submission.zip"), "second/kernel.cl");

    lab.edit("exercise.toml", "points = 4", "points = 5");
    CHECK(lab.json({"pack"})["courseVersion"] != packed["courseVersion"]);
    fs::remove(lab.exercise() / "kernel.cl");
    CHECK_CONTAINS(lab.text({"pack"}).output, "kernel.cl is missing");
}

TEST_CASE("verify warns of a prerequisite that comes later, and of a problem that a copy solves") {
    const StudentLab lab;
    lab.edit("exercise.toml", "hints", "prerequisites = [\"second\", \"absent\"]\nhints");

    writeFile(lab.course() / "solutions/unit/copy/mistakes.toml", "format = 1\n");
    const Reply reply = lab.json({"verify", "copy", "--only", "files"});
    CHECK_CONTAINS(reply["warnings/0"], "second, which course.toml puts later");
    CHECK_CONTAINS(reply["warnings/1"], "absent, which course.toml leaves out");
    CHECK_CONTAINS(reply["checks/0/detail"], "a TODO");
    CHECK_CONTAINS(reply["checks/1/detail"], "a copy of `in` passes every case");

    lab.edit("problem/problem.cpp", "Expected{in[i]}", "Expected{-in[i]}");
    CHECK(lab.json({"verify", "copy", "--only", "files"})["checks/1/status"] == "passed");
}

TEST_CASE("show draws arrays and the timeline") {
    const Lab lab;
    lab.write("problem/problem.cpp", R"(#include <gpulab/problem.h>
        gpulab::Problem defineProblem() {
            return {.sizes = {"n"}, .cases = {{6}}, .countedCase = {6}, .timedCases = {{6}},
                    .describe = [](gpulab::Job& job) {
                        const auto in = job.input<float>("in", {2, 3});
                        in[5] = 40 + job.size("variant");
                        job.output<float>("out", {2, 3}, [=](std::size_t i) { return gpulab::Expected{in[i]}; });
                        job.needs({.bytes = 48});
                    },
                    .pictures = {{"`Copied`", "out", {6}, true}}, .timelineCase = {6}};
        })");
    const Reply reply = lab.json({"show", "--out", "both.svg"});
    CHECK(reply.number("images/0/values/5") == 41);
    CHECK(reply.each("timeline", "kind") == Words{"kernel"});
    CHECK_CONTAINS(lab.read("both.svg"), "`Copied`");
    CHECK_CONTAINS(lab.text({"show"}).output, "queue 0");
}
