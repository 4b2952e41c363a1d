// Shares out the entries instead of the rows.
#include "args.h"

constexpr int blockSize = 128;
constexpr int lanes = 32;
constexpr unsigned allLanes = 0xffffffff;

// The last row that starts at or before the entry, which is never an empty one.
__device__ int rowOf(const int* rowStart, int rows, int entry) {
    int low = 0;
    for (int high = rows; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (rowStart[middle] <= entry) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

// y += A x, with a thread for each entry. A warp may hold many rows, or a part of one.
__global__ void spmv(const Args args) {
    const int lane = threadIdx.x % lanes;
    const int i = blockIdx.x * blockSize + threadIdx.x;
    const int row = rowOf(args.rowStart, args.rows, i);
    const int before = min(lane, i - args.rowStart[row]); // This row's earlier entries in the warp.

    // A scan that does not reach back past the start of a row.
    float sum = i < args.entries ? args.values[i] * args.x[args.columns[i]] : 0.0f;
    for (int step = 1; step < lanes; step *= 2) {
        const float left = __shfl_up_sync(allLanes, sum, step);
        if (step <= before) {
            sum += left;
        }
    }
    if (i < args.entries && (lane == lanes - 1 || i + 1 == args.rowStart[row + 1])) {
        atomicAdd(&args.y[row], sum);
    }
}

void solve(const Args& args) {
    cudaMemsetAsync(args.y, 0, args.rows * sizeof(float));
    spmv<<<(args.entries + blockSize - 1) / blockSize, blockSize>>>(args);
}
