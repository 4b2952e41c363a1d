// What the parts of the benchmark share.
#pragma once

#include "backends/kit.h"
#include "course/course.h"

#include <gpulab/base/process.h>

#include <functional>

namespace gpulab::bench {

double secondsOf(const std::function<void()>& work);

/// Runs the contestants in turn, `rounds` times, and returns the median of what each reports.
std::vector<double> inTurn(int rounds, const std::vector<std::function<double()>>& contestants);

struct Goal {
    double least, most;
};

/// Prints one line, which says whether the ratio meets its goal.
void printRatio(const std::string& what, double ours, double peer, const char* unit, Goal goal);

void benchMatmul(const Course& course);
void benchCeilings(const Kit& kit);
void benchLaunch(const Kit& kit);
void benchJit();
void benchSolutions(const Kit& kit, const Course& course);
void benchGrading(const Kit& kit, const Course& course);
void benchPacking(const Kit& kit);
void benchLatency(const Kit& kit, const Course& course);
void benchWatch(const Kit& kit, const Course& course);
void benchStages(const Kit& kit, const Course& course);
void benchEngine(const Kit& kit);
void benchCudaEngine(const Kit& kit);
void benchCudaLatency(const Kit& kit, const Course& course);
void benchCheckPage(const Kit& kit, const Course& course);
void benchRunPage(const Kit& kit);
void benchScaling(const Kit& kit);
void benchOclgrind(const Kit& kit);
void benchAccuracy(const Kit& kit);
void benchRegisters(const Kit& kit, const Course& course);
void benchPrediction(const Kit& kit, const Course& course);

/// The peer of benchLatency(), in a process of its own: builds a 16x16 matmul and launches it once.
void compileAndLaunch(const std::string& file);

// On all cores, compiled for this very CPU.
double nativeNbodySeconds(unsigned threads, int n);
double nativeGflops(unsigned threads);
double nativeTriadGBs(unsigned threads, std::size_t arrayBytes);

} // namespace gpulab::bench
