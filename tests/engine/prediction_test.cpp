// The model's run of sampled groups, from a kernel's source to its predicted time.
#include "engine/test_device.h"

#include <fmt/format.h>

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

constexpr std::uint64_t predictionSteps = 200'000'000;

/// Only one group really runs.
KernelOutcome predictKernel(KernelTest test) {
    test.policy = {.sampleGroups = 1, .checks = false, .stepsPerPrediction = predictionSteps};
    KernelOutcome outcome = runKernel(test);
    INFO(test.body << "\n" << outcome.refusal << outcome.seen.whyNotAllPredicted);
    REQUIRE(outcome.launch.predicted);
    return outcome;
}

/// All groups run both ways.
KernelOutcome runAndPredict(KernelTest test) {
    test.policy.stepsPerPrediction = predictionSteps;
    return runKernel(test);
}

/// With 4 MiB in each array, and a work-item for each element.
LaunchPrediction predictLarge(const std::string& body, const std::string& before = "") {
    return *predictKernel({body, before, 4096, 256, 1 << 20}).launch.predicted;
}

/// An index from 0 to below 2^16, in a mix of types, with constants that an optimiser moves about.
std::string randomIndex(std::mt19937& random) {
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return std::string(choices.begin()[random() % choices.size()]);
    };
    std::string index = "30000";
    for (int terms = 1 + static_cast<int>(random() % 4); terms > 0; --terms) {
        const std::string value =
            pick({"id", "gid", "(uint)(id + 40)", "get_local_id(0)", "(id & 7)", "(gid / 3)",
                  "(id ^ 5)", "(uchar)(3 * gid)", "in[id]"});
        index = fmt::format("({})({} {} ({} {} {}) {})", pick({"int", "uint", "long", "size_t"}),
                            index, pick({"+", "-"}), value, pick({"+", "-", "|"}), random() % 40,
                            pick({"* 1", "* 3", "* 16"}));
    }
    return index;
}

} // namespace

TEST_CASE("prediction: the optimised code touches what the code as written does") {
    std::mt19937 random(17);
    for (int round = 0; round < 6; ++round) {
        std::string body;
        for (int line = 0; line < 12; ++line) {
            body += fmt::format("((volatile global int*)out)[{}] = id;\n", randomIndex(random));
        }
        const Simulation seen = runAndPredict({body, "", 3, 72, 1 << 16}).seen;
        INFO(body << seen.whyNotAllPredicted);
        CHECK_FALSE(seen.prediction.guessed);
        for (const LineCounts& line : seen.profile.lines) {
            const auto same =
                std::ranges::find(seen.sampledProfile.lines, line.line, &LineCounts::line);
            if (line.counts.globalStores.requests > 0) {
                CAPTURE(line.line);
                REQUIRE(same != seen.sampledProfile.lines.end());
                CHECK(same->counts.globalStores.requests == line.counts.globalStores.requests);
                CHECK(same->counts.globalStores.cost == line.counts.globalStores.cost);
            }
        }
        CHECK(seen.sampledProfile.total().globalStores.requests == 12 * 3 * 3);
    }
}

TEST_CASE("prediction: its run leaves no trace in the buffers, the findings or the output") {
    const KernelTest test{"if (gid == 0) printf(\"once\\n\");\n"
                          "global int* next = (global int*)in + 1;\n"
                          "const int place = atomic_inc(next);\n"
                          "out[place] = gid;\n"
                          "if (out[place] == 7) out[900] = out[901];"};
    const KernelOutcome plain = runKernel(test);
    const KernelOutcome predicted = runAndPredict(test);
    REQUIRE(predicted.launch.predicted);
    CHECK(predicted.out == plain.out);
    CHECK(predicted.out[128] == 127);
    CHECK(predicted.launch.printed == "once\n");
    CHECK(predicted.findings() == Words{"uninitialized-value"});
}

TEST_CASE("prediction: a sample is scaled to all groups, and its last counts once") {
    constexpr std::uint64_t groups = 1'000'000;
    const KernelOutcome outcome = predictKernel(
        {"if (get_group_id(0) + 1 < get_num_groups(0) || id < 32) out[id] = in[id];", "", groups});
    const Counts total = outcome.seen.sampledProfile.total();
    CHECK(total.globalStores.requests == 2 * groups - 1);
    CHECK(outcome.seen.sampledProfile.launches == 1);
    CHECK(outcome.launch.groupsRun == 1);
}

TEST_CASE("prediction: one long group does not stand for the others, wherever it lies") {
    for (const int which : {0, 99, 100, 427, 428, 500, 999}) {
        const Profile profile =
            predictKernel(
                {fmt::format("const int passes = get_group_id(0) == {} ? in[1000] : 1;\n"
                             "for (int i = 0; i < passes; ++i) out[64 * (i % 16) + id] = i;",
                             which),
                 "", 1000})
                .seen.sampledProfile;
        CAPTURE(which);
        CHECK(profile.total().globalStores.requests >= 1950);
        CHECK(profile.total().globalStores.requests <= 4050);
    }
}

