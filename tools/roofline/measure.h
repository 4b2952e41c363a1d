// Measures a device's ceilings. This opens OpenCL, so only the probe and the benchmark link it.
#pragma once

#include "roofline/roof.h"

#include <gpulab/launch.h>

#include <filesystem>
#include <functional>

namespace gpulab {

class RoofMeter {
public:
    RoofMeter(Resources& resources, std::filesystem::path kernelFolder);

    Roof measureAll();

    /// FP32 with FMA, over vector widths and numbers of chains.
    Ceiling peak();
    Ceiling mainMemory();

    /// The size of each of the three arrays that mainMemory() streams through.
    std::size_t streamBytes() const;

private:
    struct Shape {
        unsigned width = 1, chains = 8;
    };

    template <typename T>
    double computeRate(const std::string& mode, Shape shape);
    double readRate(const char* kernelName, const Buffer<cl_uint>& data, std::size_t bytes);
    void addOtherComputeCeilings(Roof& roof);
    void addCacheCeilings(Roof& roof);
    Ceiling transfer();
    cl::Kernel memoryKernel(const char* name, unsigned width);
    std::size_t groupFor(const cl::Kernel& kernel) const;
    Buffer<cl_uint> randomBuffer(std::size_t bytes);
    double secondsOf(const std::function<cl::Event()>& launch);
    double secondsPerRound(const std::function<cl::Event(int rounds)>& launch, double span);

    Resources& resources_;
    std::filesystem::path kernelFolder_;
    bool cpu_;
    std::size_t computeUnits_;
    std::size_t readGroup_;
    unsigned readWidth_;
    Shape best_;
    bool clockIsOff_ = false;
    bool unsteady_ = false;
};

} // namespace gpulab
