// The kit as others get it: installed, or fetched by their CMake.
#include "report/text.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

class Installed {
public:
    Installed() {
        mustRun(scratch.path(),
                "cmake --install " + shellWord(kitRoot()) + " --prefix first; mv first 'the kit'");
        fs::copy(sourceRoot() / "tests/fixtures/consumer", scratch.path() / "consumer");
        fs::copy(sourceRoot() / "solutions/01-basics/vector-add/kernel.cl", scratch.path());
        if (canConfine("bubblewrap")) {
            hiding_ = {"bwrap",   "--dev-bind", "/",       "/",
                       "--tmpfs", kitRoot(),    "--tmpfs", sourceRoot()};
        }
    }

    /// Where it can be done, the checkout and the build folder are gone meanwhile.
    std::string run(const std::string& script) const {
        const Reply reply = shell(scratch.path(), script, scratch.path() / "the kit", hiding_);
        INFO(script << "\n" << reply.output);
        REQUIRE(reply.status == 0);
        return reply.output;
    }

    ScratchFolder scratch;

private:
    Words hiding_;
};

} // namespace

TEST_CASE("install: an instructor adds an exercise to a course of their own") {
    const Installed kit;
    const std::string verified = kit.run(R"(
        touch before; mkdir mine; cd mine
        gpulab new sorting/my-lab
        gpulab verify --jobs 1 --only files --only starter
        gpulab bundle gradescope my-lab --out ../bundle.zip
        cd exercises/sorting/my-lab; cp ../../../solutions/sorting/my-lab/kernel.cl .
        cmake -B build; cmake --build build; build/my-lab)");
    CHECK_CONTAINS(verified, " passed, 0 failed");
    CHECK(kit.run("find 'the kit' -path '*/test-cache' -prune -o -type f -newer before -print")
              .empty());
}

TEST_CASE("install: a new exercise passes on the engine") {
    const Installed kit;
    CHECK_CONTAINS(kit.run("gpulab new sorting/my-lab; gpulab verify --strict --untimed --jobs 1"),
                   " passed, 0 failed, 0 skipped");
}

TEST_CASE("install: an exercise is borrowed, and its solution once that is installed") {
    const Installed kit;
    CHECK_CONTAINS(kit.run("mkdir mine; cd mine; gpulab borrow matmul-naive"), "gpulab-solutions");
    mustRun(kit.scratch.path(), "cmake --install " + shellWord(kitRoot()) +
                                    " --component solutions --prefix 'the kit'");
    kit.run("cd mine; gpulab borrow matmul-naive; test -s solutions/*/matmul-naive/kernel.cl");
    CHECK(kit.run("gpulab __complete borrow --course mine spm") == "spmv\n");
}

TEST_CASE("install: a student takes a handout, solves an exercise, checks it and plots it") {
    const Installed kit;
    CHECK_FALSE(fs::exists(kit.scratch.path() / "the kit/share/gpulab/course/solutions"));
    const std::string output = kit.run(R"(
        gpulab handout course; test -x course/tools/quickstart
        cd course/exercises/01-basics/vector-add; cp ../../../../kernel.cl .
        gpulab check --stage correctness
        gpulab roofline --gpu t4 --operations 1e6 --bytes 1.2e7 --out plot.svg; grep -q '<svg' plot.svg
        cmake -B build; cmake --build build; build/vector-add; test ! -e build/kit)");
    CHECK_CONTAINS(output, "ok    correctness");

    const std::string manual = kit.run("cat 'the kit/share/man/man1/gpulab.1'");
    CHECK_CONTAINS(manual, ".SS gpulab handout");
    CHECK_CONTAINS(manual, "build|correctness|safety");
    for (const auto& [typed, offered] : {std::pair{"ha", "handout\n"},
                                         {"check vec", "vector-add\n"},
                                         {"check --sol", "--solution\n"},
                                         {"check --stage s", "safety speed\n"},
                                         {"bundle gr", "gradescope\n"},
                                         {"bundle autolab scan spm", "spmv\n"},
                                         {"check --from ''", "\n"}}) {
        CHECK(kit.run(std::string(
                          "source 'the kit/share/bash-completion/completions/gpulab'; cd course\n"
                          "COMP_WORDS=(gpulab ") +
                      typed +
                      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpulab; echo ${COMPREPLY[*]}") ==
              offered);
    }
}

TEST_CASE("install: find_package gives the libraries") {
    const Installed kit;
    CHECK_CONTAINS(kit.run("cd consumer; cmake -B build; cmake --build build; build/consumer"),
                   "bytes: 24");
    CHECK(fs::exists(kit.scratch.path() / "consumer/build/packer") ==
          fs::exists(kitRoot() / "lib/gpulab/libgpulab_rank.a"));
}

TEST_CASE("install: FetchContent builds the libraries and nothing else", "[needs-git]") {
    const ScratchFolder scratch;
    fs::copy(sourceRoot() / "tests/fixtures/consumer", scratch.path() / "consumer");
    const std::string output = mustRun(scratch.path(), "source=" + shellWord(sourceRoot()) + R"(
        git init -q -b main gpulab; cp -r "$source"/{CMakeLists.txt,common,tools} gpulab
        git -C gpulab add .; git -C gpulab -c user.name=test -c user.email=test commit -qm All
        cd consumer; cmake -B build -DREPOSITORY="file://$PWD/../gpulab"; cmake --build build
        build/consumer; cmake --install build --prefix installed; test ! -e installed
        echo built: $(find build/_deps/gpulab-build -name '*.a' -printf '%f\n' -o -type f -executable -print | sort))");
    CHECK_CONTAINS(output, "bytes: 24");
    CHECK_CONTAINS(output, "built: libgpulab_base.a libgpulab_jit.a libgpulab_launch.a\n");
}
