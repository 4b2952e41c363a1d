// The programs here take a size, and then the names of the kernels to launch.
#pragma once

#include <cstdlib>
#include <functional>
#include <map>
#include <string>

using Launches = std::map<std::string, std::function<void()>>;

/// The data decides no branch and no address, so it is left unset.
inline float* floatsOnDevice(size_t count) {
    float* data = nullptr;
    cudaMalloc(&data, count * sizeof(float));
    return data;
}

/// Each runs twice, since the published times are those of repeated launches.
inline int launchNamed(int argc, char** argv, const Launches& launches) {
    for (int i = 2; i < argc; ++i) {
        launches.at(argv[i])();
        launches.at(argv[i])();
    }
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
