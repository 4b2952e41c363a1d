#include "authoring/completeness.h"
#include "authoring/kept_folder.h"
#include "authoring/links.h"
#include "authoring/markdown.h"
#include "authoring/reference.h"
#include "authoring/sheet_budgets.h"
#include "support/own_course.h"

#include <gpulab/base/errors.h>

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

FileTree treeIn(const fs::path& folder) {
    FileTree tree;
    addFiles(tree, folder, "");
    return tree;
}

} // namespace

TEST_CASE("kept folder: no edit is ever lost, and every fix arrives") {
    std::mt19937 random(8);
    for (int round = 0; round < 60; ++round) {
        const ScratchFolder folder;
        FileTree course;
        FileTree edits;
        for (int step = 0; step < 12; ++step) {
            const std::string name = "unit/" + std::to_string(random() % 3);
            const std::string text = std::to_string(step) + "\n";
            bool fixed = false;
            if (const auto action = random() % 6; action < 2) {
                course[name] = "course " + text;
                fixed = true;
            } else if (action == 2) {
                course.erase(name);
            } else if (action == 3) {
                fs::remove(folder.path() / name);
                edits.erase(name);
            } else {
                const std::string edited = action == 4 ? name : name + ".new";
                writeFile(folder.path() / edited, edits[edited] = "student " + text);
            }
            const FolderChanges changes = KeptFolder(folder.path(), ".record").update(course);

            FileTree found = treeIn(folder.path());
            for (const auto& [path, bytes] : edits) {
                REQUIRE(found[path] == bytes);
            }
            for (const auto& [path, bytes] : course) {
                REQUIRE((edits.contains(path) || found[path] == bytes));
            }
            REQUIRE((course.contains(name) || edits.contains(name) || !found.contains(name)));
            REQUIRE(changes.conflicts.size() == (fixed && edits.contains(name) ? 1 : 0));
            for (const auto& [kept, aside] : changes.conflicts) {
                REQUIRE(found[aside] == course[kept]);
            }
        }
    }
}

TEST_CASE("kept folder: line ends are no edit, and a bad record loses nothing") {
    const ScratchFolder scratch;
    const fs::path folder = scratch.path() / "copy";
    const auto update = [&](const FileTree& files) { KeptFolder(folder, ".record").update(files); };
    update({{"a", "one\ntwo\n"}});
    writeFile(folder / "a", "\xEF\xBB\xBFone\r\ntwo\r\n");
    update({{"a", "three\n"}});
    CHECK(treeIn(folder) == FileTree{{"a", "three\n"}});

    std::string record = readFile(folder / ".record");
    writeFile(scratch.path() / "outside", "three\n");
    writeFile(folder / ".record", record.replace(record.find("\"a\""), 3, "\"../outside\""));
    update({});
    CHECK(fs::exists(scratch.path() / "outside"));

    for (const auto& [text, complaint] :
         {std::pair{"{", "is damaged"}, {"{\"format\": 2}", "newer"}}) {
        writeFile(folder / ".record", text);
        CHECK_CONTAINS(messageOf<UsageError>([&] { update({{"a", "four"}}); }), complaint);
        CHECK(readFile(folder / "a") == "three\n");
    }
}

