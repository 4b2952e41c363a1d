#include "args.h"

constexpr int blockSize = 32;
constexpr int tileCols = 256;

int residentGroups(int groupSize, int registers, int localBytes) {
    // TODO: apply the four limits of the lab sheet (about 8 lines).
    return 0;
}

// Each thread follows one tank through time. Its block's rows pass through shared memory, so that
// the global accesses are coalesced.
// TODO: take rows of any length, with far less shared memory (change or add about 12 lines).
__global__ void fillTanks(const int* flow, int* level, int rows, int cols) {
    __shared__ int tile[blockSize][tileCols + 1];
    const int me = threadIdx.x;
    const int top = blockIdx.x * blockSize;
    const int height = min(blockSize, rows - top);
    const int width = min(tileCols, cols);

    for (int y = 0; y < height; ++y) {
        for (int x = me; x < width; x += blockSize) {
            tile[y][x] = flow[(top + y) * cols + x];
        }
    }
    __syncthreads(); // The tile holds flows.

    int water = 0;
    if (me < height) {
        for (int x = 0; x < width; ++x) {
            water = max(water + tile[me][x], 0);
            tile[me][x] = water;
        }
    }
    __syncthreads(); // The tile holds levels.

    for (int y = 0; y < height; ++y) {
        for (int x = me; x < width; x += blockSize) {
            level[(top + y) * cols + x] = tile[y][x];
        }
    }
}

void launch(const Args& args) {
    // One thread for each row.
    const int blocks = (args.rows + blockSize - 1) / blockSize;
    fillTanks<<<blocks, blockSize>>>(args.flow, args.level, args.rows, args.cols);
}
