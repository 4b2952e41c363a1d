// `docs`, and the pages in a real browser.
#include "authoring/doxygen.h"
#include "report/text.h"
#include "support/browser.h"
#include "support/class_lab.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

void writeShippedSite(const fs::path& folder, const std::string& options = "") {
    mustRun(folder,
            "gpulab docs --untimed --out site " + options + " --course " + shellWord(sourceRoot()));
}

/// What look.html says of `pages`, which are relative to `folder` and joined by commas.
std::string seenInBrowser(const fs::path& folder, const std::string& pages) {
    fs::copy(sourceRoot() / "tests/fixtures/browser/look.html", folder);
    const std::string seen = writtenInBrowser(folder, "look.html#" + pages);
    CHECK_CONTAINS(seen, "DONE");
    INFO(seen);
    CHECK_FALSE(contains(seen, "FAULT"));
    return seen;
}

} // namespace

// An undocumented public name, a broken link or a solution's line fails `docs`, and so this test.
TEST_CASE("course: the site is whole", "[needs-doxygen]") {
    const ScratchFolder scratch;
    writeShippedSite(scratch.path(), "--full-reference");
    for (const std::string id : {"coalescing", "transpose", "matmul-tiled", "reduction"}) {
        CHECK(contains(readFile(scratch.path() / "site" / ("lab-" + id + ".html")),
                       id + "/demo/demo.html\"></iframe>"));
    }
    const std::string demo =
        readFile(scratch.path() / "site/files/exercises/02-memory/coalescing/demo/demo.html");
    CHECK(contains(demo, R"("kernel":"gather")"));
    CHECK_FALSE(contains(demo, sourceRoot().string()));
}

TEST_CASE("course: the site fits a desktop and a phone", "[needs-doxygen][needs-chromium]") {
    const ScratchFolder scratch;
    writeShippedSite(scratch.path());
    const std::string seen =
        seenInBrowser(scratch.path(), "site/index.html,site/labs.html,site/lab-matmul-tiled.html,"
                                      "site/manual-commands.html,site/manual-roofline.html,"
                                      "site/classgpulab_1_1Resources.html");
    auto demo = driveBrowser(scratch.path(),
                             {{"open", "site/files/exercises/02-memory/transpose/demo/demo.html"},
                              {"text", "conflict", ".sentence"},
                              {"key", "ArrowRight"},
                              {"text", "padded", ".sentence"},
                              {"open", "site/files/exercises/04-patterns/reduction/demo/demo.html"},
                              {"key", "]", "3"},
                              {"key", "ArrowRight", "3"},
                              {"text", "round", ".by-lane tr"},
                              {"count", "off", ".warp .off"}});
    CHECK_CONTAINS(demo["conflict"], "It takes 8 passes, where 1 would do.");
    CHECK_CONTAINS(demo["padded"], "It takes 1 pass, which is the least.");
    // The scores are (37 i + 11) % 100, and each of these has the highest of eight.
    CHECK(demo["round"] ==
          "lane|0|8|16|24\nbest|[0]|[8]|[16]|[24]\nheld|85|81|77|99\nholds|96|92|88|99");
    CHECK(demo["off"] == "28");
    CHECK_CONTAINS(seen, "FOUND launchKernel");
    CHECK_CONTAINS(seen, "FOUND data-race");
    CHECK_CONTAINS(seen, "FOUND Transpose: coalescing and bank conflicts");
    std::size_t at = 0;
    for (const Exercise& exercise : loadCourse(sourceRoot()).exercises) {
        INFO(exercise.title << "\n" << seen);
        REQUIRE((at = seen.find("ENTRY " + exercise.title + "\n", at)) != seen.npos);
    }
}

TEST_CASE("site: solutions come only when asked for, and go again", "[needs-doxygen]") {
    const OwnCourse course;
    course.write("site/CNAME", "mine\n");
    mustRun(course.root(), "gpulab docs --course mine --out site --solutions first");
    CHECK_CONTAINS(textOfHtml(course.read("site/solution-first.html")), OwnCourse::secretLine());
    CHECK_CONTAINS(textOfHtml(course.read("site/lab-first.html")), "one element in each thread");
    CHECK_CONTAINS(course.read("site/lab-first.html"), "The course's solution on");
    CHECK_FALSE(contains(course.everythingIn("site"), "lab-second"));
    CHECK(fs::exists(course.root() / "site/classgpulab_1_1Resources.html"));
    for (const char* unused : {"namespacegpulab_1_1packing.html", "jit_8h.html", "katex"}) {
        CHECK_FALSE(fs::exists(course.root() / "site" / unused));
    }

    mustRun(course.root(), "gpulab docs --course mine --out site --untimed");
    CHECK_FALSE(fs::exists(course.root() / "site/solution-first.html"));
    CHECK_FALSE(contains(course.everythingIn("site"), "solution-first"));
    CHECK(course.read("site/CNAME") == "mine\n");

    course.append("mine/exercises/unit/first/README.md", OwnCourse::secretLine());
    CHECK(course.run("gpulab docs --course mine --out site --untimed").status == 2);
}

