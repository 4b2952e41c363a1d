// Launches the demonstration in demo.cl: gpulab run main.cpp --html demo.html
#include <gpulab/launch.h>

#include <iostream>
#include <vector>

int main() try {
    using namespace gpulab;
    Resources resources;
    std::vector<int> values(256);
    for (int i = 0; i < 256; ++i) {
        values[i] = i;
    }
    const Buffer<int> in = resources.allocate<int>(values.size());
    const Buffer<int> out = resources.allocate<int>(32);
    resources.upload(in, values);
    const KernelRef<void(Buffer<const int>, Buffer<int>)> kernel(resources, "demo.cl", "gather");
    launchKernel(resources, 1, 32, kernel, in, out).wait();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
