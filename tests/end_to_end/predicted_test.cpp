// Predicted times, as `check`, `profile`, `roofline` and `run` show them.
#include "course/course.h"
#include "course/mistakes.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

constexpr const char* scatteredCopy =
    "const int at = n % 1024 ? i : i % 1024 * (n / 1024) + i / 1024;\n"
    "out[at] = in[at];";

Reply inShippedCourse(const std::string& arguments) {
    const Reply run = shell(sourceRoot(), "gpulab " + arguments + " --json 2>/dev/null");
    INFO(run.output);
    REQUIRE(run.status == 0);
    return parsed(run.output);
}

} // namespace

TEST_CASE("prediction: check gives it beside the budgets, and the change since the last attempt") {
    const Lab lab;
    const Reply first = lab.check({"technique"});
    INFO(first.output);
    CHECK(first["predicted/gpu"] == "NVIDIA T4");
    CHECK(first["predicted/case"] == "1048576");
    CHECK(first["predicted/limiter"] == "dram");
    CHECK(first.number("predicted/bytes") == 8 << 20);
    CHECK(first.number("predicted/roofFraction") ==
          Approx((8 << 20) / 320e9 / first.number("predicted/seconds")));
    CHECK_FALSE(first.has("measured"));
    CHECK_FALSE(first.has("predicted/earlierSeconds"));
    CHECK(first[first.check("technique") + "name"] == "1048576");

    const Reply again = lab.text({"check", "--stage", "technique"});
    CHECK_CONTAINS(again.output, "sector excess 1.00 (at most 1.5)");
    CHECK_CONTAINS(again.output, "predicted     1048576 on the NVIDIA T4");
    CHECK_FALSE(contains(again.output, "attempt"));

    // Only at full size is it scattered.
    lab.edit("kernel.cl", "out[i] = in[i];", scatteredCopy);
    const Reply second = lab.check({"technique"});
    CHECK(second[second.check("technique") + "findings/0/kind"] == "uncoalesced-access");
    CHECK(second["predicted/earlierSeconds"] == first["predicted/seconds"]);
    CHECK(second.number("predicted/seconds") > 2 * first.number("predicted/seconds"));
    CHECK_CONTAINS(lab.text({"check", "--stage", "technique"}).output, "slow");
}

TEST_CASE("prediction: another GPU changes the time and no mark, and a wrong answer has none") {
    const Lab lab;
    writeFile(lab.scratch() / "mine.toml",
              "format = 1\nname = \"Mine\"\nlike = \"mi100\"\ndram-gb-per-second = 10\n");
    const Reply usual = lab.check({"technique"});
    const Reply own =
        lab.json({"check", "--stage", "technique", "--gpu", lab.scratch() / "mine.toml"});
    INFO(own.output);
    CHECK(own["predicted/gpu"] == "Mine");
    CHECK(own.number("predicted/seconds") > 20 * usual.number("predicted/seconds"));
    CHECK(own.each(own.check("technique") + "budgets", "value") ==
          usual.each(usual.check("technique") + "budgets", "value"));
    CHECK(lab.text({"check", "--gpu", "t5"}).status == 2);
    CHECK_CONTAINS(lab.text({"check", "--gpu", "c2050"}).output, "only the roof");

    lab.edit("kernel.cl", "in[i];", "in[i] + 1;");
    CHECK_FALSE(lab.check({"correctness", "technique"}).has("predicted"));
}

TEST_CASE("prediction: a kernel that shirks the full size has none, and is counted on the small") {
    const Lab lab;
    lab.edit("kernel.cl", "out[i] = in[i];", "if (n != 1 << 20) out[i] = in[i];");
    const Reply reply = lab.check({"technique"});
    INFO(reply.output);
    CHECK_FALSE(reply.has("predicted"));
    CHECK_CONTAINS(reply["whyNotPredicted"], "far less than the job needs");
    CHECK(reply[reply.check("technique") + "name"] == "128");
}