TEST_CASE("site: a broken link and an undocumented name are faults", "[needs-doxygen]") {
    const OwnCourse course;
    course.append("mine/exercises/unit/first/README.md",
                  "[a](../second/README.md#the-idea) [b](kernel.cl) [c](../second) [d](#marks)\n"
                  "[e](../second/README.md#no-idea) ![f](gone.png)\n");
    mustRun(course.root(), "cmake --install " + shellWord(kitRoot()) + " --prefix kit");
    mustRun(course.root(), "sed -i 's/^namespace gpulab {$/&\\nint unexplained();/' "
                           "kit/include/gpulab-kit/gpulab/launch.h");
    const Reply reply = course.run("kit/bin/gpulab docs --course mine --out site --untimed");
    CHECK(reply.status == 1);
    for (const char* fault : {"no-idea", "gone.png", "unexplained"}) {
        CHECK_CONTAINS(reply.output, fault);
    }
    for (const char* sound : {"the-idea", "kernel.cl", "unit/second", "marks"}) {
        CHECK_FALSE(contains(reply.output, sound));
    }
}

TEST_CASE("site: an instructor's text stays text", "[needs-doxygen][needs-chromium]") {
    const OwnCourse course;
    const std::string title = R"(<img src=x onerror="hacked=1"> \endcode */ @a $(HOME) -- C# & é)";
    const std::string rest = "\n[[exercise]]\npath = \"unit/first\"\n";
    course.write("mine/exercises/course.toml", "format = 1\ntitle = '" + title + "'" + rest);
    course.write("mine/exercises/unit/first/exercise.toml",
                 "format = 1\ntimed = false\ntitle = '" + title + "'\ncorrectness.points = 1\n");
    course.append("mine/exercises/unit/first/README.md",
                  "\n## " + markdownText(title) + "\n\n\\endhtmlonly <script>hacked=1</script>\n");
    mustRun(course.root(), "gpulab docs --course mine --out site --untimed");
    const std::string seen = seenInBrowser(course.root(), "site/lab-first.html,site/labs.html");
    CHECK_CONTAINS(seen, "at 375: " + title + ": " + title + ";");
    CHECK_CONTAINS(seen, "ENTRY " + title + "\n");
}

TEST_CASE("site: formulas are typeset with no network",
          "[needs-doxygen][needs-katex][needs-chromium]") {
    const OwnCourse course;
    course.append("mine/exercises/unit/first/README.md", R"(
## The $n^2$ cost

$$\sum_{i=0}^{n-1} a_i * b_i * c_i + x_1 + x_2 + x_3 + x_4 + x_5 + x_6 + x_7 + x_8 + x_9 + x_{10}$$

It costs $5 and $6, or $\href{javascript:run()}{7}$, or $\frac{1}{$.
)");
    mustRun(course.root(), "gpulab docs --course mine --out site --untimed first");
    auto seen = driveBrowser(course.root(), {{"open", "site/lab-first.html"},
                                             {"count", "typeset", ".katex"},
                                             {"count", "displayed", ".katex-display"},
                                             {"count", "in headings", "h1 .katex"},
                                             {"count", "faulty", ".katex-error"},
                                             {"count", "links", ".math a"}});
    CHECK(seen == decltype(seen){{"typeset", "3"},
                                 {"displayed", "1"},
                                 {"in headings", "1"},
                                 {"faulty", "1"},
                                 {"links", "0"}});
}

TEST_CASE("the class report and the feedback fit a desktop and a phone", "[needs-chromium]") {
    const ClassLab lab;
    lab.hand("a-student-whose-name-is-a-good-deal-longer-than-a-phone-is-wide/kernel.cl",
             lab.right);
    lab.hand("bob/kernel.cl", ClassLab::kernel("out[i] = 1;"));
    REQUIRE(lab.text(lab.gradeWords({"--protection", lab.protection})).status == 0);
    CHECK_CONTAINS(seenInBrowser(lab.out(), "report.html,feedback/bob/feedback.html"),
                   "class report; pictures");
}
