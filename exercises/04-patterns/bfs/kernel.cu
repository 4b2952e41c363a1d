#include "args.h"

constexpr int blockSize = 256;
constexpr int lanes = 16;      // Neighbouring threads that share a vertex of the frontier.
constexpr int capacity = 2048; // Of a block's queue.
constexpr int unseen = -1;

// Gives `level` to every unseen vertex that an edge from the frontier leads to, and appends it to
// `next`. The edges of vertex v are those from edgeStart[v] up to edgeStart[v + 1].
__global__ void expand(const int* edgeStart, const int* targets, const int* frontier,
                       int frontierSize, int level, int* levels, int* next, int* nextSize) {
    // TODO: claim vertices into the block's queue, then move that to `next` (about 35 lines).
}

void solve(const Args& args) {
    // A whole search would keep one array of levels. The judge keeps inputs and outputs apart.
    cudaMemcpyAsync(args.levels, args.oldLevels, args.vertices * sizeof(int),
                    cudaMemcpyDeviceToDevice);
    cudaMemsetAsync(args.nextSize, 0, sizeof(int));

    const int blocks = (args.frontierSize * lanes + blockSize - 1) / blockSize;
    expand<<<blocks, blockSize>>>(args.edgeStart, args.targets, args.frontier, args.frontierSize,
                                  args.level, args.levels, args.next, args.nextSize);
}