TEST_CASE("prediction: accesses are as wide as a GPU's compiler would make them") {
    const auto loadsOf = [](const std::string& value, Traffic Counts::*memory) {
        const Counts total =
            predictKernel({"local int tile[256]; local int4 quads[64];\n"
                           "tile[id] = quads[id].y = id; barrier(CLK_LOCAL_MEM_FENCE);\n"
                           "out[gid] = " +
                               value + ";",
                           "", 1, 32})
                .seen.sampledProfile.total();
        return std::pair((total.*memory).loads / 32, (total.*memory).bytesLoaded / 32);
    };
    using Loads = std::pair<std::uint64_t, std::uint64_t>; // How many, and their bytes.
    const auto local = &Counts::local;
    const auto global = &Counts::global;
    CHECK(loadsOf("tile[4 * id] + tile[4 * id + 1] * tile[4 * id + 2] - tile[4 * id + 3]", local) ==
          Loads(1, 16));
    CHECK(loadsOf("tile[2 * id] * tile[2 * id + 1]", local) == Loads(1, 8));
    CHECK(loadsOf("tile[id] * tile[id + 1]", local) == Loads(2, 8)); // It would not be aligned.
    CHECK(loadsOf("quads[id].y", local) == Loads(1, 4));
    CHECK(loadsOf("in[4 * id] * in[4 * id + 1]", global) == Loads(2, 8)); // Nor need `in` be.
    CHECK(loadsOf("in[id] * in[id] + in[id]", global) == Loads(1, 4));
}

TEST_CASE("prediction: a vector wider than one instruction asks for each sector once") {
    const char* copy = "((global int8*)out)[gid] = ((global const int8*)in)[gid];";
    CHECK(predictKernel({copy}).seen.prediction.trafficBytes == 2 * 128 * 32);
}

TEST_CASE("prediction: a built-in's own branches are not the kernel's") {
    const Profile profile =
        predictKernel({"out[gid] = length((float2)(in[gid] * 1e-20f, 0));"}).seen.sampledProfile;
    CHECK(profile.total().idleFraction() == 0);
    CHECK_FALSE(
        predictKernel({"out[gid] = length((float2)(out[gid], 1));"}).seen.prediction.guessed);
}

TEST_CASE("counts: a comparison is of the order of two values that were only loaded") {
    const auto comparisonsIn = [](const std::string& statements) {
        const Simulation seen =
            runAndPredict({"const int a = in[gid], b = in[gid ^ 1];\n" + statements}).seen;
        CHECK((seen.sampledProfile.total().comparisons > 0) ==
              (seen.profile.total().comparisons > 0));
        return seen.profile.total().comparisons / 128;
    };
    CHECK(comparisonsIn("out[gid] = a < b;") == 1);
    CHECK(comparisonsIn("out[gid] = min(a, b) + 3 * max(a, b);") == 2);
    CHECK(comparisonsIn("int pair[2] = {a, b};\nout[gid] = pair[id % 2] > in[id + 2];") == 1);
    CHECK(comparisonsIn("out[gid] = a == b;") == 0);
    CHECK(comparisonsIn("out[gid] = a < gid || b > 7;") == 0);
    CHECK(comparisonsIn("out[gid] = (a >> 2 & 15) < (b >> 2 & 15);") == 0);
}

TEST_CASE("prediction: each lesson has its own limiter, and costs time") {
    const LaunchPrediction copy = predictLarge("out[gid] = in[gid];");
    CHECK(copy.limiter == Resource::Dram);
    // A T4 copies at 79% of 320 GB/s.
    CHECK(copy.seconds == Approx(8 * (1 << 20) / (0.79 * 320e9) + 2.3e-6).epsilon(0.15));

    const auto slower = [&](const std::string& body, Resource limiter) {
        const LaunchPrediction predicted = predictLarge(body);
        INFO(body << " is limited by " << nameOf(predicted.limiter));
        CHECK(predicted.limiter == limiter);
        CHECK(predicted.seconds > 1.5 * copy.seconds);
    };
    const auto repeated = [](const std::string& type, const std::string& step) {
        return fmt::format("{} x = in[gid];\nfor (int i = 0; i < 200; ++i) x = {};\nout[gid] = x;",
                           type, step);
    };
    slower("out[gid] = in[gid % 1024 * 1024 + gid / 1024];", Resource::Dram);
    slower(repeated("float", "(x * x + 1.5f) * x + 2.0f"), Resource::Fp32);
    slower(repeated("double", "x * x + 1.5"), Resource::Fp64);
    slower(repeated("float", "native_sin(x)"), Resource::Special);
    slower(repeated("int", "(x ^ i) * x"), Resource::Integer);
    slower("atomic_add(&out[in[gid] >> 20], 1);", Resource::Atomics);
    slower("local int tile[8192];\ntile[32 * id] = in[gid];\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
           "int sum = 0;\nfor (int i = 0; i < 8; ++i) sum += tile[32 * (id ^ i)];\nout[gid] = sum;",
           Resource::LocalMemory);
    const char* chase = "int at = gid;\n"
                        "for (int i = 0; i < 40; ++i) at = ((volatile global int*)in)[at];\n"
                        "out[gid] = at;";
    CHECK(predictKernel({chase}).launch.predicted->limiter == Resource::Latency);
    CHECK(predictKernel({"out[gid] = in[gid];"}).launch.predicted->limiter == Resource::Launch);
}

