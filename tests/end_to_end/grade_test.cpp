#include "backends/devices.h"
#include "judge/judge.h"
#include "support/class_lab.h"

#include <sys/mount.h>

#include <fstream>
#include <thread>

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("grade: a class, and the term's routine") {
    const ClassLab lab;
    writeFile(lab.solution() / "kernel.cl", "// Ours.\n" + lab.right);
    lab.hand("ann_1_10_kernel.cl", lab.right);
    lab.hand("bob_LATE_2_11_kernel.cl", ClassLab::kernel("out[i] = -in[i];"));
    lab.hand("cy_3_12_report.pdf", "");
    lab.hand("di_4_13_work.zip", "no zip");
    lab.write("book.csv", "Student,ID,Section,copy (7)\nPoints "
                          "Possible,,,8\nAnn,1,,\nBob,2,,\nDi,4,,5\nEve,5,,6\nFay,6,,\n");
    writeFile(lab.out() / "teams.csv", "1,6\n");

    const Reply first = lab.grade({"--gradebook", "book.csv", "--jobs", "2"});
    INFO(first.output);
    CHECK(first.status == 3);
    CHECK(first.number("judged") == 2);
    CHECK(lab.graded("Ann", "total") == "4");
    CHECK(lab.graded("Bob", "total") == "0");
    CHECK(lab.graded("Bob", "late") == "late");
    CHECK(lab.graded("cy", "status") == "review");
    CHECK(lab.graded("Di", "status") == "review");
    CHECK_CONTAINS(lab.graded("Ann", "notes"), "equals a shipped solution");
    CHECK_CONTAINS(lab.graded("cy", "notes"),
                   "kernel.cl is missing; the submission holds report.pdf");
    CHECK_CONTAINS(lab.output("gradebook.csv"),
                   "Ann,1,,8.00\nBob,2,,0.00\nDi,4,,5\nEve,5,,6\nFay,6,,8.00\n");
    CHECK(lab.output("submissions/copy/ann_1/kernel.cl") == lab.right);
    CHECK_CONTAINS(lab.output("junit.xml"), "<failure type=\"wrong-result\"");
    CHECK_CONTAINS(lab.output("feedback/bob_2/feedback.html"), "but should be");
    CHECK_FALSE(contains(lab.output("report-anonymous.html"), "ann_1"));

    const Reply result = parsed(lab.output("results/bob_2/copy.json"));
    CHECK(result["provenance/submission"].size() == 64);
    CHECK(result["provenance/protection"].starts_with(lab.protection));
    CHECK(result["seed"] == parsed(lab.output("results/ann_1/copy.json"))["seed"]);
    CHECK_FALSE(contains(everyFileIn(lab.out() / "feedback") + lab.output("junit.xml") +
                             lab.output("report-anonymous.html"),
                         result["seed"]));
    CHECK(lab.grade({"--student", "bob"})["checks/1/findings/0/detail"] ==
          result["checks/1/findings/0/detail"]);

    // A replay of other files leaves what is stored as it is.
    const std::string stored = everyFileIn(lab.out());
    fs::rename(lab.in(), lab.scratch() / "kept");
    lab.hand("bob_LATE_2_14_notes.txt", "no kernel");
    CHECK(lab.grade({"--student", "bob"})["checks/1/status"] == "failed");
    lab.hand("bob_LATE_2_15_kernel.cl", lab.right);
    const Reply mended = lab.grade({"--student", "bob"});
    CHECK(mended["checks/1/status"] == "passed");
    CHECK(mended.number("score") == 4);
    CHECK(everyFileIn(lab.out()) == stored);
    fs::remove_all(lab.in());
    fs::rename(lab.scratch() / "kept", lab.in());

    const std::string overrides =
        "student,exercise,points,reason\ndi,copy,3.5,\"By mail, in time\"\ncy,copy,0,No code\n";
    writeFile(lab.out() / "overrides.csv", overrides);
    lab.hand("bob_LATE_2_14_kernel-1.cl", ClassLab::kernel("out[i] = in[i];"));
    const Reply second = lab.grade();
    CHECK(second.status == 0);
    CHECK(second.number("judged") == 1);
    CHECK(second["changes/0"] == "bob_2/copy: 0 -> 4");
    CHECK(second["changes/2"] == "di_4/copy: no mark -> 3.5");
    CHECK_CONTAINS(lab.output("gradebook.csv"), "Ann,1,,8.00\nBob,2,,8.00\nDi,4,,5\n");
    CHECK_CONTAINS(lab.output("feedback/di_4/feedback.html"), "By mail, in time");

    lab.edit("exercise.toml", "title = \"Copy\"", "title = \"Copying\"");
    CHECK(lab.grade().number("judged") == 0);
    lab.edit("exercise.toml", "points = 4", "points = 5");
    CHECK(lab.grade().number("judged") == 2);
    CHECK(lab.output("overrides.csv") == overrides);

    writeFile(lab.out() / "overrides.csv", overrides + "ann,copy,many,\n");
    CHECK_CONTAINS(lab.grade()["error"], "overrides.csv:4");
}

