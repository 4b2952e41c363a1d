#include "args.h"

constexpr int digitBits = 4;
constexpr int digits = 1 << digitBits;
constexpr int blockSize = 64;
constexpr int perThread = 8;
constexpr int tileSize = blockSize * perThread;

__device__ unsigned digitOf(unsigned key, int shift) {
    return (key >> shift) & (digits - 1);
}

// Sets counts[digit * blocks + block] to the number of keys with that digit in the block's tile.
__global__ void countDigits(const unsigned* keys, unsigned* counts, int n, int shift) {
    // TODO: a histogram of the tile (about 14 lines).
}

// Moves the tile's pairs to their places. Those with one digit go, in their present order, to
// starts[digit * blocks + block] and the places after it.
__global__ void scatter(const unsigned* keys, const unsigned* values, const unsigned* starts,
                        unsigned* nextKeys, unsigned* nextValues, int n, int shift) {
    // TODO: find each pair's place, and move it there (about 25 lines).
}

// The rest of this file is complete. Read it first.

// Moves every element up by one, which makes the scan exclusive.
__global__ void shiftUp(const unsigned* in, unsigned* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = i > 0 ? in[i - 1] : 0;
    }
}

__global__ void scanStep(const unsigned* in, unsigned* out, int n, int step) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        out[i] = in[i] + (i >= step ? in[i - step] : 0);
    }
}

// Launches the exclusive scan of `data`. It overwrites both arrays, and returns the one that will
// hold the result. This is Hillis and Steele's scan, with one launch for each step: its n log n
// work is good enough for a table much smaller than the keys.
static const unsigned* scan(unsigned* data, unsigned* spare, int n) {
    const int blocks = (n + blockSize - 1) / blockSize;
    shiftUp<<<blocks, blockSize>>>(data, spare, n);
    unsigned* sums = spare;
    for (int step = 1; step < n; step *= 2) {
        unsigned* next = sums == spare ? data : spare;
        scanStep<<<blocks, blockSize>>>(sums, next, n, step);
        sums = next;
    }
    return sums;
}

// Device memory that is freed, in the default stream's order, when it goes out of scope.
struct Scratch {
    explicit Scratch(int count) { cudaMallocAsync(&data, count * sizeof(unsigned), 0); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { cudaFreeAsync(data, 0); }

    unsigned* data = nullptr;
};

void solve(const Args& args) {
    const int n = args.n;
    const int blocks = (n + tileSize - 1) / tileSize;
    const Scratch counts(digits * blocks);
    const Scratch spareCounts(digits * blocks);
    const Scratch spareKeys(n);
    const Scratch spareValues(n);

    const unsigned* keys = args.keys;
    const unsigned* values = args.values;
    const int passes = (32 + digitBits - 1) / digitBits;
    for (int pass = 0; pass < passes; ++pass) {
        // The passes write to the spare arrays and the outputs in turn, ending with the outputs.
        const bool toOutputs = (passes - pass) % 2 == 1;
        unsigned* nextKeys = toOutputs ? args.sortedKeys : spareKeys.data;
        unsigned* nextValues = toOutputs ? args.sortedValues : spareValues.data;
        const int shift = pass * digitBits;

        countDigits<<<blocks, blockSize>>>(keys, counts.data, n, shift);
        const unsigned* starts = scan(counts.data, spareCounts.data, digits * blocks);
        scatter<<<blocks, blockSize>>>(keys, values, starts, nextKeys, nextValues, n, shift);
        keys = nextKeys;
        values = nextValues;
    }
}