TEST_CASE("a site's broken links are found, and its others are not") {
    const FileTree site{
        {"a b.html", R"(<a id="top"></a><a href="#top"></a><a href="https://example.org/x"></a>)"},
        {"in/good.html", R"(<a href="../a%20b.html#top"></a><a href="mailto:a@example.org"></a>)"},
        {"in/bad.html",
         R"(<img src="a%20b.html"><a href="../a%20b.html#end"></a><a href="%"></a>)"}};
    CHECK(brokenLinks(site) == Words{"in/bad.html links to a b.html#end, which is not in the site",
                                     "in/bad.html links to in/%, which is not in the site",
                                     "in/bad.html links to in/a b.html, which is not in the site"});
}

TEST_CASE("any title stays text through Markdown", "[needs-cmark]") {
    std::mt19937 random(3);
    const std::string marks = "\\`*_[]()<>&|~#$!;\"'ab1-";
    Words titles(300);
    std::string markdown;
    for (std::string& title : titles) {
        std::generate_n(std::back_inserter(title), 8,
                        [&] { return marks[random() % marks.size()]; });
        markdown += "## " + markdownText(title) + "\n";
    }
    const std::vector<PageSection> sections = sectionsOf(markdown);
    REQUIRE(sections.size() == titles.size() + 1);
    for (std::size_t i = 0; i < titles.size(); ++i) {
        CHECK(sections[i + 1].title == titles[i]);
    }
}

TEST_CASE("verify: a sheet must state each budget's number, under Marks") {
    const Rubric rubric{.points = {{Stage::Speed, 5}},
                        .budgets = {.maxSectorExcess = 2, .maxBankExcess = 2, .maxIdleLanes = 0.16},
                        .speedTarget = 0.35};
    const auto unstated = [&](const std::string& marks) {
        return unstatedBudgets("## Your task\n2 0.16\n## Marks\n| technique | 2 | " + marks +
                                   " |\n## On the roofline\n2 35%\n",
                               rubric);
    };
    using Keys = std::vector<std::string>;
    CHECK(unstated("twice the sectors, 2.0 times the passes, 16% idle, 35 %.").empty());
    CHECK(unstated("2 times the sectors, 16% idle, 0.35") == Keys{"max-sector-excess = 2"});
    CHECK(unstated("2 and 2 times, 16 idle, 3.5%") ==
          Keys{"max-idle-lanes = 0.16", "target = 0.35"});
}

TEST_CASE("verify: headings and counts are advice unless it is strict, and a leak is a fault") {
    const OwnCourse course;
    course.write("mine/exercises/unit/first/README.md", "# My own way\n");
    Exercise exercise = loadCourse(course.root() / "mine").exercise("first");
    const MissingParts lenient = missingParts(exercise, {}, false);
    const MissingParts strict = missingParts(exercise, {}, true);
    CHECK_FALSE(lenient.faults);
    CHECK_FALSE(strict.advice);
    for (const char* part : {"## The idea", "min-parallelism = 48", "five mistakes"}) {
        CHECK_CONTAINS(lenient.advice.value_or(""), part);
        CHECK_CONTAINS(strict.faults.value_or(""), part);
    }

    exercise.hints = {{OwnCourse::secretLine()}};
    CHECK_CONTAINS(missingParts(exercise, {}, false).faults.value_or(""), "hints that stop short");
    course.write("mine/solutions/unit/first/allowed-leaks.toml",
                 "format = 1\nfiles = ['exercises/unit/first/exercise.toml']\n");
    CHECK_FALSE(missingParts(exercise, {}, false).faults);
}

TEST_CASE("the reference has the headers that the exercises use, in their languages") {
    const FileTree headers = libraryHeaders({kitRoot()});
    const Course course = loadCourse(sourceRoot());
    const auto usedBy = [&](const std::string& id, Language language) {
        Exercise exercise = course.exercise(id);
        exercise.languages = {language};
        const FileTree used = headersUsedBy({exercise}, headers);
        Words names{"gpulab/cuda_exercise.h", "gpulab/jit.h", "gpulab/packing/datatype.h",
                    "gpulab/problem.h", "JC/util/timer.h"};
        std::erase_if(names, [&](const std::string& name) { return !used.contains(name); });
        return names;
    };
    CHECK(usedBy("vector-add", Language::OpenCl) == Words{"JC/util/timer.h"});
    CHECK(usedBy("vector-add", Language::Cuda) == Words{"gpulab/cuda_exercise.h"});
    CHECK(usedBy("packing-datatype", Language::OpenCl) == Words{"gpulab/packing/datatype.h"});
}
