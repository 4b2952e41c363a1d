// `docs`, and the pages in a real browser.
#include "authoring/doxygen.h"
#include "report/text.h"
#include "support/class_lab.h"
#include "support/own_course.h"

#include <unistd.h>

using namespace gpulab;
using namespace gpulab::test;

namespace {

void writeShippedSite(const fs::path& folder) {
    mustRun(folder, "gpulab docs --untimed --out site --course " + shellWord(sourceRoot()));
}

/// What look.html says of `pages`, which are relative to `folder` and joined by commas.
std::string seenInBrowser(const fs::path& folder, const std::string& pages) {
    fs::copy(sourceRoot() / "tests/fixtures/browser/look.html", folder);
    const std::string seen = mustRun(
        folder,
        std::string("chromium --headless --disable-gpu --disable-background-networking "
                    "--disable-component-update --no-first-run --user-data-dir=profile "
                    "--host-resolver-rules='MAP * ~NOTFOUND' "
                    "--allow-file-access-from-files --virtual-time-budget=120000 --dump-dom ") +
            (geteuid() == 0 ? "--no-sandbox " : "") + "\"file://$PWD/look.html#" + pages +
            "\" 2>/dev/null | sed -n '/<pre id/,/<\\/pre>/p'");
    CHECK_CONTAINS(seen, "DONE");
    INFO(seen);
    CHECK_FALSE(contains(seen, "FAULT"));
    return textOfHtml(seen);
}

} // namespace

// An undocumented public name, a broken link or a solution's line fails `docs`, and so this test.
TEST_CASE("course: the site is whole", "[needs-doxygen]") {
    const ScratchFolder scratch;
    writeShippedSite(scratch.path());
}

TEST_CASE("course: the site fits a desktop and a phone", "[needs-doxygen][needs-chromium]") {
    const ScratchFolder scratch;
    writeShippedSite(scratch.path());
    const std::string seen =
        seenInBrowser(scratch.path(), "site/index.html,site/labs.html,site/lab-matmul-tiled.html,"
                                      "site/manual-commands.html,site/manual-roofline.html,"
                                      "site/classgpulab_1_1Resources.html");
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
    course.append("kit/include/gpulab-kit/gpulab/jit.h",
                  "namespace gpulab {\nint unexplained();\n}\n");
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

TEST_CASE("the class report and the feedback fit a desktop and a phone", "[needs-chromium]") {
    const ClassLab lab;
    lab.hand("a-student-whose-name-is-a-good-deal-longer-than-a-phone-is-wide/kernel.cl",
             lab.right);
    lab.hand("bob/kernel.cl", ClassLab::kernel("out[i] = 1;"));
    REQUIRE(lab.text(lab.gradeWords({"--protection", lab.protection})).status == 0);
    CHECK_CONTAINS(seenInBrowser(lab.out(), "report.html,feedback/bob/feedback.html"),
                   "class report; pictures");
}
