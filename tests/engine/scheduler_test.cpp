#include "engine/test_device.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// `text` runs between two barriers on `total` and `lock`, and then out[0] gets the total.
KernelOutcome withSharedTotal(const std::string& text, LaunchPolicy policy = {}) {
    policy.stepsPerGroup = 20'000'000;
    return runKernel({.body = "local int total, lock; if (id == 0) total = lock = 0;"
                              "barrier(CLK_LOCAL_MEM_FENCE);\n" +
                              text + "\nbarrier(CLK_LOCAL_MEM_FENCE); if (id == 0) out[0] = total;",
                      .groups = 1,
                      .policy = policy});
}

} // namespace

TEST_CASE("scheduler: lanes interleave at atomics, so that a lost update shows") {
    const char* lossy = "atomic_xchg(&total, atomic_or(&total, 0) + 1);";
    CHECK(withSharedTotal(lossy).out[0] == 1);
    CHECK(withSharedTotal(lossy, {.schedule = Schedule::Backward}).out[0] == 1);
    CHECK(withSharedTotal(lossy, {.interleave = false}).out[0] == 64);

    // Nobody looks at these results, but one lane after another would make 113.
    CHECK(withSharedTotal("atomic_inc(&total); atomic_max(&total, 50);").out[0] == 64);

    const char* last = "atomic_xchg(&total, id);";
    CHECK(withSharedTotal(last).out[0] == 63);
    CHECK(withSharedTotal(last, {.schedule = Schedule::Backward}).out[0] == 0);
}

TEST_CASE("scheduler: groups that run in pairs lose an update that takes two atomics") {
    const auto totalOf = [](const std::string& update, bool pairGroups) {
        return runKernel({.body = "local int own; if (id == 0) own = gid / 64 + 1;"
                                  "barrier(CLK_LOCAL_MEM_FENCE); if (id == 9) {" +
                                  update + "}",
                          .groups = 5,
                          .policy = {.pairGroups = pairGroups}})
            .out[0];
    };
    const char* lossy = "atomic_xchg(out, atomic_or(out, 0) + own);";
    CHECK(totalOf(lossy, false) == 1 + 2 + 3 + 4 + 5);
    CHECK(totalOf(lossy, true) == 2 + 4 + 5);
    CHECK(totalOf("int old = atomic_or(out, 0), seen;"
                  "while ((seen = atomic_cmpxchg(out, old, old + own)) != old) old = seen;",
                  true) == 1 + 2 + 3 + 4 + 5);
}

TEST_CASE("scheduler: a loop that retries is no wait") {
    for (const char* right :
         {"int old = 0, seen; while ((seen = atomic_cmpxchg(&total, old, old + 1)) != old) "
          "old = seen;",
          "int mine = 1; while ((mine = atomic_xchg(&total, atomic_xchg(&total, 0) + mine)) != 0);",
          "while (atomic_inc(&lock) < 64) atomic_inc(&total);",
          "for (int tries = 0; tries < 9 && atomic_or(&lock, 0) == 0; ++tries); "
          "atomic_inc(&total);"}) {
        INFO(right);
        const KernelOutcome run = withSharedTotal(right);
        CHECK(run.isClean());
        CHECK(run.out[0] == 64);
    }
}

TEST_CASE("scheduler: a work-item that spins on another makes no progress") {
    const KernelOutcome lock =
        withSharedTotal("int tries = 0; while (atomic_xchg(&lock, 1) != 0) ++tries;"
                        "atomic_xchg(&total, atomic_or(&total, 0) + 1); atomic_xchg(&lock, 0);");
    REQUIRE(lock.findings() == Words{"no-progress"});
    CHECK(lock.seen.findings[0].places[0].line == 2);
    CHECK(lock.out[0] == 64);

    const KernelOutcome acrossGroups =
        runKernel({"if (id == 0) { atomic_xchg(out + 1 + gid / 64, 7);"
                   "while (atomic_or(out + 2, 0) != 7); }",
                   ""});
    CHECK(acrossGroups.findings().at(0) == "no-progress");
    CHECK((acrossGroups.seen.incomplete && !acrossGroups.seen.stoppedAt));
}

