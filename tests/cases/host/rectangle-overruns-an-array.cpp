// The last row lies in the guard zone, which is no part of the array.
// stage: correctness
// says: bytes at offset 4 of a buffer
#include "args.h"

void solve(gpulab::Resources& resources, const Args& args) {
    const cl::array<cl::size_type, 3> column{sizeof(float), args.in.size(), 1};
    resources.queue().enqueueCopyBufferRect( // expect: api-misuse
        args.in, args.out, {0, 0, 0}, {0, 1, 0}, column, 0, 0, 0, 0);
}
