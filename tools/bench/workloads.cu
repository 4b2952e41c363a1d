// The kernels of workloads.cl, line for line, and a program that launches one of them once.
#include "workloads.h"

#include <string>

namespace workloads = gpulab::workloads;

constexpr int tile = 16;
constexpr int block = workloads::groupSize;

__global__ void matmul(const float* in, float* c, int n) {
    __shared__ float tileA[tile][tile];
    __shared__ float tileB[tile][tile];
    const float* a = in + n * n;
    const float* b = in;
    const int x = threadIdx.x, y = threadIdx.y;
    const int col = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
    float sum = 0.0f;
    for (int t = 0; t < n; t += tile) {
        tileA[y][x] = a[row * n + t + x];
        tileB[y][x] = b[(t + y) * n + col];
        __syncthreads();
        for (int i = 0; i < tile; ++i) {
            sum += tileA[y][i] * tileB[i][x];
        }
        __syncthreads();
    }
    c[row * n + col] = sum;
}

__global__ void sum(const float* in, float* sums, int n) {
    __shared__ float partial[block];
    const int i = blockIdx.x * blockDim.x + threadIdx.x, place = threadIdx.x;
    partial[place] = i < n ? in[i] : 0.0f;
    for (int distance = block / 2; distance > 0; distance /= 2) {
        __syncthreads();
        if (place < distance) {
            partial[place] += partial[place + distance];
        }
    }
    if (place == 0) {
        sums[blockIdx.x] = partial[0];
    }
}

__global__ void histogram(const unsigned char* in, unsigned* counts, int n) {
    __shared__ unsigned bins[block];
    const int place = threadIdx.x;
    bins[place] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + place; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&bins[in[i]], 1);
    }
    __syncthreads();
    atomicAdd(&counts[place], bins[place]);
}

__global__ void branches(const unsigned* in, unsigned* steps, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        unsigned count = 0;
        for (unsigned long x = in[i]; x > 1; ++count) {
            if (x % 2 == 0) {
                x /= 2;
            } else {
                x = 3 * x + 1;
            }
        }
        steps[i] = count;
    }
}

template <typename T>
T* onDevice(const std::vector<T>& values) {
    T* array = nullptr;
    cudaMalloc(&array, values.size() * sizeof(T));
    cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return array;
}

template <typename In, typename Out>
bool givesExpected(void (*kernel)(const In*, Out*, int), const workloads::Workload<In, Out>& work) {
    std::vector<Out> result(work.expected.size());
    Out* out = onDevice(result);
    const dim3 threads(work.group[0], work.group[1]);
    const dim3 blocks(work.workItems[0] / threads.x, work.workItems[1] / threads.y);
    kernel<<<blocks, threads>>>(onDevice(work.input), out, work.size);
    cudaMemcpy(result.data(), out, result.size() * sizeof(Out), cudaMemcpyDeviceToHost);
    return result == work.expected;
}

int main(int argc, char** argv) {
    if (argc != 3) {
        std::fputs("Arguments: matmul|sum|histogram|branches SCALE\n", stderr);
        return 2;
    }
    const std::string name = argv[1];
    const std::size_t scale = std::stoul(argv[2]);
    const bool isRight = name == "matmul" ? givesExpected(matmul, workloads::matmul(scale))
                         : name == "sum"  ? givesExpected(sum, workloads::sum(scale))
                         : name == "histogram"
                             ? givesExpected(histogram, workloads::histogram(scale))
                             : givesExpected(branches, workloads::branches(scale));
    if (!isRight) {
        std::fputs("The result is wrong.\n", stderr);
        std::abort(); // `gpulab run` passes a program whatever its status.
    }
}
