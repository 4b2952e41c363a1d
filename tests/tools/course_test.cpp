#include "course/submission.h"
#include "support/program.h"

#include <gpulab/base/errors.h>

#include <random>

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("course: an error gives the file, the line and the key") {
    const auto refusal = [](const char* from, const char* to) {
        const Lab lab;
        lab.edit("exercise.toml", from, to);
        return messageOf<UsageError>([&] { loadCourse(lab.course()); });
    };
    CHECK_CONTAINS(refusal("min-parallelism", "min-paralelism"),
                   "exercise.toml:14: 'technique.min-paralelism' is not known here. Did you mean "
                   "'min-parallelism'?");
    CHECK_CONTAINS(refusal("points = 4", "points = -4"),
                   "exercise.toml:5: 'correctness.points' is -4");
    CHECK_CONTAINS(refusal("points = 4", "points = nan"), "exercise.toml:5:");
    CHECK_CONTAINS(refusal("1.5", "1,5"), "exercise.toml:12: this is not valid TOML");
    CHECK_CONTAINS(refusal("points = 4", "points\u00A0= 4"), "line 5 of it has a no-break space");
    CHECK_CONTAINS(refusal("\"Copy\"", "\u201CCopy\u201D"), "Type \" instead");
    CHECK_CONTAINS(refusal("points = 4", "points = 4\npoints = 5"), "exercise.toml:6: this is not");
    CHECK_CONTAINS(refusal("title", "zzz = 1\naaa = 2\ntitle"), "exercise.toml:2: 'zzz'");
    CHECK_CONTAINS(refusal("format = 1", "format = 2"), "Upgrade gpulab");
    CHECK_CONTAINS(refusal("title = \"Copy\"", ""), "'title' is missing");
    CHECK_CONTAINS(refusal("title", "waive = [\"race\"]\ntitle"),
                   "exercise.toml:2: 'waive' has 'race'");
    CHECK_CONTAINS(refusal("title", "files = [\"../x\", \"host.cpp\"]\ntitle"), "plain file names");
    CHECK_CONTAINS(refusal("[limits]", "[speed]\npoints = 1\n[limits]"),
                   "'speed.target' is missing");
}

TEST_CASE("course: course.toml overrides a rubric") {
    const Lab lab;
    lab.write("../../course.toml", lab.read("../../course.toml") + "safety = { points = 0.5 }\n");
    const Rubric rubric = loadCourse(lab.exercise()).exercise("copy").rubric;
    CHECK(rubric.maxScore() == 7.5);
    CHECK(rubric.budgets.minParallelism == 16);
}

TEST_CASE("course: a damaged exercise.toml is read, or refused by name") {
    const Lab lab;
    const std::string clean = lab.read("exercise.toml");
    std::mt19937 random(1);
    for (int i = 0; i < 300; ++i) {
        std::string damaged = clean;
        damaged[random() % damaged.size()] = "\"[]=.\n#-9x\xE9\t{"[random() % 13];
        lab.write("exercise.toml", damaged);
        const std::string message = messageOf<UsageError>([&] { loadCourse(lab.course()); });
        INFO(damaged << message);
        REQUIRE((message.empty() || contains(message, "exercise.toml")));
    }
}

TEST_CASE("course: stray characters count in code only") {
    CHECK(strayCharacters("f", "// “a”\n/* b\u00A0\n */ puts(\"it’s \\\" – fine\"); char c = '\"';")
              .empty());
    const std::vector<Finding> found =
        strayCharacters("f", "/*\n*/\nputs(\"a”);\nx\u00A0= 1 – 2;\n");
    REQUIRE(found.size() == 2);
    CHECK_CONTAINS(found[0].message, "line 3 of f has a curly quote");
    CHECK_CONTAINS(found[1].message, "line 4 of f has a no-break space");
}

TEST_CASE("course: TOML that is nested too deep is refused with its line") {
    const auto repeated = [](const std::string& piece, int times) {
        std::string text;
        for (int i = 0; i < times; ++i) {
            text += piece;
        }
        return text;
    };
    const auto nested = [&](int depth) {
        return Words{"a = " + repeated("[", depth) + repeated("]", depth),
                     "a = " + repeated("{b = ", depth) + "1" + repeated("}", depth),
                     repeated("a.", depth) + "a = 1",
                     repeated("'a' . ", depth) + "a = 1",
                     "[" + repeated("\"a\".", depth) + "a]",
                     "a = " + repeated(R"([ """]"""", ']\', "\"]", )", depth) +
                         repeated("]", depth)};
    };
    const Lab lab;
    for (const std::string& deep : nested(20000)) {
        lab.write("exercise.toml", "format = 1\n" + deep + "\n");
        const Reply reply = lab.json({"list"});
        CHECK(reply.status == 2);
        CHECK_CONTAINS(reply["error"], "exercise.toml:2: this is nested more than 16 deep");
    }
    for (const std::string& shallow : nested(16)) {
        CHECK(TomlTable::parse(shallow + "\n", "file").has("a"));
    }
    const std::string text = repeated("[{.", 100);
    CHECK(TomlTable::parse("# it's " + text + "\na = '" + text + "'\nb = \"\"\"\n\"" + text +
                               "\"\"\"\nc = [" + repeated("1.5, ", 100) + "]\n",
                           "file")
              .has("c"));
}
