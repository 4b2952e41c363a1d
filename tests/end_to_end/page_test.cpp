// The page of `check --html`, `run --html` and `grade`, and its step-through in a real browser.
#include "page/verdict_page.h"
#include "support/browser.h"
#include "support/class_lab.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// Runs `body`, from line 3, in groups of 64 on `count` ones, and writes `name`.html.
void writePageOf(const fs::path& folder, const std::string& name, const std::string& body,
                 int count) {
    writeFile(folder / "launch.c", readFile(sourceRoot() / "tests/fixtures/programs/launch.c"));
    writeFile(folder / (name + ".cl"),
              "kernel void run(global const float* in, global float* out, global float* s, int n) "
              "{\nconst int i = get_global_id(0), l = get_local_id(0);\n" +
                  body + "\n}\n");
    const Reply reply = shell(folder, "gpulab run launch.c --html " + name + ".html -- " + name +
                                          ".cl " + std::to_string(count));
    CHECK_CONTAINS(reply.output, "Wrote " + name + ".html");
}

} // namespace

TEST_CASE("page: each kind of fault opens where it happens", "[needs-chromium][slow]") {
    const ScratchFolder scratch;
    const fs::path& folder = scratch.path();
    writePageOf(folder, "race",
                "local int tile[64]; int sum = 0; // </script><script>hacked = 1</script>\n"
                "for (int t = 0; t < 2; ++t) {\n"
                "    tile[l] = 100 * t + l + 7;\n"
                "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                "    sum += tile[63 - l];\n"
                "}\nout[i] = sum;",
                64);
    writePageOf(folder, "lost", "if (i == 0) out[0] = 5;\nif (l == 0) out[0] += i + 2;", 128);
    writePageOf(folder, "stray", "out[i] = i < n ? in[i + 2] : 0;", 64);
    writePageOf(folder, "barrier",
                "if (l >= 50) return;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i] = 1;", 64);
    auto read = driveBrowser(folder, {{"open", "race.html", "375"},
                                      {"text", "outcomes", ".outcome"},
                                      {"text", "first order", ".order:first-child tr"},
                                      {"text", "line 3", ".source .row:nth-child(4) code"},
                                      {"open", "lost.html"},
                                      {"text", "across", ".outcome"},
                                      {"open", "stray.html", "375"},
                                      {"text", "stray", ".glass p"},
                                      {"text", "bounds", ".bounds tr"},
                                      {"open", "barrier.html"},
                                      {"text", "waiters", ".waiters tr"},
                                      {"count", "waiting", ".warp .waiting"},
                                      {"count", "ended", ".warp .ended"}});
    // It is meant to get 31 + 7, and not what the next pass writes there.
    CHECK(read["outcomes"] == "Then work-item 32 gets 138.\nThen work-item 32 gets 38.");
    CHECK(
        read["first order"].starts_with("work-item 31|work-item 32\nbarrier on line 6\n"
                                        "line 7: reads tile[32]|\nline 5: writes tile[31] = 138"));
    CHECK_CONTAINS(read["first order"], "|\n|line 7: reads tile[31] and gets 138");
    CHECK(read["first order"].ends_with("\nbarrier on line 6"));
    CHECK_CONTAINS(read["line 3"], "// </script><script>hacked = 1</script>");
    CHECK(read["across"] ==
          "Then work-item 0 of group 1 gets 7.\nThen work-item 0 of group 1 gets 5.");
    CHECK(read["stray"] ==
          "in has 64 elements, and work-item 62 reads element 64: 1 past the last.");
    CHECK_CONTAINS(read["bounds"], "|62|63|64|65|66|67\n|inside|inside|inside|inside|outside|");
    CHECK_CONTAINS(read["bounds"], "lane|26|27|28|29|30|31||");
    CHECK_CONTAINS(read["waiters"], "Waiting on line 4|50 work-items|0–49\n"
                                    "Ended, after a last turn on line 3|14 work-items|50–63");
    CHECK(read["waiting"] == "50");
    CHECK(read["ended"] == "14");
}

