// The commands that the README and the manual show.
#include "report/text.h"
#include "support/own_course.h"

#include <regex>
#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// The bodies of a page's code blocks in that language.
Words blocksOf(const fs::path& page, const std::string& language) {
    Words blocks;
    std::optional<std::string> open;
    std::istringstream lines(readFile(sourceRoot() / page));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("```")) {
            open = open ? std::nullopt : std::optional(line.substr(3));
            if (open == language) {
                blocks.push_back("");
            }
        } else if (open == language) {
            blocks.back() += line + "\n";
        }
    }
    return blocks;
}

/// Runs a page's `sh` blocks in order, each from the top of a course. tests/fixtures/guides.sh sets
/// that up, and has the few commands that stand in for what cannot be run here.
void followPage(const std::string& page, const char* reader) {
    const Words blocks = blocksOf(page, "sh");
    REQUIRE_FALSE(blocks.empty());
    std::string script = "source " + shellWord(sourceRoot() / "tests/fixtures/guides.sh") + " " +
                         reader + " " + shellWord(sourceRoot()) + " " + shellWord(kitRoot()) + "\n";
    for (const std::string& block : blocks) {
        script += "cd \"$top\"\n" + block;
    }
    const ScratchFolder scratch;
    mustRun(scratch.path(), script);
}

} // namespace

TEST_CASE("guides: the README", "[needs-git]") {
    followPage("README.md", "instructor");
}

TEST_CASE("guides: the student's", "[needs-git]") {
    followPage("docs/student-guide.md", "student");
    followPage("docs/mistakes.md", "student");
}

TEST_CASE("guides: the instructor's", "[needs-git][needs-doxygen]") {
    followPage("docs/instructor-guide.md", "instructor");
}

TEST_CASE("guides: the roofline and grading", "[needs-git]") {
    followPage("docs/roofline.md", "student");
    followPage("docs/grading.md", "instructor");
}

TEST_CASE("guides: the exercise with a picture works as it is printed") {
    const std::string page = "docs/exercises.md";
    Words steps = blocksOf(page, "sh");
    std::erase_if(steps, [](const std::string& step) { return !contains(step, "mirror"); });
    REQUIRE(steps.size() == 2);
    const ScratchFolder course;
    mustRun(course.path(), steps[0]);
    const std::regex named("^(//|#) ([a-z]+/08-mine/mirror/.*)\n");
    for (const char* language : {"c", "cpp", "toml"}) {
        for (const std::string& block : blocksOf(page, language)) {
            if (std::smatch name; std::regex_search(block, name, named)) {
                writeFile(course.path() / name.str(2), block);
            }
        }
    }
    const std::string output = mustRun(course.path(), steps[1]);
    CHECK_CONTAINS(output, " passed, 0 failed, 0 skipped");
    CHECK_CONTAINS(output, "advice: it could do with");
    CHECK_CONTAINS(readFile(course.path() / "mirror.svg"), "Mirrored");
}

TEST_CASE("guides: the README's verdict is a real one") {
    const ScratchFolder scratch;
    const Reply verdict = shell(scratch.path(), "course=" + shellWord(sourceRoot()) + R"(
        sed '/barrier.*Everyone/s/barrier[^;]*;//' "$course"/solutions/03-matmul/matmul-tiled/kernel.cl >kernel.cl
        gpulab check matmul-tiled --course "$course" --from . --stage correctness --stage safety --stage technique)");
    const std::string shown = blocksOf("README.md", "").at(0);
    CHECK_CONTAINS(verdict.output, shown.substr(0, shown.find(" on ")));
    CHECK_CONTAINS(verdict.output, shown.substr(shown.find('\n')));
}

TEST_CASE("guides: every command and option that a page names exists") {
    FileTree pages;
    for (const char* part : {"README.md", "docs", "exercises", "solutions"}) {
        addFiles(pages, sourceRoot() / part, part);
    }
    std::erase_if(pages, [](const auto& file) { return !file.first.ends_with(".md"); });
    std::map<std::string, Reply> helps;
    const std::regex mention("`gpulab ([a-z]+)([^`]*)`");
    const std::regex option("--[a-z-]+");
    const std::sregex_iterator end;
    for (const auto& [path, text] : pages) {
        for (std::sregex_iterator it(text.begin(), text.end(), mention); it != end; ++it) {
            const std::string command = (*it)[1];
            const std::string rest = (*it)[2];
            if (!helps.contains(command)) {
                helps[command] = shell("/", "gpulab " + command + " --help");
            }
            INFO(path << ": " << it->str());
            CHECK(contains(helps[command].output, "gpulab " + command));
            for (std::sregex_iterator flag(rest.begin(), rest.end(), option); flag != end; ++flag) {
                CHECK(contains(helps[command].output, flag->str()));
            }
        }
    }
    CHECK(helps.size() > 10);
}

TEST_CASE("guides: the page of mistakes has today's wording") {
    INFO("Renew it with: gpulab __mistakes > docs/mistakes.md");
    CHECK(mustRun("/", "gpulab __mistakes") == readFile(sourceRoot() / "docs/mistakes.md"));
}
