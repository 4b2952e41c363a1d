// No command replaces what it did not write. grade_test.cpp has the same for `grade`.
#include "report/text.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

Words withOut(Words command, const std::string& out) {
    command.insert(command.end(), {"--out", out});
    return command;
}

void checkRefused(const Reply& reply, const std::string& reason) {
    CHECK(reply.status == 2);
    CHECK_CONTAINS(reply.output, reason);
}

/// The command replaces its own file, and refuses everything else of that name.
void checkOutputRule(const Lab& lab, const Words& command, const std::string& name) {
    INFO(command[0] << " " << name);
    const fs::path file = lab.exercise() / name;
    const auto run = [&] { return lab.text(withOut(command, name)); };
    lab.write(name, "my own\n");
    checkRefused(run(), "give --out another name");
    checkRefused(lab.text(withOut(command, "absent/../" + name)), "give --out another name");
    CHECK(lab.read(name) == "my own\n");

    fs::remove(file);
    fs::create_directory(file);
    checkRefused(run(), "give --out another name");
    fs::remove(file);
    fs::create_symlink("elsewhere", file);
    checkRefused(run(), "is a link");
    CHECK(fs::is_symlink(file));
    checkRefused(lab.text(withOut(command, "kernel.cl/" + name)), "is not a folder");

    fs::remove(file);
    CHECK(run().status == 0);
    const auto longAgo = fs::file_time_type::clock::now() - std::chrono::hours(2);
    fs::last_write_time(file, longAgo);
    CHECK(run().status == 0);
    CHECK(fs::last_write_time(file) > longAgo + std::chrono::hours(1));
}

const Words statedRoofline{"roofline", "--gpu", "t4", "--bytes", "1e6", "--operations", "1e6"};

} // namespace

TEST_CASE("output: roofline replaces only its own, unedited files") {
    const Lab lab;
    for (const std::string name : {"a.svg", "a.png", "a.PDF", "a.txt", "a.csv", "a.json"}) {
        checkOutputRule(lab, statedRoofline, name);
        lab.write(name, lab.read(name) + "A note of mine\n");
        checkRefused(lab.text(withOut(withOut(statedRoofline, "first.svg"), name)), name);
        CHECK_FALSE(fs::exists(lab.exercise() / "first.svg"));
    }
    REQUIRE(lab.text(withOut(statedRoofline, "b.svg")).status == 0);
    lab.edit("b.svg", "Roofline of", "My roofline of");
    checkRefused(lab.text(withOut(statedRoofline, "b.svg")), "is not as this command left it");
}

TEST_CASE("output: pictures from before the marks are replaced, where they can be told") {
    const Lab lab;
    for (const auto& [name, mark] :
         {std::pair{"a.svg", "<!-- Drawn by"}, {"a.txt", "Drawn by gpulab"}}) {
        REQUIRE(lab.text(withOut(statedRoofline, name)).status == 0);
        REQUIRE(contains(lab.read(name), mark));
        lab.write(name, lab.read(name).substr(0, lab.read(name).find(mark)));
        CHECK(lab.text(withOut(statedRoofline, name)).status == 0);
    }
    mustRun(lab.exercise(), "gnuplot -e 'set terminal svg; plot x' >mine.svg");
    checkRefused(lab.text(withOut(statedRoofline, "mine.svg")), "mine.svg exists");
}

TEST_CASE("output: an input is only read, and a refusal needs no device") {
    Lab lab;
    lab.environment["OCL_ICD_VENDORS"] = lab.scratch();
    REQUIRE(lab.text(withOut(statedRoofline, "in/roof.json")).status == 0);
    const std::string before = lab.read("in/roof.json");
    fs::create_directory_symlink("in", lab.exercise() / "link");
    for (const Words& words :
         {Words{"roofline", "--roof", "in/roof.json", "--out", "./link/roof.json"},
          {"roofline", "--results", "in/", "--out", "link/new/plot.svg"},
          {"roofline", "--from", "link", "--out", "in/plot.svg"},
          {"roofline", "--from", "in", "--out", "absent/../link/plot.svg"},
          {"show", "--from", "in", "--out", "in/plot.svg"},
          {"profile", "--from", "in", "--out", "in/plot.svg"},
          {"bundle", "autolab", "copy", "--out", "problem/bundle.zip"}}) {
        checkRefused(lab.text(words), "which this command only reads");
    }
    CHECK(lab.read("in/roof.json") == before);
    CHECK(std::distance(fs::directory_iterator(lab.exercise() / "in"), {}) == 1);
}

