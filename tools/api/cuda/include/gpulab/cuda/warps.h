// The calls that lanes of a warp make together.
#pragma once

#include <gpulab/cuda/intrinsics.h>

__device__ unsigned __gpulab_lane() GPULAB_BUILTIN(get_sub_group_local_id, v);
__device__ unsigned __gpulab_ballot(int vote);
__device__ unsigned __gpulab_masked_ballot(int vote, unsigned mask);
__device__ void __gpulab_masked_barrier(unsigned mask);
template <typename T>
__device__ T __gpulab_masked_shuffle(T value, unsigned lane, unsigned mask);
template <typename T>
__device__ unsigned __gpulab_masked_match(T value, unsigned mask);

GPULAB_INLINE unsigned __activemask() {
    return __gpulab_ballot(1);
}
GPULAB_INLINE void __syncwarp(unsigned mask = 0xffffffff) {
    __gpulab_masked_barrier(mask);
}

GPULAB_INLINE unsigned __ballot_sync(unsigned mask, int vote) {
    return __gpulab_masked_ballot(vote, mask);
}
GPULAB_INLINE int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
GPULAB_INLINE int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}
GPULAB_INLINE int __uni_sync(unsigned mask, int vote) {
    return __all_sync(mask, vote) | __all_sync(mask, !vote);
}

// A lane whose partner would lie outside its `width` lanes keeps its own value. These multiply
// where they could branch, since a branch would count as lanes that sit idle.
#define GPULAB_SHUFFLES(T)                                                                         \
    GPULAB_INLINE T __shfl_sync(unsigned mask, T value, int lane, int width = 32) {                \
        return __gpulab_masked_shuffle(value, (__gpulab_lane() & -width) | (lane & (width - 1)),   \
                                       mask);                                                      \
    }                                                                                              \
    GPULAB_INLINE T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32) {    \
        const unsigned own = __gpulab_lane(), step = distance & 31;                                \
        return __gpulab_masked_shuffle(value, own - step * ((own & (width - 1)) >= step), mask);   \
    }                                                                                              \
    GPULAB_INLINE T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32) {  \
        const unsigned own = __gpulab_lane(), step = distance & 31;                                \
        return __gpulab_masked_shuffle(value, own + step * (own + step <= (own | (width - 1))),    \
                                       mask);                                                      \
    }                                                                                              \
    GPULAB_INLINE T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32) {            \
        const unsigned own = __gpulab_lane(), flip = bits & 31;                                    \
        return __gpulab_masked_shuffle(value, own ^ flip * ((own ^ flip) <= (own | (width - 1))),  \
                                       mask);                                                      \
    }

#define GPULAB_EXCHANGES(T)                                                                        \
    GPULAB_SHUFFLES(T)                                                                             \
    GPULAB_INLINE unsigned __match_any_sync(unsigned mask, T value) {                              \
        return __gpulab_masked_match(value, mask);                                                 \
    }                                                                                              \
    GPULAB_INLINE unsigned __match_all_sync(unsigned mask, T value, int* areAlike) {               \
        const bool all = __match_any_sync(mask, value) == __ballot_sync(mask, 1);                  \
        *areAlike = all;                                                                           \
        return mask * all;                                                                         \
    }
GPULAB_EXCHANGES(int)
GPULAB_EXCHANGES(unsigned)
GPULAB_EXCHANGES(long)
GPULAB_EXCHANGES(unsigned long)
GPULAB_EXCHANGES(long long)
GPULAB_EXCHANGES(unsigned long long)
GPULAB_EXCHANGES(float)
GPULAB_EXCHANGES(double)
#undef GPULAB_EXCHANGES
#undef GPULAB_SHUFFLES

#define GPULAB_REDUCTION(name, T, combination)                                                     \
    GPULAB_INLINE T __reduce_##name##_sync(unsigned mask, T value) {                               \
        unsigned lanes = __ballot_sync(mask, 1);                                                   \
        T a = __shfl_sync(mask, value, __ffs(lanes) - 1);                                          \
        while ((lanes &= lanes - 1) != 0) {                                                        \
            const T b = __shfl_sync(mask, value, __ffs(lanes) - 1);                                \
            a = combination;                                                                       \
        }                                                                                          \
        return a;                                                                                  \
    }
GPULAB_REDUCTION(add, int, a + b)
GPULAB_REDUCTION(min, int, min(a, b))
GPULAB_REDUCTION(max, int, max(a, b))
GPULAB_REDUCTION(add, unsigned, a + b)
GPULAB_REDUCTION(min, unsigned, min(a, b))
GPULAB_REDUCTION(max, unsigned, max(a, b))
GPULAB_REDUCTION(and, unsigned, (a & b))
GPULAB_REDUCTION(or, unsigned, (a | b))
GPULAB_REDUCTION(xor, unsigned, (a ^ b))
#undef GPULAB_REDUCTION