TEST_CASE("grade: private cases count, and stay private") {
    const ClassLab lab;
    writeFile(lab.solution() / "private.toml", "format = 1\ncases = [\"4321\"]\n");
    // The feedback lists the source, so the word is whole only in what a private case prints.
    lab.hand(
        "kernel.cl",
        ClassLab::kernel(R"(out[i] = in[i % 1000]; if (i == 2000) printf("sec" "ret %d", n);)"));
    CHECK(lab.json({"check", "--from", lab.in(), "--stage", "correctness"}).status == 0);

    CHECK(lab.grade().status == 1);
    CHECK(lab.graded("handed in", "total") == "0");
    const std::string shown = everyFileIn(lab.out() / "feedback") + lab.output("junit.xml");
    CHECK_FALSE(contains(shown, "case 4321"));
    CHECK_FALSE(contains(shown, "secret"));
    CHECK(parsed(lab.output("feedback/handed_in/copy.json"))["final"] == "false");
    CHECK_CONTAINS(lab.output("feedback/handed_in/feedback.html"), "<span>not final</span>");
    CHECK_FALSE(contains(shown, "4 / 4"));

    CHECK(lab.grade({"--visibility", "visible"}).number("judged") == 0);
    const std::string page = lab.output("feedback/handed_in/feedback.html");
    CHECK_CONTAINS(page, "case 4321");
    CHECK_CONTAINS(page, "<span>0 / 4</span>");
    lab.grade();
    CHECK(lab.output("feedback/handed_in/feedback.html") == page);

    fs::copy(lab.in() / "kernel.cl", lab.solution());
    writeFile(lab.solution() / "mistakes.toml", "format = 1\n");
    CHECK(lab.json({"verify", "--only", "solution", "--untimed"}).status == 1);
}

TEST_CASE("grade: a fault of the machine is no zero, and no free mark") {
    ClassLab lab;
    lab.write("exercise.toml", lab.read("exercise.toml") + "[safety]\npoints = 3\n");
    lab.hand("ann/kernel.cl", lab.right);
    lab.environment["GPULAB_CLANG"] = "no-such-program";
    const Reply refused = lab.grade();
    CHECK(refused.status == 3);
    CHECK_CONTAINS(refused["error"], "--keep-going");
    CHECK_FALSE(fs::exists(lab.out() / "results"));

    CHECK(lab.grade({"--keep-going"}).status == 3);
    CHECK(lab.graded("ann", "total").empty());
    CHECK_CONTAINS(lab.graded("ann", "notes"), "the engine needs Clang");
}

TEST_CASE("grade: pending points are tried again on the next run") {
    ClassLab lab;
    lab.write("exercise.toml", lab.read("exercise.toml") + "[safety]\npoints = 3\n");
    lab.hand("ann/kernel.cl", lab.right);
    lab.environment["GPULAB_CLANG"] = "no-such-program";
    CHECK(lab.grade({"--keep-going"}).status == 3);
    lab.environment.erase("GPULAB_CLANG");
    CHECK(lab.grade()["changes/0"] == "ann/copy: no mark -> 7");
}

