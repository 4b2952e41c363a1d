// Copies and transposes of a square matrix whose side is a multiple of 64, in the shapes of
// times.toml. A block of `rows` rows covers a square tile.
#include "launcher.h"

enum class Path { Copy, StoresDownColumn, LoadsDownColumn };

template <Path path, int side, int rows>
__global__ void direct(const float* in, float* out, int n) {
    const int x = side * blockIdx.x + threadIdx.x;
    const int y = side * blockIdx.y + threadIdx.y;
    for (int r = 0; r < side; r += rows) {
        const int along = (y + r) * n + x;
        const int down = x * n + y + r;
        out[path == Path::StoresDownColumn ? down : along] =
            in[path == Path::LoadsDownColumn ? down : along];
    }
}

template <int width>
struct alignas(4 * width) Floats {
    float each[width];
};

// A thread moves `width` floats in each access of global memory.
template <bool transposes, int side, int padding, int rows, int width = 1>
__global__ void throughTile(const float* in, float* out, int n) {
    __shared__ float tile[side][side + padding];
    const int x = width * threadIdx.x;
    const int y = threadIdx.y;
    const int left = side * blockIdx.x;
    const int top = side * blockIdx.y;
    for (int r = 0; r < side; r += rows) {
        const auto part =
            *reinterpret_cast<const Floats<width>*>(in + (top + y + r) * n + left + x);
        for (int i = 0; i < width; ++i) {
            tile[y + r][x + i] = part.each[i];
        }
    }
    __syncthreads();
    for (int r = 0; r < side; r += rows) {
        Floats<width> part;
        for (int i = 0; i < width; ++i) {
            part.each[i] = transposes ? tile[x + i][y + r] : tile[y + r][x + i];
        }
        const int to = transposes ? (left + y + r) * n + top + x : (top + y + r) * n + left + x;
        *reinterpret_cast<Floats<width>*>(out + to) = part;
    }
}

int main(int argc, char** argv) {
    const int n = std::atoi(argv[1]);
    float* in = floatsOnDevice(size_t(n) * n);
    float* out = floatsOnDevice(size_t(n) * n);
    const auto with = [=](auto kernel, int side, dim3 threads) {
        return [=] { kernel<<<dim3(n / side, n / side), threads>>>(in, out, n); };
    };
    return launchNamed(
        argc, argv,
        {{"copy-32x8", with(direct<Path::Copy, 32, 8>, 32, {32, 8})},
         {"copy-through-tile-32x8", with(throughTile<false, 32, 0, 8>, 32, {32, 8})},
         {"strided-stores-32x8", with(direct<Path::StoresDownColumn, 32, 8>, 32, {32, 8})},
         {"strided-stores-32x32", with(direct<Path::StoresDownColumn, 32, 32>, 32, {32, 32})},
         {"strided-stores-16x16", with(direct<Path::StoresDownColumn, 16, 16>, 16, {16, 16})},
         {"strided-loads-32x32", with(direct<Path::LoadsDownColumn, 32, 32>, 32, {32, 32})},
         {"strided-loads-16x16", with(direct<Path::LoadsDownColumn, 16, 16>, 16, {16, 16})},
         {"tile-32x32", with(throughTile<true, 32, 0, 32>, 32, {32, 32})},
         {"tile-32x8", with(throughTile<true, 32, 0, 8>, 32, {32, 8})},
         {"padded-32x32", with(throughTile<true, 32, 1, 32>, 32, {32, 32})},
         {"padded-32x16", with(throughTile<true, 32, 1, 16>, 32, {32, 16})},
         {"padded-32x8", with(throughTile<true, 32, 1, 8>, 32, {32, 8})},
         {"padded-32x4", with(throughTile<true, 32, 1, 4>, 32, {32, 4})},
         {"pairs-16x32", with(throughTile<true, 32, 1, 32, 2>, 32, {16, 32})},
         {"quads-8x32", with(throughTile<true, 32, 1, 32, 4>, 32, {8, 32})},
         {"large-pairs-32x32", with(throughTile<true, 64, 1, 32, 2>, 64, {32, 32})},
         {"large-pairs-32x16", with(throughTile<true, 64, 1, 16, 2>, 64, {32, 16})}});
}
