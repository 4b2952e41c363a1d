#include "engine/test_device.h"

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

KernelOutcome runTraced(KernelTest test, std::uint32_t weight = 100'000) {
    test.policy.trace.weight = weight;
    KernelOutcome outcome = runKernel(test);
    INFO(outcome.refusal);
    REQUIRE(outcome.refusal.empty());
    return outcome;
}

GroupTrace traceOf(const KernelTest& test, std::uint32_t weight = 100'000) {
    const Simulation seen = runTraced(test, weight).seen;
    const std::optional<GroupTrace> trace = chooseTrace(seen.traces, seen.findings);
    REQUIRE(trace.has_value());
    return trace.value_or(GroupTrace());
}

int intIn(const TracedValue& value) {
    return static_cast<int>(value.words[0]);
}

int lineOf(const GroupTrace& trace, const TraceStep& step) {
    return trace.lines.at(step.line).line;
}

const TraceStep& focusOf(const GroupTrace& trace) {
    return trace.steps.at(trace.focus.step);
}

const TraceStep& racingStepOf(const Timeline& timeline) {
    return timeline.steps.at(timeline.racing);
}

/// Statements with branches and loops that part the lanes. Each access to `tile` is the lane's own.
std::string randomStatements(std::mt19937& random, int depth) {
    std::string text;
    for (auto count = 1 + random() % 3; count > 0; --count) {
        const std::string n = std::to_string(1 + random() % 5);
        const std::string i = "i" + std::to_string(depth);
        switch (random() % (depth < 3 ? 6 : 3)) {
        case 0:
            text += "sum += in[(gid * " + n + " + sum % 7) % 1024];\n";
            break;
        case 1:
            text += "tile[id * 2] = sum + " + n + ";\n";
            break;
        case 2:
            text += "sum += tile[id * 2] % 100;\n";
            break;
        case 3:
            text += "if (id % (" + n + " + 1) == 0) {\n" + randomStatements(random, depth + 1);
            text += "} else {\n" + randomStatements(random, depth + 1) + "}\n";
            break;
        default:
            text += "for (int " + i + " = 0; " + i + " <= id % " + n + "; ++" + i + ") {\n" +
                    randomStatements(random, depth + 1) +
                    "if (sum % 5 == 0) continue;\n++sum;\n}\n";
        }
    }
    return text;
}

} // namespace

TEST_CASE("trace: lanes that part ways take turns, and join again") {
    const GroupTrace trace = traceOf({.body = "#line 11\nint x = 0;\n"
                                              "if (id % 4 == 0)\n"
                                              "    x = in[id + 100];\n"
                                              "else\n"
                                              "    x = id * 2;\n"
                                              "for (int i = 0; i < id % 3; ++i)\n"
                                              "    x += in[i];\n"
                                              "out[gid] = x;",
                                      .groups = 1,
                                      .groupSize = 8});
    std::map<int, std::vector<std::uint64_t>> lanesAt;
    for (const TraceStep& step : trace.steps) {
        lanesAt[lineOf(trace, step)].push_back(step.lanes);
        if (lineOf(trace, step) == 17) {
            CHECK(intIn(step.parts.at(0).value) == static_cast<int>(step.iterations.at(0)));
        }
        if (step.kind == StepKind::Store) {
            CHECK(intIn(step.parts.at(4).value) == 104);
            CHECK(intIn(step.parts.at(5).value) == 11);
            CHECK(step.parts.at(5).before.unset == 0xF);
        }
    }
    CHECK(lanesAt[13] == std::vector<std::uint64_t>{0b00010001});
    CHECK(lanesAt[15] == std::vector<std::uint64_t>{0b11101110});
    CHECK(lanesAt[17] == std::vector<std::uint64_t>{0b10110110, 0b00100100});
    CHECK(lanesAt[18] == std::vector<std::uint64_t>{0xFF});
    CHECK(trace.steps.back().kind == StepKind::End);
    CHECK_FALSE(trace.isCutAfter);
}

