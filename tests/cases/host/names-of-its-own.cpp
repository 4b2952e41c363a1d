// The kit's inner names stay out of sight, and the bindings are in their current dialect.
#include "args.h"

#include <JC/util.h>

#include <type_traits>

using namespace gpulab;

struct Command {};
struct Process {};
const char* const kernelSource = "kernel.cl";
const int lineDirective = 0;
const int readFile = 0;

static_assert(std::is_same_v<cl::Program::Sources::value_type, std::string>);

void solve(Resources& resources, const Args& args) {
    [[maybe_unused]] const std::tuple own{Command(), Process(), kernelSource, lineDirective,
                                          readFile};
    launch(resources, resources.queue(), args.in, args.out, args.n);
}
