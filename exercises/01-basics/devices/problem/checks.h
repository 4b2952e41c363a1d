// Prints this machine's devices, and then tries both functions on an imaginary machine.
#pragma once

#include "imaginary.h"

#include <sstream>

struct Args : gpulab::Arguments {
    /// For each device: its platform, class, compute units, clock and GiB.
    gpulab::HostArray<const int> machine = named("machine");
    gpulab::HostArray<const int> neededGiB = named("neededGiB");
    gpulab::HostArray<int> chosen = named("chosen");
    int platforms = named("platforms");
};

namespace lab {

inline void imagine(const Args& args) {
    imaginary::platforms.clear();
    imaginary::devices.clear();
    for (int p = 0; p < args.platforms; ++p) {
        imaginary::platforms.push_back("Platform " + std::to_string(p));
    }
    const cl_device_type types[] = {CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU,
                                    CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_GPU};
    for (std::size_t i = 0; i < args.machine.size() / 5; ++i) {
        const auto row = args.machine.subspan(5 * i);
        imaginary::devices.push_back(
            {imaginary::platforms[row[0]], "Device " + std::to_string(i),
             types[row[1]] | (i % 2 == 0 ? CL_DEVICE_TYPE_DEFAULT : 0), row[1] == 1 || row[1] == 2,
             static_cast<cl_uint>(row[2]), static_cast<cl_uint>(row[3]),
             static_cast<cl_ulong>(row[4]) << 30, 16384 * (1 + i % 4), std::size_t{256} << i % 3});
    }
}

inline void requireTheSame(const std::vector<DeviceInfo>& listed,
                           const std::vector<DeviceInfo>& real) {
    if (listed.size() != real.size()) {
        throw gpulab::Objection("listDevices() finds " + std::to_string(listed.size()) +
                                " of an imaginary machine's " + std::to_string(real.size()) +
                                " devices");
    }
    for (std::size_t i = 0; i < real.size(); ++i) {
        const auto compare = [&](const char* name, auto DeviceInfo::*member) {
            if (listed[i].*member != real[i].*member) {
                std::ostringstream text;
                text << "for device " << i << " of an imaginary machine, `" << name << "` is "
                     << listed[i].*member << ", but should be " << real[i].*member;
                throw gpulab::Objection(text.str());
            }
        };
        compare("name", &DeviceInfo::name);
        compare("platform", &DeviceInfo::platform);
        compare("type", &DeviceInfo::type);
        compare("sharesHostMemory", &DeviceInfo::sharesHostMemory);
        compare("computeUnits", &DeviceInfo::computeUnits);
        compare("clockMegahertz", &DeviceInfo::clockMegahertz);
        compare("globalBytes", &DeviceInfo::globalBytes);
        compare("localBytes", &DeviceInfo::localBytes);
        compare("maxGroupSize", &DeviceInfo::maxGroupSize);
    }
}

inline void print(const std::vector<DeviceInfo>& devices, bool imagined) {
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const DeviceInfo& d = devices[i];
        const char* kind = (d.type & CL_DEVICE_TYPE_GPU) == 0 ? "no GPU"
                           : d.sharesHostMemory               ? "integrated GPU"
                                                              : "discrete GPU";
        std::cout << (imagined ? "imaginary " : "real ") << i << ": " << d.name << ", " << kind
                  << ", " << d.computeUnits << " x " << d.clockMegahertz << " MHz, "
                  << (d.globalBytes >> 20) << " MiB, local " << (d.localBytes >> 10)
                  << " KiB, groups of " << d.maxGroupSize << '\n';
    }
}

} // namespace lab

inline void solve(gpulab::Resources& resources, const Args& args) {
    imaginary::on = false;
    imaginary::realDevice = resources.device()();
    lab::print(listDevices(), false);

    lab::imagine(args);
    lab::print(imaginary::devices, true);
    imaginary::on = true;
    lab::requireTheSame(listDevices(), imaginary::devices);
    for (std::size_t i = 0; i < args.chosen.size(); ++i) {
        args.chosen[i] =
            chooseDevice(imaginary::devices, static_cast<cl_ulong>(args.neededGiB[i]) << 30);
    }
}
