// `new` and `handout`.
#include "support/own_course.h"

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

TEST_CASE("handout: a fix reaches a student's copy, and their edits stay") {
    const OwnCourse course;
    mustRun(course.root(), "gpulab handout --course mine released; cp -r released theirs");
    const std::string first = "/exercises/unit/first/";
    course.write("theirs" + first + "kernel.cl", "my work\n");
    course.append("mine" + first + "kernel.cl", "// A FIX\n");
    course.append("mine" + first + "README.md", "A FIX\n");
    mustRun(course.root(), "gpulab handout --course mine released");

    const Reply update =
        parsed(mustRun(course.root(), "gpulab handout --course released theirs --json"));
    CHECK(update.each("conflicts", "kept") == Words{"exercises/unit/first/kernel.cl"});
    CHECK(course.read("theirs" + first + "kernel.cl") == "my work\n");
    CHECK_CONTAINS(course.read("theirs" + first + "kernel.cl.new"), "A FIX");
    CHECK_CONTAINS(course.read("theirs" + first + "README.md"), "A FIX");
    CHECK_CONTAINS(course.read("theirs/.vscode/tasks.json"), "problemMatcher");

    const std::string before = course.everythingIn("mine");
    for (const char* folder : {"mine", "mine/exercises/copy", "mine/exercises/course.toml"}) {
        CHECK(course.run(std::string("gpulab handout --course mine ") + folder).status == 2);
    }
    CHECK(course.everythingIn("mine") == before);
}

TEST_CASE("handout: the shipped course leaks nothing, and has all of the kit's source") {
    const ScratchFolder scratch;
    CHECK_CONTAINS(mustRun(scratch.path(), "gpulab handout course; cmake -S course -B built"),
                   "comes with the kit");
}
