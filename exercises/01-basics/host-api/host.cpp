#include "args.h"

void saxpy(const cl::Device& device, float a, std::span<const float> x, std::span<const float> y,
           std::span<float> z) {
    // TODO: a context, a queue, the program, three buffers, the uploads, the launch and the
    // download (about 20 lines).
}
