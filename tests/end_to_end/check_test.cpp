#include "support/own_course.h"

#include <csignal>
#include <thread>

using namespace gpulab;
using namespace gpulab::test;

namespace {

std::string asUtf16(const std::string& ascii, bool bigEndian) {
    std::string bytes = bigEndian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char c : ascii) {
        bytes += bigEndian ? std::string{'\0', c} : std::string{c, '\0'};
    }
    return bytes;
}

std::string withLineEnds(const std::string& text, const char* end) {
    std::string changed;
    for (const char c : text) {
        changed += c == '\n' ? end : std::string(1, c);
    }
    return changed;
}

bool waitUntil(const auto& condition) {
    for (int tries = 0; tries < 12000 && !condition(); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
}

} // namespace

TEST_CASE("check: a right answer is timed, and placed under the measured roof") {
    const Lab lab;
    const Reply reply = lab.check({"correctness", "speed"});
    INFO(reply.output);
    CHECK(reply.status == 0);
    CHECK(reply["format"] == "1");
    CHECK(reply["exercise"] == "copy");
    CHECK(reply.number("measured/bytes") == 8 << 20);
    CHECK(reply.number("measured/runs") >= 3);
    CHECK(reply.number("measured/kernelSeconds") > 0);
    CHECK(reply.number("measured/seconds") >= reply.number("measured/fastestSeconds"));
    CHECK(reply.number("measured/seconds") <= reply.number("measured/slowestSeconds"));

    const Reply roof = lab.json({"roofline", "--bytes", "8388608", "--operations", "1048576",
                                 "--seconds", reply["measured/seconds"]});
    CHECK(roof.number("points/0/roofFraction") == Approx(reply.number("measured/roofFraction")));
    const Words ids = roof.each("ceilings", "id");
    for (const char* id : {"fp32-fma", "fp32", "int32", "memory", "local", "transfer"}) {
        CHECK(std::count(ids.begin(), ids.end(), id) == 1);
    }

    lab.write("results/ann/copy.json", reply.output);
    const Reply stored = lab.json({"roofline", "--results", "results"});
    CHECK(stored["points/0/label"] == "ann/copy");
    CHECK(stored["points/0/seconds"] == reply["measured/seconds"]);
}

TEST_CASE("check: a wrong answer in a timed run takes the correctness marks") {
    const Lab lab;
    lab.edit("kernel.cl", "= in[i]", "= i == 777777 ? 0 : in[i]");
    const Reply reply = lab.check({"correctness", "speed"});
    CHECK(reply.number("score") == 0);
    CHECK_CONTAINS(reply[reply.check("correctness") + "findings/0/detail"], "out[777777]");
}

TEST_CASE("check: a seed replays the inputs, and none draws fresh ones") {
    const Lab lab;
    lab.edit(
        "kernel.cl", "out[i] = in[i];",
        R"(out[i] = in[i] + (n == 64); if (i == 0) for (int j = 0; j < min(n, 12); ++j) printf("%f\n", in[j]);)");
    const auto printed = [&](Words arguments) {
        arguments.insert(arguments.end(), {"--stage", "correctness"});
        const Reply reply = lab.json(arguments);
        return std::pair(reply["seed"], reply["output"]);
    };
    const auto [seed, first] = printed({"check"});
    CHECK(printed({"check", "--seed", seed}).second == first);
    CHECK(printed({"check"}).second != first);
}

TEST_CASE("check: sources as students save them get the verdict of clean ones") {
    Lab lab;
    lab.environment["LC_ALL"] = "de_DE.UTF-8";
    const std::string kernel = lab.read("kernel.cl");
    const std::string host = lab.read("host.cpp");
    const std::function<std::string(std::string)> ways[] = {
        [](const std::string& text) { return "\xEF\xBB\xBF" + text; },
        [](const std::string& text) { return withLineEnds(text, "\r\n"); },
        [](const std::string& text) { return withLineEnds(text, "\r"); },
        [](const std::string& text) { return asUtf16(withLineEnds(text, "\r\n"), false); },
        [](const std::string& text) { return asUtf16(text, true); },
        [](const std::string& text) { return "/* caf\xE9 \x93x\x94 */" + text; },
        [](const std::string& text) { return text.substr(0, text.size() - 1); }};
    for (const auto& save : ways) {
        lab.write("host.cpp", save(host));
        lab.write("kernel.cl", save(kernel));
        CHECK(lab.check({"correctness"}).status == 0);
        lab.write("kernel.cl", save(kernel.substr(0, kernel.find("in[i]")) + "oops;\n}\n}\n"));
        const Reply reply = lab.check({"build"});
        CHECK(reply["checks/0/findings/0/line"] == "4");
        CHECK(reply["checks/0/findings/0/message"] == "use of undeclared identifier 'oops'");
    }
}

