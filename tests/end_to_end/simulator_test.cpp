#include "support/program.h"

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

/// From now on Oclgrind starts only so many times. After that it ends as a missing program does.
void limitOclgrindStarts(Lab& lab, int starts) {
    const fs::path script = lab.scratch() / "failing-oclgrind";
    writeFile(script, "#!/bin/sh\necho >>\"$0.starts\"\n[ $(wc -l <\"$0.starts\") -le " +
                          std::to_string(starts) + " ] || exit 127\nexec oclgrind \"$@\"\n");
    fs::permissions(script, fs::perms::owner_all);
    lab.environment["GPULAB_OCLGRIND"] = script;
}

} // namespace

TEST_CASE("profile: the counts are those worked out by hand", "[needs-simulator]") {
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

TEST_CASE("profile: another model, the text and the picture", "[needs-simulator]") {
    const Lab lab;
    const Reply amd = lab.json({"profile", "--model", "amd"});
    CHECK(amd.number("global/requests") == 4); // 2 wavefronts, each with a load and a store
    CHECK(amd.number("global/sectorsPerRequest") == 4);
    CHECK(amd.number("parallelism") == 128);
    CHECK(lab.text({"profile", "--model", "nvidea"}).status == 2);

    const Reply reply = lab.text({"profile", "--out", "worst.svg"});
    CHECK_CONTAINS(reply.output, "4.0/4.0");
    CHECK_CONTAINS(reply.output, "They come from a model");
    CHECK_CONTAINS(lab.read("worst.svg"), ">31</text>");
}

TEST_CASE("simulator: 20 runs at once give the same marks and findings", "[needs-simulator]") {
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

TEST_CASE("simulator: without Oclgrind both stages are pending") {
    Lab lab;
    lab.environment["GPULAB_OCLGRIND"] = "no-such-oclgrind";
    const Reply reply = lab.check({"correctness", "safety", "technique"});
    CHECK(reply.status == 3);
    CHECK(reply["status"] == "incomplete");
    CHECK(reply.each("checks", "status") == Words{"passed", "passed", "not-run", "not-run"});
    CHECK(reply.number("score") == 4);
    CHECK(reply.number("pendingScore") == 6);
    CHECK(reply.number("maxScore") == 10);
    const Reply doctor = lab.text({"doctor"});
    CHECK(doctor.status == 3);
    CHECK_CONTAINS(doctor.output, "liboclgrind-dev");
}

TEST_CASE("simulator: an Oclgrind that dies, or runs without the plugin, gives no verdict",
          "[needs-simulator]") {
    Lab lab;
    lab.environment["GPULAB_OCLGRIND"] = lab.exercise() / "fake";
    for (const char* script : {"kill -SEGV $$", "exit 0", "shift 2; exec oclgrind \"$@\""}) {
        lab.write("fake", std::string("#!/bin/sh\n") + script + "\n");
        fs::permissions(lab.exercise() / "fake", fs::perms::owner_all);
        const Reply reply = lab.check({"correctness", "safety", "technique"});
        INFO(script << reply.output);
        CHECK(reply.status == 3);
        CHECK(reply.number("pendingScore") == 6);
    }
}

TEST_CASE("simulator: a finding stands if Oclgrind then fails to start", "[needs-simulator]") {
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
    limitOclgrindStarts(lab, 1);
    const Reply reply = lab.check({"correctness", "safety", "technique"});
    INFO(reply.output);
    CHECK(reply.each("checks", "status") == Words{"passed", "passed", "failed", "not-run"});
    CHECK(reply[reply.check("safety") + "findings/0/kind"] == "data-race");
    CHECK_CONTAINS(reply[reply.check("technique") + "reason"], "Oclgrind does not start");
}

TEST_CASE("simulator: only safety is pending if the run in reverse order cannot start",
          "[needs-simulator]") {
    Lab lab;
    lab.edit("kernel.cl", "= in[i];", "= in[i];\natomic_xchg(&scratch[i], in[i]);");
    limitOclgrindStarts(lab, 1);
    const Reply reply = lab.check({"correctness", "safety"});
    INFO(reply.output);
    CHECK(reply.each("checks", "status") == Words{"passed", "passed", "not-run"});
    CHECK_CONTAINS(reply[reply.check("safety") + "reason"], "Oclgrind does not start");
}

TEST_CASE("simulator: a kernel for larger cases is checked there, or said to be unchecked",
          "[needs-simulator]") {
    const Lab lab;
    const std::string plain = lab.read("kernel.cl");
    lab.write("kernel.cl", caseFile("races/plain-increment.cl"));
    lab.edit("kernel.cl", "void run", "void large");
    lab.write("kernel.cl", lab.read("kernel.cl") + plain);
    lab.edit("host.cpp", "args.n)", R"(args.n, {}, args.n >= 1000 ? "large" : "run"))");
    Reply reply = lab.check({"correctness", "safety"});
    CHECK(reply[reply.check("safety") + "findings/0/kind"] == "data-race");

    lab.edit("host.cpp", "1000", "1000000");
    reply = lab.check({"correctness", "safety", "speed"});
    CHECK(reply.status == 3);
    CHECK_CONTAINS(reply[reply.check("safety") + "reason"], "kernel 'large' has not been checked");
}

TEST_CASE("simulator: a waived finding is a warning, and hides no other", "[needs-simulator]") {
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

TEST_CASE("simulator: a result that only the device gets wrong is marked for review",
          "[needs-simulator]") {
    const Lab lab;
    lab.edit("kernel.cl", "= in[i];", "= in[i];\n#ifndef __SPIR__\nout[i] += 1;\n#endif\n");
    const Reply reply = lab.check({"correctness", "safety"});
    CHECK(reply.status == 1);
    CHECK_CONTAINS(reply["review/0"], "miscompiled");
}

TEST_CASE("simulator: an endless kernel times out") {
    const Reply reply = checkEndlessKernel({"correctness"});
    const std::string finding = reply.check("correctness") + "findings/0/";
    CHECK(reply[finding + "kind"] == "timeout");
    CHECK_CONTAINS(reply[finding + "message"], "limit of 8 s");
}

TEST_CASE("simulator: an endless kernel's loop is named", "[needs-simulator]") {
    const Reply reply = checkEndlessKernel({"correctness", "safety"});
    CHECK(reply[reply.check("correctness") + "findings/0/line"] == "3");
}