TEST_CASE("output: pack and bundle replace only their own zip files") {
    const Lab lab;
    checkOutputRule(lab, {"pack"}, "copy.zip");
    for (const std::string platform : {"autolab", "gradescope", "prairielearn"}) {
        checkOutputRule(lab, {"bundle", platform, "copy"}, platform + ".zip");
    }
    checkRefused(lab.text({"pack", "--out", "autolab.zip"}), "autolab.zip exists");
    checkRefused(lab.text({"bundle", "autolab", "copy", "--out", "copy.zip"}), "copy.zip exists");

    mustRun(lab.exercise(), "mkdir more; cd more; cmake -E tar xf ../copy.zip; echo >report.pdf; "
                            "cmake -E tar cf ../copy.zip --format=zip *");
    checkRefused(lab.text({"pack"}), "copy.zip exists");
}

TEST_CASE("output: show replaces only its own pictures") {
    const Lab lab;
    for (const char* name : {"a.png", "a.txt"}) {
        checkOutputRule(lab, {"show", "convolution", "--solution", "--course", sourceRoot()}, name);
    }
}

TEST_CASE("output: profile replaces only its own picture") {
    checkOutputRule(Lab(), {"profile"}, "a.svg");
}

TEST_CASE("output: handout and docs refuse a folder with others' files where theirs go") {
    const OwnCourse course;
    course.write("theirs/README.md", "mine\n");
    course.write("theirs/index.html", "mine\n");
    const std::string before = course.everythingIn("theirs");
    checkRefused(course.run("gpulab handout --course mine theirs"), "theirs/README.md exists");
    checkRefused(course.run("gpulab docs --course mine --out theirs"), "theirs/index.html exists");
    checkRefused(course.run("gpulab handout --course mine absent/../theirs"), "is not a folder");
    CHECK(course.everythingIn("theirs") == before);
}

TEST_CASE("output: handout never reaches the course through a link") {
    const OwnCourse course;
    mustRun(course.root(), "gpulab handout --course mine theirs; rm -r theirs/exercises; "
                           "ln -s ../mine/exercises theirs; ln -s mine alias");
    const std::string before = course.everythingIn("mine");
    checkRefused(course.run("gpulab handout --course mine theirs"), "theirs/exercises is a link");
    for (const std::string folder : {"alias", "alias/", "alias/solutions/new"}) {
        checkRefused(course.run("gpulab handout --course mine " + folder), "the course itself");
    }
    CHECK(course.everythingIn("mine") == before);
}

TEST_CASE("output: new adds to a course.toml that is a link, and keeps the link") {
    const OwnCourse course;
    mustRun(course.root(), "cd mine/exercises; mv course.toml 2027.toml; ln -s 2027.toml "
                           "course.toml; gpulab new unit/third; test -L course.toml");
    CHECK_CONTAINS(course.read("mine/exercises/2027.toml"), "unit/third");
}

TEST_CASE("output: a full temporary folder is named, and not the cache", "[needs-mount]") {
    const Lab lab;
    lab.write("ann/kernel.cl", lab.read("kernel.cl") + "no kernel");
    // The first has no room for the files. The second is noticed only when the work has failed.
    for (const std::string size : {"4k", "6m"}) {
        const Reply reply =
            shell(lab.exercise(),
                  "mkdir -p small; mount -t tmpfs -o size=" + size +
                      " none small; TMPDIR=$PWD/small gpulab grade ann --exercise copy --untimed "
                      "--protection none --out " +
                      shellWord(lab.scratch() / size),
                  kitRoot(), {"unshare", "--mount"});
        CHECK(reply.status == 3);
        CHECK_CONTAINS(reply.output, "/small is full: free space, or set TMPDIR");
        CHECK_FALSE(contains(reply.output, "GPULAB_CACHE"));
    }
}