TEST_CASE("prediction: a warp pays for both arms of a branch that parts its lanes") {
    const auto secondsIf = [](const std::string& condition) {
        return predictLarge("float x = in[gid];\nif (" + condition +
                            ") { for (int i = 0; i < 900; ++i) x = x * x + 1.0f; }\n"
                            "else { for (int i = 0; i < 900; ++i) x = x * x - x; }\nout[gid] = x;")
            .seconds;
    };
    CHECK(secondsIf("id % 2") / secondsIf("id / 32 % 2") == Approx(2).epsilon(0.1));
}

TEST_CASE("prediction: neighbouring groups share what they read, through L2") {
    const auto loadedBytes = [](const std::string& index) {
        return predictKernel({"out[gid] = in[" + index + "];", "", 16384, 256, 1 << 22})
            .launch.predicted->demand.dramLoadedBytes;
    };
    CHECK(loadedBytes("gid") == Approx(16 << 20));
    CHECK(loadedBytes("id") < 16 << 10);
    CHECK(loadedBytes("128 * get_group_id(0) + id") == Approx(8 << 20).epsilon(0.01));
}

TEST_CASE("prediction: local memory and registers limit occupancy, and too many registers spill") {
    const Occupancy byMemory =
        predictLarge("local int tile[10000];\ntile[id] = in[gid];\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                     "out[gid] = tile[255 - id];")
            .demand.occupancy;
    CHECK(byMemory.groups == 1);
    CHECK(byMemory.limit == OccupancyLimit::LocalMemory);

    const auto withSums = [](int sums, std::uint64_t groupSize) {
        const std::string body = fmt::format(
            "float sums[{0}] = {{0}};\nfor (int t = 0; t < in[9]; ++t) {{\n#pragma unroll\n"
            "for (int i = 0; i < {0}; ++i) sums[i] = sums[i] * t + i;\n}}\n#pragma unroll\n"
            "for (int i = 0; i < {0}; ++i) out[id + i] = sums[i];",
            sums);
        return *predictKernel({body, "", 4096, groupSize, 2048}).launch.predicted;
    };
    const LaunchPrediction many = withSums(100, 256);
    CHECK(many.registers > 100);
    CHECK(many.registers <= 136);
    CHECK(many.spilledRegisters == 0);
    CHECK(many.demand.occupancy.limit == OccupancyLimit::Registers);
    const LaunchPrediction tooMany = withSums(100, 1024);
    CHECK(tooMany.registers == 64);
    CHECK(tooMany.spilledRegisters >= 36);
    CHECK(tooMany.demand.usage.l1Cycles > 1.5 * 4 * many.demand.usage.l1Cycles);
}

TEST_CASE("prediction: it says when it has guessed, and when it has nothing") {
    CHECK_FALSE(predictLarge("out[in[gid]] = out[gid];").guessed);
    CHECK(predictLarge("out[gid] = in[out[gid]];").guessed);
    CHECK(predictKernel({"out[gid + 5000] = 1;"}).launch.predicted->guessed);

    const KernelOutcome endless =
        runKernel({.body = "for (int i = 0; in[1] > 0; ++i) out[id] = in[i % 64];",
                   .policy = {.stepsPerGroup = 1'000'000, .stepsPerPrediction = 1'000'000}});
    CHECK_FALSE(endless.launch.predicted);
    CHECK_CONTAINS(endless.seen.whyNotAllPredicted, "kernel 'test', a group takes too many steps");
}

TEST_CASE("counters: work that lanes repeat is no parallelism") {
    const auto parallelism = [](const std::string& row, const std::string& writes) {
        return runKernel({"int sum = 0;\nfor (int i = 0; i < 8; ++i) sum += in[8 * (" + row +
                          ") + i];\nif (" + writes + ") out[" + row + "] = sum;"})
            .seen.profile.parallelism();
    };
    CHECK(parallelism("gid", "true") == 128);
    CHECK(parallelism("gid / 16", "id % 16 == 0") == 8);
    CHECK(parallelism("gid / 16", "true") == 8);
}

TEST_CASE("prediction: a shuffle of 32 bits costs the same for an integer as for a float") {
    const auto cyclesOf = [](const std::string& type) {
        return predictLarge("out[gid] = sub_group_shuffle_xor((" + type + ")in[gid], 1);")
            .demand.usage.localCycles;
    };
    CHECK(cyclesOf("float") > 0);
    CHECK(cyclesOf("int") == cyclesOf("float"));
}