TEST_CASE("scheduler: an endless loop stops at the limit, which names it") {
    const KernelOutcome run = runKernel({"int sum = 0;\n"
                                         "while (in[1] > 0)\n"
                                         "    for (int i = 0; i < 4; ++i) sum += i;"});
    CHECK(run.isClean());
    CHECK(run.seen.incomplete);
    CHECK(run.seen.stoppedAt.value_or(SourceLocation()).line == 2);
    CHECK(runKernel({"if (id % 2) goto b; a: out[gid] = 1; b: out[gid] = 2; goto a;"})
              .seen.stoppedAt.has_value());
}

TEST_CASE("scheduler: lanes that have parted meet again at a sub-group's call") {
    const KernelOutcome run = runKernel({R"(uint masks = 0;
        for (int i = 0; i < 2; ++i) {
            if (id % 2 == i) masks += popcount(sub_group_ballot(1).x);
            masks += 100 * popcount(sub_group_ballot(1).x);
        }
        out[gid] = masks;)"});
    CHECK(run.isClean());
    CHECK((run.out[0] == 6416 && run.out[33] == 6416));
    CHECK(runKernel({.body = "out[gid] = get_sub_group_size();", .model = "amd"}).out[0] == 64);
}

TEST_CASE("scheduler: a sample has the first group, the last and an even spread") {
    const KernelOutcome run = runKernel(
        {.body = "if (id == 0) out[gid / 64] = 1;", .groups = 1000, .policy = {.sampleGroups = 4}});
    CHECK(run.ofOut.written == Intervals{{0, 4}, {1332, 1336}, {2664, 2668}, {3996, 4000}});
    CHECK((run.isClean() && run.seen.incomplete && run.launch.groupsRun == 4));
    CHECK(runKernel({.body = "out[gid] = 1;", .groups = 17, .policy = {.sampleGroups = 2}})
              .findings() == Words{"out-of-bounds"});
}

TEST_CASE("scheduler: a sample leaves the buffers that it only reads as they were") {
    engine::Device device(usualGpuOf("nvidia"), {}, kitRoot());
    BuildReport report;
    const auto program = device.build(
        {{"kernel void gather(global int* out, global int* index) { out[index[0]] = 1; }"}},
        report);
    REQUIRE(program);
    const engine::Argument index{.buffer = device.allocate(4), .bytes = 4};
    const std::array value{3};
    device.write(*index.buffer, 0, std::as_bytes(std::span(value)));
    device.beginCase({.sampleGroups = 1}, true);
    for (const std::uint64_t bytes : {16U, 12U}) { // Only the second is too short.
        device.launch(*program, "gather", {1, {2, 1, 1}},
                      {{.buffer = device.allocate(bytes), .bytes = bytes}, index});
    }
    CHECK(KernelOutcome::kindsOf(device.endCase().findings) == Words{"out-of-bounds"});
}

TEST_CASE("scheduler: what a sample left out raises no alarm in a later launch") {
    engine::Device device(usualGpuOf("nvidia"), {}, kitRoot());
    BuildReport report;
    const auto program = device.build({{R"(
        kernel void fill(global int* index) { index[get_global_id(0)] = 1; }
        kernel void use(global int* index) {
            if (index[64 + get_global_id(0)] != 1) index[-1] = 0;
        })"}},
                                      report);
    REQUIRE(program);
    for (const std::uint64_t groups : {1U, 4U}) { // With 1, the index really is never written.
        const std::vector<engine::Argument> index{{.buffer = device.allocate(1024), .bytes = 1024}};
        device.beginCase({.sampleGroups = 2}, true);
        device.launch(*program, "fill", {1, {groups, 1, 1}, {64, 1, 1}}, index);
        device.launch(*program, "use", {1, {1, 1, 1}, {64, 1, 1}}, index);
        CHECK(device.endCase().findings.empty() == (groups == 4));
    }
}
