// The engine's OpenCL driver, as a program of the user's meets it under `gpulab run`.
#include "support/own_course.h"
#include "support/program.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// A program of tests/fixtures/programs, compiled once for all its scenarios.
class DriverProgram {
public:
    explicit DriverProgram(const std::string& name) {
        for (const std::string& file : {name, std::string("opencl_setup.h")}) {
            fs::copy(sourceRoot() / "tests/fixtures/programs" / file, scratch_.path());
        }
        const Reply compiler =
            shell(scratch_.path(), "c++ -std=c++17 -g1 -pthread -o program " + name + " -lOpenCL");
        INFO(compiler.output);
        REQUIRE(compiler.status == 0);
    }

    Reply run(const std::string& scenarios) const {
        return reportOfRun(scratch_.path(), "./program -- " + scenarios);
    }

private:
    ScratchFolder scratch_;
};

} // namespace

TEST_CASE("driver: right code that uses all of the API gets right answers, and no finding") {
    const Reply reply = DriverProgram("api_tour.cpp").run("");
    INFO(reply.output);
    CHECK(reply["programStatus"] == "0");
    CHECK(contains(reply.output, "threads: done"));
    CHECK(contains(reply.output, "x 364 2.5\n")); // 42 + ... + 49, in the second sub-group.
    CHECK(reply["status"] == "passed");
    CHECK(reply.each("warnings", "kind").empty());
}

TEST_CASE("driver: each fault of host code is named, with its line") {
    struct Fault {
        std::string scenario, list, kind, words;
    };
    const DriverProgram program("host_faults.cpp");
    for (const Fault& fault : std::vector<Fault>{
             {"early-use", "findings", "missing-wait", "uses the memory of a non-blocking"},
             {"source-reused", "findings", "missing-wait", "changes or frees the memory"},
             {"unordered", "findings", "missing-wait", "as the earlier kernel 'increment'"},
             {"polls-unflushed", "findings", "missing-wait", "whose queue it has not flushed"},
             {"released", "findings", "api-misuse", "`int* a`, is a buffer that the host has"},
             {"waits-for-ever", "findings", "api-misuse", "it would wait for ever"},
             {"never-waits", "warnings", "missing-wait", "the program ends without waiting"},
             {"no-flush", "warnings", "missing-wait", "has not been flushed"},
             {"stale", "warnings", "api-misuse", "never maps or reads"}}) {
        const Reply reply = program.run(fault.scenario);
        INFO(reply.output);
        CHECK_FALSE(contains(reply.output, "does not hold"));
        CHECK(reply.each(fault.list == "findings" ? "warnings" : "findings", "kind").empty());
        REQUIRE(reply.each(fault.list, "kind") == Words{fault.kind});
        CHECK(contains(reply[fault.list + "/0/message"], fault.words));
        CHECK(contains(reply.output, "; // " + fault.scenario));
    }

    const Reply refused = program.run("memory-errors kernel-errors");
    INFO(refused.output);
    CHECK(contains(refused.output, "kernel-errors: done"));
    CHECK(contains(refused["warnings/0/message"], "clCreateBuffer failed with CL_INVALID_BUFFER"));
}

TEST_CASE("driver: junk on a racy program's descriptors changes nothing in its report") {
    // It gets none from the kit, so the driver's are all that could lead there.
    const ScratchFolder scratch;
    mustRun(scratch.path(), "ls /proc/self/fd >plain; gpulab run ls -- /proc/self/fd >run || true");
    CHECK(readFile(scratch.path() / "run") == readFile(scratch.path() / "plain"));

    const DriverProgram program("host_faults.cpp");
    const Reply plain = program.run("race");
    INFO(plain.output);
    CHECK(plain.each("findings", "kind") == Words{"data-race"});
    CHECK(plain["programStatus"] == "0");
    CHECK(program.run("race-and-junk").values == plain.values);
}
