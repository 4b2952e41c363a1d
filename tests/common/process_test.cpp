#include "support/test.h"

#include <gpulab/base/errors.h>
#include <gpulab/jit/compile_cache.h>

#include <unistd.h>

#include <csignal>
#include <future>

using namespace gpulab;
using namespace gpulab::test;

namespace {

ProcessResult shell(const std::string& script, const Limits& limits = {}) {
    return runCommand({.arguments = {"sh", "-c", script}, .limits = limits});
}

class Project {
public:
    Project() {
        write("main.cpp", "#include \"a b$#.h\"\nint main() { return value + EXTRA; }\n");
        write("a b$#.h", "constexpr int value = 1;\n");
    }

    void write(const char* name, const char* text) const { writeFile(folder.path() / name, text); }

    Compiled compile(const char* flag = "-DEXTRA=0") const {
        return CompileCache(folder.path() / "the cache", 1)
            .compile({"c++", folder.path(), "main.cpp", {flag}, {}});
    }

    ScratchFolder folder;
};

int resultOf(const Compiled& compiled) {
    return runCommand({.arguments = {compiled.product}}).code;
}

} // namespace

TEST_CASE("process: arguments, wrapper, environment and endings") {
    CHECK(runCommand({.arguments = {"$HOME; x"}, .wrapper = {"echo"}}).output == "$HOME; x\n");
    CHECK(runCommand({.arguments = {"sh", "-c", "echo $A >&2; pwd"},
                      .folder = "/",
                      .environment = {{"A", "b"}}})
              .output == "b\n/\n");
    CHECK(shell("exit 7").code == 7);
    CHECK(shell("kill -SEGV $$").exitReason == ExitReason::Signaled);
    CHECK(shell("sleep 600", {.time = Seconds(0.1)}).exitReason == ExitReason::OutOfTime);
    const ProcessResult flood = shell("yes", {.outputBytes = 5000});
    CHECK(flood.exitReason == ExitReason::TooMuchOutput);
    CHECK(flood.output.size() == 5000);
    CHECK(shell("head -c 2G /dev/zero | tail", {.memoryBytes = 50 << 20}).exitReason ==
          ExitReason::OutOfMemory);
    CHECK_THROWS_AS(runCommand({.arguments = {"no-such-program"}}), MachineError);
}

TEST_CASE("process: a child gets the passed descriptor, and no other") {
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    const Descriptor reading(ends[0]);
    const Descriptor writing(ends[1]);
    const std::vector<std::string> words{"sh", "-c", "ls /proc/$$/fd; printf x >&4"};
    CHECK(runCommand({.arguments = words, .passed = ends[1]}).output == "0\n1\n2\n3\n4\n");
    char got = 0;
    CHECK((read(ends[0], &got, 1) == 1 && got == 'x'));
    CHECK_FALSE(runCommand({.arguments = words}).succeeded());
}

TEST_CASE("process: limits hold for a child that works while the caller waits for another") {
    Process busy({.arguments = {"yes"}, .limits = {.outputBytes = 5000}});
    runCommand({.arguments = {"sleep", "0.5"}, .whileWaiting = [&] { busy.watch(); }});
    CHECK(busy.hasEnded());
    CHECK(busy.finish().exitReason == ExitReason::TooMuchOutput);
}

TEST_CASE("process: not even a daemon outlives the run") {
    const ProcessResult outcome = shell("(setsid sleep 600 & echo $!)");
    CHECK(outcome.succeeded());
    CHECK(kill(std::stoi(outcome.output), 0) != 0);
}

TEST_CASE("process: the channel carries more than a socket holds, and a wait can be stopped") {
    const std::stop_source stop;
    Process child({.arguments = {"sh", "-c", "head -c 3000000 <&3 | wc -c >&3; sleep 600"},
                   .stop = stop.get_token()});
    CHECK(child.send(std::vector<std::byte>(3000000)));
    std::string answer(7, ' ');
    CHECK(child.receive(std::as_writable_bytes(std::span(answer))));
    CHECK(answer == "3000000");
    stop.request_stop();
    CHECK_THROWS_AS(child.finish(), Interrupted);
}

TEST_CASE("compile cache: the source, its headers and the flags are the key") {
    const Project project;
    CHECK(resultOf(project.compile()) == 1);
    CHECK(project.compile().fromCache);
    project.write("a b$#.h", "constexpr int value = 2;\n");
    CHECK(resultOf(project.compile()) == 2);
    CHECK(resultOf(project.compile("-DEXTRA=10")) == 12);
    project.write("a b$#.h", "constexpr int value = 1;\n");
    CHECK(project.compile().fromCache);
    project.write("main.cpp", "oops");
    CHECK(project.compile().product.empty());
    CHECK_CONTAINS(project.compile().outcome.output, "oops");
}

TEST_CASE("compile cache: many callers compile once, and damage heals") {
    const Project project;
    std::vector<std::future<Compiled>> callers(6);
    for (auto& caller : callers) {
        caller = std::async(std::launch::async, [&] { return project.compile(); });
    }
    CHECK(std::count_if(callers.begin(), callers.end(),
                        [](auto& caller) { return !caller.get().fromCache; }) == 1);
    const fs::path product = project.compile().product;
    fs::resize_file(product, 100);
    CHECK(resultOf(project.compile()) == 1);

    fs::last_write_time(product.parent_path(),
                        fs::file_time_type::clock::now() - std::chrono::hours(1));
    project.compile("-DEXTRA=1");
    CHECK_FALSE(fs::exists(product)); // The cache holds 1 byte, and that entry is no longer in use.
}

TEST_CASE("compile cache: trimming removes its own old entries, and nothing else") {
    const Project project;
    const fs::path cache = project.folder.path() / "the cache";
    const fs::path old = project.compile("-DEXTRA=1").product.parent_path();
    const std::vector<std::string> others{"notes.txt", "thesis/lock",
                                          std::string(32, 'a') + "/data"};
    for (const std::string& file : others) {
        writeFile(cache / file, "mine");
    }
    for (const fs::path& entry : fs::directory_iterator(cache)) {
        fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::hours(1));
    }
    project.compile("-DEXTRA=2");
    CHECK_FALSE(fs::exists(old));
    for (const std::string& file : others) {
        CHECK(fs::exists(cache / file));
    }
}
