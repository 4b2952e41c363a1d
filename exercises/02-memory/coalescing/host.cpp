#include "args.h"

int placeOf(int i, int field, [[maybe_unused]] int n) {
    // TODO: this is an array of structs. Profile it, then choose a better layout (1 line).
    return i * fieldCount + field;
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
