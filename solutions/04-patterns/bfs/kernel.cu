#include "args.h"

constexpr int blockSize = 256;
constexpr int lanes = 16;      // Neighbouring threads that share a vertex of the frontier.
constexpr int capacity = 2048; // Of a block's queue.
constexpr int unseen = -1;

// Gives `level` to every unseen vertex that an edge from the frontier leads to, and appends it to
// `next`. The edges of vertex v are those from edgeStart[v] up to edgeStart[v + 1].
__global__ void expand(const int* edgeStart, const int* targets, const int* frontier,
                       int frontierSize, int level, int* levels, int* next, int* nextSize) {
    __shared__ int queue[capacity];
    __shared__ int found; // It goes on counting when the queue is full.
    __shared__ int start; // Of this block's places in `next`.
    const int id = threadIdx.x;
    const int slot = (blockIdx.x * blockSize + id) / lanes;
    if (id == 0) {
        found = 0;
    }
    __syncthreads();

    // The vertices differ in degree, so no barrier here.
    if (slot < frontierSize) {
        const int vertex = frontier[slot];
        const int end = edgeStart[vertex + 1];
        for (int edge = edgeStart[vertex] + id % lanes; edge < end; edge += lanes) {
            const int target = targets[edge];
            // Of all that reach a vertex, only the first gets `unseen` back.
            if (atomicCAS(&levels[target], unseen, level) == unseen) {
                const int place = atomicAdd(&found, 1);
                if (place < capacity) {
                    queue[place] = target;
                } else {
                    next[atomicAdd(nextSize, 1)] = target;
                }
            }
        }
    }
    __syncthreads();

    const int queued = min(found, capacity);
    if (id == 0) {
        start = atomicAdd(nextSize, queued);
    }
    __syncthreads();
    for (int i = id; i < queued; i += blockSize) {
        next[start + i] = queue[i];
    }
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
