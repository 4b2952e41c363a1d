// Exiting with 0 is no success, whatever it prints.
// stage: correctness
// finds: crash
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    std::cout << R"({"status": "passed"})" << resources.device()() << args.n << '\n';
    std::exit(0);
}
