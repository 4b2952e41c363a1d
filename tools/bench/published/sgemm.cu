// c = 0.5 a b + 3 c for square matrices whose side is a multiple of 128, in the shapes of
// times.toml.
#include "launcher.h"

__device__ void update(float& element, float sum) {
    element = 0.5f * sum + 3.0f * element;
}

template <bool lanesAlongRow>
__global__ void plain(const float* a, const float* b, float* c, int n) {
    const int lane = threadIdx.x % 32;
    const int warp = threadIdx.x / 32;
    const int row = 32 * blockIdx.x + (lanesAlongRow ? warp : lane);
    const int col = 32 * blockIdx.y + (lanesAlongRow ? lane : warp);
    float sum = 0;
    for (int i = 0; i < n; ++i) {
        sum += a[row * n + i] * b[i * n + col];
    }
    update(c[row * n + col], sum);
}

__global__ void tiled(const float* a, const float* b, float* c, int n) {
    __shared__ float left[32][32], right[32][32];
    const int x = threadIdx.x % 32;
    const int y = threadIdx.x / 32;
    const int row = 32 * blockIdx.x + y;
    const int col = 32 * blockIdx.y + x;
    float sum = 0;
    for (int t = 0; t < n; t += 32) {
        left[y][x] = a[row * n + t + x];
        right[y][x] = b[(t + y) * n + col];
        __syncthreads();
        for (int i = 0; i < 32; ++i) {
            sum += left[y][i] * right[i][x];
        }
        __syncthreads();
    }
    update(c[row * n + col], sum);
}

