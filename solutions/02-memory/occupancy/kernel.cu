#include "args.h"

constexpr int blockSize = 128;
constexpr int tileCols = 8; // One sector of each row.

// How many units it takes to hold an amount.
static int unitsFor(int amount, int unit) {
    return (amount + unit - 1) / unit;
}

int residentGroups(int groupSize, int registers, int localBytes) {
    const int warps = unitsFor(groupSize, 32);
    const int warpsInFile = 16384 / (256 * unitsFor(32 * registers, 256));
    int groups = min(min(16, 32 / warps), 4 * warpsInFile / warps);
    if (localBytes > 0) {
        groups = min(groups, 65536 / (256 * unitsFor(localBytes, 256)));
    }
    return groups;
}

// Each thread follows one tank through time. Its block's rows pass through shared memory, so that
// the global accesses are coalesced.
__global__ void fillTanks(const int* flow, int* level, int rows, int cols) {
    __shared__ int tile[blockSize][tileCols + 1];
    const int me = threadIdx.x;
    const int top = blockIdx.x * blockSize;
    const int height = min(blockSize, rows - top);

    int water = 0; // All that one tile hands on to the next.
    for (int left = 0; left < cols; left += tileCols) {
        const int width = min(tileCols, cols - left);

        // The tile is narrower than a warp, so a warp takes several of its rows at once.
        for (int i = me; i < blockSize * tileCols; i += blockSize) {
            const int y = i / tileCols;
            const int x = i % tileCols;
            if (y < height && x < width) {
                tile[y][x] = flow[(top + y) * cols + left + x];
            }
        }
        __syncthreads(); // The tile holds flows.

        if (me < height) {
            for (int x = 0; x < width; ++x) {
                water = max(water + tile[me][x], 0);
                tile[me][x] = water;
            }
        }
        __syncthreads(); // The tile holds levels.

        // A thread reads the very words that it overwrites next, so no barrier need follow.
        for (int i = me; i < blockSize * tileCols; i += blockSize) {
            const int y = i / tileCols;
            const int x = i % tileCols;
            if (y < height && x < width) {
                level[(top + y) * cols + left + x] = tile[y][x];
            }
        }
    }
}

void launch(const Args& args) {
    // One thread for each row.
    const int blocks = (args.rows + blockSize - 1) / blockSize;
    fillTanks<<<blocks, blockSize>>>(args.flow, args.level, args.rows, args.cols);
}