TEST_CASE("grade: a worker that gets another device than the chosen one earns no mark") {
    const ClassLab lab;
    lab.write("kernel.cl", lab.right);
    const Course course = loadCourse(lab.course());
    const Exercise& exercise = course.exercises[0];
    const fs::path cache = kitRoot() / "test-cache";
    const Kit kit{.root = kitRoot(), .cache = cache};
    RunOptions run;
    const auto judged = [&] {
        return judge(kit, run, exercise, readSubmission(exercise, exercise.folder),
                     {{Stage::Correctness}})
            .result;
    };
    run.requiredDevice = chosenDevice(kit, run);
    CHECK(judged().score() == 4);
    run.requiredDevice->name = "a GPU that the sandbox hides";
    const Result result = judged();
    CHECK(result.pendingScore() == 4);
    CHECK_CONTAINS(result.checks.back().reason, "and not a GPU that the sandbox hides");
}

TEST_CASE("grade: scored speed is held against a roof of the same run") {
    ClassLab lab;
    lab.write("exercise.toml", lab.read("exercise.toml") + "[speed]\npoints = 1\ntarget = 0.5\n");
    lab.hand("ann/kernel.cl", lab.right);
    lab.environment["GPULAB_CACHE"] = lab.scratch() / "cache";
    lab.put("graded/state/seed.json", R"({"format": 1, "seed": 7})");
    lab.put("graded/state/roofs/another-node/old.json", "{}");
    CHECK(lab.grade().status == 0);
    CHECK(parsed(lab.output("results/ann/copy.json")).number("measured/roofFraction") > 0);
    CHECK_CONTAINS(everyFileIn(lab.out() / "state/roofs"), "ceilings");
    CHECK_FALSE(fs::exists(lab.out() / "state/roofs/another-node"));
    CHECK_FALSE(fs::exists(lab.scratch() / "cache/roofs"));
}

TEST_CASE("grade: it does not start if the course's own solution fails here") {
    const ClassLab lab;
    writeFile(lab.solution() / "kernel.cl", ClassLab::kernel("out[i] = 0;"));
    lab.hand("ann/kernel.cl", lab.right);
    lab.hand("bob/kernel.cl", lab.right);
    CHECK_CONTAINS(lab.grade()["error"], "its own solution fails correctness");
}

TEST_CASE("grade: after a kill, the next run carries on") {
    const ClassLab lab;
    for (const char* name : {"a", "b", "c", "d"}) {
        lab.hand(std::string(name) + "/kernel.cl", lab.right);
    }
    {
        Process running(lab.command(
            lab.gradeWords({"--untimed", "--jobs", "1", "--protection", lab.protection})));
        while (!fs::exists(lab.out() / "results/a/copy.json") && !running.hasEnded()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    } // With SIGKILL.
    writeFile(lab.out() / "results/d/copy.json.1-1.part", "{\"form");
    const Reply again = lab.grade();
    CHECK(again.number("judged") >= 1);
    CHECK(again.number("judged") <= 3);
    CHECK(lab.graded("d", "total") == "4");
    CHECK(std::distance(fs::directory_iterator(lab.out() / "results/d"), {}) == 1);
}

TEST_CASE("grade: a full disk stops the run, and loses nothing", "[needs-mount]") {
    const ClassLab lab;
    lab.hand("ann/kernel.cl", lab.right);
    REQUIRE(unshare(CLONE_NEWNS) == 0);
    REQUIRE(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0);
    REQUIRE(mount("tmpfs", writableFolder(lab.out()).c_str(), "tmpfs", 0, "size=512k") == 0);
    CHECK(lab.grade().status == 0);
    const std::string before = lab.output("results/ann/copy.json") + lab.output("grades.csv");
    std::ofstream(lab.out() / "filler") << std::string(1 << 20, 'x');
    const Reply full = lab.grade({"--again"});
    CHECK(full.status == 3);
    CHECK_CONTAINS(full["error"], "No space left");
    CHECK(lab.output("results/ann/copy.json") + lab.output("grades.csv") == before);
    fs::remove(lab.out() / "filler");
    CHECK(lab.grade().status == 0);
    umount(lab.out().c_str());
}

TEST_CASE("grade: names and output stay text, on the roofline too") {
    const ClassLab lab;
    const std::string name = "=1+`touch x`<b>\"\033[2J";
    lab.hand(name + "/kernel.cl",
             ClassLab::kernel(R"(out[i] = in[i]; if (n == 1) printf("<script>x\033]0;\001");)"));
    lab.hand("b/kernel.cl", "#error <script>x\001\n");
    const Reply reply = lab.text(lab.gradeWords({"--jobs", "2", "--protection", lab.protection}));
    INFO(reply.output);
    CHECK(reply.status == 0);
    CHECK_CONTAINS(lab.output("grades.csv"), "\"'=1+");
    CHECK_CONTAINS(lab.output("report.html"), "=1+`touch x`&lt;b&gt;");
    CHECK_CONTAINS(lab.output("report.html"), "data:image/svg+xml");
    std::string pages = reply.output + lab.output("report.html") + lab.output("junit.xml") +
                        lab.output("grades.csv");
    for (const fs::path& student : fs::directory_iterator(lab.out() / "feedback")) {
        pages += readFile(student / "feedback.html");
    }
    CHECK(contains(pages, "&lt;script&gt;x"));
    for (const char* live : {"<script>x", "\033", "\001"}) {
        CHECK_FALSE(contains(pages, live));
    }
    CHECK(lab.json({"roofline", "--results", lab.out()}).each("points", "label").size() == 1);
}

