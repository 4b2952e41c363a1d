// Where the kit's own files and its cache are.
#pragma once

#include <gpulab/base/files.h>

namespace gpulab {

struct Kit {
    fs::path root; ///< Holds bin/, include/, lib/, libexec/ and share/.
    fs::path cache;

    /// The kit of the running program, with the cache that GPULAB_CACHE names.
    static Kit locate();

    fs::path data(const char* name) const { return root / "share/gpulab" / name; }
    fs::path library(const std::string& name) const { return root / "lib/gpulab" / name; }
    fs::path helper(const char* name) const { return root / "libexec/gpulab" / name; }
    fs::path engine() const { return helper("gpulab-engine"); }
    fs::path engineDriver() const { return library("libgpulab_opencl.so"); }
    fs::path cudaRuntime() const { return library("libgpulab_cuda.so"); }
    fs::path cudaHeaders() const { return root / "include/gpulab-cuda"; }
    fs::path roofs() const { return cache / "roofs"; }
    fs::path kernelCache() const;

    /// The kit's own source and its course: in the checkout, or among the installed files.
    /// @throws MachineError if they are gone.
    fs::path source() const;
    fs::path shippedCourse() const;
};

} // namespace gpulab
