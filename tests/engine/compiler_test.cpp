// No kernel brings the engine down: each gives a finding or a refusal in words.
#include "engine/test_device.h"

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("compiler: what cannot be checked is refused, with the reason") {
    struct Refused {
        const char *body, *before, *words;
    };
    for (const auto& [body, before, words] : std::initializer_list<Refused>{
             {"out[0] = f(id);", "int f(int n) { return n < 2 ? 1 : f(n - 1); }", "no recursion"},
             {"out[0] = f(id);",
              "int g(int); int f(int n) { return g(n); } int g(int n) { return f(n); }",
              "no recursion"},
             {"__asm__ volatile(\"nop\");", "", "input.cl:1:1: error: inline assembly"},
             {"", "__asm__(\"nop\");", "assembly"},
             {"out[0] = getpid();", "int getpid(void);", "`getpid` is called, but never defined"},
             {"__translate_sampler_initializer();", "void __translate_sampler_initializer(void);",
              "the compiler's own"},
             {"out[0] = f(id, 1.0f);", "int f(int, float) __asm__(\"llvm.ctpop.i64\");",
              "LLVM's own"},
             {"out[0] = f();", "float f(void) __asm__(\"llvm.fmuladd.f32\");", "error"},
             {"f(out);", "void f(global int*) __asm__(\"llvm.memcpy.p0.p0.i64\");", "error"},
             {"out[0] = f(1.0f);", "int f(float) __asm__(\"llvm.ctlz.i32\");", "error"},
             {"out[0] = f(id, id);", "int f(int, bool) __asm__(\"llvm.ctlz.i32\");", "error"},
             {"out[0] = f(id);", "int f(int) __asm__(\"llvm.sin.i32\");", "error"},
             {"out[0] = table[0];", "extern constant int table[];", "`table` is never defined"},
             {"out[0] = __nvvm_read_ptx_sreg_tid_x();", "", "no part of OpenCL C"},
             {"out[0] = (size_t)__builtin_frame_address(0);", "", "no part of OpenCL C"},
             {"out[0] = (size_t)&f;",
              "#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable\n"
              "int f(int n) { return n; }",
              "pointers to functions"},
             {"int big[1 << 28]; big[id] = 1;", "", "`big` has 1073741824 bytes"},
             {"int big[1 << 18]; big[id] = 1;", "", "private arrays take 1048576 bytes"},
             {"local int big[1 << 16]; big[id] = 1;", "", "262144 bytes of local memory"}}) {
        const KernelOutcome run = runKernel({body, before});
        INFO(body << "\n" << run.refusal);
        CHECK(contains(run.refusal, words));
    }
}

TEST_CASE("compiler: calls that double at each level are refused before they fill the memory") {
    std::string functions = "int f0(int x) { return x + 1; }";
    for (int i = 1; i <= 40; ++i) {
        const std::string lower = "f" + std::to_string(i - 1);
        functions +=
            "int f" + std::to_string(i) + "(int x) { return " + lower + "(" + lower + "(x)); }";
    }
    CHECK(contains(runKernel({"out[0] = f40(0);", functions}).refusal, "with its calls inlined"));
}

TEST_CASE("compiler: only OpenCL's options reach Clang") {
    for (const char* options : {"-Xclang -load", "-o out.bc", "-D @file", "-cl-std=CLC++", "-I"}) {
        CHECK(contains(runKernel({.options = options}).refusal, "is not a build option"));
    }
    CHECK(runKernel({.body = "out[gid] = A + B;", .options = "-D A=2 -DB=\"1 + 4\" -cl-mad-enable"})
              .out[0] == 7);
}

TEST_CASE("compiler: the macros are the modelled GPU's") {
    const KernelOutcome run = runKernel({"out[gid] = __OPENCL_VERSION__ + __NV_CL_C_VERSION;",
                                         "#if defined __NVPTX__ || defined __PTX__ || defined "
                                         "__SPIR__ || defined __x86_64__\n#error\n#endif"});
    CHECK(run.isClean());
    CHECK(run.out[0] == 240);
}

TEST_CASE("compiler: a pointer that is made from a number reaches nothing outside the arguments") {
    int own = 7;
    const std::string address = std::to_string(reinterpret_cast<std::uintptr_t>(&own)) + "ul";
    const KernelOutcome run =
        runKernel({"global int* p = (global int*)" + address + "; out[gid] = *p; *p = 9;"});
    CHECK(run.findings() == Words{"out-of-bounds"});
    CHECK((own == 7 && run.out[0] == 0));

    const KernelOutcome sweep = runKernel(
        {"for (ulong r = 0; r < 64; ++r) *(global int*)((r << 40) + (1ul << 39) + 4 * gid) = 1;"});
    CHECK(sweep.findings().at(0) == "out-of-bounds");
    CHECK(runKernel({"*(global int*)(size_t)table = 1;", "constant int table[2] = {1, 2};"})
              .says("writes to `table`"));
}

TEST_CASE("compiler: what traps on a CPU does not end the engine") {
    CHECK(runKernel({"out[gid] = (INT_MIN + in[0]) / (in[0] - 1);"}).out[0] == INT_MIN);
    CHECK(runKernel({"const int4 q = (int4)(1) % (int4)(id); out[gid] = 0;"}).warnings() ==
          Words{"undefined-behavior"});
    for (const char* body :
         {"if (id == 3) __builtin_trap();", "if (id) __builtin_unreachable();"}) {
        CHECK(runKernel({body}).findings() == Words{"undefined-behavior"});
    }
    CHECK(runKernel({"out[gid] = f(id);", "int f(int x) { if (x > 0) return 1; }"}).findings() ==
          Words{"uninitialized-value"});
}

TEST_CASE("compiler: inline functions, tables of pointers and large private arrays work") {
    const KernelOutcome run =
        runKernel({"int mine[4096]; for (int i = 0; i < 4096; i += 512) mine[i] = i;"
                   "barrier(CLK_LOCAL_MEM_FENCE); out[gid] = twice(rows[id % 2][1]) + mine[1024];",
                   "constant int a[2] = {1, 2}, b[3] = {3, 4, 5}; constant int* constant rows[2] = "
                   "{a, b + 1};"
                   "inline int twice(int x) { return 2 * x; }"});
    CHECK(run.isClean());
    CHECK((run.out[0] == 1028 && run.out[1] == 1034));
}

TEST_CASE("compiler: a kernel that may need a large stack runs") {
    // Unoptimised code gives each vector that outlives a call a place of its own.
    std::string body = "double16 sum = 0; const double16 one = in[1];";
    for (int i = 0; i < 300; ++i) {
        body += "sum = sum + (one + in[0]);";
    }
    const KernelOutcome run = runKernel({.body = body + "out[gid] = sum.sf;", .groupSize = 2});
    CHECK(run.isClean());
    CHECK(run.out[3] == 300);
}