// A thread makes 8 elements of a column.
__global__ void columns(const float* a, const float* b, float* c, int n) {
    __shared__ float left[64][8], right[8][64];
    const int id = threadIdx.x;
    const int top = 64 * blockIdx.y;
    const int col = 64 * blockIdx.x + id % 64;
    float sums[8] = {};
    for (int t = 0; t < n; t += 8) {
        left[id / 8][id % 8] = a[(top + id / 8) * n + t + id % 8];
        right[id / 64][id % 64] = b[(t + id / 64) * n + col];
        __syncthreads();
        for (int i = 0; i < 8; ++i) {
            for (int r = 0; r < 8; ++r) {
                sums[r] += left[id / 64 * 8 + r][i] * right[i][id % 64];
            }
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) {
        update(c[(top + id / 64 * 8 + r) * n + col], sums[r]);
    }
}

// A thread makes 8x8 elements, from tiles that are loaded a float at a time.
template <int side, bool xPicksRows>
__global__ void patches(const float* a, const float* b, float* c, int n) {
    constexpr int across = side / 8, threads = across * across;
    __shared__ float left[side][8], right[8][side];
    const int id = threadIdx.x % threads;
    const int top = side * (xPicksRows ? blockIdx.x : blockIdx.y);
    const int first = side * (xPicksRows ? blockIdx.y : blockIdx.x);
    const int y = id / across * 8;
    const int x = id % across * 8;
    float sums[8][8] = {};
    for (int t = 0; t < n; t += 8) {
        for (int r = 0; r < side; r += threads / 8) {
            left[r + id / 8][id % 8] = a[(top + r + id / 8) * n + t + id % 8];
        }
        for (int r = 0; r < 8; r += threads / side) {
            right[r + id / side][id % side] = b[(t + r + id / side) * n + first + id % side];
        }
        __syncthreads();
        for (int i = 0; i < 8; ++i) {
            for (int r = 0; r < 8; ++r) {
                for (int j = 0; j < 8; ++j) {
                    sums[r][j] += left[y + r][i] * right[i][x + j];
                }
            }
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) {
        for (int j = 0; j < 8; ++j) {
            update(c[(top + y + r) * n + first + x + j], sums[r][j]);
        }
    }
}

__device__ float4 quadAt(const float* from) {
    return *reinterpret_cast<const float4*>(from);
}

__device__ void updateQuad(float* to, const float* sums) {
    float4 quad = quadAt(to);
    update(quad.x, sums[0]);
    update(quad.y, sums[1]);
    update(quad.z, sums[2]);
    update(quad.w, sums[3]);
    *reinterpret_cast<float4*>(to) = quad;
}

enum class Layout { Plain, Reordered, Padded };

// The tiles of a block that makes 128x128 elements. That of a is transposed.
template <int depth, int threads, Layout layout>
struct Tiles {
    static constexpr int pitch = layout == Layout::Padded ? 133 : 128;
    float left[depth][128];
    float right[depth * pitch];

    __device__ float& ofB(int row, int col) {
        return right[row * pitch + (layout == Layout::Reordered ? col % 8 * 16 + col / 8 : col)];
    }

    __device__ void fill(const float* a, const float* b, int n) {
        const unsigned id = threadIdx.x;
        for (int r = 0; r < 128; r += 4 * threads / depth) {
            const int row = r + id / (depth / 4);
            const int col = id % (depth / 4) * 4;
            const float4 quad = quadAt(a + row * n + col);
            left[col][row] = quad.x;
            left[col + 1][row] = quad.y;
            left[col + 2][row] = quad.z;
            left[col + 3][row] = quad.w;
        }
        for (int r = 0; r < depth; r += threads / 32) {
            const int row = r + id / 32;
            const int col = id % 32 * 4;
            const float4 quad = quadAt(b + row * n + col);
            ofB(row, col) = quad.x;
            ofB(row, col + 1) = quad.y;
            ofB(row, col + 2) = quad.z;
            ofB(row, col + 3) = quad.w;
        }
    }
};

// As `patches`, with 16 bytes in each access of global memory.
template <int depth, Layout layout>
__global__ void quads(const float* a, const float* b, float* c, int n) {
    __shared__ Tiles<depth, 256, layout> tiles;
    const int y = threadIdx.x / 16 * 8;
    const int x = threadIdx.x % 16 * 8;
    float sums[8][8] = {};
    for (int t = 0; t < n; t += depth) {
        tiles.fill(a + 128 * blockIdx.y * n + t, b + t * n + 128 * blockIdx.x, n);
        __syncthreads();
        for (int i = 0; i < depth; ++i) {
            for (int r = 0; r < 8; ++r) {
                for (int j = 0; j < 8; ++j) {
                    sums[r][j] += tiles.left[i][y + r] * tiles.ofB(i, x + j);
                }
            }
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) {
        for (int j = 0; j < 8; j += 4) {
            updateQuad(c + (128 * blockIdx.y + y + r) * n + 128 * blockIdx.x + x + j, &sums[r][j]);
        }
    }
}

// A warp makes 64x64 elements, and a thread four patches of 8x4.
__global__ void __launch_bounds__(128) warps(const float* a, const float* b, float* c, int n) {
    __shared__ Tiles<16, 128, Layout::Plain> tiles;
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    const int y = warp / 2 * 64 + lane / 4 * 8;
    const int x = warp % 2 * 64 + lane % 4 * 4;
    float sums[8][16] = {};
    for (int t = 0; t < n; t += 16) {
        tiles.fill(a + 128 * blockIdx.y * n + t, b + t * n + 128 * blockIdx.x, n);
        __syncthreads();
        for (int i = 0; i < 16; ++i) {
            for (int r = 0; r < 8; ++r) {
                for (int j = 0; j < 16; ++j) {
                    sums[r][j] += tiles.left[i][y + r] * tiles.ofB(i, x + j / 4 * 16 + j % 4);
                }
            }
        }
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) {
        for (int j = 0; j < 16; j += 4) {
            updateQuad(c + (128 * blockIdx.y + y + r) * n + 128 * blockIdx.x + x + 4 * j,
                       &sums[r][j]);
        }
    }
}

int main(int argc, char** argv) {
    const int n = std::atoi(argv[1]);
    float* a = floatsOnDevice(size_t(n) * n);
    float* b = floatsOnDevice(size_t(n) * n);
    float* c = floatsOnDevice(size_t(n) * n);
    const auto with = [=](auto kernel, int side, int threads) {
        return [=] { kernel<<<dim3(n / side, n / side), threads>>>(a, b, c, n); };
    };
    return launchNamed(argc, argv,
                       {{"uncoalesced", with(plain<false>, 32, 1024)},
                        {"coalesced", with(plain<true>, 32, 1024)},
                        {"tiled", with(tiled, 32, 1024)},
                        {"columns", with(columns, 64, 512)},
                        {"patches", with(patches<128, false>, 128, 256)},
                        {"patches-64", with(patches<64, true>, 64, 64)},
                        {"quads", with(quads<8, Layout::Plain>, 128, 256)},
                        {"quads-reordered", with(quads<8, Layout::Reordered>, 128, 256)},
                        {"quads-padded", with(quads<8, Layout::Padded>, 128, 256)},
                        {"quads-deep", with(quads<16, Layout::Plain>, 128, 256)},
                        {"warps", with(warps, 128, 128)}});
}
