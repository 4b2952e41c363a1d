/// @file
/// What an exercise's `args.h` includes. That header derives `Args` from gpulab::Arguments and
/// declares the student's `void solve(gpulab::Resources&, const Args&)`. In a CUDA file it is
/// <gpulab/cuda_exercise.h> instead.
#pragma once

#ifdef __CUDACC__
#include <gpulab/cuda_exercise.h>
#else

#include <gpulab/launch.h>

#include <JC/util.h>
#include <gpulab/arguments.h>

namespace gpulab {

/// An Objection to code that was compiled at run time: `what()` is the compiler's log.
struct CompileObjection : Objection {
    using Objection::Objection;
};

/// While one exists, the work done is the problem's own: it is not timed, and its OpenCL calls are
/// not traced. Wait for such work before the Aside ends.
class Aside {
public:
    Aside();
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside();

private:
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    bool wasRecording_;
};

/// What the events of this case's finished commands say, for a lab that checks a student's timing.
struct DeviceTimes {
    std::vector<double> kernels;   ///< The seconds of each, in the order of the calls.
    std::vector<double> transfers; ///< Likewise, to and from the host.
};

/// Returns them. It waits for nothing.
DeviceTimes deviceTimes();

namespace detail {

using Solve = void (*)(Resources&, const ArgumentSource&);

/// Defined by the library that the program links: it serves the judge, or runs one case for gdb.
int exerciseMain(int argc, char** argv, Solve solve);

} // namespace detail

} // namespace gpulab

#endif
