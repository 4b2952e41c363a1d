// Sums in blocks of 256, and an addition, in the shapes of times.toml. The size is a power of two.
#include "launcher.h"

constexpr int threads = 256;

enum class Tree { ByRemainder, Conflicting, Halving, LastWarpAlone, Unrolled };

template <int each>
__device__ float sumOfOwn(const float* in) {
    float sum = 0;
    for (int i = 0; i < each; ++i) {
        sum += in[(blockIdx.x * each + i) * threads + threadIdx.x];
    }
    return sum;
}

template <Tree tree>
__device__ void addUp(float* parts) {
    const unsigned id = threadIdx.x;
    const unsigned size = tree == Tree::Unrolled ? threads : blockDim.x;
    if (tree == Tree::ByRemainder || tree == Tree::Conflicting) {
        for (unsigned distance = 1; distance < size; distance *= 2) {
            const unsigned own = tree == Tree::ByRemainder ? id : 2 * distance * id;
            if (tree == Tree::ByRemainder ? id % (2 * distance) == 0 : own < size) {
                parts[own] += parts[own + distance];
            }
            __syncthreads();
        }
        return;
    }
    for (unsigned distance = size / 2; distance > (tree == Tree::Halving ? 0 : 32); distance /= 2) {
        if (id < distance) {
            parts[id] += parts[id + distance];
        }
        __syncthreads();
    }
    if (tree != Tree::Halving && id < 32) { // It relies on lock step, as the published kernel does.
        volatile float* shared = parts;
        for (unsigned distance = 32; distance > 0; distance /= 2) {
            shared[id] = shared[id] + shared[id + distance];
        }
    }
}

template <Tree tree, int each, bool endsInAtomic = false>
__global__ void inShared(const float* in, float* sums) {
    __shared__ float parts[threads];
    parts[threadIdx.x] = sumOfOwn<each>(in);
    __syncthreads();
    addUp<tree>(parts);
    if (threadIdx.x == 0 && endsInAtomic) {
        atomicAdd(sums, parts[0]);
    } else if (threadIdx.x == 0) {
        sums[blockIdx.x] = parts[0];
    }
}

__device__ float sumOfWarp(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value += __shfl_down_sync(~0U, value, distance);
    }
    return value;
}

template <int each, bool inQuads = false>
__global__ void byShuffles(const float* in, float* sums) {
    __shared__ float ofWarps[threads / 32];
    float sum = 0;
    if (inQuads) {
        const float4 quad = reinterpret_cast<const float4*>(in)[blockIdx.x * threads + threadIdx.x];
        sum = quad.x + quad.y + quad.z + quad.w;
    } else {
        sum = sumOfOwn<each>(in);
    }
    sum = sumOfWarp(sum);
    if (threadIdx.x % 32 == 0) {
        ofWarps[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = sumOfWarp(threadIdx.x < threads / 32 ? ofWarps[threadIdx.x] : 0.0f);
        if (threadIdx.x == 0) {
            sums[blockIdx.x] = sum;
        }
    }
}

__global__ void addQuads(const float4* a, const float4* b, float4* c) {
    const int i = blockIdx.x * threads + threadIdx.x;
    const float4 left = a[i];
    const float4 right = b[i];
    c[i] = make_float4(left.x + right.x, left.y + right.y, left.z + right.z, left.w + right.w);
}

int main(int argc, char** argv) {
    const int n = std::atoi(argv[1]);
    float* in = floatsOnDevice(n);
    float* other = floatsOnDevice(n);
    float* out = floatsOnDevice(n);
    const auto with = [=](auto kernel, int each) {
        return [=] { kernel<<<n / threads / each, threads>>>(in, out); };
    };
    const auto quadsOf = [](float* data) { return reinterpret_cast<float4*>(data); };
    const auto add = [=] {
        addQuads<<<n / threads / 4, threads>>>(quadsOf(in), quadsOf(other), quadsOf(out));
    };
    return launchNamed(argc, argv,
                       {{"by-remainder", with(inShared<Tree::ByRemainder, 1>, 1)},
                        {"conflicting", with(inShared<Tree::Conflicting, 1>, 1)},
                        {"halving", with(inShared<Tree::Halving, 1>, 1)},
                        {"halving-atomic", with(inShared<Tree::Halving, 1, true>, 1)},
                        {"halving-2", with(inShared<Tree::Halving, 2>, 2)},
                        {"last-warp-2", with(inShared<Tree::LastWarpAlone, 2>, 2)},
                        {"unrolled-2", with(inShared<Tree::Unrolled, 2>, 2)},
                        {"unrolled-128", with(inShared<Tree::Unrolled, 128>, 128)},
                        {"shuffles", with(byShuffles<1>, 1)},
                        {"shuffles-quads", with(byShuffles<4, true>, 4)},
                        {"shuffles-128", with(byShuffles<128>, 128)},
                        {"add-quads", add}});
}
