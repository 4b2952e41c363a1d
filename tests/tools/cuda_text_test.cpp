// What reads or rewrites text for CUDA: launches, the compiler's errors, and the kit's sentences.
#include "backends/launch_brackets.h"
#include "backends/left_out.h"
#include "result/vocabulary.h"
#include "support/test.h"

#include <random>

using namespace gpulab;

TEST_CASE("left out: only an error about something missing counts") {
    CHECK(leftOutIn("./a.cu:1:10: fatal error: 'cublas_v2.h' file not found\n") ==
          "a.cu:1: cuBLAS is left out of the engine's CUDA.");
    CHECK(leftOutIn(
              "In file included from a.cu:4:\nIn file included from /usr/include/thrust/a.h:1:\n"
              "/usr/include/thrust/b.h:9:2: error: no\n") ==
          "a.cu:4: Thrust is left out of the engine's CUDA.");
    CHECK(leftOutIn("a.cpp:2:10: fatal error: nvrtc.h: No such file or directory\n") ==
          "a.cpp:2: NVRTC is left out of the engine's CUDA.");
    CHECK(leftOutIn("a.cpp:7:1: error: 'CUcontext' does not name a type\n") ==
          "a.cpp:7: the driver API is left out of the engine's CUDA.");
    CHECK(!leftOutIn("a.cu:3:5: error: redefinition of 'thrust'\n"));
    CHECK(!leftOutIn("a.cu:3:5: error: use of undeclared identifier 'cudaMaloc'\n"));
    CHECK(!leftOutIn("a.cu:3:5: error: use of undeclared identifier 'thrustForce'\n"));
}

TEST_CASE("brackets: those of a launch are joined, and nothing else") {
    CHECK(withJoinedBrackets("k << <a, b >> > (c);") == "k <<< a, b >>>  (c);");
    CHECK(withJoinedBrackets("k<T>< < <n >> 2, f<g<h<T>> >::v> >\t>\n(c)") ==
          "k<T><<<  n >> 2, f<g<h<T>> >::v>>>  \n(c)");
    CHECK(withJoinedBrackets("c = '\"'; k<<<1'0, 2>> >();") == "c = '\"'; k<<<1'0, 2>>> ();");
    for (const char* same :
         {"friend S& operator<< <T>(S&); a<b<c<d>> >(e);", "puts(\"\\\" k << <1, 1>> >()\");",
          "// k << <1, 1>> >()", "/* k << <1, 1>> >() */", "k<<<1, 1>>>(); a<b<c<d>> >(e);"}) {
        CHECK(withJoinedBrackets(same) == same);
    }
}

TEST_CASE("brackets: any text keeps its length, its lines and all but the places of its blanks") {
    std::mt19937 random(1);
    const std::string_view letters = "<<<>>>  (\"'/*\\\nk";
    int changed = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string text(random() % 24, ' ');
        std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
        std::string joined = withJoinedBrackets(text);
        CAPTURE(text);
        REQUIRE(joined.size() == text.size());
        REQUIRE(joined.rfind('\n') == text.rfind('\n'));
        changed += joined != text ? 1 : 0;
        std::erase(joined, ' ');
        std::erase(text, ' ');
        REQUIRE(joined == text);
    }
    CHECK(changed > 20);
}

TEST_CASE("vocabulary: whole words change, and the student's names do not") {
    const auto inCuda = [](const char* text) { return inWordsOf(Language::Cuda, text); };
    CHECK(inCuda("Work-items of a work-group share local memory.") ==
          "Threads of a block share shared memory.");
    CHECK(inCuda("a barrier, two barriers, a sub-group") ==
          "a __syncthreads(), two barriers, a warp");
    CHECK(inCuda("kernel 'group' reads `queue` in group 2") ==
          "kernel 'group' reads `queue` in block 2");
    CHECK(inCuda("grouped, my_group, queued, `group") == "grouped, my_group, queued, `group");
    CHECK(inWordsOf(Language::OpenCl, "a work-item") == "a work-item");
}
