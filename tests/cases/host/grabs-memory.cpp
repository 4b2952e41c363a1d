// It takes twice the fixture's limit, and holds on to it.
// stage: correctness
// finds: resource-limit
// says: 1 GiB
#include "args.h"

#include <thread>

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::CommandQueue& queue = resources.queue();
    const std::vector<char> hoard(2ULL << 30, 1);
    std::this_thread::sleep_for(std::chrono::seconds(10));
    launch(resources, queue, args.in, args.out, args.n * hoard.back());
}