TEST_CASE("page: it steps, plays and jumps, and shows the values", "[needs-chromium][slow]") {
    const ScratchFolder scratch;
    const fs::path& folder = scratch.path();
    writePageOf(folder, "banks",
                "local int tile[64][4]; int sum = 0;\n"
                "tile[l][0] = 10 * l;\n"
                "barrier(CLK_LOCAL_MEM_FENCE);\n"
                "for (int k = 0; k < 5; ++k)\n"
                "    sum += tile[k][0];\n"
                "out[i] = sum;",
                64);
    writePageOf(folder, "long",
                "float sum = 0;\nfor (int k = 0; k < 9000; ++k)\n"
                "    sum += in[k == 5000 ? n : k % n];\nout[i] = sum;",
                64);
    fs::copy(sourceRoot() / "tests/fixtures/programs/shuffle.cu", folder);
    mustRun(folder, "gpulab run shuffle.cu --html shuffle.html");
    auto read = driveBrowser(folder, {{"open", "banks.html"},
                                      {"text", "opening", ".sentence"},
                                      {"text", "arrays", ".array code"},
                                      {"key", "+", "2"},
                                      {"text", "pass", ".glass [role=status]"},
                                      {"labels", "served", ".cell.touched"},
                                      {"count", "delayed", ".cell.delayed"},
                                      {"labels", "unset", "[data-key$='-132']"},
                                      {"key", "]"},
                                      {"text", "barrier", ".sentence"},
                                      {"labels", "set", "[data-key$='-132']"},
                                      {"set", "[name=warp]", "1"},
                                      {"set", "[name=pass]", "4"},
                                      {"press", "Go"},
                                      {"key", "ArrowRight"},
                                      {"text", "jumped", ".sentence"},
                                      {"text", "places", ".source .warps:not(:empty)"},
                                      {"click", ".local .touched"},
                                      {"text", "cell", ".history button"},
                                      {"key", "ArrowUp"},
                                      {"labels", "above", ".cell[aria-pressed=true]"},
                                      {"click", "[data-key=item-33]"},
                                      {"text", "lane", ".history button"},
                                      {"key", "Escape"},
                                      {"key", "p"},
                                      {"wait", "20000"},
                                      {"text", "played", ".sentence"},
                                      {"set", "[name=warp]", ""},
                                      {"key", "f"},
                                      {"press", "line ▶"},
                                      {"text", "next line", ".source .current code"},
                                      {"open", "long.html"},
                                      {"text", "cut", ".cut"},
                                      {"text", "deep", ".sentence"},
                                      {"open", "shuffle.html", "375"},
                                      {"key", "ArrowRight", "2"},
                                      {"text", "call", ".sentence"},
                                      {"click", "[data-key=item-3]"},
                                      {"text", "thread", ".history button"},
                                      {"count", "rooflines", ".roofline img"}});
    CHECK_CONTAINS(read["opening"], "Warp 0 writes tile on line 4. It takes 4 passes, where 1");
    CHECK(read["arrays"] == "tile[64][4]\nout[64]");
    CHECK(read["pass"] == "Pass 2 of 4 serves lanes 8–15. Still waiting: 16.");
    CHECK(read["served"].starts_with("tile[8][0]: 80, bank 0, lane 8 writes it\n"
                                     "tile[9][0]: 90, bank 4, lane 9 writes it\n"));
    CHECK(read["delayed"] == "24");
    CHECK(read["unset"] == "tile[33][0]: unset, bank 4");
    CHECK_CONTAINS(read["barrier"], "The group goes on from the barrier on line 5.");
    CHECK(read["set"] == "tile[33][0]: 330, bank 4");
    CHECK_CONTAINS(read["jumped"], "Warp 1 reads tile on line 7, in pass 4 of the loop on line 6");
    CHECK(read["places"] == "w1\nw0");
    CHECK_CONTAINS(read["cell"], "line 4: work-item 3 writes tile[3][0] = 30\n");
    CHECK_CONTAINS(read["cell"], "line 7: work-item 63 reads tile[3][0] and gets 30");
    CHECK(read["above"] == "tile[2][0]: 20, bank 8");
    CHECK_CONTAINS(read["lane"], "line 7: reads tile[4][0] and gets 40\n");
    CHECK(read["lane"].ends_with("line 8: writes out[33] = 100"));
    CHECK_CONTAINS(read["played"], "Warp 1 ends");
    CHECK(read["next line"] == "barrier(CLK_LOCAL_MEM_FENCE);");

    CHECK_CONTAINS(read["cut"], "earlier steps and the later ones");
    CHECK_CONTAINS(read["deep"], "in pass 5001 of the loop on line 4");
    CHECK(fs::file_size(folder / "long.html") < 1'000'000);

    CHECK_CONTAINS(read["call"], "Warp 0 calls __shfl_down_sync on line 5, in pass 2");
    CHECK_CONTAINS(read["thread"], "gives 1.5 and gets 9.5 from lane 19\n");
    CHECK_CONTAINS(read["thread"], "gives 11 and gets 19 from lane 11\n");
    CHECK(read["rooflines"] == "1");
}