TEST_CASE("check: a no-break space is named, with its line") {
    const Lab lab;
    lab.edit("host.cpp", "    launch", "\u00A0   launch");
    const Reply reply = lab.check({"build"});
    // GCC refuses it, and Clang lets it pass.
    const std::string list = reply.status == 0 ? "warnings" : "findings";
    CHECK_CONTAINS(reply["checks/0/" + list + "/0/message"],
                   "line 4 of host.cpp has a no-break space");
}

TEST_CASE("check: host code that does not build") {
    const Lab lab;
    lab.edit("host.cpp", "args.out", "args.result");
    Reply reply = lab.check({"correctness"});
    CHECK(reply.status == 1);
    CHECK(reply["checks/0/findings/0/file"] == "host.cpp");
    CHECK(reply["checks/0/findings/0/line"] == "4");
    CHECK(reply["checks/1/blockedBy"] == "build");
    CHECK(reply.number("pendingScore") == 0);

    lab.write("host.cpp", "void resolve() {}\n");
    CHECK_CONTAINS(lab.check({"build"})["checks/0/findings/0/advice"], "must define `void solve");
    lab.write("host.cpp", "int main() {}\n");
    CHECK_CONTAINS(lab.check({"build"})["checks/0/findings/0/advice"], "has no `main`");
}

