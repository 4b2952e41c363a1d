// What a problem and a rubric can ask for, beyond a right answer on the machine's device.
#include "support/two_languages.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

constexpr const char* scatteredIndex = "n % 1024 ? i : i % 1024 * (n / 1024) + i / 1024";

struct CountedCudaLab : TwoLanguageLab {
    CountedCudaLab() {
        write("exercise.toml", read("exercise.toml") + "[technique]\npoints = 1\n");
    }
};

} // namespace

TEST_CASE("rubric: with the engine as its device, OpenCL has warps of 32 and is not timed") {
    const Lab lab;
    lab.edit("exercise.toml", "title", "device = \"engine\"\ntitle");
    lab.edit("kernel.cl", "    if (i < n) {",
             "const float theirs = sub_group_shuffle_xor(i < n ? in[i] : 0.0f, 31);\n"
             "const float mine = sub_group_shuffle_xor(theirs, get_sub_group_size() - 1);\n"
             "if (i < n) {");
    lab.edit("kernel.cl", "= in[i];", "= mine;");
    const Reply right = lab.json({"check"});
    INFO(right.output);
    CHECK(right.status == 0);
    CHECK(right.number("score") == 10);
    CHECK(right.has("predicted"));
    CHECK_FALSE(right.has("measured"));

    lab.edit("kernel.cl", "if (i < n) {", "if (i <= n) {");
    const Reply stray = lab.check({"safety"});
    CHECK(stray[stray.check("safety") + "findings/0/kind"] == "out-of-bounds");

    lab.write("exercise.toml", lab.read("exercise.toml") + "[speed]\npoints = 1\ntarget = 0.5\n");
    CHECK_CONTAINS(lab.text({"check"}).output, "never timed");
    lab.edit("exercise.toml", "\"engine\"", "\"gpu\"");
    CHECK_CONTAINS(lab.text({"check"}).output, "must be \"engine\"");
}

TEST_CASE("rubric: barriers, local memory and occupancy are counted, whichever GPU is shown") {
    const Lab lab;
    lab.edit("exercise.toml", "min-parallelism",
             "max-barriers = 0.5\nmax-local-accesses = 1.5\nmin-occupancy = 0.75\nmin-parallelism");
    lab.edit("kernel.cl", "    if (i < n) {",
             "volatile local float tile[4096];\n"
             "tile[get_local_id(0) + n % 64] = i < n ? in[i] : 0;\n"
             "barrier(CLK_LOCAL_MEM_FENCE);\n"
             "if (i < n) {");
    lab.edit("kernel.cl", "= in[i];", "= tile[get_local_id(0) + n % 64];");
    const Reply reply = lab.json({"check", "--stage", "technique", "--gpu", "h100"});
    INFO(reply.output);
    const std::string technique = reply.check("technique");
    CHECK(reply.each(technique + "findings", "kind") ==
          Words{"excess-barriers", "excess-work", "low-occupancy"});
    CHECK_CONTAINS(reply[technique + "findings/0/message"], "pass 1.00 barriers");
    CHECK_CONTAINS(reply[technique + "findings/1/message"], "memory 2.00 times");
    // The T4 has room for four times 16 KiB, and for 32 warps.
    CHECK_CONTAINS(reply[technique + "findings/2/message"], "25%, with 4 groups of 64");
}

TEST_CASE("rubric: safety runs the cases that the problem has for it") {
    const Lab lab;
    lab.edit("kernel.cl", "= in[i];", "= in[i];\nif (n == 777) scratch[0] = i;");
    CHECK(lab.check({"safety"}).status == 0);
    lab.edit("problem/problem.cpp", "            }};", "}, .safetyCases = {{777}}};");
    const Reply reply = lab.check({"safety"});
    CHECK(reply[reply.check("safety") + "findings/0/kind"] == "data-race");
}

TEST_CASE("verify: the solution must be predicted to beat the plain approach") {
    const Lab lab;
    lab.write("../../../solutions/unit/copy/kernel.cl", lab.read("kernel.cl"));
    lab.write("../../../solutions/unit/copy/mistakes.toml", std::string(R"(format = 1
        [[mistake]]
        name = "plain: scattered"
        stage = "technique"
        finding = "uncoalesced-access"
        edits = [{ replace = "out[i] = in[i];", with = "const int at = )") +
                                                                scatteredIndex +
                                                                R"(; out[at] = in[at];" }]
        [[alternative]]
        name = "plain: as good"
        edits = [{ replace = "i < n", with = "n > i" }])");
    const Reply reply = lab.json({"verify", "--untimed", "--only", "solution", "--only", "mistakes",
                                  "--only", "alternatives"});
    INFO(reply.output);
    CHECK(reply.each("checks", "status") ==
          Words{"passed", "passed", "passed", "passed", "failed"});
    CHECK_CONTAINS(reply["checks/4/detail"], "at most 90%");
}

TEST_CASE("prediction: pointers that come in a struct do not make it a guess") {
    const CountedCudaLab lab;
    lab.write("kernel.cu", R"(#include "args.h"
        __global__ void run(Args args) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < args.n) {
                args.out[i] = args.in[i];
            }
        }
        void solve(const Args& args) { run<<<(args.n + 63) / 64, 64>>>(args); })");
    const Reply reply = lab.json({"check", "--stage", "technique", "--language", "cuda"});
    INFO(reply.output);
    CHECK(reply[reply.check("technique") + "name"] == "1048576");
}

TEST_CASE(
    "prediction: it is a guess if an index has come through a small launch from a sampled one") {
    const CountedCudaLab lab;
    lab.write("kernel.cu", R"(#include "args.h"
        __global__ void mark(int* marks) { marks[blockIdx.x] = 0; }
        __global__ void pick(const int* marks, int* start) { *start = marks[0]; }
        __global__ void run(const float* in, float* out, const int* start, int n) {
            const int i = *start + blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) {
                out[i] = in[i];
            }
        }
        void solve(const Args& args) {
            const int blocks = (args.n + 63) / 64;
            int *marks, *start;
            cudaMalloc(&marks, blocks * sizeof(int));
            cudaMalloc(&start, sizeof(int));
            mark<<<blocks, 1>>>(marks);
            pick<<<1, 1>>>(marks, start);
            run<<<blocks, 64>>>(args.in, args.out, start, args.n);
        })");
    const Reply reply = lab.json({"check", "--stage", "technique", "--language", "cuda"});
    INFO(reply.output);
    CHECK(reply["predicted/guessed"] == "true");
}

TEST_CASE("show: a picture of three channels is in colour, and a pixel is wrong once") {
    const Lab lab;
    lab.write("problem/problem.cpp", R"(#include <gpulab/problem.h>
        gpulab::Problem defineProblem() {
            return {.sizes = {"n"}, .cases = {{12}}, .countedCase = {12}, .timedCases = {{12}},
                    .describe = [](gpulab::Job& job) {
                        const auto in = job.input<float>("in", {2, 2, 3});
                        std::ranges::fill(in, 0.5F);
                        in[0] = 2;
                        job.output<float>("out", {2, 2, 3}, [=](std::size_t i) { return gpulab::Expected{i > 9 ? 0 : in[i]}; });
                        job.needs({.bytes = 96});
                    },
                    .pictures = {{"Copied", "out", {12}}}};
        })");
    const Reply reply = lab.json({"show", "--out", "colour.svg"});
    INFO(reply.output);
    CHECK(reply.number("images/0/values/0") == 1);
    CHECK(reply.number("images/0/colors/0/0") == 2);
    CHECK_CONTAINS(lab.read("colour.svg"), "Differences: 1 wrong");
}
