#include "args.h"

constexpr int digitBits = 4;
constexpr int digits = 1 << digitBits;
constexpr int blockSize = 64;
constexpr int perThread = 8;
constexpr int tileSize = blockSize * perThread;
constexpr int lanes = 32;
constexpr int warps = blockSize / lanes;
constexpr unsigned allLanes = 0xffffffff;

__device__ unsigned digitOf(unsigned key, int shift) {
    return (key >> shift) & (digits - 1);
}

// Sets counts[digit * blocks + block] to the number of keys with that digit in the block's tile.
__global__ void countDigits(const unsigned* keys, unsigned* counts, int n, int shift) {
    __shared__ unsigned bins[digits];
    const int me = threadIdx.x;
    const int first = blockIdx.x * tileSize;
    if (me < digits) {
        bins[me] = 0;
    }
    __syncthreads();
    for (int i = first + me; i < min(n, first + tileSize); i += blockSize) {
        atomicAdd(&bins[digitOf(keys[i], shift)], 1);
    }
    __syncthreads();
    if (me < digits) {
        counts[me * gridDim.x + blockIdx.x] = bins[me];
    }
}

// Counts the digits that a warp's lanes hold in `seen`, and returns how many of the same digit came
// before this lane's, in earlier calls or in lower lanes. All the lanes must call it.
__device__ unsigned rankInWarp(unsigned digit, unsigned* seen) {
    const unsigned lowerLanes = (1u << (threadIdx.x % lanes)) - 1;
    const unsigned peers = __match_any_sync(allLanes, digit);
    const unsigned rank = seen[digit] + __popc(peers & lowerLanes);
    __syncwarp(); // All have read their counts.
    if ((peers & lowerLanes) == 0) {
        seen[digit] += __popc(peers);
    }
    __syncwarp(); // The counts are up to date.
    return rank;
}

// Moves the tile's pairs to their places. Those with one digit go, in their present order, to
// starts[digit * blocks + block] and the places after it.
__global__ void scatter(const unsigned* keys, const unsigned* values, const unsigned* starts,
                        unsigned* nextKeys, unsigned* nextValues, int n, int shift) {
    static_assert(digits <= lanes, "a lane looks after each digit");
    __shared__ unsigned table[warps][digits];
    __shared__ unsigned offsets[digits]; // From a place in the sorted tile to one in the array.
    __shared__ uint2 sorted[tileSize];
    const int lane = threadIdx.x % lanes;
    const int warp = threadIdx.x / lanes;
    const int first = blockIdx.x * tileSize;

    if (lane < digits) {
        table[warp][lane] = 0;
    }
    __syncwarp();

    // Each warp ranks a run of neighbouring keys, 32 at a time. The last tile is padded with the
    // largest key, and since the sort is stable, the padding stays at its end.
    uint2 pairs[perThread];
    unsigned ranks[perThread];
#pragma unroll
    for (int k = 0; k < perThread; ++k) {
        const int i = first + (warp * perThread + k) * lanes + lane;
        pairs[k] = i < n ? make_uint2(keys[i], values[i]) : make_uint2(~0u, 0);
        ranks[k] = rankInWarp(digitOf(pairs[k].x, shift), table[warp]);
    }
    __syncthreads(); // The runs are counted.

    // Warp 0 scans the table, digit by digit, with a lane for each.
    if (warp == 0) {
        unsigned total = 0;
        for (int w = 0; w < warps && lane < digits; ++w) {
            total += table[w][lane];
        }
        unsigned end = total;
        for (int step = 1; step < digits; step *= 2) {
            const unsigned left = __shfl_up_sync(allLanes, end, step);
            end += lane >= step ? left : 0;
        }
        if (lane < digits) {
            offsets[lane] = starts[lane * gridDim.x + blockIdx.x] - (end - total);
            for (int w = warps - 1; w >= 0; --w) {
                end -= table[w][lane];
                table[w][lane] = end;
            }
        }
    }
    __syncthreads(); // Each entry says where its keys begin in the sorted tile.

#pragma unroll
    for (int k = 0; k < perThread; ++k) {
        sorted[table[warp][digitOf(pairs[k].x, shift)] + ranks[k]] = pairs[k];
    }
    __syncthreads(); // The tile is sorted.

    // Neighbouring threads now mostly have the same digit, and write to neighbouring places.
    for (int i = threadIdx.x; i < min(tileSize, n - first); i += blockSize) {
        const uint2 pair = sorted[i];
        const unsigned place = offsets[digitOf(pair.x, shift)] + i;
        nextKeys[place] = pair.x;
        nextValues[place] = pair.y;
    }
}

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
