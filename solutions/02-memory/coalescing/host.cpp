#include "args.h"

int placeOf(int i, int field, int n) {
    // A struct of arrays: each field has a run of n floats to itself.
    return field * n + i;
}

void launch(gpulab::Resources& resources, const gpulab::Buffer<const float>& particles,
            const gpulab::Buffer<float>& energy, int n) {
    cl::Kernel kernel = resources.kernel("kernel.cl", "kineticEnergy");
    kernel.setArg(0, particles);
    kernel.setArg(1, energy);
    kernel.setArg(2, n);

    const int groupSize = 256;
    const cl::NDRange global(jc::closestMultiple(n, groupSize));
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, global, cl::NDRange(groupSize));
}
