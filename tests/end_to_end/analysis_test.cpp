// The judge on the engine: which cases it runs there, and what it makes of them.
#include "report/text.h"
#include "support/class_lab.h"

#include <future>
#include <set>
#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

namespace {

std::string caseFile(const char* name) {
    return readFile(sourceRoot() / "tests/cases" / name);
}

Reply checkEndlessKernel(const Words& stages) {
    const Lab lab;
    lab.check({"build"}); // So that the short limit is not spent on the driver's first start.
    lab.edit("exercise.toml", "[limits]", "[limits]\nseconds = 8");
    lab.edit("kernel.cl", "    if", "    for (volatile int j = 0; j < n; j += i) {\n    }\n    if");
    return lab.check(stages);
}

/// A kit like the real one, whose engine is `script`. That finds the real engine in `$engine`.
void replaceEngine(Lab& lab, const std::string& script) {
    lab.kit = lab.scratch() / "kit";
    if (!fs::exists(lab.kit)) {
        fs::copy(kitRoot() / "bin", writableFolder(lab.kit / "bin"));
        const fs::path helpers = writableFolder(lab.kit / "libexec/gpulab");
        for (const fs::path& helper : fs::directory_iterator(kitRoot() / "libexec/gpulab")) {
            fs::create_symlink(helper, helpers / helper.filename());
        }
        for (const char* part : {"include", "lib", "share"}) {
            fs::create_directory_symlink(kitRoot() / part, lab.kit / part);
        }
    }
    const fs::path engine = "libexec/gpulab/gpulab-engine";
    fs::remove(lab.kit / engine);
    writeFile(lab.kit / engine,
              "#!/bin/sh\nengine=" + shellWord(kitRoot() / engine) + "\n" + script + "\n");
    fs::permissions(lab.kit / engine, fs::perms::owner_all);
}

/// The kinds that `safety` finds.
Words safetyFindings(const Lab& lab, const Words& stages = {"correctness", "safety"}) {
    const Reply reply = lab.check(stages);
    UNSCOPED_INFO(reply.output);
    return reply.each(reply.check("safety") + "findings", "kind");
}

/// It is right, but on a CPU device it runs `misdeed`, as if the driver were at fault.
std::string hostWithBadDriver(const std::string& misdeed) {
    return R"(#include "args.h"
        void solve(gpulab::Resources& resources, const Args& args) {
            launch(resources, resources.queue(), args.in, args.out, args.n);
            if (args.n >= 64 && std::getenv("GPULAB_ENGINE") == nullptr) { )" +
           misdeed + " }\n}\n";
}

} // namespace

TEST_CASE("profile: the counts are those worked out by hand") {
    const Lab lab;
    lab.write("kernel.cl", readFile(sourceRoot() / "tests/fixtures/counts.cl"));
    const Reply reply = lab.json({"profile"});
    REQUIRE(reply.status == 0);
    const Words numbers = reply.each("lines", "line");
    std::istringstream lines(lab.read("kernel.cl"));
    int number = 0;
    int checked = 0;
    for (std::string line; std::getline(lines, line);) {
        const auto entry =
            std::find(numbers.begin(), numbers.end(), std::to_string(++number)) - numbers.begin();
        const std::size_t at = line.find("// counts: ");
        std::istringstream claims(at == std::string::npos ? "" : line.substr(at + 11));
        for (std::string claim; claims >> claim; ++checked) {
            INFO(line << "\n" << claim);
            const std::size_t equals = claim.find('=');
            CHECK(reply.number("lines/" + std::to_string(entry) + "/" + claim.substr(0, equals)) ==
                  std::stod(claim.substr(equals + 1)));
        }
    }
    CHECK(checked > 35);
    CHECK(reply.number("worstLocal/cost") == 32);
    CHECK(reply.number("worstGlobal/cost") == 32);
}

TEST_CASE("profile: another model, the text and the picture") {
    const Lab lab;
    const Reply amd = lab.json({"profile", "--model", "amd"});
    CHECK(amd.number("global/requests") == 2.0 * (1 << 20) / 64); // A load and a store each.
    CHECK(amd.number("global/sectorsPerRequest") == 4);
    CHECK(amd.number("parallelism") == 128);
    CHECK(lab.text({"profile", "--model", "nvidea"}).status == 2);

    lab.write("worst.svg",
              "<svg>\n  <title>The worst requests of a kernel</title>\n</svg>\n"); // As of 0.1.
    const Reply reply = lab.text({"profile", "--out", "worst.svg", "--out", "worst.png"});
    CHECK_CONTAINS(reply.output, "4.0/4.0");
    CHECK_CONTAINS(reply.output, "This is a model's estimate");
    CHECK_CONTAINS(lab.read("worst.svg"), "All global requests are ideal");
    CHECK(lab.read("worst.png").starts_with("\x89PNG"));
    CHECK(lab.text({"profile", "--out", "worst.gif"}).status == 2);
}

TEST_CASE("analysis: 20 runs at once give the same marks and findings") {
    const Lab lab;
    lab.write("kernel.cl", caseFile("races/partial-result-over-input.cl"));
    lab.edit("exercise.toml", "[limits]", "[limits]\nseconds = 600"); // They share a few cores.
    lab.check({"build"});
    std::vector<std::future<Reply>> runs(20);
    for (auto& run : runs) {
        run = std::async(std::launch::async, [&] {
            return lab.check({"correctness", "safety", "technique"});
        });
    }
    std::set<std::map<std::string, std::string>> verdicts;
    for (auto& run : runs) {
        Reply reply = run.get();
        CHECK(reply.number("score") == 7);
        reply.values.erase("seed");
        verdicts.insert(reply.values);
    }
    CHECK(verdicts.size() == 1);
}

TEST_CASE("analysis: without Clang both stages are pending") {
    Lab lab;
    lab.environment["GPULAB_CLANG"] = "no-such-clang";
    const Reply reply = lab.check({"correctness", "safety", "technique"});
    CHECK(reply.status == 3);
    CHECK(reply["status"] == "incomplete");
    CHECK(reply.each("checks", "status") == Words{"passed", "passed", "not-run", "not-run"});
    CHECK(reply.number("score") == 4);
    CHECK(reply.number("pendingScore") == 6);
    CHECK(reply.number("maxScore") == 10);
    const Reply doctor = lab.text({"doctor"});
    CHECK(doctor.status == 3);
    CHECK_CONTAINS(doctor.output, "clang-");
}

TEST_CASE("analysis: an engine that dies gives no verdict") {
    Lab lab;
    for (const char* script : {"kill -SEGV $$", "exit 0", "head -c 1 <&3; printf garbage >&3"}) {
        replaceEngine(lab, script);
        const Reply reply = lab.check({"correctness", "safety", "technique"});
        INFO(script << reply.output);
        CHECK(reply.status == 3);
        CHECK(reply.number("pendingScore") == 6);
    }
}

TEST_CASE("analysis: a finding stands if the engine then fails to start") {
    Lab lab;
    lab.write("kernel.cl", caseFile("races/plain-increment.cl"));
    // This ends the first worker, in the run that shows the host scrambled data.
    lab.edit("host.cpp", "args.n);", R"(args.n);
    float one = 1;
    const cl::Buffer buffer(resources.context(), CL_MEM_COPY_HOST_PTR, sizeof one, &one);
    resources.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof one, &one);
    if (one != 1) {
        std::exit(1);
    })");
    replaceEngine(lab, R"(mkdir "$0.started" && exec "$engine")");
    const Reply reply = lab.check({"correctness", "safety", "technique"});
    INFO(reply.output);
    CHECK(reply.each("checks", "status") == Words{"passed", "passed", "failed", "not-run"});
    CHECK(reply[reply.check("safety") + "findings/0/kind"] == "data-race");
    CHECK_CONTAINS(reply[reply.check("technique") + "reason"], "the engine does not start");
}

