// The estimate of each CUDA solution's registers against what ptxas gives it.
#include "backends/cuda_build.h"
#include "bench/bench.h"
#include "judge/judge.h"

#include <fmt/format.h>

#include <cxxabi.h>

#include <regex>

namespace gpulab::bench {
namespace {

/// By the kernels' demangled names, with their parameters.
std::map<std::string, double> registersByPtxas(const Kit& kit, const Exercise& exercise) {
    const ScratchFolder folder;
    for (const auto& [name, file] : exercise.problemFiles()) {
        writeFile(folder.path() / name, readFile(file));
    }
    writeFile(folder.path() / cudaFile, readSolution(exercise).files.at(cudaFile));
    const Multiprocessor& target = usualGpu().multiprocessor;
    Command command{.arguments = {findNvcc(), "-std=c++17", "--extended-lambda", "--cubin",
                                  fmt::format("-arch=sm_{}{}", target.major, target.minor),
                                  "-Xptxas=-v", cudaFile},
                    .folder = folder.path(),
                    .limits = {.time = Seconds(300), .memoryBytes = SIZE_MAX}};
    for (const char* part : {"tools/worker", "tools/problem", "common/base", "common/util"}) {
        command.arguments.push_back("-I" + (kit.source() / part / "include").string());
    }
    const ProcessResult outcome = runCommand(command);
    if (!outcome.succeeded()) {
        throw std::runtime_error("nvcc failed:\n" + outcome.output);
    }
    const std::regex entry(R"(Compiling entry function '(\w+)'[\s\S]*?Used (\d+) registers)");
    std::map<std::string, double> registers;
    for (std::sregex_iterator match(outcome.output.begin(), outcome.output.end(), entry), end;
         match != end; ++match) {
        const std::unique_ptr<char, void (*)(void*)> name(
            abi::__cxa_demangle(match->str(1).c_str(), nullptr, nullptr, nullptr), std::free);
        registers[name ? name.get() : match->str(1) + "("] = std::stod(match->str(2));
    }
    return registers;
}

} // namespace

void benchRegisters(const Kit& kit, const Course& course) {
    if (findNvcc().empty()) {
        fmt::print("The comparison with ptxas is skipped, because nvcc is not installed.\n");
        return;
    }
    for (const Exercise& offered : course.exercises) {
        if (!offered.offers(Language::Cuda)) {
            continue;
        }
        const Exercise exercise = offered.in(Language::Cuda);
        const Result result = judge(kit, {}, exercise, readSolution(exercise),
                                    {.stages = {Stage::Build}, .gpu = usualGpu()})
                                  .result;
        if (!result.predicted) {
            fmt::print("{:46} SKIPPED: it has no prediction\n", exercise.id);
            continue;
        }
        const std::map<std::string, double> real = registersByPtxas(kit, exercise);
        for (const KernelTime& kernel : result.predicted->kernels) {
            const auto same = std::ranges::find_if(real, [&](const auto& one) {
                return one.first.find(kernel.name + "(") != std::string::npos;
            });
            if (same == real.end()) {
                throw std::runtime_error("ptxas does not name the kernel " + kernel.name);
            }
            printRatio(exercise.id + ", " + kernel.name + " / ptxas", kernel.registers,
                       same->second, "regs", {0.75, 1.25});
        }
    }
}

} // namespace gpulab::bench
