// A verdict for an editor and for `watch`, and the pictures of differences and requests.
#include "gpu/gpus.h"
#include "report/figure_picture.h"
#include "report/gcc_format.h"
#include "report/json.h"
#include "report/profile_view.h"
#include "support/program.h"

#include <regex>
#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

namespace {

Result wrongAndRacing() {
    const Finding wrong{.message = "c is wrong",
                        .detail = "c[0]:1: error: no\n",
                        .advice = "Look.",
                        .caseName = "2x3"};
    const Finding race{.kind = FindingKind::DataRace,
                       .message = "they race",
                       .places = {{"kernel.cl", 20, "read"}, {"kernel.cl", 16, "written"}},
                       .advice = "Wait."};
    const Finding stray{.kind = FindingKind::StrayCharacter,
                        .message = "a\nquote",
                        .places = {{"gone.cl", 4, "", " x; "}},
                        .advice = "Type."};
    return {.exercise = "copy",
            .checks = {
                {.stage = Stage::Build, .warnings = {stray}},
                {.stage = Stage::Correctness, .status = CheckStatus::Failed, .findings = {wrong}},
                {.stage = Stage::Safety, .status = CheckStatus::Failed, .findings = {race, wrong}},
                {.stage = Stage::Technique, .status = CheckStatus::NotRun, .reason = "no Clang"}}};
}

} // namespace

TEST_CASE("gcc format: the handout's problem matcher finds every finding, in a file that exists") {
    const ScratchFolder scratch;
    const fs::path kernel = resolved(scratch.path()) / "my course/kernel.cl";
    writeFile(kernel, "");
    const Reply tasks = parsed(readFile(kitRoot() / "share/gpulab/templates/vscode/tasks.json"));
    const std::string pattern = "tasks/0/problemMatcher/pattern/";
    const std::regex matcher(tasks[pattern + "regexp"]);

    std::istringstream lines(gccText(wrongAndRacing(), {{{"kernel.cl", kernel}}, "kernel.cl"}));
    Words problems;
    for (std::string line; std::getline(lines, line);) {
        if (std::smatch match; std::regex_search(line, match, matcher)) {
            const auto part = [&](const char* key) {
                return match.str(std::stoul(tasks[pattern + key]));
            };
            CHECK(fs::equivalent(part("file"), kernel));
            CHECK(part("column").empty());
            problems.push_back(part("line") + " " + part("severity") + " " + part("message"));
        }
    }
    CHECK(problems == Words{"20 error they race [data-race]", "20 note read", "16 note written",
                            "20 note Wait.", "1 error c is wrong (case 2x3) [wrong-result]",
                            "1 note Look.", "1 warning a quote [stray-character]",
                            "1 note line 4 of gone.cl is `x;`", "1 note Type.",
                            "1 warning technique was not run: no Clang"});
    CHECK_CONTAINS(gccText(ProgramReport{.findings = {{.message = "it crashed"}}}, {}),
                   "gpulab: error: it crashed");
}

TEST_CASE("report: with only the first finding explained, each failed stage still names its own") {
    const std::string text = resultText(wrongAndRacing(), "", {}, Findings::First);
    CHECK_CONTAINS(text, "FAIL  correctness   wrong-result\n");
    CHECK_CONTAINS(text, "FAIL  safety        data-race, wrong-result\n");
    CHECK_CONTAINS(text, "they race");
    CHECK_FALSE(contains(text, "c is wrong"));
}

TEST_CASE("show: one wrong element of a large picture is seen") {
    constexpr std::size_t rows = 241, cols = 321;
    Figure figure{.images = {{"out", false, rows, cols, std::vector<double>(rows * cols),
                              Differences{{rows * cols - 1}, {cols + 1}}}}};
    const std::string text = figurePicture(figure, PictureFormat::Terminal);
    CHECK_CONTAINS(text, "Differences: 1 wrong, 1 never written\n|?...");
    CHECK_CONTAINS(text, "...#|\n. right");

    figure.images[0] = {"out", false, 1, 2, {0, 1}, Differences{{1}}};
    CHECK(parsed(figureJson(figure))["images/0/differences/wrong/0"] == "1");
    figure.images[0].differences = Differences();
    CHECK_CONTAINS(figurePicture(figure, PictureFormat::Terminal), "Differences: none");
}

TEST_CASE("profile: cells stand apart, and an ideal request is not drawn") {
    Profile profile{.model = usualGpu().model,
                    .worstGlobal = {.cost = 1, .leastCost = 1, .lanes = {{0, 0, 4}}},
                    .worstLocal = {.cost = 4, .leastCost = 1}};
    for (std::uint32_t lane = 0; lane < 32; ++lane) {
        profile.worstLocal.lanes.push_back({lane, lane / 8 * 128 + lane % 2 * 4, 4});
    }
    const std::string text = requestsText(profile);
    CHECK_CONTAINS(text, "pass 4 24+ 25+   .");
    CHECK_CONTAINS(text, "banks 16 to 31 are not used");
    CHECK_CONTAINS(text, "All global requests are ideal");
    CHECK_FALSE(contains(text, "Worst global"));
    CHECK_CONTAINS(requestsPicture(profile, PictureFormat::Svg), ">25+<");
}