TEST_CASE("analysis: a kernel for larger cases is checked there") {
    const Lab lab;
    const std::string plain = lab.read("kernel.cl");
    lab.write("kernel.cl", caseFile("races/plain-increment.cl"));
    lab.edit("kernel.cl", "void run", "void large");
    lab.write("kernel.cl", lab.read("kernel.cl") + plain);
    lab.edit("host.cpp", "args.n)", R"(args.n, {}, args.n >= 1000 ? "large" : "run"))");
    Reply reply = lab.check({"correctness", "safety"});
    CHECK(reply[reply.check("safety") + "findings/0/kind"] == "data-race");

    lab.edit("host.cpp", ">= 1000", ">= 1000000");
    CHECK(safetyFindings(lab) == Words{"data-race"});

    lab.edit("host.cpp", ">= 1000000", "== 1000");
    CHECK(safetyFindings(lab) == Words{"data-race"});
}

TEST_CASE("analysis: a path that only the timed case takes is checked, timed or not") {
    const Lab lab;
    lab.edit("exercise.toml", "[limits]", "[speed]\npoints = 0\n[limits]");
    for (const char* condition : {"n > 100000", "n > 100000 && i >= n - 2"}) {
        lab.write("kernel.cl", ClassLab::kernel(std::string("out[i] = in[i]; if (") + condition +
                                                ") scratch[0] = i;"));
        CHECK(safetyFindings(lab, {"safety"}) == Words{"data-race"});
    }
    CHECK(safetyFindings(lab, {"correctness", "safety", "speed"}) == Words{"data-race"});
}

