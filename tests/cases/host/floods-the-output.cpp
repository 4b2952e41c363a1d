// It prints for ever.
// stage: correctness
// finds: resource-limit
// says: 1 MiB
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    while (resources.device()() != nullptr) {
        std::cout << std::string(1000, 'x') << args.n << '\n';
    }
}
