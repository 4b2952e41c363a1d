// `gpulab run`, on programs that belong to no course.
#include "report/text.h"
#include "support/class_lab.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// A folder with a C program and its kernel, and no course above it.
class LooseProgram {
public:
    explicit LooseProgram(const std::string& statement = "out[i] = in[i];") {
        fs::copy(sourceRoot() / "tests/fixtures/programs/launch.c", folder());
        write("copy.cl", ClassLab::kernel(statement));
    }

    fs::path folder() const { return writableFolder(scratch_.path() / "my project"); }
    void write(const std::string& file, const std::string& text) const {
        writeFile(folder() / file, text);
    }
    std::string read(const std::string& file) const { return readFile(folder() / file); }
    Reply sh(const std::string& script) const { return shell(folder(), script); }
    Reply run(const std::string& arguments) const { return reportOfRun(folder(), arguments); }

private:
    ScratchFolder scratch_;
};

} // namespace

TEST_CASE("run: a right program passes, twice over, with its counts on standard error") {
    const LooseProgram project;
    const Reply first = project.run("launch.c -- copy.cl 128 >out.txt");
    INFO(first.output);
    CHECK(first.status == 0);
    CHECK(project.read("out.txt") == "sum 128\n");
    CHECK(first["format"] == "1");
    CHECK(first["status"] == "passed");
    CHECK(first["programStatus"] == "0");
    CHECK(first.each("findings", "kind").empty());
    CHECK(first.each("launches", "kernel") == Words{"run"});
    CHECK(first.number("profile/global/requests") == 8); // 4 warps, each with a load and a store.
    CHECK_CONTAINS(first.output, "copy.cl");
    CHECK_CONTAINS(first.output, "4.0/4.0");
    CHECK(project.run("launch.c -- copy.cl 128").values == first.values);
    CHECK(project.run("--gpu mi100 launch.c -- copy.cl 128").number("profile/global/requests") ==
          4);
}

TEST_CASE("run: check points to it, with a command that works") {
    const LooseProgram project("out[i] = in[i]; scratch[0] = i;");
    for (const char* words : {"", ".", "launch.c", "copy.cl"}) {
        const Reply reply = project.sh(std::string("gpulab check ") + words);
        CHECK(reply.status == 2);
        CHECK_CONTAINS(reply.output, "\n  gpulab run launch.c\n");
    }
    const Reply reply = project.sh("cd ..; advice=$(gpulab check my* 2>&1 | tail -1); eval "
                                   "\"$advice --format gcc -- copy.cl 100\"");
    CHECK(reply.status == 1);
    CHECK_CONTAINS(reply.output, "\ncopy.cl:");
    CHECK_CONTAINS(reply.output, ": error: data race");
}

TEST_CASE("run: an executable's race is found, and its line quoted") {
    const LooseProgram project("out[i] = in[i]; scratch[0] = i;");
    REQUIRE(project.sh("cc -o launch launch.c -lOpenCL").status == 0);
    for (const char* words : {"./launch -- copy.cl 100", "-- launch copy.cl 100"}) {
        const Reply reply = project.run(words);
        CHECK(reply.status == 1);
        CHECK(reply["status"] == "failed");
        CHECK(reply["programStatus"] == "0");
        CHECK(reply.each("findings", "kind") == Words{"data-race"});
        CHECK(reply["findings/0/file"] == "copy.cl");
        CHECK(reply["findings/0/line"] == "3");
        CHECK_CONTAINS(reply.output, "scratch[0] = i;");
    }
}

TEST_CASE("run: C++ and C files are linked with the kit's libraries") {
    const LooseProgram project;
    project.write("twice.c", "int twice(int new) { return 2 * new; }\n");
    project.write("main.cpp", R"(#include <gpulab/launch.h>
        #include <iostream>
        extern "C" int twice(int);
        int main() {
            const gpulab::Resources resources;
            std::cout << "found " << twice(resources.device().getInfo<CL_DEVICE_TYPE>()) << "\n";
        })");
    const Reply reply = project.run("main.cpp twice.c");
    CHECK(reply.status == 0);
    CHECK_CONTAINS(reply.output, "found 8\n"); // CL_DEVICE_TYPE_GPU is 4.
    CHECK_CONTAINS(reply.output, "launched no kernel");

    project.write("twice.c", "int twice(int n) {\n    return m;\n}\n");
    const Reply broken = project.run("main.cpp twice.c");
    CHECK(broken.status == 1);
    CHECK(broken["programStatus"] == "null");
    CHECK(broken["findings/0/file"] == "twice.c");
    CHECK(broken["findings/0/line"] == "2");
}

