// The words that CUDA adds to C++. In a file that is no .cu, they mean nothing.
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// Such a variable has pages of its own in the host, over which the runtime maps the engine's
// memory.
#define __managed__ __attribute__((device, section("gpulab_managed"), aligned(GPULAB_PAGE_BYTES)))
#ifdef __x86_64__
#define GPULAB_PAGE_BYTES 4096
#else
#define GPULAB_PAGE_BYTES 65536
#endif
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __grid_constant__
#define CUDARTAPI
#define CUDART_CB
