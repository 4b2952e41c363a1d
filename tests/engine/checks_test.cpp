// One test for each observer. tests/cases has many more kernels, judged from end to end.
#include "engine/test_device.h"

#include <random>

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("races: one in a loop names the read first, and says where the barrier is missing") {
    const KernelOutcome run = runKernel({R"(local int tile[64]; int sum = 0;
        for (int t = 0; t < 3; ++t) {
            tile[id] = in[id + t];
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += tile[63 - id];
        }
        out[gid] = sum;)"});
    REQUIRE(run.findings() == Words{"data-race"});
    const std::vector<SourceLocation>& places = run.seen.findings[0].places;
    CHECK((places[0].line == 5 && places[0].note.starts_with("read")));
    CHECK((places[1].line == 3 && places[1].note.ends_with("in the loop's next pass")));
    CHECK(run.says("After line 5 the loop goes round to line 3 without a barrier"));
    CHECK_FALSE(run.says("No barrier lies between"));
}

TEST_CASE("races: to leave an inner loop is not to begin the outer one's next pass") {
    const KernelOutcome run = runKernel({R"(local int tile[64]; int sum = 0;
        tile[id] = in[id];
        for (int t = 0; t < 3; ++t) {
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 1; k < 3; ++k) {
                sum += tile[(id + k) % 64];
            }
            tile[id] = sum;
        }
        out[gid] = sum;)"});
    REQUIRE(run.findings() == Words{"data-race"});
    CHECK(run.says("No barrier lies between"));
}

TEST_CASE("races: lines that race are not also said to race harmlessly") {
    const KernelOutcome run = runKernel({"local int flag;\n flag = id / 2;"});
    CHECK(run.findings() == Words{"data-race"});
    CHECK(run.seen.warnings.empty());
}

TEST_CASE("races: the two arms of one if are not said to be in different passes") {
    const KernelOutcome run = runKernel({R"(local int flag; int sum = 0;
        for (int t = 0; t < 3; ++t) {
            if (id == 0) flag = t + 1;
            else sum += flag;
        })"});
    REQUIRE(run.findings() == Words{"data-race"});
    CHECK(run.says("No barrier lies between"));
}

TEST_CASE("races: a sub-group's barrier orders its own lanes only") {
    const auto exchange = [](const std::string& partner) {
        return runKernel({"local int s[64]; s[id] = id; sub_group_barrier(CLK_LOCAL_MEM_FENCE);"
                          "out[gid] = s[" +
                          partner + "];"});
    };
    CHECK(exchange("id ^ 31").isClean());
    CHECK(exchange("id ^ 32").findings() == Words{"data-race"});
}

TEST_CASE("races: a read is excused only if an atomic checks what it gave") {
    const auto withTotal = [](const std::string& text) {
        return runKernel(
            {"local int total; if (id == 0) total = 0; barrier(CLK_LOCAL_MEM_FENCE);" + text});
    };
    for (const char* right :
         {"if (id > total) atomic_max(&total, id);",
          "int old = total; while (atomic_cmpxchg(&total, old, old + 1) != old) old = total;",
          "if (total == 0) atomic_cmpxchg(&total, 0, id);"}) {
        INFO(right);
        const KernelOutcome run = withTotal(right);
        CHECK(run.findings().empty());
        CHECK(run.warnings() == Words{"benign-race"});
    }
    for (const char* wrong : {"const int old = total; atomic_cmpxchg(&total, old, old + 1);",
                              "const int old = total; atomic_max(&total, id); out[gid] = old;",
                              "out[gid] = total; if (id >= total) atomic_max(&total, id);"}) {
        INFO(wrong);
        CHECK(withTotal(wrong).findings() == Words{"data-race"});
    }
}

TEST_CASE("races: an atomic that changes nothing only reads") {
    const auto withFlag = [](const std::string& text) {
        return runKernel(
            {"local int flag; if (id == 0) flag = 0; barrier(CLK_LOCAL_MEM_FENCE);" + text});
    };
    CHECK(withFlag("if (atomic_cmpxchg(&flag, 0, 1) == 0) out[gid] = flag;").isClean());
    CHECK(withFlag("if (atomic_cmpxchg(&flag, 0, 1) == 1) out[gid] = flag;").findings() ==
          Words{"data-race"});
    CHECK(withFlag("if (id == 9) flag = 1; else atomic_or(&flag, 0);").findings() ==
          Words{"data-race"});
}

TEST_CASE("races: to leave quiet sites out changes no finding") {
    std::mt19937 random(7);
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return std::string(std::data(choices)[random() % choices.size()]);
    };
    const auto statements = [&](int count) {
        std::string text;
        while (count-- > 0) {
            text +=
                pick({"sum += a[id];", "sum += a[63 - id];", "a[id] = gid;", "b[id] = gid;",
                      "atomic_inc(&a[id / 2]);", "atomic_inc(&b[0]);", "sum += (id ? a : b)[0];",
                      "if (id == 5) a[0] = 7;"}) +
                pick({"\n", "barrier(CLK_GLOBAL_MEM_FENCE);\n", "barrier(CLK_LOCAL_MEM_FENCE);\n",
                      "barrier(CLK_LOCAL_MEM_FENCE);\n", "barrier(CLK_LOCAL_MEM_FENCE);\n",
                      "if (in[0]) barrier(CLK_LOCAL_MEM_FENCE);\n"});
        }
        return text;
    };
    std::array<int, 2> cleanAndRacy{};
    for (int round = 0; round < 30; ++round) {
        std::string body = "a[id] = b[id] = 0; barrier(CLK_LOCAL_MEM_FENCE); int sum = 0;\n";
        body += statements(1) + "for (int i = 0; i < 2; ++i) {\n";
        body += statements(2) + "}\n";
        body += statements(1) + "out[gid] = sum;";
        INFO(body);
        const auto messagesWith = [&](const std::string& start) {
            const KernelOutcome run = runKernel({"local int a[64], b[64], c[1];" + start + body});
            REQUIRE(run.refusal.empty());
            Words messages;
            for (const Finding& finding : run.seen.findings) {
                messages.push_back(finding.message);
            }
            return messages;
        };
        // A kernel that has an asynchronous copy has no quiet sites.
        const Words all = messagesWith("event_t copy = async_work_group_copy(c, in, 1, 0);"
                                       "wait_group_events(1, &copy);");
        CHECK(messagesWith("") == all);
        ++cleanAndRacy.at(all.empty() ? 0 : 1);
    }
    CHECK(std::ranges::min(cleanAndRacy) >= 5);
}

TEST_CASE("bounds: an index stays inside its member of a struct") {
    const auto withIndex = [](const std::string& index) {
        return runKernel({"Pair p = {{0}}; p.first[" + index + "] = 1; out[gid] = p.second[0];",
                          "typedef struct { int first[2], second[4]; } Pair;"});
    };
    CHECK(withIndex("id % 2").isClean());
    const KernelOutcome run = withIndex("id % 3");
    REQUIRE(run.findings() == Words{"out-of-bounds"});
    CHECK(run.says("work-item 2 of group 0 writes element 2 of `first` in a struct, which has 2"));
}

TEST_CASE("bounds: a stray access is left out, and the launch goes on to its end") {
    const KernelOutcome run = runKernel({"out[gid] = in[gid + 1000] + 1;"});
    REQUIRE(run.findings() == Words{"out-of-bounds"});
    CHECK(run.says("work-item 24 of group 0 reads element 1024 of `in`, which has 1024"));
    CHECK((run.out[23] == 1024 && run.out[127] == 1));
    CHECK_FALSE(run.seen.incomplete);
}

TEST_CASE("alignment: a wrong offset is a finding, and a start that is not promised a warning") {
    CHECK(runKernel({"out[gid] = ((global const int4*)(in + 1))->x;"}).findings() ==
          Words{"misaligned-access"});
    const auto declared = [](const std::string& attribute) {
        return runKernel({"local int s[64] " + attribute +
                          "; s[id] = id; barrier(CLK_LOCAL_MEM_FENCE);"
                          "out[gid] = ((local int4*)s)[id / 4].y;"});
    };
    const KernelOutcome run = declared("");
    CHECK(run.findings().empty());
    CHECK(run.warnings() == Words{"misaligned-access"});
    CHECK(declared("__attribute__((aligned(16)))").isClean());
}

TEST_CASE("buffer rules: flags and mappings") {
    const auto with = [](const char* body, void (*change)(engine::Argument&)) {
        return runKernel({.body = body, .change = change});
    };
    const char* store = "out[gid] = 1;";
    CHECK(with(store, [](engine::Argument& a) { a.writable = false; }).says("CL_MEM_READ_ONLY"));
    CHECK(with(store, [](engine::Argument& a) { a.readable = false; }).isClean());
    CHECK(with("((global int4*)out)[gid].wzyx = (int4)(1, 2, 3, 4);", [](engine::Argument& a) {
              a.readable = false;
          }).isClean());
    CHECK(with("out[gid] = 0; atomic_inc(out + gid);", [](engine::Argument& a) {
              a.readable = false;
          }).says("an atomic, which also reads"));
    CHECK(with(store, [](engine::Argument& a) {
              a.mappedForReading = {{508, 600}};
          }).says("mapped"));
    CHECK(with(store, [](engine::Argument& a) { a.mappedForWriting = {{512, 600}}; }).isClean());
}

TEST_CASE("barriers: asynchronous copies are made together, and awaited") {
    const auto copy = [](const std::string& count, const std::string& rest) {
        return runKernel({"local int s[64];\n"
                          "event_t e = async_work_group_copy(s, in + 5, " +
                          count + ", 0);\n" + rest});
    };
    const KernelOutcome right = copy("64", "wait_group_events(1, &e); out[gid] = s[id];");
    CHECK(right.isClean());
    CHECK(right.out[70] == 11);
    CHECK(right.seen.profile.total().global.cost == 2 * (5 + 5 + 4 + 4));
    CHECK(copy("id", "wait_group_events(1, &e);").findings() == Words{"barrier-divergence"});
    CHECK(copy("64", "event_t both[2], other = 0; both[0] = e; both[1] = other; "
                     "wait_group_events(1, both + id % 2);")
              .findings() == Words{"barrier-divergence"});

    const KernelOutcome forgotten = copy("64", "");
    REQUIRE(forgotten.findings() == Words{"missing-wait"});
    CHECK(forgotten.seen.findings[0].places[0].line == 2);
    const KernelOutcome early =
        copy("64", "barrier(CLK_LOCAL_MEM_FENCE); out[gid] = s[id]; wait_group_events(1, &e);");
    REQUIRE(early.findings() == Words{"data-race"});
    CHECK(early.says("Call wait_group_events"));
}

TEST_CASE("unset values: a variable starts anew in each call") {
    const KernelOutcome run =
        runKernel({"for (int i = 0; i < 2; ++i) out[2 * gid + i] = pick(i == 0);",
                   "int pick(bool set) { int result; if (set) result = 1; return result; }"});
    REQUIRE(run.findings() == Words{"uninitialized-value"});
    CHECK(run.says("reads `result`"));
}

TEST_CASE("unset values: the members of a struct that a function returns stay apart") {
    const auto member = [](const std::string& name) {
        return runKernel({"out[gid] = make(id)." + name + ";",
                          "typedef struct { int a; int4 b; } S;"
                          "S make(int x) { S s; s.a = x; return s; }"});
    };
    CHECK(member("a").isClean());
    CHECK(member("b.z").findings() == Words{"uninitialized-value"});
}

TEST_CASE("unset values: a quotient of zero matters only where it is used") {
    const KernelOutcome unused = runKernel({"const int q = 6 / id; out[gid] = id > 0 ? q : 0;"});
    CHECK(unused.findings().empty());
    CHECK(unused.warnings() == Words{"undefined-behavior"});
    const KernelOutcome used = runKernel({"out[gid] = 6 % id;"});
    REQUIRE(used.findings() == Words{"uninitialized-value"});
    CHECK(used.says("divides an integer by zero"));
}

TEST_CASE("hazards: what OpenCL leaves open") {
    CHECK(runKernel({"out[gid] = mul24(id - 9, 1 << 22);"}).isClean());
    const KernelOutcome large = runKernel({"out[gid] = mad24(id, 1 << 23, 1);"});
    CHECK((large.says("24 bits") && large.out[1] == (1 << 23) + 1));
    CHECK(runKernel({"out[gid] = mul24((uint)id, 1u << 23);"}).isClean());

    const char* test = "out[gid] = isnan(0.5f * in[gid]);";
    CHECK(runKernel({test}).isClean());
    CHECK(runKernel({.body = test, .options = "-cl-fast-relaxed-math"}).warnings() ==
          Words{"undefined-behavior"});

    CHECK(runKernel({"inner(out);", "kernel void inner(global int* p) {"
                                    "local int mine[64]; mine[get_local_id(0)] = 0; }"})
              .says("local array `mine`"));
}

TEST_CASE("footprints: the bytes that were read and written") {
    const KernelOutcome run = runKernel({"if (gid < 20 || gid == 100) out[gid + 1] = 1;"});
    CHECK(run.ofOut.written == Intervals{{4, 84}, {404, 408}});
    CHECK(run.ofOut.read.empty());
}
