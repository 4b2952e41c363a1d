#include "engine/test_device.h"

#include <random>
#include <set>

using namespace gpulab;
using namespace gpulab::test;

namespace {

Counts countsOfOneWarp(const std::string& body) {
    const KernelOutcome run = runKernel({.body = body, .groups = 1, .groupSize = 32});
    REQUIRE(run.isClean());
    return run.seen.profile.total();
}

} // namespace

TEST_CASE("counters: what any compiler would keep in a register is loaded once") {
    CHECK(countsOfOneWarp("out[id] = in[id] * in[id] + in[id];").global.bytesLoaded == 128);
    CHECK(countsOfOneWarp("out[id] = ((global const int4*)in)[id].y;").global.bytesLoaded == 128);
    const Counts parts = countsOfOneWarp("global int2* v = (global int2*)out;"
                                         "v[id].x = 1; v[id].y = 2;");
    CHECK((parts.global.requests == 1 && parts.global.bytesStored == 256));
    CHECK(countsOfOneWarp("volatile global const int* p = in; out[id] = p[id] + p[id];")
              .global.bytesLoaded == 256);
}

TEST_CASE("counters: a load counts by the memory that it reads, whatever the pointer's type") {
    CHECK(countsOfOneWarp("out[id] = ((constant int*)(size_t)in)[id];").global.bytesLoaded == 128);
}

TEST_CASE("counters: atomics and their collisions") {
    const Counts counts =
        countsOfOneWarp("local int s[32]; s[id] = 0; barrier(CLK_LOCAL_MEM_FENCE);"
                        "atomic_inc(&s[id % 4]);");
    CHECK((counts.localAtomics == 32 && counts.localCollisions == 28 && counts.barriers == 1));
}

// The hardware's counters for 4096 x 4096 doubles are these, times 16,384 tiles.
TEST_CASE("counters: a transpose gives the sectors and passes that a GPU reports") {
    const auto transpose = [](const std::string& row) {
        const KernelOutcome run = runKernel({.body = "local double tile[32][" + row + R"(];
            const int x = id % 32, y = id / 32;
            tile[x][y] = ((global const double*)in)[4096 * y + x];
            barrier(CLK_LOCAL_MEM_FENCE);
            ((global double*)out)[4096 * y + x] = tile[y][x];)",
                                             .groups = 1,
                                             .groupSize = 1024,
                                             .elements = 2 * 32 * 4096});
        REQUIRE(run.isClean());
        return run.seen.profile.total();
    };
    const Counts plain = transpose("32");
    CHECK(plain.global.cost * 16384 == 2 * 4'194'304);
    CHECK(plain.local.cost * 16384 == 16'777'216 + 1'048'576);
    CHECK(transpose("33").local.cost * 16384 == 2 * 1'048'576);
}

TEST_CASE("counters: lanes that part ways in a loop are counted pass by pass") {
    std::mt19937 random(5);
    for (int round = 0; round < 8; ++round) {
        const auto pick = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
        const int passes = pick(9);
        const int every = pick(5);
        const int stride = pick(12);
        std::uint64_t requests = 0;
        std::uint64_t sectors = 0;
        for (int pass = 0; pass < passes + 2; ++pass) {
            std::set<int> touched;
            for (int lane = 0; lane < 32; ++lane) {
                if (pass < passes + lane % 3 && (lane + pass) % every == 0) {
                    touched.insert((400 * pass + stride * lane) / 8);
                }
            }
            requests += touched.empty() ? 0 : 1;
            sectors += touched.size();
        }
        const KernelOutcome run =
            runKernel({.body = "for (int i = 0; i < " + std::to_string(passes) + " + id % 3; ++i)" +
                               "if ((id + i) % " + std::to_string(every) + " == 0) out[400 * i + " +
                               std::to_string(stride) + " * id] = 1;",
                       .groups = 1,
                       .groupSize = 32,
                       .elements = 8192});
        CHECK(run.seen.profile.total().global.requests == requests);
        CHECK(run.seen.profile.total().global.cost == sectors);
    }
}

TEST_CASE("counters: a loop that takes many turns is counted exactly") {
    const KernelOutcome run =
        runKernel({.body = "int sum = 0; for (int i = 0; i < 20000; ++i) sum += in[32 * i + id];"
                           "out[id] = sum;",
                   .groups = 1,
                   .groupSize = 32,
                   .elements = 32 * 20000});
    CHECK(run.seen.profile.total().global.requests == 20001);
    CHECK(run.seen.profile.total().idleFraction() == 0);
}

TEST_CASE("counters: a line keeps its worst request, and the strides that it has had") {
    const KernelOutcome run = runKernel({.body = R"(local int s[256];
        for (int d = 1; d <= 8; d *= 2) { s[d * id] = d; barrier(CLK_LOCAL_MEM_FENCE); })",
                                         .groups = 1,
                                         .groupSize = 32});
    WastefulRequests all;
    for (const LineCounts& line : run.seen.profile.lines) {
        all.add(line.wastefulLocal);
    }
    CHECK(all.worst.cost == 8);
    CHECK(all.worst.groupWidth == 0);
    CHECK(all.strides == (8 | 16 | 32));
}
