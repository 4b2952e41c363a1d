// Scans over lanes of one warp.
#pragma once

#include <cooperative_groups/reduce.h>

#ifdef __CUDA__

namespace cooperative_groups {

template <typename Group, typename T, typename Combine = plus<T>>
__device__ T inclusive_scan(const Group& lanes, T value, Combine combine = {}) {
    for (unsigned distance = 1; distance < lanes.size(); distance *= 2) {
        const T earlier = lanes.shfl_up(value, distance);
        if (lanes.thread_rank() >= distance) {
            value = combine(earlier, value);
        }
    }
    return value;
}

template <typename Group, typename T, typename Combine = plus<T>>
__device__ T exclusive_scan(const Group& lanes, T value, Combine combine = {}) {
    const T earlier = lanes.shfl_up(inclusive_scan(lanes, value, combine), 1);
    return lanes.thread_rank() > 0 ? earlier : T{};
}

} // namespace cooperative_groups

#endif