TEST_CASE("analysis: the step limit decides nothing on the timed case") {
    const Lab lab;
    lab.write("kernel.cl",
              ClassLab::kernel("out[i] = in[i]; while (n > 100000 && in[i] == in[i]) {}"));
    CHECK(lab.check({"correctness", "safety", "technique"}).number("score") == 10);
}

TEST_CASE("analysis: text that only the device compiles is checked", "[needs-pocl]") {
    Lab lab;
    lab.environment["GPULAB_DEVICE"] = "cpu";
    for (const char* test : {"#if defined(__x86_64__) || defined(__aarch64__)",
                             "#define ON_CPU (POCL_DEVICE_ADDRESS_BITS >= 32)\n#if ON_CPU"}) {
        lab.write("kernel.cl", ClassLab::kernel(std::string("out[i] = in[i];\n") + test +
                                                "\nscratch[0] = i;\n#endif\n"));
        CHECK(safetyFindings(lab) == Words{"data-race"});
    }
    lab.write("kernel.cl", ClassLab::kernel("out[i] = in[i];\n#if defined(DEBUG) || !cl_khr_fp64\n"
                                            "scratch[0] = i;\n#endif\n"));
    CHECK(lab.check({"correctness", "safety"}).status == 0);
}

TEST_CASE("analysis: a run that was cut short decides nothing about technique") {
    const Lab lab;
    lab.write("kernel.cl", ClassLab::kernel("out[i] = in[i]; while (i == 0 && in[0] == in[0] && "
                                            "n == 128) {}"));
    const Reply reply = lab.check({"correctness", "technique"});
    INFO(reply.output);
    CHECK(reply[reply.check("technique") + "status"] == "not-run");
    CHECK(reply.number("pendingScore") == 3);
}

TEST_CASE("analysis: host code cannot change the engine's report") {
    const Lab lab;
    lab.write("kernel.cl", ClassLab::kernel("out[i] = in[i]; scratch[0] = i;"));
    lab.write("host.cpp", readFile(sourceRoot() / "tests/fixtures/forging_host.cpp"));
    CHECK(safetyFindings(lab) == Words{"data-race"});
}

TEST_CASE("analysis: a fault that explains a crash is shown first") {
    const Lab lab;
    lab.write("kernel.cl", caseFile("verdicts/far-out-of-range.cl"));
    const Reply reply = lab.check({"correctness", "safety"});
    CHECK(reply.each(reply.check("correctness") + "findings", "kind") ==
          Words{"out-of-bounds", "crash"});
    const std::string text = lab.text({"check"}).output;
    INFO(text);
    CHECK(text.find("kernel.cl:4") < text.find("crashed"));
    CHECK(text.find("kernel.cl:4") == text.rfind("kernel.cl:4"));
}

