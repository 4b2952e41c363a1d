// `gpulab run`, on CUDA programs.
#include "support/own_course.h"

#include <regex>
#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

namespace {

fs::path cudaPrograms() {
    return sourceRoot() / "tests/fixtures/programs/cuda";
}

/// What a comment in a program says of one of its scenarios. scenarios.h has the form.
struct CudaExpectation {
    std::string verb, kind, words;
    int line = 0;
};

std::map<std::string, std::vector<CudaExpectation>> scenariosOf(const std::string& source) {
    const std::regex scenario(R"(^SCENARIO\((\w+)\))");
    const std::regex comment(R"re(// (\w+): (finds|warns|prints) ([a-z-]*) ?"(.*)")re");
    std::map<std::string, std::vector<CudaExpectation>> scenarios;
    // They wait for the line of code below them.
    std::vector<std::pair<std::string, CudaExpectation>> waiting;
    std::istringstream rows(source);
    int line = 0;
    for (std::string row; std::getline(rows, row);) {
        ++line;
        std::smatch match;
        if (std::regex_search(row, match, scenario)) {
            scenarios[match[1]];
        }
        if (std::regex_search(row, match, comment)) {
            const std::string words =
                std::regex_replace(match[4].str(), std::regex(R"(\\n)"), "\n");
            waiting.push_back({match[1], {match[2], match[3], words}});
        }
        if (row.find("//") != row.find_first_not_of(' ')) {
            for (auto& [name, expectation] : std::exchange(waiting, {})) {
                expectation.line = line;
                scenarios[name].push_back(expectation);
            }
        }
    }
    return scenarios;
}

void checkList(const Reply& reply, const std::string& list, const std::string& verb,
               const std::vector<CudaExpectation>& expectations) {
    Words kinds;
    for (const CudaExpectation& wanted : expectations) {
        if (wanted.verb == verb) {
            const std::string at = list + "/" + std::to_string(kinds.size()) + "/";
            kinds.push_back(wanted.kind);
            REQUIRE(reply.has(at + "kind"));
            CHECK_CONTAINS(reply[at + "message"] + reply[at + "advice"], wanted.words);
            CHECK(
                std::ranges::count(reply.each(at + "places", "line"), std::to_string(wanted.line)));
        }
    }
    CHECK(reply.each(list, "kind") == kinds);
}

void runScenarios(const std::string& file) {
    const ScratchFolder scratch;
    fs::copy(cudaPrograms(), scratch.path());
    const auto scenarios = scenariosOf(readFile(cudaPrograms() / file));
    REQUIRE(scenarios.size() > 5);
    for (const auto& [name, expectations] : scenarios) {
        const Reply reply = reportOfRun(scratch.path(), file + " -- " + name);
        INFO(name << "\n" << reply.output);
        checkList(reply, "findings", "finds", expectations);
        checkList(reply, "warnings", "warns", expectations);
        const Words found = reply.each("findings", "kind");
        CHECK(reply["status"] == (found.empty() ? "passed" : "failed"));
        CHECK(reply["programStatus"] == (found == Words{"host-access"} ? "139" : "0"));
        for (const CudaExpectation& wanted : expectations) {
            if (wanted.verb == "prints") {
                CHECK_CONTAINS(reply.output, wanted.words);
            }
        }
        const std::string ours = reply.output.substr(0, reply.output.find("  reqs  sectors"));
        for (const char* foreign : {"work-item", "group", "local memory", "OpenCL", "queue"}) {
            CHECK(ours.find(foreign) == std::string::npos);
        }
    }
}

} // namespace

TEST_CASE("run, CUDA: the language", "[slow]") {
    runScenarios("language.cu");
}

TEST_CASE("run, CUDA: warps, groups and fences", "[slow]") {
    runScenarios("cooperation.cu");
}

TEST_CASE("run, CUDA: the runtime", "[slow]") {
    runScenarios("runtime.cu");
}

