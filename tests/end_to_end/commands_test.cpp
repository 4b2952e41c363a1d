#include "support/program.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// What `doctor` says when that variable keeps every device from working.
std::string diagnosisWith(Lab& lab, const char* variable, const fs::path& value) {
    lab.environment[variable] = value;
    const Reply reply = lab.json({"doctor"});
    CHECK(reply.status == 3);
    CHECK(lab.check({"correctness"})["status"] == "incomplete");
    lab.environment.erase(variable);
    return reply.output;
}

} // namespace

TEST_CASE("list and devices") {
    const Lab lab;
    const Reply list = lab.json({"list"});
    CHECK(list.each("exercises", "id") == Words{"copy"});
    CHECK(list["exercises/0/unit"] == "unit");
    CHECK(list["exercises/0/title"] == "Copy");
    CHECK(lab.json({"devices", "--device", "0"})["devices/0/chosen"] == "true");
}

TEST_CASE("doctor tells the causes of a missing driver apart") {
    Lab lab;
    lab.write("broken/libOpenCL.so.1", "not a library");
    lab.write("stale/gone.icd", "libgone.so\n");
    CHECK(lab.check({"build"}).status == 0); // The compiler must not meet the broken loader.
    CHECK_CONTAINS(diagnosisWith(lab, "LD_LIBRARY_PATH", lab.exercise() / "broken"),
                   "no OpenCL loader");
    CHECK_CONTAINS(diagnosisWith(lab, "OCL_ICD_VENDORS", lab.exercise() / "broken"),
                   "no vendor file");
    CHECK_CONTAINS(diagnosisWith(lab, "OCL_ICD_VENDORS", lab.exercise() / "stale"),
                   "no driver that they name loads");
}

TEST_CASE("doctor tells why PoCL has no device", "[needs-pocl]") {
    Lab lab;
    lab.write("vendors/pocl.icd", readFile("/etc/OpenCL/vendors/pocl.icd"));
    lab.environment["OCL_ICD_VENDORS"] = lab.exercise() / "vendors";
    CHECK_CONTAINS(diagnosisWith(lab, "POCL_DEVICES", "none"), "offers no device");
    CHECK_CONTAINS(diagnosisWith(lab, "POCL_CACHE_DIR", lab.exercise() / "kernel.cl/cache"),
                   "Set POCL_CACHE_DIR");
}

TEST_CASE("roofline: stated roofs need no device") {
    Lab lab;
    lab.environment["OCL_ICD_VENDORS"] = lab.scratch();
    const Words work{"--operations", "1e9", "--bytes", "4e9", "--seconds", "0.1"};
    const auto with = [&](Words roof) {
        roof.insert(roof.begin(), "roofline");
        roof.insert(roof.end(), work.begin(), work.end());
        return lab.json(roof);
    };
    const Reply tesla = with({"--peak", "1030", "--bandwidth", "115", "--out", "tesla.json"});
    CHECK(tesla.number("ridge") == Approx(8.96).margin(0.005));
    CHECK(tesla.number("points/0/attainableGflops") == Approx(28.75));
    CHECK(tesla["points/0/bound"] == "memory");
    CHECK(with({"--roof", "tesla.json"}).values == tesla.values);
    CHECK(with({"--cores", "448", "--clock", "1.15", "--bandwidth", "115"}).number("peakGflops") ==
          Approx(1030.4));
    CHECK(with({"--gpu", "a100", "--gpu", "t4"})["otherRoofs/0/name"] == "NVIDIA T4");
    for (const Words& bad : {Words{"--peak", "1030"},
                             {"--bandwidth", "115"},
                             {"--peak", "0", "--bandwidth", "1"},
                             {"--peak", "nan", "--bandwidth", "1"},
                             {"--gpu", "voodoo"},
                             {"--roof", "kernel.cl"},
                             {"--gpu", "t4", "--out", "a.bmp"},
                             {"--cores", "448", "--clock", "1150", "--bandwidth", "1"}}) {
        CHECK(with(bad).status == 2);
    }
}

