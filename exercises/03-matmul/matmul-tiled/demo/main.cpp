// Launches the demonstration in demo.cl: gpulab run main.cpp --html demo.html
#include <gpulab/launch.h>

#include <iostream>
#include <vector>

int main() try {
    using namespace gpulab;
    Resources resources;
    std::vector<int> values(128);
    for (int i = 0; i < 128; ++i) {
        values[i] = (37 * i + 11) % 128;
    }
    const Buffer<int> in = resources.allocate<int>(values.size());
    const Buffer<int> out = resources.allocate<int>(128);
    resources.upload(in, values);
    const KernelRef<void(Buffer<const int>, Buffer<int>)> kernel(resources, "demo.cl",
                                                                 "countHigher");
    launchKernel(resources, 2, 64, kernel, in, out).wait();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
