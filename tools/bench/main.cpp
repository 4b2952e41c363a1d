#include "backends/devices.h"
#include "bench/bench.h"
#include "result/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <thread>

namespace gpulab::bench {

double secondsOf(const std::function<void()>& work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return Seconds(std::chrono::steady_clock::now() - began).count();
}

std::vector<double> inTurn(int rounds, const std::vector<std::function<double()>>& contestants) {
    std::vector<std::vector<double>> samples(contestants.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < contestants.size(); ++i) {
            // OpenBLAS's threads spin for a while after a call, and would slow whoever is next.
            std::this_thread::sleep_for(std::chrono::milliseconds(150));
            samples[i].push_back(contestants[i]());
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& values : samples) {
        std::ranges::sort(values);
        medians.push_back(values[values.size() / 2]);
    }
    return medians;
}

void printRatio(const std::string& what, double ours, double peer, const char* unit, Goal goal) {
    const double ratio = ours / peer;
    const std::string wanted = goal.least == 0 ? fmt::format("at most {:g}", goal.most)
                               : std::isinf(goal.most)
                                   ? fmt::format("at least {:g}", goal.least)
                                   : fmt::format("{:g} to {:g}", goal.least, goal.most);
    fmt::print("{:46} {:>6} / {:>6} {:8} = {:5.2f}  {} ({})\n", what, roughly(ours), roughly(peer),
               unit, ratio, ratio >= goal.least && ratio <= goal.most ? "met   " : "MISSED",
               wanted);
    std::fflush(stdout);
}

namespace {

void run(const std::vector<std::string>& words) {
    if (words.size() == 2 && words[0] == "--launch") {
        return compileAndLaunch(words[1]);
    }
    const Kit kit = Kit::locate();
    const Course course = loadCourse("");
    const std::vector<std::pair<std::string, std::function<void()>>> parts{
        {"matmul", [&] { benchMatmul(course); }},
        {"ceilings", [&] { benchCeilings(kit); }},
        {"launch", [&] { benchLaunch(kit); }},
        {"jit", [&] { benchJit(); }},
        {"packing", [&] { benchPacking(kit); }},
        {"solutions", [&] { benchSolutions(kit, course); }},
        {"grading", [&] { benchGrading(kit, course); }},
        {"latency", [&] { benchLatency(kit, course); }},
        {"watch", [&] { benchWatch(kit, course); }},
        {"stages", [&] { benchStages(kit, course); }},
        {"engine", [&] { benchEngine(kit); }},
        {"cuda",
         [&] {
             benchCudaLatency(kit, course);
             benchCudaEngine(kit);
         }},
        {"scaling", [&] { benchScaling(kit); }},
        {"page",
         [&] {
             benchCheckPage(kit, course);
             benchRunPage(kit);
         }},
        {"accuracy", [&] { benchAccuracy(kit); }},
        {"registers", [&] { benchRegisters(kit, course); }},
        {"prediction", [&] { benchPrediction(kit, course); }},
        {"oclgrind", [&] { benchOclgrind(kit); }}};
    std::vector<std::string> names(parts.size());
    std::ranges::transform(parts, names.begin(), [](const auto& part) { return part.first; });
    for (const std::string& word : words) {
        if (std::ranges::count(names, word) == 0) {
            throw std::invalid_argument(fmt::format("the parts are {}", fmt::join(names, ", ")));
        }
    }
    for (const auto& [name, value] : driverEnvironment(kit, {})) {
        setenv(name.c_str(), value.c_str(), 1);
    }
    const DeviceFacts device = chosenDevice(kit, {});
    fmt::print("{}, {}, driver {}\n", device.name, counted(device.computeUnits, "compute unit"),
               device.driver);
    for (const auto& [name, part] : parts) {
        if (words.empty() || std::ranges::count(words, name) > 0) {
            part();
        }
    }
}

} // namespace
} // namespace gpulab::bench

int main(int argc, char** argv) {
    try {
        gpulab::bench::run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gpulab-bench: %s\n", error.what());
    } catch (...) {
        std::fputs("gpulab-bench: interrupted\n", stderr);
    }
    return 1;
}
