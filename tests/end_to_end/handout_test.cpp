// `new` and `handout`.
#include "authoring/kept_folder.h"
#include "authoring/markdown_links.h"
#include "support/own_course.h"

#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("new refuses a bad or taken name, and keeps the instructor's course.toml") {
    const OwnCourse course;
    const std::string file = "mine/exercises/course.toml";
    course.write(file, course.read(file) + "# Week 2");
    const std::string before = course.everythingIn("mine");
    for (const auto& [name, complaint] : {std::pair{"third", "<unit>/<id>"},
                                          {"../third", "<unit>/<id>"},
                                          {"a/b/c", "<unit>/<id>"},
                                          {"'unit/a b'", "<unit>/<id>"},
                                          {"unit/first", "exists"},
                                          {"other/first", "ids must differ"}}) {
        const Reply reply = course.run(std::string("gpulab new --course mine ") + name);
        CHECK(reply.status == 2);
        CHECK_CONTAINS(reply.output, complaint);
    }
    CHECK(course.everythingIn("mine") == before);

    const Reply list =
        course.run("cd mine/exercises/unit; gpulab new more/third >/dev/null; gpulab list --json");
    CHECK(parsed(list.output).each("exercises", "id") == Words{"first", "second", "third"});
    CHECK_CONTAINS(course.read(file), "# Week 2\n");
    CHECK_CONTAINS(course.read("mine/solutions/more/third/private.toml"), "cases = []");
}

TEST_CASE("handout: it has what was named, and nothing of the instructor's") {
    const OwnCourse course;
    course.append("mine/exercises/course.toml", "# A PRIVATE NOTE\n");
    for (const char* file :
         {"solutions/unit/first/private.toml", "exercises/unit/first/private.toml",
          "exercises/unit/first/kernel.cl~", "exercises/unit/first/first.zip",
          "exercises/unit/first/out/CMakeCache.txt", ".git/config"}) {
        course.write(std::string("mine/") + file, "# A PRIVATE NOTE\n");
    }
    course.write("theirs/.vscode/tasks.json", "my tasks\n");
    mustRun(course.root(),
            "gpulab handout --course mine theirs first; test -x theirs/tools/quickstart");
    const std::string all = course.everythingIn("theirs");
    for (const std::string& secret :
         {OwnCourse::secretLine(), std::string("A PRIVATE NOTE"), std::string("unit/second"),
          std::string("/mistakes.toml\n")}) {
        INFO(secret);
        CHECK_FALSE(contains(all, secret));
    }
    CHECK_FALSE(fs::exists(course.root() / "theirs/.git"));
    CHECK(course.read("theirs/.vscode/tasks.json") == "my tasks\n");
    CHECK_CONTAINS(course.read("theirs/.vscode/tasks.json.new"), "problemMatcher");

    const auto listed = [&](const std::string& more) {
        return parsed(
            mustRun(course.root(), "gpulab handout --course mine theirs " + more +
                                       " >/dev/null; gpulab list --course theirs --json"));
    };
    CHECK(listed("").each("exercises", "id") == Words{"first"});
    const Reply both = listed("second");
    CHECK(both.each("exercises", "id") == Words{"first", "second"});
    CHECK(both["version"] ==
          parsed(course.run("gpulab list --course mine --json").output)["version"]);
}

TEST_CASE("handout: a solution's line stops it, wherever it stands") {
    const OwnCourse course;
    const std::string solution = course.read("mine/solutions/unit/first/kernel.cl");
    const auto [file, text] = GENERATE_COPY(table<std::string, std::string>(
        {{"unit/first/README.md", "Write `out[i]=in[i]*in[i];`\n"},
         {"unit/first/host.cpp", "// " + OwnCourse::secretLine() + "\n"},
         {"unit/first/kernel.cl", solution},
         {"unit/first/problem/old.cl", solution},
         {"unit/notes.txt", solution}}));
    course.write("mine/exercises/" + file, text);
    const Reply refused = course.run("gpulab handout --course mine theirs first");
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.output, "exercises/" + file);
    CHECK_FALSE(fs::exists(course.root() / "theirs"));
    CHECK(course.run("gpulab handout --course mine theirs --allow-leaks").status == 0);
}

TEST_CASE("handout: one line or one file may be allowed, and the rest is still refused") {
    const OwnCourse course;
    fs::remove_all(course.root() / "mine/solutions/unit/second"); // It has the same lines.
    const std::string sheet = "exercises/unit/first/README.md";
    const auto handOutWith = [&](const std::string& allowed) {
        course.write("mine/solutions/unit/first/allowed-leaks.toml", "format = 1\n" + allowed);
        return course.run("gpulab handout --course mine theirs --no-kit");
    };
    const std::string oneLine = "lines = ['out[i]=in[i] * in[i];']";
    course.append("mine/" + sheet, OwnCourse::secretLine());
    CHECK_CONTAINS(handOutWith("").output, "allowed-leaks.toml");
    CHECK(handOutWith(oneLine).status == 0);

    course.append("mine/" + sheet, "const int i = get_global_id(0);");
    CHECK_CONTAINS(handOutWith(oneLine).output, "has `const int i = get_global_id(0);`");
    CHECK(handOutWith("files = ['" + sheet + "']").status == 0);
    course.append("mine/exercises/unit/first/host.cpp", "// " + OwnCourse::secretLine());
    CHECK_CONTAINS(handOutWith("files = ['" + sheet + "']").output, "host.cpp has `out");

    CHECK_CONTAINS(handOutWith("lines = ['out[i]']").output, ".toml:2: 'lines' has `out[i]`");
    CHECK_CONTAINS(handOutWith("files = ['README.md']").output, "such as " + sheet);
}

