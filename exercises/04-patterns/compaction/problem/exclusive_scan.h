// A scan for the tiles' counts, which args.h includes. It is one group, so it takes any length but
// suits only a short array. Each warp adds up a part, and then scans it.
#pragma once

#ifdef __CUDACC__
namespace lab {

constexpr int scanWarps = 8;

/// Returns the sum of `value` over this lane and the lower ones.
__device__ inline int sumThroughLane(int value) {
    for (unsigned step = 1; step < 32; step *= 2) {
        const int lower = __shfl_up_sync(0xffffffff, value, step);
        value += threadIdx.x >= step ? lower : 0;
    }
    return value;
}

static __global__ void scanInOneBlock(const int* in, int* out, int n) {
    __shared__ int partSums[scanWarps];
    const int partLength = 32 * ((n - 1) / (32 * scanWarps) + 1);
    const int begin = threadIdx.y * partLength;
    const int end = min(begin + partLength, n);

    int sum = 0;
    for (int i = begin + threadIdx.x; i < end; i += 32) {
        sum += in[i];
    }
    sum = sumThroughLane(sum);
    if (threadIdx.x == 31) {
        partSums[threadIdx.y] = sum;
    }
    __syncthreads();

    int carry = sumThroughLane(threadIdx.x < threadIdx.y ? partSums[threadIdx.x] : 0);
    for (int at = begin; at < end; at += 32) {
        const int i = at + threadIdx.x;
        const int value = i < end ? in[i] : 0;
        carry = __shfl_sync(0xffffffff, carry, 31) + sumThroughLane(value);
        if (i < end) {
            out[i] = carry - value;
        }
    }
}

} // namespace lab

/// Launches a kernel that sets out[i] to in[0] + ... + in[i - 1], for each i below n.
inline void exclusiveScan(const int* in, int* out, int n) {
    lab::scanInOneBlock<<<1, dim3(32, lab::scanWarps)>>>(in, out, n);
}
#else
/// Enqueues a kernel that sets out[i] to in[0] + ... + in[i - 1], for each i below n.
inline void exclusiveScan(gpulab::Resources& resources, const cl::Buffer& in, const cl::Buffer& out,
                          int n) {
    cl::Kernel kernel = resources.kernel("problem/exclusive_scan.cl", "scanInOneGroup");
    kernel.setArg(0, in);
    kernel.setArg(1, out);
    kernel.setArg(2, n);
    const cl::NDRange oneGroup(256); // SCAN_GROUP_SIZE in exclusive_scan.cl.
    resources.queue().enqueueNDRangeKernel(kernel, cl::NullRange, oneGroup, oneGroup);
}
#endif