TEST_CASE("check: a kernel that the host loads by itself keeps its name and lines") {
    const Lab lab;
    lab.edit(
        "host.cpp", "    launch",
        R"(cl::Program(resources.context(), "#define A 1\n#define B 2\n" + jc::fileToString("kernel.cl"), true); launch)");
    lab.edit("kernel.cl", "in[i]", "oops");
    const Reply reply = lab.check({"build"});
    CHECK(reply["checks/0/findings/0/file"] == "kernel.cl");
    CHECK(reply["checks/0/findings/0/line"] == "4");
}

TEST_CASE("check: --from takes the starter's host code, but not its kernel") {
    const Lab lab;
    lab.write("handed in/notes.txt", "");
    const Words arguments{"check", "--from", "handed in", "--stage", "correctness"};
    const Reply missing = lab.text(arguments);
    CHECK(missing.status == 1);
    CHECK_CONTAINS(missing.output, "kernel.cl is missing");
    CHECK_CONTAINS(missing.output, "Replay: gpulab check copy --from 'handed in' --seed");
    lab.write("handed in/kernel.cl", lab.read("kernel.cl"));
    CHECK(lab.text(arguments).status == 0);
}

TEST_CASE("check: an edit of the kernel compiles no C++") {
    Lab lab;
    lab.write("compiler", "#!/bin/sh\necho >>\"$0.log\"\nexec c++ \"$@\"\n");
    fs::permissions(lab.exercise() / "compiler", fs::perms::owner_all);
    lab.environment["GPULAB_CXX"] = lab.exercise() / "compiler";
    CHECK(lab.check({"build"}).status == 0);
    CHECK(lab.read("compiler.log").size() == 2); // The problem and the host code.
    lab.edit("kernel.cl", "in[i]", "1 * in[i]");
    CHECK(lab.check({"build"}).status == 0);
    CHECK(lab.read("compiler.log").size() == 2);
}

TEST_CASE("check: a student's output cannot steer the terminal") {
    const Lab lab;
    lab.edit("host.cpp", "    launch", R"(std::printf("\033[2Jhello\xFF\n"); launch)");
    const Reply reply = lab.text({"check", "--stage", "correctness"});
    CHECK_CONTAINS(reply.output, "| ?[2Jhello\uFFFD");
    CHECK_FALSE(contains(reply.output, "\033"));
}

TEST_CASE("check: Ctrl-C and kill -9 leave no process behind") {
    for (const int signal : {SIGINT, SIGKILL}) {
        Lab lab;
        lab.environment["PID_FILE"] = lab.exercise() / "worker.pid";
        lab.write("host.cpp", R"(#include <fstream>
            #include <unistd.h>
            void solve(gpulab::Resources&, const Args&) {
                if (fork() == 0) {
                    setsid();
                    std::ofstream(std::getenv("PID_FILE")) << getpid() << '\n';
                }
                for (;;) pause();
            })");
        Command command = lab.command({"check", "--stage", "correctness"});
        // The shell stays, so that this test's own supervisor does not do the cleaning up.
        command.wrapper = {
            "bash", "-c",
            "set -m; \"$@\" & echo $! >judge.pid; wait $!; echo $? >status; sleep 600", "bash"};
        const Process shell(command);
        const auto written = [&](const char* file) {
            return waitUntil([&] {
                return fs::exists(lab.exercise() / file) && lab.read(file).ends_with('\n');
            });
        };
        REQUIRE(written("worker.pid"));
        kill(std::stoi(lab.read("judge.pid")), signal);
        REQUIRE(written("status"));
        CHECK(std::stoi(lab.read("status")) == 128 + signal);
        CHECK(waitUntil([&] { return kill(std::stoi(lab.read("worker.pid")), 0) != 0; }));
        CHECK((signal == SIGKILL || fs::is_empty(lab.scratch() / "tmp dir")));
    }
}

TEST_CASE("check: a path names its exercise, and --format gcc gives paths that open") {
    const Lab lab;
    lab.write("kernel.cl", "\nno kernel");
    writeFile(lab.scratch() / "ann/kernel.cl", "no kernel");
    CHECK_CONTAINS(
        mustRun(lab.scratch(),
                "gpulab check --format gcc c*/exercises/unit/copy/host.cpp || test $? = 1"),
        "cours d'été/exercises/unit/copy/kernel.cl:2: error: ");
    CHECK_CONTAINS(
        mustRun(lab.scratch(),
                "gpulab check copy --course cours* --format gcc --from ann || test $? = 1"),
        "ann/kernel.cl:1: error: ");
    CHECK(lab.json({"check", "--format", "gcc"}).status == 2);

    lab.write("own.cu", "int main() {}");
    for (const auto& [path, advice] : {std::pair{"own.cu", "gpulab run own.cu"},
                                       {"..", "those in it: copy"},
                                       {"../../../../ann", "<id> --from ../../../../ann"},
                                       {"absent.cu", "there is no file"}}) {
        const Reply reply = lab.text({"check", path});
        CHECK(reply.status == 2);
        CHECK_CONTAINS(reply.output, advice);
    }
}

TEST_CASE("check: wrong usage and a bad course give status 2 and the cure") {
    const Lab lab;
    const auto refusal = [&](const Words& arguments) {
        const Reply reply = lab.json(arguments);
        CHECK(reply.status == 2);
        return reply["error"];
    };
    CHECK_CONTAINS(refusal({"check", "coppy"}), "Did you mean 'copy'?");
    CHECK_CONTAINS(refusal({"check", "--stage", "fast"}), "correctness");
    CHECK_CONTAINS(refusal({"check", "--seed", "-1"}), "--seed");
    CHECK_CONTAINS(refusal({"check", "--solution"}), "no solution");
    CHECK_CONTAINS(refusal({"check", "--device", "no such thing"}), "no device matches");
    CHECK_CONTAINS(refusal({"list", "--course", lab.scratch()}), "no exercises/course.toml");
    lab.edit("problem/args.h", "named(\"out\")", "named(\"result\")");
    CHECK_CONTAINS(refusal({"check", "--stage", "build"}), "args.h asks for 'result'");
    lab.edit("problem/problem.cpp", "{1000}", "{1000, 2}");
    CHECK_CONTAINS(refusal({"check"}), "the case 1000x2");
    lab.edit("exercise.toml", "points = 4", "points = \"4\"");
    CHECK_CONTAINS(refusal({"list"}), "exercise.toml:5: 'correctness.points' must be a number");
}
