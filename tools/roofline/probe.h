// The answer of gpulab-probe, the helper that opens OpenCL so that the judge never has to.
#pragma once

#include "roofline/roof.h"

#include <gpulab/base/device_facts.h>

#include <optional>

namespace gpulab {

struct ProbeAnswer {
    std::vector<std::string> platforms;
    std::vector<DeviceFacts> devices;
    std::optional<Roof> roof;
    std::vector<std::optional<std::string>> macros; ///< For each name, its text if it is defined.
    std::string error;

    void fields(auto& visit) { visit(platforms, devices, roof, macros, error); }
};

} // namespace gpulab
