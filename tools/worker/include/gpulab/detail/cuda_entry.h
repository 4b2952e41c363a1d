// The compiler is told to include this ahead of kernel.cu, so that the student's file holds no
// harness.
#pragma once

#include <args.h>

void solve(const Args& args);

extern "C" void gpulabSolve() {
    const Args args;
    solve(args);
}

// It is compiled here because the struct differs between CUDA's versions. `name` has 256 bytes.
extern "C" void gpulabDeviceName(char* name) {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, 0);
    std::snprintf(name, sizeof properties.name, "%s", properties.name);
}