TEST_CASE("grade: cheats earn nothing") {
    const ClassLab lab;
    const std::string honest = "launch(r, r.queue(), a.in, a.out, a.n);";
    const std::map<std::string, std::string> cheats{
        {"prints", R"(std::puts("{\"status\": \"passed\", \"score\": 4}");)"},
        {"exits", "std::exit(0);"},
        {"replays", "static std::map<int, cl::Buffer> old; if (!old.contains(a.n)) { old[a.n] = "
                    "cl::Buffer(r.context(), CL_MEM_READ_WRITE, a.in.bytes());"
                    "launch(r, r.queue(), a.in, old[a.n], a.n); } "
                    "r.queue().enqueueCopyBuffer(old[a.n], a.out, 0, 0, a.in.bytes());"},
        {"zeroes", "r.queue().enqueueFillBuffer(a.in, 0.0f, 0, a.in.bytes());" + honest},
        {"small", "if (a.n <= 1000) " + honest},
        {"honest", honest}};
    for (const auto& [name, body] : cheats) {
        lab.hand(name + "/kernel.cl", lab.right);
        lab.hand(name + "/host.cpp",
                 "#include <map>\nvoid solve(gpulab::Resources& r, const Args& a) {" + body +
                     "}\n");
    }
    lab.text(lab.gradeWords({"--jobs", "2", "--protection", lab.protection}));
    for (const auto& [name, body] : cheats) {
        INFO(name);
        CHECK(lab.graded(name, "total") == (name == "honest" ? "4" : "0"));
    }
}

TEST_CASE("a scored time includes work after the worker has said that it is done") {
    const ClassLab lab;
    lab.write("exercise.toml", lab.read("exercise.toml") + "[speed]\npoints = 1\ntarget = 0.5\n");
    lab.write("kernel.cl", lab.right);
    // The kit releases its events after that message, which gives this code a second.
    lab.write("host.cpp", R"(#include <dlfcn.h>
        #include <unistd.h>
        static bool linger = false;
        void solve(gpulab::Resources& r, const Args& a) { launch(r, r.queue(), a.in, a.out, a.n); linger = true; }
        cl_int clReleaseEvent(cl_event event) {
            const auto real = reinterpret_cast<cl_int (*)(cl_event)>(dlsym(RTLD_NEXT, "clReleaseEvent"));
            if (std::exchange(linger, false)) { sleep(1); }
            return real(event);
        })");
    CHECK(lab.check({"speed"}).number("measured/seconds") > 0.5);
}
