#include "args.h"

#include <climits>

constexpr int lanes = 32;
constexpr int blockSize = 128;
constexpr int warps = blockSize / lanes;

// Each warp finds the largest score of a row, and the first column that holds it.
__global__ void findWinners(const int* scores, int* best, int* winner, int rows, int cols) {
    // TODO: find each lane's candidate, then the warp's with shuffles (about 25 lines).
}

void solve(const Args& args) {
    // One warp for each row.
    const int blocks = (args.rows + warps - 1) / warps;
    findWinners<<<blocks, blockSize>>>(args.scores, args.best, args.winner, args.rows, args.cols);
}