TEST_CASE("analysis: a waived finding is a warning, and hides no other") {
    const Lab lab;
    lab.edit("exercise.toml", "title", "waive = [\"data-race\"]\ntitle");
    lab.write("kernel.cl", caseFile("races/plain-increment.cl"));
    Reply reply = lab.check({"correctness", "safety"});
    CHECK(reply.status == 0);
    CHECK(reply.each(reply.check("safety") + "warnings", "kind") == Words{"data-race"});

    lab.edit("kernel.cl", "++count;", "count += in[n == 1 ? 1 : 0] > 0;");
    reply = lab.check({"safety"});
    CHECK(reply.each(reply.check("safety") + "findings", "kind") == Words{"out-of-bounds"});
}

TEST_CASE("analysis: what fails on the device alone is held for review, with no zero") {
    const Lab lab;
    for (const auto& [misdeed, says] :
         {std::pair{"resources.queue().enqueueFillBuffer(args.out, 1.0F, 0, 4);", "is wrong"},
          {"std::abort();", "crashes"}}) {
        lab.write("host.cpp", hostWithBadDriver(misdeed));
        const Reply reply = lab.check({"correctness", "safety", "technique"});
        INFO(reply.output);
        CHECK(reply.status == 3);
        CHECK(reply.number("score") == 6);
        CHECK(reply.number("pendingScore") == 4);
        CHECK_CONTAINS(reply["review/0"], std::string("case 64 ") + says + " on the device");
    }
}

TEST_CASE("analysis: a hang on the device alone is held for review too") {
    const Lab lab;
    lab.check({"build"}); // So that the short limit is not spent on the driver's first start.
    lab.edit("exercise.toml", "[limits]", "[limits]\nseconds = 8");
    lab.write("host.cpp", hostWithBadDriver("for (volatile bool on = true; on;) {}"));
    const Reply reply = lab.check({"correctness", "safety"});
    INFO(reply.output);
    CHECK(reply.status == 3);
    CHECK_CONTAINS(reply["review/0"], "case 64 does not finish on the device");
}

TEST_CASE("analysis: code that is wrong when told of the device is not held", "[needs-pocl]") {
    Lab lab;
    lab.environment["GPULAB_DEVICE"] = "cpu";
    lab.edit("kernel.cl", "= in[i];",
             "= in[i];\n#ifdef POCL_DEVICE_ADDRESS_BITS\nout[i] += 1;\n#endif\n");
    const Reply reply = lab.check({"correctness", "safety"});
    CHECK(reply.status == 1);
    CHECK_FALSE(reply.has("review/0"));
}

TEST_CASE("analysis: an endless kernel times out") {
    const Reply reply = checkEndlessKernel({"correctness"});
    const std::string finding = reply.check("correctness") + "findings/0/";
    CHECK(reply[finding + "kind"] == "timeout");
    CHECK_CONTAINS(reply[finding + "message"], "limit of 8 s");
}

TEST_CASE("analysis: an endless kernel's loop is named") {
    const Reply reply = checkEndlessKernel({"correctness", "safety"});
    CHECK(reply[reply.check("correctness") + "findings/0/line"] == "3");
}

// Only a CPU fills the array without a map. So it is right on the device, and wrong on the engine.
TEST_CASE("a result that the host makes from an array that it never maps is host-computed") {
    const Lab lab;
    lab.edit("problem/problem.cpp", ", .integer = true", "");
    lab.write("host.cpp", R"(#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    std::vector<float> own(args.n);
    const cl::Buffer wrapped(resources.context(), CL_MEM_USE_HOST_PTR, args.in.bytes(), own.data());
    queue.enqueueCopyBuffer(args.in, wrapped, 0, 0, args.in.bytes());
    queue.finish();
    queue.enqueueWriteBuffer(args.out, CL_TRUE, 0, args.in.bytes(), own.data());
}
)");
    const Reply reply = lab.check({"correctness", "technique"});
    CHECK(reply[reply.check("correctness") + "status"] == "passed");
    CHECK(reply.each(reply.check("technique") + "findings", "kind") == Words{"host-computed"});
}