TEST_CASE("prediction: it earns marks where the rubric asks, on the rubric's GPU") {
    const Lab lab;
    lab.write("exercise.toml", lab.read("exercise.toml") +
                                   "\n[speed]\npoints = 10\ntarget = 1\npredicted-on = \"v100\"\n");
    const Reply plain = lab.check({"correctness", "speed"});
    INFO(plain.output);
    CHECK(plain["predicted/gpu"] == "NVIDIA V100 SXM2");
    const double score = plain.number(plain.check("speed") + "score");
    CHECK(score == Approx(10 * plain.number("predicted/roofFraction")).margin(0.011));
    const Reply other =
        lab.json({"check", "--stage", "correctness", "--stage", "speed", "--gpu", "t4"});
    CHECK(other["predicted/gpu"] == "NVIDIA T4");
    CHECK(other.number(other.check("speed") + "score") == score);

    lab.edit("exercise.toml", "v100", "v200");
    CHECK_CONTAINS(lab.text({"check"}).output, "predicted-on");
}

TEST_CASE("prediction: profile tells a line's loads from its stores, and shares out the time") {
    const Lab lab;
    const Reply text = lab.text({"profile", "--gpu", "a100"});
    CHECK_CONTAINS(text.output, "its stores; its loads are above");
    CHECK_CONTAINS(text.output, "occupancy");
    CHECK_CONTAINS(text.output, "the limiter");

    const Reply reply = lab.json({"profile"});
    const Words lines = reply.each("lines", "line");
    const std::string copy =
        "lines/" + std::to_string(std::ranges::find(lines, "4") - lines.begin());
    CHECK(reply.number(copy + "/global/requests") ==
          2 * reply.number(copy + "/globalStores/requests"));
    for (const char* part : {"loads", "stores"}) {
        CHECK(reply.number(copy + "/predictedSeconds/" + part) /
                  reply.number("predicted/seconds") ==
              Approx(0.5).epsilon(0.1));
    }
    CHECK(reply.number("predicted/kernels/0/registers") > 0);
}

TEST_CASE("prediction: under run, a program's own timers read it") {
    const ScratchFolder folder;
    fs::copy(sourceRoot() / "tests/fixtures/programs/timed_copy.cu", folder.path());
    const Reply report = reportOfRun(folder.path(), "timed_copy.cu --sample --gpu v100 >out.json");
    INFO(report.output);
    const Reply own = parsed(readFile(folder.path() / "out.json"));
    CHECK(own.number("kernel") ==
          Approx(report.number("launches/0/predicted/seconds")).epsilon(0.001));
    CHECK((32 << 20) / own.number("kernel") == Approx(750e9).epsilon(0.15));
    CHECK((16 << 20) / own.number("upload") == Approx(12.6e9).epsilon(0.01));
    CHECK(own["registers"] == report["launches/0/predicted/registers"]);
    CHECK(report.number("predicted/seconds") ==
          Approx(own.number("kernel") + own.number("upload")).epsilon(0.01));
    CHECK_CONTAINS(report.output, "Predicted on the NVIDIA V100");
}

TEST_CASE("course: the matrix multiplies climb up and to the right on the modelled GPU", "[slow]") {
    const Reply chart = inShippedCourse(
        "roofline matmul-naive matmul-tiled matmul-registers matmul-fast --solution --gpu t4");
    for (int i = 1; i < 4; ++i) {
        const std::string point = "points/" + std::to_string(i) + "/";
        const std::string before = "points/" + std::to_string(i - 1) + "/";
        CHECK(chart[point + "predicted"] == "true");
        CHECK(chart[point + "operations"] == chart[before + "operations"]);
        CHECK(chart.number(point + "gflops") > 1.1 * chart.number(before + "gflops"));
        CHECK(chart.number(point + "countedIntensity") >
              1.5 * chart.number(before + "countedIntensity"));
    }
    CHECK(chart.number("points/3/roofFraction") >= 0.7);
}

TEST_CASE("course: each exercise with budgets keeps its laziest answer and its boldest") {
    for (const Exercise& exercise : loadCourse(sourceRoot()).exercises) {
        if (!exercise.hasKernels() || !exercise.rubric.points.contains(Stage::Technique)) {
            continue;
        }
        const std::vector<Variant> variants = readVariants(exercise.in(Language::OpenCl));
        CAPTURE(exercise.id);
        CHECK(std::ranges::any_of(variants, [](const Variant& v) {
            return v.name.starts_with("laziest: ") || v.name.starts_with("plain: laziest: ");
        }));
        CHECK(std::ranges::any_of(variants, [](const Variant& v) {
            return v.name.starts_with("boldest: ") && !v.finding;
        }));
    }
}