TEST_CASE("roofline: every format is written, and names stay text") {
    const Lab lab;
    const std::string title =
        "a_b^c \"q\" 'r' `touch " + (lab.scratch() / "ran").string() + "` @x \\n <&> é";
    const Reply reply = lab.text({"roofline", "--gpu", "t4", "--bytes", "1e6", "--operations",
                                  "1e9", "--seconds", "1e-5", "--title", title, "--out", "a b.svg",
                                  "--out", "a.png", "--out", "a.pdf", "--out", "a.csv"});
    INFO(reply.output);
    CHECK(reply.status == 0);
    CHECK_FALSE(fs::exists(lab.scratch() / "ran"));
    CHECK_CONTAINS(lab.read("a b.svg"), "a_b^c \"q\" 'r' `touch");
    CHECK_CONTAINS(lab.read("a b.svg"), "@x \\n &lt;&amp;");
    CHECK_CONTAINS(lab.read("a b.svg"), "above the roof");
    CHECK_CONTAINS(reply.output, "is above the compute ceiling");
    CHECK(lab.read("a.png").starts_with("\x89PNG"));
    CHECK(lab.read("a.pdf").starts_with("%PDF"));
    CHECK_CONTAINS(lab.read("a.csv"), "point,\"NVIDIA T4\",\"Stated work\",100000,100,1000,");
}

TEST_CASE("verify objects to a starter that passes and a mistake that is missed") {
    const Lab lab;
    lab.write("../../../solutions/unit/copy/mistakes.toml", R"(format = 1
        [[mistake]]
        name = "harmless"
        stage = "correctness"
        finding = "wrong-result"
        edits = [{ replace = "in[i]", with = "1 * in[i]" }]
        [[mistake]]
        name = "on another line"
        stage = "build"
        finding = "compile-error"
        at = "get_global_id"
        edits = [{ replace = "in[i]", with = "oops" }]
        [[alternative]]
        name = "wrong"
        edits = [{ replace = "in[i]", with = "2 * in[i]" }])");
    const Reply reply = lab.json({"verify", "--untimed", "--jobs", "4", "--only", "files", "--only",
                                  "starter", "--only", "mistakes", "--only", "alternatives"});
    CHECK(reply.status == 1);
    CHECK(reply.each("checks", "status") == Words(6, "failed"));
    // The mistake that does not compile ends first, but keeps its place.
    CHECK(reply.each("checks", "name") == Words{"files", "zeros, doing nothing and copying fail",
                                                "starter", "mistake: harmless",
                                                "mistake: on another line", "alternative: wrong"});

    lab.edit("../../../solutions/unit/copy/mistakes.toml", "replace = \"in[i]\"",
             "replace = \"absent\"");
    CHECK_CONTAINS(lab.json({"verify"})["error"],
                   "mistakes.toml:6: 'edits.replace' must occur once");
}

TEST_CASE("an exercise's own CMake build runs one case, and ctest gives the verdict") {
    Lab lab;
    const fs::path build = lab.scratch() / "build";
    const auto run = [&](Words arguments) {
        Command command = lab.command({});
        command.arguments = std::move(arguments);
        command.folder = "/";
        return runCommand(command);
    };
    const auto configured = run({"cmake", "-S", sourceRoot() / "exercises/03-matmul/matmul-naive",
                                 "-B", build, "-DGPULAB_KIT=" + kitRoot().string()});
    const auto built = run({"cmake", "--build", build});
    INFO(configured.output << built.output);
    REQUIRE(built.succeeded());
    CHECK_FALSE(contains(built.output, "judge"));
    CHECK_CONTAINS(run({build / "matmul-naive", "2x3x4"}).output,
                   "6 of 6 elements in `c` are never written");
    CHECK(run({build / "matmul-naive", "2x3"}).code == 2);
    const auto tested = run({"ctest", "--test-dir", build});
    CHECK(tested.code != 0);
    CHECK_CONTAINS(tested.output, "FAIL  correctness");
}

TEST_CASE("doctor explains WSL, and why a driver does not load") {
    Lab lab;
    lab.environment["WSL_DISTRO_NAME"] = "Debian";
    lab.environment["OCL_ICD_VENDORS"] = lab.exercise();
    lab.write("gone.icd", "libgone.so\n");
    const std::string output = lab.json({"doctor"}).output;
    CHECK_CONTAINS(output, "WSL usually offers no NVIDIA OpenCL device, even where CUDA");
    CHECK_CONTAINS(output, "libgone.so");
}