TEST_CASE("run, CUDA: several files, with -I and -D") {
    const ScratchFolder scratch;
    const auto write = [&](const char* file, const char* text) {
        writeFile(scratch.path() / file, text);
    };
    write("my include/shared.h", "__device__ int twice(int);\nint second();\n");
    write("src/first.cu", R"(#include "shared.h"
        static __device__ int value = 1;
        static __global__ void step(int* out) { out[threadIdx.x] = twice(value * FACTOR); }
        extern "C" int first(int threads) {
            int* out;
            cudaMallocManaged(&out, sizeof *out);
            step<<<1, threads>>>(out);
            cudaDeviceSynchronize();
            return *out + second();
        })");
    write("src/second.cu", R"(static __device__ int value = 100;
        __device__ int twice(int n) { return 2 * n; }
        static __global__ void step(int*) { ++value; }
        int second() {
            step<<<1, 1>>>(nullptr);
            int copy = 0;
            cudaMemcpyFromSymbol(&copy, value, sizeof copy);
            return copy;
        })");
    write("main.c", R"(#include <cuda_runtime.h>
        #include <stdio.h>
        int first(int threads);
        int main(int argc, char** argv) {
            struct cudaDeviceProp p;
            cudaGetDeviceProperties(&p, 0);
            printf("%d on %s\n", first(argc), p.name);
        })");
    const std::string words = "main.c src/*.cu -I 'my include' -DFACTOR=3 --gpu a100";
    const Reply right = reportOfRun(scratch.path(), words);
    CHECK(right["status"] == "passed");
    CHECK_CONTAINS(right.output, "107 on NVIDIA A100");
    CHECK(right.each("launches", "kernel") == Words{"step", "step"});

    const Reply wrong = reportOfRun(scratch.path(), words + " -- overrun");
    CHECK(wrong["findings/0/file"] == "src/first.cu");
    CHECK_CONTAINS(wrong.output, "twice(value * FACTOR)");

    const Reply unlinked = reportOfRun(scratch.path(), "src/first.cu -I 'my include' -D FACTOR");
    CHECK(unlinked.each("findings", "kind") == Words{"compile-error"});
    CHECK(shell(scratch.path(), "gpulab run main.c --gpu mi100").status == 2);
    CHECK(shell(scratch.path(), "gpulab run main.c -I nowhere").status == 2);
}

TEST_CASE("run, CUDA: what is left out is named in one line, with its place") {
    const auto [second, subject] = GENERATE(table<std::string, std::string>(
        {{"#include <thrust/device_vector.h>", "Thrust"},
         {"texture<float, 2> image;", "the use of textures and surfaces"},
         {"__global__ void k(int* p) { asm(\"mov.u32 %0, 1;\" : \"=r\"(*p)); }", "inline PTX"},
         {"__global__ void k() { inner<<<1, 1>>>(); }", "dynamic parallelism"},
         {"__global__ void k(int** p) { *p = new int; }", "allocation in a kernel"}}));
    const ScratchFolder scratch;
    writeFile(scratch.path() / "a.cu",
              "__global__ void inner() {}\n" + second + "\nint main() {}\n");
    const Reply reply = reportOfRun(scratch.path(), "a.cu");
    INFO(reply.output);
    CHECK(reply["status"] == "incomplete");
    CHECK_CONTAINS(reply.output, "a.cu:2: " + subject + " is left out");
    CHECK(std::ranges::count(reply.output, '\n') <= 3);
}

TEST_CASE("run, CUDA: launches as Visual Studio formats them, and a timer from OpenMP") {
    const ScratchFolder scratch;
    writeFile(scratch.path() / "launch.cuh", "#define LAUNCH(k, n) k << <1, n >> > (out)\r\n");
    writeFile(scratch.path() / "a.cu", R"(#include "launch.cuh"
        #include <omp.h>
        __global__ void fill(int* out) { out[threadIdx.x] = 1; }
        int main(int argc, char**) {
            int* out;
            const double began = omp_get_wtime();
            cudaMalloc(&out, sizeof *out);
            LAUNCH(fill, 1);
            fill << < 1, argc >> > (out);
            return omp_get_wtime() > began ? 0 : 1;
        })");
    const Reply right = reportOfRun(scratch.path(), "a.cu");
    CHECK(right.each("launches", "kernel") == Words{"fill", "fill"});
    CHECK(right["programStatus"] == "0");
    const Reply wrong = reportOfRun(scratch.path(), "a.cu -- overrun");
    CHECK(wrong["findings/0/file"] + ":" + wrong["findings/0/line"] == "a.cu:3");

    writeFile(scratch.path() / "launch.cuh", "#define LAUNCH(k, n) k << <1, n >> > (gone)\n");
    CHECK_CONTAINS(reportOfRun(scratch.path(), "a.cu")["findings/0/message"], "'gone'");
}

TEST_CASE("run, CUDA: a file in UTF-16, under the wrong name, or from an exercise") {
    const ScratchFolder scratch;
    const std::string source = "__global__ void fill(int* out) { *out = 1; }\r\n"
                               "int main() { fill<<<1, 1>>>(nullptr); }\r\n";
    std::string wide = "\xff\xfe";
    for (const char c : source) {
        wide += {c, '\0'};
    }
    writeFile(scratch.path() / "wide.cu", wide);
    const Reply reply = reportOfRun(scratch.path(), "wide.cu");
    CHECK(reply["findings/0/kind"] == "out-of-bounds");
    CHECK_CONTAINS(reply["findings/0/places/0/source"], "*out = 1;");

    writeFile(scratch.path() / "plain.cpp", source);
    CHECK_CONTAINS(reportOfRun(scratch.path(), "plain.cpp")["findings/0/advice"], "ends in .cu");
    writeFile(scratch.path() / "kernel.cu", "#include \"args.h\"\n");
    CHECK_CONTAINS(reportOfRun(scratch.path(), "kernel.cu")["findings/0/advice"], "gpulab check");
}
