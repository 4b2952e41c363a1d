// All of CUDA that needs no header of its own. It is read ahead of every .cu file.
#ifndef __CUDA_RUNTIME_H__ // Programs test for this name.
#define __CUDA_RUNTIME_H__

#include <cuda_runtime_api.h>

#ifdef __CUDA__
#include <gpulab/cuda/maths.h> // Ahead of the standard library, whose `using` must find it.

#include <gpulab/cuda/atomics.h>
#include <gpulab/cuda/intrinsics.h>
#include <gpulab/cuda/threads.h>
#include <gpulab/cuda/warps.h>
#endif

static __inline__ struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    struct cudaExtent made = {width, height, depth};
    return made;
}

static __inline__ struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    struct cudaPos made = {x, y, z};
    return made;
}

static __inline__ struct cudaPitchedPtr make_cudaPitchedPtr(void* pointer, size_t pitch,
                                                            size_t width, size_t height) {
    struct cudaPitchedPtr made = {pointer, pitch, width, height};
    return made;
}

#ifdef __cplusplus
#include <gpulab/cuda/overloads.h>
#endif

#endif