TEST_CASE("trace: random kernels' steps replay to their outputs, and change no count") {
    std::mt19937 random(18);
    for (int round = 0; round < 8; ++round) {
        const KernelTest test{.body = "local int tile[96]; int sum = id; tile[id * 2] = 1;\n" +
                                      randomStatements(random, 0) +
                                      "barrier(CLK_LOCAL_MEM_FENCE); sum += tile[94 - id * 2];\n"
                                      "barrier(CLK_LOCAL_MEM_FENCE);\n" +
                                      randomStatements(random, 0) + "out[gid] = sum;",
                              .groups = 1,
                              .groupSize = 48};
        INFO(test.body);
        const KernelOutcome traced = runTraced(test, 1'000'000);
        const KernelOutcome plain = runKernel(test);
        REQUIRE(traced.isClean());
        CHECK(traced.out == plain.out);
        const GroupTrace& trace = traced.seen.traces.at(0);

        std::map<std::pair<std::string, std::int64_t>, int> memory;
        Counts counts;
        std::size_t wrongLoads = 0;
        for (const TraceStep& step : trace.steps) {
            for (const LaneStep& part : step.parts) {
                const std::string& name = trace.arrays.at(step.array).name;
                if (step.kind == StepKind::Store) {
                    memory[{name, part.offset}] = intIn(part.value);
                } else if (intIn(part.value) !=
                           (name == "in" ? part.offset / 4 : memory.at({name, part.offset}))) {
                    ++wrongLoads;
                }
            }
            if (step.kind == StepKind::Store && trace.arrays.at(step.array).name == "tile") {
                ++counts.localStores.requests;
                counts.localStores.cost += step.cost;
            }
        }
        CHECK(wrongLoads == 0);
        for (int item = 0; item < 48; ++item) {
            REQUIRE(memory.at({"out", 4 * item}) == plain.out[item]);
        }
        const Counts counted = plain.seen.profile.total();
        CHECK(counts.localStores.requests == counted.localStores.requests);
        CHECK(counts.localStores.cost == counted.localStores.cost);
        CHECK(traced.seen.profile.total().global.cost == counted.global.cost);
    }
}

TEST_CASE("trace: a race has both work-items' accesses, with the values before and after") {
    SECTION("round a loop") {
        const GroupTrace trace = traceOf({.body = "local int tile[64]; int sum = 0;\n"
                                                  "for (int t = 0; t < 2; ++t) {\n"
                                                  "    tile[id] = in[100 * t + id + 7];\n"
                                                  "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                                  "    sum += tile[63 - id];\n"
                                                  "}\nout[gid] = sum;"});
        REQUIRE(trace.focus.kind == FindingKind::DataRace);
        const Timeline& writer = trace.focus.racers.at(0);
        const Timeline& reader = trace.focus.racers.at(1);
        CHECK(writer.item == 31);
        CHECK(reader.item == 32);
        CHECK(intIn(racingStepOf(writer).parts.at(0).before) == 38);
        CHECK(intIn(racingStepOf(writer).parts.at(0).value) == 138);
        CHECK(intIn(racingStepOf(reader).parts.at(0).value) == 138);
        CHECK(racingStepOf(writer).iterations == std::vector<std::uint32_t>{1});
        CHECK(reader.steps.front().kind == StepKind::Wait);
        CHECK(reader.steps.back().kind == StepKind::Wait);
        CHECK(focusOf(trace).warp == 1);
    }
    SECTION("between groups") {
        const GroupTrace trace =
            traceOf({.body = "out[gid] = gid + 1;\nif (gid == 70) out[gid] = out[5];"});
        CHECK(trace.group == 1);
        CHECK(trace.focus.racers.at(0).group == 0);
        CHECK(trace.focus.racers.at(0).item == 5);
        CHECK(intIn(racingStepOf(trace.focus.racers[0]).parts.at(0).value) == 6);
        CHECK(racingStepOf(trace.focus.racers[0]).parts.at(0).before.unset != 0);
    }
    SECTION("with a group that is long forgotten") {
        const GroupTrace trace = traceOf({.body = "int sum = 0; for (int i = 0; i < 1000; ++i) sum "
                                                  "+= in[i];\nif (gid == 0) out[0] = 3;\n"
                                                  "if (gid == 639) out[1] = out[0] + sum;",
                                          .groups = 10},
                                         2000);
        CHECK(racingStepOf(trace.focus.racers.at(0)).parts.empty());
        CHECK(lineOf(trace, racingStepOf(trace.focus.racers.at(0))) == 2);
        CHECK(intIn(racingStepOf(trace.focus.racers.at(1)).parts.at(0).value) == 3);
    }
}

