// Who a thread is, and how it meets the others of its block.
#pragma once

#include <gpulab/cuda/maths.h>
#include <vector_types.h>

// These are variables and not macros, since programs have variables of their own called blockDim.
#define GPULAB_POSITION(name, query)                                                               \
    struct __gpulab_##name {                                                                       \
        __declspec(property(get = getX)) unsigned int x;                                           \
        __declspec(property(get = getY)) unsigned int y;                                           \
        __declspec(property(get = getZ)) unsigned int z;                                           \
        static __device__ unsigned int get(unsigned int) GPULAB_BUILTIN(query, j);                 \
        static __device__ unsigned int getX() { return get(0); }                                   \
        static __device__ unsigned int getY() { return get(1); }                                   \
        static __device__ unsigned int getZ() { return get(2); }                                   \
        __device__ operator uint3() const { return {get(0), get(1), get(2)}; }                     \
        __device__ operator dim3() const { return {get(0), get(1), get(2)}; }                      \
    };                                                                                             \
    static constexpr __device__ __gpulab_##name name{};
GPULAB_POSITION(threadIdx, get_local_id)
GPULAB_POSITION(blockIdx, get_group_id)
GPULAB_POSITION(blockDim, get_local_size)
GPULAB_POSITION(gridDim, get_num_groups)
#undef GPULAB_POSITION

static constexpr int warpSize = 32;

// The 3 asks for both shared and global memory to be ordered.
__device__ void __gpulab_barrier(unsigned flags) GPULAB_BUILTIN(barrier, j);
__device__ int __gpulab_counting_barrier(unsigned flags, int vote);

// Clang has a built-in of this name, which differs between its versions.
#define __syncthreads __gpulab_syncthreads
GPULAB_INLINE void __syncthreads() {
    __gpulab_barrier(3);
}
GPULAB_INLINE int __syncthreads_count(int vote) {
    return __gpulab_counting_barrier(3, vote);
}
GPULAB_INLINE int __syncthreads_or(int vote) {
    return __gpulab_counting_barrier(3, vote) != 0;
}
GPULAB_INLINE int __syncthreads_and(int vote) {
    return __gpulab_counting_barrier(3, !vote) == 0;
}

__device__ void __gpulab_fence(int forAllBlocks);
GPULAB_INLINE void __threadfence_block() {
    __gpulab_fence(0);
}
GPULAB_INLINE void __threadfence() {
    __gpulab_fence(1);
}
GPULAB_INLINE void __threadfence_system() {
    __gpulab_fence(1);
}

GPULAB_INLINE void __trap() {
    __builtin_trap();
}
GPULAB_INLINE void __brkpt() {
    __builtin_trap();
}
GPULAB_INLINE void __nanosleep(unsigned) {}

#ifndef __CUDA_ARCH__
// The last variable that is __managed__ has its page to itself too.
#define GPULAB_TEXT_OF(number) #number
#define GPULAB_TEXT(number) GPULAB_TEXT_OF(number)
__asm__(".pushsection gpulab_managed, \"aw\"\n.subsection 1\n.balign " GPULAB_TEXT(
    GPULAB_PAGE_BYTES) "\n.popsection");
#endif
