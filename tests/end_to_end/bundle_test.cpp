// Unpacks each package into its platform's folders, and runs its own entry point.
#include "classroom/archive_reader.h"
#include "support/class_lab.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

class PlatformLab : public ClassLab {
public:
    PlatformLab(const std::string& platform, const std::string& unpackInto, Words more = {}) {
        writeFile(solution() / "kernel.cl", "// THE SOLUTION\n" + right);
        writeFile(solution() / "private.toml",
                  "format = 1\nvisibility = \"after_due_date\"\ncases = [\"4321\"]\n");
        write("../../course.toml",
              read("../../course.toml") + "weight = 2\ncorrectness = { points = 5 }\n");
        more.insert(more.begin(), {"bundle", platform, "copy", "--out", "package.zip",
                                   "--protection", protection});
        REQUIRE(text(more).status == 0);
        ArchiveBudget budget{1 << 30, 10000, ""};
        readArchive(exercise() / "package.zip", budget, [&](const ArchivedFile& file) {
            const std::string bytes = file.read(1 << 30);
            CHECK_FALSE(contains(bytes, "THE SOLUTION"));
            writeFile(root() / unpackInto / file.path, bytes);
        });
        environment["GPULAB_KIT"] = kitRoot();
        fs::create_directory_symlink(writableFolder(kitRoot() / "test-cache"), root() / "cache");
    }

    fs::path root() const { return scratch() / "platform"; }

    ProcessResult run(const Words& words) const {
        return runCommand({.arguments = words,
                           .folder = root(),
                           .environment = environment,
                           .limits = {.time = Seconds(600)}});
    }

    /// Packs `kernel` as a student would, into `file`. With none, the submission is empty.
    void submit(const std::string& kernel, const std::string& file) const {
        fs::remove(root() / file);
        writableFolder((root() / file).parent_path());
        if (!kernel.empty()) {
            write("kernel.cl", kernel);
            REQUIRE(text({"pack", "--out", root() / file}).status == 0);
        }
    }

    Reply results() const { return parsed(readFile(root() / "results/results.json")); }
};

} // namespace

TEST_CASE("bundle: Gradescope") {
    PlatformLab lab("gradescope", "source");
    fs::copy(lab.root() / "source/run_autograder", lab.root());
    const ProcessResult setup = lab.run({"bash", "source/setup.sh"});
    CHECK_CONTAINS(setup.output, "The self-test has passed");
    const auto graded = [&](const std::string& kernel) {
        lab.submit(kernel, "submission/copy.zip");
        CHECK(lab.run({"bash", "run_autograder"}).succeeded());
        return lab.results();
    };
    const Reply right = graded(lab.right);
    INFO(right.output);
    REQUIRE(right.number("score") == 10);
    CHECK(right.each("leaderboard", "value").size() == 1);
    CHECK(right.each("tests", "visibility").back() == "after_due_date");
    CHECK_FALSE(contains(right.output, parsed(readFile(lab.root() / "source/seed.json"))["seed"]));

    const Reply wrong = graded(lab.wrong);
    CHECK(wrong.number("score") == 0);
    CHECK_CONTAINS(wrong["tests/1/output"], "but should be");
    CHECK_CONTAINS(graded("")["tests/0/output"], "nothing was handed in");

    lab.environment["GPULAB_CXX"] = "false";
    CHECK_FALSE(lab.run({"bash", "source/setup.sh"}).succeeded());
    lab.environment["GPULAB_KIT"] = "/no/such/kit";
    CHECK_CONTAINS(graded(lab.right)["output"], "not your mark");
}

TEST_CASE("bundle: PrairieLearn") {
    const PlatformLab lab("prairielearn", "package", {"--untimed"});
    fs::rename(lab.root() / "package/question/tests", lab.root() / "tests");
    CHECK(parsed(readFile(lab.root() / "package/question/info.json"))["uuid"].size() == 36);
    CHECK(fs::exists(lab.root() / "package/image/kit/tools/setup.sh"));
    for (const auto& [kernel, score] : {std::pair{lab.right, 1}, {lab.wrong, 0}, {"", 0}}) {
        lab.submit(kernel, "student/submission.zip");
        CHECK(lab.run({"bash", "tests/run.sh"}).succeeded());
        CHECK(lab.results().number("score") == score);
    }
    writeFile(lab.root() / "student/submission.zip", "no zip");
    lab.run({"bash", "tests/run.sh"});
    CHECK(lab.results()["gradable"] == "false");
}

TEST_CASE("bundle: Autolab") {
    const PlatformLab lab("autolab", "", {"--untimed"});
    for (const auto& [kernel, scores] : {std::pair{lab.right, "\n{\"scores\":{\"copy\":10.0}}\n"},
                                         {lab.wrong, "\n{\"scores\":{\"copy\":0.0}}\n"},
                                         {"", "\n{\"scores\":{\"copy\":0.0}}\n"}}) {
        lab.submit(kernel, "handin.zip");
        if (kernel.empty()) {
            writeFile(lab.root() / "handin.zip", "");
        }
        const std::string output =
            lab.run({"make", "--no-print-directory", "-f", "autograde-Makefile"}).output;
        INFO(output);
        CHECK(output.ends_with(scores));
    }

    // Autolab releases a 0 for empty scores, and when its own time runs out.
    const std::string undecided = "\n{\"scores\":{\"copy\":null}}\n";
    const auto outputWith = [&](const char* variable) {
        return lab.run({"make", "--no-print-directory", "-f", "autograde-Makefile", variable})
            .output;
    };
    writeFile(lab.root() / "handin.zip", zip({{"report.pdf", ""}}));
    CHECK_CONTAINS(outputWith("TIME_LIMIT=170"), undecided);
    lab.submit(lab.right, "handin.zip");
    CHECK_CONTAINS(outputWith("TIME_LIMIT=0.01"), undecided);
    CHECK_CONTAINS(outputWith("GPULAB_KIT=/no/such/kit"), undecided);
}
