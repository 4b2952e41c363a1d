#include "args.h"

#include <climits>

constexpr int lanes = 32;
constexpr int blockSize = 128;
constexpr int warps = blockSize / lanes;
constexpr unsigned allLanes = 0xffffffff;

struct Candidate {
    int score;
    int col;
};

// Ties go by the column, so the order in which candidates meet makes no difference.
__device__ Candidate better(Candidate a, Candidate b) {
    const bool firstWins = a.score > b.score || (a.score == b.score && a.col < b.col);
    return firstWins ? a : b;
}

// Returns the best of the warp's candidates, in every lane. All of them must call it.
__device__ Candidate bestOfLanes(Candidate own) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        const Candidate other{__shfl_xor_sync(allLanes, own.score, distance),
                              __shfl_xor_sync(allLanes, own.col, distance)};
        own = better(own, other);
    }
    return own;
}

// Each warp finds the largest score of a row, and the first column that holds it.
__global__ void findWinners(const int* scores, int* best, int* winner, int rows, int cols) {
    const int lane = threadIdx.x % lanes;
    const int row = blockIdx.x * warps + threadIdx.x / lanes;
    if (row >= rows) {
        return; // The whole warp leaves, and no other waits for it.
    }

    Candidate own{INT_MIN, cols}; // It loses to any real one.
    for (int col = lane; col < cols; col += lanes) {
        own = better(own, {scores[row * cols + col], col});
    }
    own = bestOfLanes(own);
    if (lane == 0) {
        best[row] = own.score;
        winner[row] = own.col;
    }
}

void solve(const Args& args) {
    // One warp for each row.
    const int blocks = (args.rows + warps - 1) / warps;
    findWinners<<<blocks, blockSize>>>(args.scores, args.best, args.winner, args.rows, args.cols);
}
