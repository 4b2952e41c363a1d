#include "args.h"

constexpr int tile = 16;
constexpr int blockSize = tile * tile;
constexpr int lanes = 32;

// Whether the square around the circle overlaps this block's tile.
__device__ bool mayTouch(float4 circle) {
    const float dx = circle.x - (blockIdx.x + 0.5f) * tile;
    const float dy = circle.y - (blockIdx.y + 0.5f) * tile;
    return fmaxf(fabsf(dx), fabsf(dy)) < circle.z + 0.5f * tile;
}

struct Hits {
    int earlier; // Among the threads before this one.
    int total;
};

// Counts the block's hits. All its threads must call this, with a barrier between two calls.
__device__ Hits countHits(bool hit, int me) {
    __shared__ int hitsOfWarp[blockSize / lanes];
    const unsigned votes = __ballot_sync(0xffffffff, hit);
    if (me % lanes == 0) {
        hitsOfWarp[me / lanes] = __popc(votes);
    }
    __syncthreads(); // Every warp has written its count.

    const unsigned lowerLanes = (1u << (me % lanes)) - 1;
    Hits hits{__popc(votes & lowerLanes), 0};
    for (int warp = 0; warp < blockSize / lanes; ++warp) {
        const int count = hitsOfWarp[warp];
        hits.earlier += warp < me / lanes ? count : 0;
        hits.total += count;
    }
    return hits;
}

// Paints the n circles on white, in order. A block makes one tile of tile x tile pixels.
__global__ void render(const float4* circles, const float4* colors, float* image, int rows,
                       int cols, int n) {
    __shared__ float4 listedCircles[blockSize];
    __shared__ float4 listedColors[blockSize];
    const int me = threadIdx.y * tile + threadIdx.x;
    const int col = blockIdx.x * tile + threadIdx.x;
    const int row = blockIdx.y * tile + threadIdx.y;

    float3 shade = make_float3(1.0f, 1.0f, 1.0f);
    for (int first = 0; first < n; first += blockSize) {
        // Here a thread stands for a circle. The barrier in countHits also shows that all are done
        // with the last batch's list.
        const int mine = first + me;
        const bool hit = mine < n && mayTouch(circles[mine]);
        const Hits hits = countHits(hit, me);
        if (hit) {
            listedCircles[hits.earlier] = circles[mine];
            listedColors[hits.earlier] = colors[mine];
        }
        __syncthreads(); // The list is written.

        // Here it stands for a pixel.
        for (int k = 0; k < hits.total; ++k) {
            const float4 circle = listedCircles[k];
            const float dx = col + 0.5f - circle.x;
            const float dy = row + 0.5f - circle.y;
            if (dx * dx + dy * dy < circle.z * circle.z) {
                const float4 color = listedColors[k];
                shade.x += color.w * (color.x - shade.x);
                shade.y += color.w * (color.y - shade.y);
                shade.z += color.w * (color.z - shade.z);
            }
        }
    }
    if (row < rows && col < cols) {
        reinterpret_cast<float3*>(image)[row * cols + col] = shade;
    }
}

void solve(const Args& args) {
    // A thread for each pixel. x runs along a row.
    const dim3 threads(tile, tile);
    const dim3 blocks((args.cols + tile - 1) / tile, (args.rows + tile - 1) / tile);
    render<<<blocks, threads>>>(reinterpret_cast<const float4*>(args.circles),
                                reinterpret_cast<const float4*>(args.colors), args.image, args.rows,
                                args.cols, args.n);
}