TEST_CASE("run: the program's streams, descriptors, locale, folder and arguments are its own") {
    const LooseProgram project;
    project.write("script.sh", R"(read -r line; echo "$line $LC_ALL ${PWD##*/} $*"; echo aside >&2
                                  echo seventh >&7; exit 5)");
    const Reply reply = project.sh("echo typed | LC_ALL=POSIX gpulab run --report report.json sh "
                                   "-- script.sh --json -- 'a b' >out 2>err 7>seven");
    CHECK(project.read("out") == "typed POSIX my project --json -- a b\n");
    CHECK(project.read("err").starts_with("aside\n"));
    CHECK(project.read("seven") == "seventh\n");
    CHECK(parsed(project.read("report.json"))["programStatus"] == "5");
    CHECK(reply.status == 3);
    CHECK_CONTAINS(project.read("err"), "did not open OpenCL");
}

TEST_CASE("run: a failed call is a warning, unless the program fails") {
    const LooseProgram project;
    const Reply survived = project.run("launch.c -- copy.cl 64 try");
    CHECK(survived.status == 0);
    CHECK(survived.each("warnings", "kind") == Words{"bad-launch"});

    const Reply failed = project.run("launch.c -- copy.cl 64 insist");
    CHECK(failed.status == 1);
    CHECK(failed["programStatus"] == "9");
    CHECK(failed["findings/0/file"] == "launch.c");
    CHECK_CONTAINS(failed["findings/0/places/0/source"], "Too wide");

    project.write("copy.cl", ClassLab::kernel("out[i] = nothing;"));
    const Reply unbuilt = project.run("launch.c -- copy.cl 64");
    CHECK(unbuilt.each("findings", "kind") == Words{"compile-error"});
    CHECK(unbuilt["findings/0/line"] == "3");
}

TEST_CASE("run: what was seen before a crash or Ctrl-C is reported") {
    const LooseProgram project;
    const Reply crashed = project.run("launch.c -- copy.cl 64 crash");
    CHECK(crashed.status == 1);
    CHECK(crashed["programStatus"] == "139");
    CHECK(crashed.each("findings", "kind") == Words{"crash"});
    CHECK(crashed.each("launches", "kernel") == Words{"run"});

    const Reply stopped = project.run("launch.c -- copy.cl 64 stop");
    CHECK(stopped.status == 3);
    CHECK(stopped["status"] == "incomplete");
    CHECK(stopped.each("launches", "kernel") == Words{"run"});
    CHECK_CONTAINS(stopped.output, "was stopped");
}

TEST_CASE("run: sampling raises no false alarm, and still sees the last group") {
    const LooseProgram project;
    const Reply right = project.run("--sample launch.c -- copy.cl 1000001 verify");
    INFO(right.output);
    CHECK(right.status == 0);
    CHECK(right["programStatus"] == "7");
    CHECK(right["sampled"] == "true");
    CHECK(right.number("launches/0/groupsRun") == 8);
    CHECK_CONTAINS(right.output, "outputs are incomplete");

    project.write("copy.cl", ClassLab::kernel("out[i] = in[i + 1];"));
    CHECK(project.run("--sample launch.c -- copy.cl 1000001").each("findings", "kind") ==
          Words{"out-of-bounds"});
}

TEST_CASE("run: wrong arguments are refused before anything runs") {
    const LooseProgram project;
    project.write("notes.json", "mine");
    for (const auto& [words, says] : {std::pair{"", "name a program"},
                                      {"absent", "no program absent"},
                                      {"absent.cpp", "no file absent.cpp"},
                                      {"copy.cl", "Name the host program"},
                                      {"sh script", "follow `--`"},
                                      {"--gpu a10 launch.c", "a100"},
                                      {"--report notes.json launch.c", "--report"},
                                      {"--report launch.c launch.c", "only reads"}}) {
        const Reply reply = project.sh(std::string("gpulab run ") + words);
        CHECK(reply.status == 2);
        CHECK_CONTAINS(reply.output, says);
    }
    CHECK(project.read("notes.json") == "mine");

    const Reply lacking = project.sh("GPULAB_CLANG=absent gpulab run launch.c -- copy.cl 1");
    CHECK(lacking.status == 3);
    CHECK_CONTAINS(lacking.output, "Install the package clang-");
}