TEST_CASE("check --html replaces only its own page, and changes no verdict") {
    const Lab lab;
    lab.write("kernel.cl", ClassLab::kernel("out[i] = in[i]; scratch[0] = i;"));
    const Words check{"check", "--seed", "3", "--stage", "safety", "--stage", "technique"};
    const auto withPage = [&](const std::string& name) {
        Words words = check;
        words.insert(words.end(), {"--html", name});
        return lab.json(words);
    };
    Reply paged = withPage("a page.html");
    Reply plain = lab.json(check);
    CHECK(paged.status == 1);
    CHECK(paged.values == plain.values);
    const std::string page = lab.read("a page.html");
    CHECK(contains(page, R"("finding":"data-race","isTheMoment":true)"));
    CHECK(contains(page, "element 0 of <code>scratch</code>"));
    CHECK(contains(page, "default-src 'none'"));

    lab.write("kernel.cl", "no kernel");
    CHECK(withPage("a page.html").status == 1);
    CHECK(contains(lab.read("a page.html"), "compile-error"));
    CHECK_FALSE(contains(lab.read("a page.html"), "<script"));

    lab.write("a page.html", "<p>Mine</p>" + page);
    CHECK_CONTAINS(withPage("a page.html")["error"], "give --html another name");
    CHECK_CONTAINS(withPage("copy")["error"], "--html page.html");
    CHECK(lab.read("a page.html").starts_with("<p>Mine"));
}

TEST_CASE("grade: the feedback has the step-through, its reasons and the graded file") {
    const ClassLab lab;
    lab.write("exercise.toml", "format = 1\ntitle = \"Copy\"\ntimed = false\n"
                               "correctness.points = 4\nsafety.points = 3\n");
    writeFile(lab.solution() / "private.toml", "format = 1\ncases = [\"4321\"]\n");
    lab.hand("ann/lab 2/kernel.cl", ClassLab::kernel("out[i] = in[i]; scratch[0] = i;"));
    lab.hand("bob/mine.cl", lab.wrong);
    REQUIRE(lab.grade().status == 0);
    const std::string ann = lab.output("feedback/ann/feedback.html");
    CHECK(contains(ann, R"("finding":"data-race")"));
    CHECK(contains(ann, "your lab 2/kernel.cl"));
    CHECK_FALSE(contains(ann, parsed(lab.output("results/ann/copy.json"))["seed"]));
    CHECK_FALSE(contains(ann, R"("case":"4321")"));
    const std::string bob = lab.output("feedback/bob/feedback.html");
    CHECK(contains(bob, "only to an answer that passes <code>correctness</code>"));
    CHECK(contains(bob, "the starter&apos;s host.cpp and your mine.cl as kernel.cl"));

    // A later run judges nothing, and keeps what it needs and no more.
    CHECK(lab.grade().number("judged") == 0);
    CHECK(lab.output("feedback/ann/feedback.html") == ann);
    lab.hand("bob/mine.cl", lab.right);
    CHECK(lab.grade().number("judged") == 1);
    CHECK(std::distance(fs::directory_iterator(lab.out() / "state/pages"), {}) == 2);

    for (const fs::path& file : fs::directory_iterator(lab.out() / "state/pages")) {
        writeFile(file, "{");
    }
    CHECK(lab.grade().number("judged") == 0);
    CHECK(contains(lab.output("feedback/ann/feedback.html"), "data race in global memory"));
    CHECK_FALSE(contains(lab.output("feedback/ann/feedback.html"), "Step by step"));
}

TEST_CASE("page: the oldest details make way, so that it stays under its size") {
    VerdictPage page{"A term"};
    for (const char mark : {'a', 'b', 'c', 'd'}) {
        page.sections.push_back(sectionOf(Result(), {{"trace", std::string(2'000'000, mark)}}));
    }
    const std::string html = pageHtml({kitRoot()}, page);
    CHECK(html.size() < 5'000'000);
    CHECK_FALSE(contains(html, "bbbbbbbb"));
    CHECK(contains(html, "cccccccc"));
    CHECK(contains(html, "would make this page too large"));
}