TEST_CASE("trace: a long one is cut around the fault, and keeps what local memory holds") {
    const GroupTrace trace =
        traceOf({.body = "local int tile[64]; tile[id] = id + 50; int sum = 0;\n"
                         "barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "for (int i = 0; i < 900; ++i)\n"
                         "    sum += in[i == 700 && gid == 99 ? 1030 : i];\n"
                         "out[gid] = sum + tile[0];"},
                3000);
    CHECK(trace.group == 1);
    CHECK(trace.focus.lane == 3);
    CHECK(focusOf(trace).iterations == std::vector<std::uint32_t>{700});
    CHECK(focusOf(trace).parts.at(3).strays);
    CHECK(focusOf(trace).parts.at(3).offset == 4120);
    CHECK(trace.stepsBefore > 0);
    CHECK(std::ranges::count(trace.steps, StepKind::Barrier, &TraceStep::kind) == 0);
    CHECK(trace.isCutAfter);
    CHECK(trace.focus.step > 20);
    CHECK(trace.steps.size() > trace.focus.step + 20);
    std::size_t weight = 0;
    for (const TraceStep& step : trace.steps) {
        weight += step.weight();
    }
    CHECK(weight < 3100);
    CHECK(trace.hasAllEarlierStores);
    CHECK(intIn(trace.earlierStores.at(1).parts.at(31).value) == 113);
}

TEST_CASE("trace: it opens at the finding, or else at the costliest request") {
    const GroupTrace barrier = traceOf({.body = "if (id >= 40) return;\n"
                                                "barrier(CLK_LOCAL_MEM_FENCE);\nout[gid] = 1;"});
    CHECK(focusOf(barrier).kind == StepKind::Barrier);
    CHECK(barrier.focus.waiters.at(0).items.size() == 40);
    CHECK(barrier.focus.waiters.at(1).place.kind == StepKind::End);
    CHECK(barrier.focus.waiters.at(1).items.front() == 40);

    const GroupTrace unset = traceOf({.body = "local int tile[64]; if (id != 9) tile[id] = 1;\n"
                                              "out[gid] = tile[id];"});
    CHECK(unset.focus.kind == FindingKind::UninitializedValue);
    CHECK(focusOf(unset).parts.at(unset.focus.lane).value.unset == 0xF);
    CHECK(unset.focus.lane == 9);

    const GroupTrace clean = traceOf({.body = "local int tile[512]; tile[id * 2] = in[gid];\n"
                                              "if (gid >= 96) tile[id * 8 + 1] = 0;\n"
                                              "out[gid] = in[gid * 4];"});
    CHECK_FALSE(clean.finding.has_value());
    CHECK(clean.group == 1);
    CHECK(lineOf(clean, focusOf(clean)) == 2);
    CHECK(focusOf(clean).cost == 8);
}

TEST_CASE("trace: shuffles, atomics, vectors and asynchronous copies have their values") {
    const GroupTrace trace =
        traceOf({.body = "local int tile[32], total; if (id == 0) total = 5;\n"
                         "event_t copied = async_work_group_copy(tile, in + 10, 32, 0);\n"
                         "wait_group_events(1, &copied); barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "atomic_add(&total, 2);\n"
                         "int8 wide = ((global const int8*)in)[id];\n"
                         "out[gid] = sub_group_shuffle(0.5f * id, 31 - id) + wide.s0 + wide.s7;",
                 .groups = 1,
                 .groupSize = 32});
    const auto first = [&](StepKind kind, int line) {
        const auto found = std::ranges::find_if(trace.steps, [&](const TraceStep& step) {
            return step.kind == kind && lineOf(trace, step) == line;
        });
        REQUIRE(found != trace.steps.end());
        return found;
    };
    CHECK(first(StepKind::Store, 2)->warp == noIndex);
    CHECK(intIn(first(StepKind::Store, 2)->parts.at(31).value) == 41);
    CHECK(intIn(first(StepKind::Atomic, 4)->parts.at(3).before) == 11);
    CHECK(intIn(first(StepKind::Atomic, 4)->parts.at(3).value) == 13);
    CHECK(intIn(first(StepKind::Load, 5)[1].parts.at(2).value) == 20);
    const LaneStep& shuffled = first(StepKind::Shuffle, 6)->parts.at(1);
    CHECK(first(StepKind::Shuffle, 6)->isFloat);
    CHECK(shuffled.offset == 30);
    CHECK(std::bit_cast<float>(intIn(shuffled.value)) == 15.0F);
    CHECK(std::bit_cast<float>(intIn(shuffled.before)) == 0.5F);
}
