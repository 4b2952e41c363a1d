#include "backends/device_macros.h"
#include "backends/diagnostics.h"
#include "backends/small_cases.h"
#include "judge/timing.h"
#include "result/intervals.h"
#include "support/test.h"

#include <random>

using namespace gpulab;

namespace {

SmallCases casesForTiles(int rows, int cols) {
    return chooseSmallCases(
        {.sizes = {"m", "n", "k"}, .countedCase = {32, 32, 32}}, [=](const Sizes& s) {
            const std::uint64_t groups = (s[0] + rows - 1L) / rows * ((s[1] + cols - 1) / cols);
            return std::vector<protocol::KernelUse>{
                {"pack", "", static_cast<std::uint64_t>(s[1]), 1}, {"multiply", "", groups, 16}};
        });
}

} // namespace

TEST_CASE("speed: event times are held against the judge's clock") {
    CHECK(readingOf({.all = 0.100}, 0.101, true).seconds == 0.100);
    CHECK(readingOf({.all = 4.000}, 0.100, false).seconds == 0.100);
    CHECK(readingOf({.all = 0.001}, 0.100, false).seconds == 0.100);
    CHECK(readingOf({.all = NAN}, 0.100, false).seconds == 0.100);
    CHECK(readingOf({.all = 0.010, .setup = 0.09}, 0.100, false).seconds == 0.010);
    CHECK(readingOf({.all = 0.010, .setup = 0.09}, 0.100, true).seconds > 0.09);
    CHECK(coveredLength({{5, 9}, {0, 2}, {1, 3}, {6, 7}, {20, 10}}) == 7);
}

TEST_CASE("analysis: the cases follow the launch shape") {
    const SmallCases square = casesForTiles(16, 24);
    CHECK(square.tile == Sizes{16, 24, 0});
    CHECK(square.ragged == std::vector<Sizes>{{17, 27, 21}});
    CHECK(square.whole == Sizes{32, 48, 32});
    CHECK(square.deep[2] > 32);
    CHECK(casesForTiles(128, 128).ragged == std::vector<Sizes>{{129, 5, 7}, {3, 131, 7}});
}

TEST_CASE("analysis: a launch of one dimension over a matrix gets small cases of whole groups") {
    for (const int group : {1024, 512, 96}) {
        const SmallCases cases = chooseSmallCases(
            {.sizes = {"m", "n", "k"}, .countedCase = {32, 32, 32}}, [=](const Sizes& s) {
                const std::uint64_t groups = (1L * s[0] * s[1] + group - 1) / group;
                return std::vector<protocol::KernelUse>{{"multiply", "", groups, 1}};
            });
        CHECK(cases.whole[0] * cases.whole[1] % group == 0);
        CHECK(cases.whole[0] * cases.whole[1] <= 2048);
        CHECK(cases.ragged.at(0)[0] * cases.ragged.at(0)[1] > group);
    }
    CHECK(casesForTiles(16, 16).tile == Sizes{16, 16, 0});
}

TEST_CASE("analysis: a launch of one dimension over the cells of a matrix gets small cases") {
    for (const Sizes& cell : {Sizes{16, 16}, Sizes{8, 32}, Sizes{32, 8}, Sizes{8, 8}}) {
        const SmallCases cases = chooseSmallCases(
            {.sizes = {"rows", "cols"}, .countedCase = {192, 192}}, [&](const Sizes& s) {
                const std::uint64_t cells =
                    (s[0] + cell[0] - 1L) / cell[0] * ((s[1] + cell[1] - 1) / cell[1]);
                return std::vector<protocol::KernelUse>{{"bin", "", (cells + 255) / 256, 256},
                                                        {"paint", "", cells, 16}};
            });
        CHECK(cases.whole == Sizes{256, 256});
    }
    CHECK(casesForTiles(4, 512).tile == Sizes{4, 512, 0});
}