TEST_CASE("handout: it has no grader, and all that its source and its pages refer to") {
    const OwnCourse course;
    course.append("mine/exercises/unit/first/README.md", "[See](../../../docs/security.md)\n");
    const bool withKit = GENERATE(true, false);
    mustRun(course.root(),
            std::string("gpulab handout --course mine theirs ") + (withKit ? "" : "--no-kit"));
    const fs::path folder = course.root() / "theirs";
    FileTree files;
    addFiles(files, folder, "");
    for (const char* path : {"tools/cli/grade.cpp", "tools/classroom/grader.cpp",
                             "tools/authoring/verify.cpp", "docs/grading.md"}) {
        CHECK(fs::exists(sourceRoot() / path));
        CHECK_FALSE(files.contains(path));
    }
    CHECK(files.contains("tools/cli/pack.cpp") == withKit);
    for (const auto& [path, text] : files) {
        INFO(path);
        if (path.ends_with(".md") && !path.starts_with("tools/")) {
            relinked(path, text, [&](const std::string& target) {
                INFO(target);
                CHECK(files.contains(target));
                return target;
            });
        }
        std::istringstream lines(text);
        for (std::string line, before; std::getline(lines, line); before = line) {
            if (line.starts_with("#include \"") && before != "#if GPULAB_INSTRUCTOR_COMMANDS") {
                const std::string header = "tools/" + line.substr(10, line.rfind('"') - 10);
                INFO(header);
                REQUIRE(files.contains(header) == fs::exists(sourceRoot() / header));
            }
        }
    }
}

TEST_CASE("handout: the kit goes when asked, stays away, and no edited file goes with it") {
    const OwnCourse course;
    // As in the handouts of earlier releases, which had all of the source.
    KeptFolder(course.root() / "theirs", ".gpulab-handout.json")
        .update({{"tools/quickstart", "Old\n"},
                 {"tools/cli/grade.cpp", "Old\n"},
                 {"docs/grading.md", "Old\n"}});
    course.write("theirs/docs/grading.md", "My notes\n");
    const auto hasKitAfter = [&](const std::string& arguments) {
        mustRun(course.root(), "gpulab handout --course mine theirs " + arguments);
        return fs::exists(course.root() / "theirs/tools");
    };
    CHECK_CONTAINS(mustRun(course.root(), "gpulab handout --course mine theirs"),
                   "docs/grading.md is no longer part of the handout");
    CHECK_FALSE(fs::exists(course.root() / "theirs/tools/cli/grade.cpp"));
    CHECK_FALSE(hasKitAfter("--no-kit"));
    CHECK_FALSE(hasKitAfter(""));
    CHECK_FALSE(contains(course.read("theirs/README.md"), "quickstart"));
    CHECK(hasKitAfter("--with-kit"));
    CHECK(course.read("theirs/docs/grading.md") == "My notes\n");
}

TEST_CASE("handout: a fix reaches a student's copy, and their edits stay") {
    const OwnCourse course;
    mustRun(course.root(), "gpulab handout --course mine released; cp -r released theirs");
    const std::string first = "/exercises/unit/first/";
    course.write("theirs" + first + "kernel.cl", "my work\n");
    course.append("mine" + first + "kernel.cl", "// A FIX\n");
    course.append("mine" + first + "README.md", "A FIX\n");
    mustRun(course.root(), "gpulab handout --course mine released");
    course.append("released/tools/setup.sh", "# A FIX\n");

    const Reply update =
        parsed(mustRun(course.root(), "gpulab handout --course released theirs --json"));
    CHECK(update.each("conflicts", "kept") == Words{"exercises/unit/first/kernel.cl"});
    CHECK(course.read("theirs" + first + "kernel.cl") == "my work\n");
    CHECK_CONTAINS(course.read("theirs" + first + "kernel.cl.new"), "A FIX");
    CHECK_CONTAINS(course.read("theirs" + first + "README.md"), "A FIX");
    CHECK_CONTAINS(course.read("theirs/tools/setup.sh"), "A FIX");
    CHECK_CONTAINS(course.read("theirs/.vscode/tasks.json"), "problemMatcher");

    const std::string before = course.everythingIn("mine");
    for (const char* folder : {"mine", "mine/exercises/copy", "mine/exercises/course.toml"}) {
        CHECK(course.run(std::string("gpulab handout --course mine ") + folder).status == 2);
    }
    CHECK(course.everythingIn("mine") == before);
}

TEST_CASE("handout: the shipped course leaks nothing, and its kit can be configured") {
    const ScratchFolder scratch;
    CHECK_CONTAINS(mustRun(scratch.path(), "gpulab handout course; cmake -S course -B built"),
                   "comes with the kit");
}
