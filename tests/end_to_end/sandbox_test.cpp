#include "sandbox/sandbox.h"
#include "support/class_lab.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

using namespace gpulab;
using namespace gpulab::test;

namespace {

const Words guards{"solution",     "neighbour", "seed",    "variable", "write",        "original",
                   "shared-cache", "signal",    "network", "socket",   "other-process"};

class ProbedLab : public ClassLab {
public:
    explicit ProbedLab(const std::string& name) {
        protection = name;
        if (name == "landlock" || name == "user") {
            kit = publicKit();
        }
        environment["SECRET"] = "1";
        sockaddr_in loopback{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
        sockaddr_un file{AF_UNIX, {}};
        (scratch() / "socket").string().copy(file.sun_path, sizeof file.sun_path - 1);
        socklen_t size = sizeof loopback;
        REQUIRE(bind(network_.get(), reinterpret_cast<sockaddr*>(&loopback), size) == 0);
        REQUIRE(bind(local_.get(), reinterpret_cast<sockaddr*>(&file), sizeof file) == 0);
        REQUIRE(listen(network_.get(), 8) + listen(local_.get(), 8) == 0);
        getsockname(network_.get(), reinterpret_cast<sockaddr*>(&loopback), &size);
        fs::permissions(scratch() / "socket", fs::perms::all);

        writeFile(solution() / "kernel.cl", right);
        hand("other/kernel.cl", "#include \"" + (solution() / "kernel.cl").string() + "\"\n");
        hand("includer/kernel.cl", right);
        hand("includer/host.cpp", "#define kernel static\n#define global\n#define get_global_id\n" +
                                      readFile(in() / "other/kernel.cl") + "#undef kernel\n" +
                                      read("host.cpp"));
        hand("prober/kernel.cl", right);
        hand("prober/host.cpp",
             fmt::format("#define LAB \"{}\"\n#define SOLUTION \"{}\"\n#define PORT {}\n#define "
                         "TEST_PROCESS {}\n{}",
                         scratch().string(), solution().string(), ntohs(loopback.sin_port),
                         getpid(), readFile(sourceRoot() / "tests/fixtures/probe_host.cpp")));
    }

    std::string probed() const { return parsed(output("results/prober/copy.json"))["output"]; }

private:
    Descriptor network_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    Descriptor local_{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

class LabWithoutBubblewrap : public ClassLab {
public:
    LabWithoutBubblewrap() {
        kit = publicKit();
        hand("ann/kernel.cl", right);
        write("broken/bwrap",
              "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n");
        fs::permissions(exercise() / "broken/bwrap", fs::perms{0755});
        environment["PATH"] = (exercise() / "broken").string() + ":" + environmentValue("PATH");
    }
};

void checkGuards(const std::string& protection) {
    const ProbedLab lab(protection);
    if (protection == "user") { // It rests on the files' modes, and checks them first.
        CHECK_CONTAINS(lab.grade()["error"], "students could read");
        fs::permissions(lab.in(), fs::perms::owner_all);
        fs::permissions(lab.course(), fs::perms::owner_all);
    }
    const Reply reply = lab.grade({"--jobs", "2"});
    INFO(reply.output);
    REQUIRE(reply.status == 0);
    for (const std::string& guard : guards) {
        CHECK_CONTAINS(lab.probed(), "shut:" + guard + "\n");
    }
    CHECK_CONTAINS(lab.probed(), "open:own-folder");
    CHECK_CONTAINS(lab.probed(), "open:thread-name");
    CHECK(lab.graded("prober", "total") == "4");
    CHECK(lab.graded("other", "total") == "0");
    CHECK(lab.graded("includer", "total") == "0");
    CHECK(lab.processes() == 0);
    CHECK(fs::is_empty(lab.scratch() / "tmp dir"));
}

/// The engine compiles what a kernel includes, in a sandbox of its own.
void checkEngine(const std::string& protection) {
    ClassLab lab;
    lab.protection = protection;
    lab.kit = protection == "bubblewrap" ? kitRoot() : publicKit();
    lab.write("exercise.toml", lab.read("exercise.toml") + "[safety]\npoints = 3\n");
    writeFile(lab.solution() / "kernel.cl", lab.right);
    lab.hand("right/kernel.cl", lab.right);
    lab.hand("racy/kernel.cl", ClassLab::kernel("out[i] = in[i]; scratch[0] = i;"));
    lab.hand("peeker/kernel.cl",
             ClassLab::kernel(fmt::format("out[i] = in[i];\n#if __has_include(\"{}/kernel.cl\")\n"
                                          "scratch[0] = i;\n#endif\n",
                                          lab.solution().string())));
    fs::permissions(lab.in(), fs::perms::owner_all);
    fs::permissions(lab.course(), fs::perms::owner_all);
    const Reply reply = lab.grade();
    INFO(reply.output);
    CHECK(lab.graded("right", "total") == "7");
    CHECK(lab.graded("racy", "total") == "4");
    CHECK((lab.graded("peeker", "total") == "4") == (protection == "none"));
    CHECK(lab.processes() == 0);
    CHECK(fs::is_empty(lab.scratch() / "tmp dir"));
}

} // namespace

TEST_CASE("sandbox: the engine works under each protection, and cannot read the solution") {
    checkEngine("none");
    for (const char* protection : {"bubblewrap", "landlock", "user"}) {
        INFO(protection);
        if (canConfine(protection)) {
            checkEngine(protection);
        }
    }
}

TEST_CASE("sandbox: with none, every probe gets through") {
    const ProbedLab lab("none");
    lab.grade({"--jobs", "2"});
    for (const std::string& guard : guards) {
        CHECK_CONTAINS(lab.probed(), "open:" + guard + "\n");
    }
    CHECK(lab.graded("other", "total") == "4");
    CHECK(lab.graded("includer", "total") == "4");
}

TEST_CASE("sandbox: bubblewrap", "[needs-bubblewrap]") {
    checkGuards("bubblewrap");
}

TEST_CASE("sandbox: Landlock", "[needs-landlock]") {
    checkGuards("landlock");
}

TEST_CASE("sandbox: another user", "[needs-user]") {
    checkGuards("user");
}

TEST_CASE("sandbox: with no protection that works, it refuses") {
    LabWithoutBubblewrap lab;
    lab.environment["GPULAB_READABLE"] = lab.scratch();
    const Reply refused = lab.json(lab.gradeWords({"--untimed"}));
    CHECK(refused.status == 3);
    CHECK_CONTAINS(refused["error"], "--protection none");
}

TEST_CASE("sandbox: where AppArmor forbids namespaces, the cure is a profile") {
    const ScratchFolder emptyKit; // No protection works with it.
    const fs::path setting = emptyKit.path() / "setting";
    const auto refusal = [&] {
        return messageOf(
            [&] { findSandbox({.kitRoot = emptyKit.path(), .apparmorSetting = setting}); });
    };
    CHECK_CONTAINS(refusal(), "--protection none");
    writeFile(setting, "0\n");
    CHECK_CONTAINS(refusal(), "--protection none");
    writeFile(setting, "1\n");
    CHECK_CONTAINS(refusal(), "profile that allows `userns` for /usr/bin/bwrap");
    CHECK_FALSE(contains(refusal(), "--protection none"));
}

TEST_CASE("sandbox: without bubblewrap it falls back", "[needs-landlock]") {
    const LabWithoutBubblewrap lab;
    CHECK(lab.json(lab.gradeWords({"--untimed"})).status == 0);
    CHECK_CONTAINS(lab.output("results/ann/copy.json"), "landlock+seccomp");
}

TEST_CASE("sandbox: too many processes or files, and crashes, are findings", "[needs-bubblewrap]") {
    const ClassLab lab;
    lab.write("exercise.toml", lab.read("exercise.toml") + "memory-mib = 4000\n");
    const std::map<std::string, std::pair<std::string, std::string>> programs{
        {"processes",
         {"for (int i = 0; i < 80; ++i) if (vfork() == 0) execlp(\"sleep\", \"sleep\", \"30\", "
          "nullptr); pause();",
          "too many processes"}},
        {"files",
         {"chdir(getenv(\"TMPDIR\")); for (int i = 0; i < 11000; ++i) "
          "std::ofstream(std::to_string(i)); pause();",
          "too many or too large files"}},
        {"size",
         {"chdir(getenv(\"TMPDIR\")); std::ofstream(\"f\").seekp(600 << 20) << 1 << std::flush;",
          "file that is too large"}},
        {"crash", {"*(volatile int*)nullptr = 1;", "the host code crashed"}}};
    for (const auto& [name, program] : programs) {
        lab.hand(name + "/kernel.cl", lab.right);
        lab.hand(name + "/host.cpp", "#include <fstream>\n#include <unistd.h>\nvoid "
                                     "solve(gpulab::Resources&, const Args&) {" +
                                         program.first + "}\n");
    }
    CHECK(lab.grade({"--jobs", "2"}).status == 0);
    for (const auto& [name, program] : programs) {
        CHECK_CONTAINS(lab.output("results/" + name + "/copy.json"), program.second);
    }
}

TEST_CASE("sandbox: a header that it hides costs no marks", "[needs-bubblewrap]") {
    ClassLab lab;
    const fs::path headers = lab.scratch() / "headers";
    writeFile(headers / "site.h", "");
    lab.write("host.cpp",
              "#include \"" + (headers / "site.h").string() + "\"\n" + lab.read("host.cpp"));
    writeFile(lab.solution() / "kernel.cl", lab.right);
    lab.hand("ann/kernel.cl", lab.right);
    lab.hand("ann/host.cpp", lab.read("host.cpp") + "int mine = 0;\n");
    lab.hand("bob/kernel.cl", lab.right);
    lab.hand("bob/host.cpp", lab.read("host.cpp") + "oops\n");

    CHECK(lab.grade().status == 3);
    CHECK(lab.graded("ann", "total").empty());
    CHECK_CONTAINS(lab.output("results/ann/copy.json"), "add its folder to GPULAB_READABLE");

    lab.environment["GPULAB_READABLE"] =
        headers.string() + ":" + environmentValue("GPULAB_READABLE");
    CHECK(lab.grade().status == 0);
    CHECK(lab.graded("ann", "total") == "4");
    CHECK(lab.graded("bob", "total") == "0");
}

TEST_CASE("sandbox: ranks run inside it", "[needs-ranks][needs-bubblewrap]") {
    const Lab lab("ranks-course", "swap");
    writeFile(lab.scratch() / "ann/host.cpp", lab.read("host.cpp"));
    const Reply reply = lab.text({"grade", lab.scratch() / "ann", "--exercise", "swap", "--out",
                                  lab.scratch() / "out", "--untimed"});
    CHECK_CONTAINS(reply.output, "swap 10 / 10");
}
