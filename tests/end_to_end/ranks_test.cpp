#include "support/program.h"

#include <thread>

using namespace gpulab;
using namespace gpulab::test;

namespace {

class RankLab : public Lab {
public:
    explicit RankLab(const std::string& scenario) : Lab("ranks-course", "swap") {
        environment["SCENARIO"] = scenario;
    }

    /// The line of host.cpp that is marked for the scenario, or "" if none is.
    std::string markedLine() const {
        const std::string source = read("host.cpp");
        const std::size_t at = source.find("// line: " + environment.at("SCENARIO") + "\n");
        const std::string before = source.substr(0, at);
        return at == std::string::npos ? "" : std::to_string(1 + std::ranges::count(before, '\n'));
    }
};

struct Expectation {
    const char *scenario, *stage, *kind, *says;
};

void checkFinding(const RankLab& lab, const Expectation& expected) {
    const Reply reply = lab.check({expected.stage});
    INFO(expected.scenario << "\n" << reply.output);
    const std::string findings = reply.check(expected.stage) + "findings";
    CHECK(reply.status == 1);
    CHECK(reply.each(findings, "kind") == Words{expected.kind});
    CHECK(contains(reply[findings + "/0/message"], expected.says));
    if (const std::string line = lab.markedLine(); !line.empty()) {
        CHECK(std::ranges::count(reply.each(findings + "/0/places", "line"), line) > 0);
    }
    CHECK(lab.processes() == 0);
    CHECK(fs::is_empty(lab.scratch() / "tmp dir"));
}

} // namespace

TEST_CASE("ranks: right code passes, and the library fences and frees", "[needs-ranks]") {
    for (const char* scenario : {"by hand", "DeepCopy", "MpiDatatype", "unrelated kernel", "mirror",
                                 "persistent", "slow rank"}) {
        const Reply reply = RankLab(scenario).check({"correctness", "safety", "technique"});
        INFO(scenario << "\n" << reply.output);
        CHECK(reply.number("score") == 10);
    }
    CHECK_CONTAINS(RankLab("print").check({"correctness"})["output"], "hello from rank 1");
}

TEST_CASE("ranks: what a serial back end and small messages hide is found", "[needs-ranks]") {
    for (const Expectation& expected : std::initializer_list<Expectation>{
             {"no fence", "safety", "missing-fence", "parallel_for \"pack\" may still be writing"},
             {"contiguous copy", "safety", "missing-fence", "a deep_copy may still be writing"},
             {"early unpack", "safety", "missing-wait", "MPI_Irecv from rank 1 with tag 0"},
             {"send first", "safety", "deadlock", "rank 1 waits in MPI_Send to rank 0 with tag 0"},
             {"overrun", "safety", "out-of-bounds", "on rank"}}) {
        const RankLab lab(expected.scenario);
        checkFinding(lab, expected);
        CHECK(lab.check({"correctness"}).status == 0);
    }
}

TEST_CASE("ranks: a run that does not get through says which rank did what", "[needs-ranks]") {
    for (const Expectation& expected : std::initializer_list<Expectation>{
             {"wrong tag", "correctness", "deadlock",
              "rank 0 waits in MPI_Wait for MPI_Irecv from rank 1 with tag 7"},
             {"barrier on one rank", "correctness", "deadlock", "rank 1 waits in MPI_Barrier"},
             {"short receive", "correctness", "api-misuse", "truncated"},
             {"crash", "correctness", "crash", "rank 1 crashed"},
             {"exit", "correctness", "crash", "ended before your code returned"},
             {"throw", "correctness", "crash", "no more"}}) {
        checkFinding(RankLab(expected.scenario), expected);
    }
    const RankLab lab("endless loop");
    lab.write("exercise.toml", lab.read("exercise.toml") + "[limits]\nseconds = 2\n");
    checkFinding(lab, {"endless loop", "correctness", "timeout", "rank 1 is at work"});
}

TEST_CASE("ranks: none outlives a judge that is killed", "[needs-ranks]") {
    const RankLab lab("endless loop");
    const auto waitUntil = [&](const auto& condition) {
        for (int tries = 0; tries < 1200 && !condition(lab.processes()); ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        return condition(lab.processes());
    };
    Command command = lab.command({"check", "--stage", "correctness"});
    // Only the judge is killed: the shell stays, so this test's own supervisor cleans up nothing.
    command.wrapper = {"sh", "-c", "\"$@\" & read -r go <&3; kill -9 $!; read -r go <&3", "sh"};
    Process shell(command);
    REQUIRE(
        waitUntil([](int count) { return count >= 4; })); // The coordinator, the launcher, 2 ranks.
    REQUIRE(shell.send(std::as_bytes(std::span("\n", 1))));
    CHECK(waitUntil([](int count) { return count == 0; }));
}

TEST_CASE("ranks: the launcher is a setting, and a broken one costs no marks", "[needs-ranks]") {
    RankLab lab("by hand");
    lab.environment["GPULAB_LAUNCHER"] = "env SCENARIO=print mpiexec";
    CHECK_CONTAINS(lab.check({"correctness"})["output"], "hello from rank 0");
    for (const char* launcher : {"false", "no-such-launcher"}) {
        lab.environment["GPULAB_LAUNCHER"] = launcher;
        const Reply reply = lab.json({"check"});
        CHECK(reply.status == 3);
        CHECK(reply.number("pendingScore") == 10);
        CHECK_CONTAINS(reply.output, "GPULAB_LAUNCHER");
        CHECK(lab.json({"doctor"}).status == 3);
    }
}

TEST_CASE("ranks: show plots a problem's sweeps", "[needs-ranks]") {
    const RankLab lab("by hand");
    const Reply reply = lab.json({"show", "--out", "swaps.svg"});
    CHECK(reply.number("bandwidths/0/lines/0/points/1/0") == 512);
    CHECK(reply.number("bandwidths/0/lines/0/points/1/1") > 0);
    CHECK_CONTAINS(lab.read("swaps.svg"), "Swaps");
    CHECK(RankLab("throw").json({"show"}).status == 1);
    CHECK(Lab().json({"show"}).status == 2);
}