TEST_CASE("analysis: the macros that a file tests and a driver may define") {
    const auto tested = [](const std::string& text) { return testedMacros({{{"k.cl", text}}}); };
    using Names = std::set<std::string>;
    CHECK(tested("#ifndef TILE\n#define TILE 16u\n#endif\n#if TILE > 8\nint A;\n#endif\n").empty());
    CHECK(tested("// #ifdef A\n/*\n#ifdef B\n*/ f(\"/*\");\n#ifdef C // D\n") == Names{"C"});
    CHECK(tested("  # /**/ if defined(A) && \\\n B\n#el\\\nif C > __LINE__\n") ==
          Names{"A", "B", "C"});
    CHECK(tested("#define A (B + 1)\n#define B __x86_64__ + A\n#if A\n") == Names{"__x86_64__"});
    CHECK(tested("#ifndef __AVX__\n#define __AVX__ 0\n#endif\n") == Names{"__AVX__"});
    CHECK(tested("/* open\n#if A").empty());
}

TEST_CASE("diagnostics: each compiler's way to give a line") {
    const Submission submission{{{"kernel.cl", "a\nb\nc\n"}, {"host.cpp", "a\n"}}};
    for (const char* log :
         {"error: kernel.cl:3:5: expected ';'\n", "kernel.cl:3:5: error: expected ';'\n",
          "warning: kernel.cl:1:1: unused\nerror: kernel.cl:3:5 <Spelling=<command line>:1:2>: "
          "expected ';'\n",
          "kernel.cl:3:1:   required from here\n/usr/include/x.h:90:1: error: expected ';'\n"}) {
        const Finding finding = compileFindings(log, "kernel.cl", submission).at(0);
        CHECK(finding.places.at(0).line == 3);
        CHECK(finding.message == "expected ';'");
    }
    CHECK(compileFindings("", "kernel.cl", submission).at(0).message ==
          "kernel.cl does not compile");
}

TEST_CASE("diagnostics: a linker's error names its cause") {
    const Submission submission{{{"host.cpp", "a\nb\n"}}};
    for (const std::string cause :
         {"undefined reference to `f()'", "multiple definition of `f()'",
          "relocation truncated to fit: R_X86_64_PC32", "cannot find -lkokkos"}) {
        for (const char* summary : {"collect2: error: ld returned 1 exit status\n",
                                    "clang: error: linker command failed with exit code 1"}) {
            const std::string log = "host.cpp:1:1: warning: unused\nhost.cpp:2: " + cause + "\n";
            const Finding finding = compileFindings(log + summary, "host.cpp", submission).at(0);
            CHECK(finding.message.ends_with(cause));
            CHECK(finding.detail.starts_with("host.cpp:2: " + cause));
            CHECK_CONTAINS(finding.detail, summary);
            CHECK(finding.places.at(0).line == 2);
        }
    }
}

TEST_CASE("wire: messages survive the trip, and damaged ones are refused or harmless") {
    protocol::Report report{
        .exception = "oops", .kernels = {{"k", "-D X", 3, 16}}, .arrays = {{true, 2, -1}}};
    report.unsafe.push_back({{FindingKind::DataRace, "text", {{"kernel.cl", 14}}}});
    const std::string bytes = wire::encode(report);
    CHECK(wire::decode<protocol::Report>(bytes).unsafe.at(0).finding.places.at(0).line == 14);
    CHECK(wire::encode(wire::decode<protocol::Report>(bytes)) == bytes);
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        REQUIRE_THROWS_AS(wire::decode<protocol::Report>(bytes.substr(0, size)), wire::Malformed);
    }
    std::mt19937 random(1);
    for (int i = 0; i < 3000; ++i) {
        std::string damaged = bytes;
        damaged[random() % damaged.size()] = static_cast<char>(random());
        std::string again;
        const std::string refusal = test::messageOf<wire::Malformed>(
            [&] { again = wire::encode(wire::decode<protocol::Report>(damaged)); });
        REQUIRE((!refusal.empty() || again.size() == bytes.size()));
    }
}
