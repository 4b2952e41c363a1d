// Reductions over a tile, or over the lanes that run together.
#pragma once

#include <cooperative_groups.h>

#ifdef __CUDA__

namespace cooperative_groups {

#define GPULAB_COMBINATION(name, value)                                                            \
    template <typename T>                                                                          \
    struct name {                                                                                  \
        __device__ T operator()(T a, T b) const { return value; }                                  \
    };
GPULAB_COMBINATION(plus, a + b)
GPULAB_COMBINATION(less, b < a ? b : a)
GPULAB_COMBINATION(greater, a < b ? b : a)
GPULAB_COMBINATION(bit_and, (a & b))
GPULAB_COMBINATION(bit_or, (a | b))
GPULAB_COMBINATION(bit_xor, (a ^ b))
#undef GPULAB_COMBINATION

template <unsigned threads, typename T, typename Combine>
__device__ T reduce(const detail::NarrowTile<threads>& tile, T value, Combine combine) {
    for (unsigned bit = threads / 2; bit > 0; bit /= 2) {
        value = combine(value, tile.shfl_xor(value, bit));
    }
    return value;
}

template <typename T, typename Combine>
__device__ T reduce(const coalesced_group& lanes, T value, Combine combine) {
    T result = lanes.shfl(value, 0);
    for (unsigned rank = 1; rank < lanes.size(); ++rank) {
        result = combine(result, lanes.shfl(value, rank));
    }
    return result;
}

template <unsigned threads, typename T, typename Combine>
__device__ T reduce(const detail::WideTile<threads>& tile, T value, Combine combine) {
    __shared__ __align__(16) char room[32 * sizeof(T)];
    T* const ofWarps =
        reinterpret_cast<T*>(room) + detail::rankInBlock() / threads * (threads / 32);
    value = reduce(detail::NarrowTile<32>(0, 1), value, combine);
    if (__gpulab_lane() == 0) {
        ofWarps[tile.thread_rank() / 32] = value;
    }
    tile.sync();
    value = ofWarps[0];
    for (unsigned warp = 1; warp < threads / 32; ++warp) {
        value = combine(value, ofWarps[warp]);
    }
    tile.sync();
    return value;
}

} // namespace cooperative_groups

#endif
