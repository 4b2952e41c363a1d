// Groups of threads: the grid, the block, its tiles, and the lanes of a warp that run together.
#pragma once

#include <cuda_runtime.h>

#ifdef __CUDA__

__device__ void __gpulab_grid_barrier(unsigned flags);
__device__ int __gpulab_is_cooperative();

namespace cooperative_groups {
namespace detail {

__device__ inline unsigned rankInBlock() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned threadsInBlock() {
    return blockDim.x * blockDim.y * blockDim.z;
}

// The lanes of this thread's tile, which has `threads` of them.
__device__ inline unsigned maskOfTile(unsigned threads) {
    return (0xffffffffU >> (32 - threads)) << (__gpulab_lane() & -threads);
}

// Any value goes from lane to lane, a word at a time.
template <typename T>
__device__ T shuffle(T value, unsigned lane, unsigned mask) {
    if constexpr (std::is_arithmetic_v<T>) {
        return __gpulab_masked_shuffle(value, lane, mask);
    } else {
        using Word = std::conditional_t<alignof(T) % 4 == 0, unsigned, unsigned char>;
        Word* words = reinterpret_cast<Word*>(&value);
        for (unsigned i = 0; i < sizeof(T) / sizeof(Word); ++i) {
            words[i] = __gpulab_masked_shuffle(words[i], lane, mask);
        }
        return value;
    }
}

// For each tile that is wider than a warp, how often one of its warps has come to its barrier.
__device__ inline unsigned* arrivals() {
    __shared__ unsigned counts[16];
    return counts;
}

} // namespace detail

// A whole block, or some lanes of a warp.
class thread_group {
public:
    __device__ void sync() const { mask_ == 0 ? __syncthreads() : __syncwarp(mask_); }
    __device__ unsigned num_threads() const {
        return mask_ == 0 ? detail::threadsInBlock() : __popc(mask_);
    }
    __device__ unsigned size() const { return num_threads(); }
    __device__ unsigned thread_rank() const {
        return mask_ == 0 ? detail::rankInBlock() : __popc(mask_ & ((1U << __gpulab_lane()) - 1));
    }

    __device__ unsigned __lanes() const { return mask_; }

protected:
    __device__ explicit thread_group(unsigned mask) : mask_(mask) {}

    unsigned mask_; // 0 for a block.
};

class thread_block : public thread_group {
public:
    __device__ thread_block() : thread_group(0) {}

    static __device__ void sync() { __syncthreads(); }
    static __device__ unsigned num_threads() { return detail::threadsInBlock(); }
    static __device__ unsigned size() { return num_threads(); }
    static __device__ unsigned thread_rank() { return detail::rankInBlock(); }
    static __device__ dim3 group_index() { return blockIdx; }
    static __device__ dim3 thread_index() { return threadIdx; }
    static __device__ dim3 dim_threads() { return blockDim; }
    static __device__ dim3 group_dim() { return blockDim; }
};

class grid_group {
public:
    using Count = unsigned long long;

    static __device__ bool is_valid() { return __gpulab_is_cooperative() != 0; }
    static __device__ void sync() { __gpulab_grid_barrier(3); }
    static __device__ Count num_blocks() { return (Count)gridDim.x * gridDim.y * gridDim.z; }
    static __device__ Count num_threads() { return num_blocks() * detail::threadsInBlock(); }
    static __device__ Count size() { return num_threads(); }
    static __device__ Count block_rank() {
        return ((Count)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static __device__ Count thread_rank() {
        return block_rank() * detail::threadsInBlock() + detail::rankInBlock();
    }
    static __device__ dim3 block_index() { return blockIdx; }
    static __device__ dim3 dim_blocks() { return gridDim; }
    static __device__ dim3 group_dim() { return gridDim; }
};

namespace detail {

// What lanes of one warp can do together. `Group` says which lane has a rank.
template <typename Group>
class Lanes : public thread_group {
public:
    __device__ void sync() const { __syncwarp(mask_); }
    __device__ unsigned meta_group_rank() const { return place_; }
    __device__ unsigned meta_group_size() const { return places_; }

    template <typename T>
    __device__ T shfl(T value, unsigned rank) const {
        return shuffle(value, self().laneOf(rank), mask_);
    }
    template <typename T>
    __device__ T shfl_up(T value, unsigned distance) const {
        const unsigned own = self().thread_rank();
        return shfl(value, own - distance * (own >= distance));
    }
    template <typename T>
    __device__ T shfl_down(T value, unsigned distance) const {
        const unsigned own = self().thread_rank();
        return shfl(value, own + distance * (own + distance < self().size()));
    }

    __device__ int any(int vote) const { return __any_sync(mask_, vote); }
    __device__ int all(int vote) const { return __all_sync(mask_, vote); }
    __device__ unsigned ballot(int vote) const {
        return self().ranksOf(__ballot_sync(mask_, vote));
    }
    template <typename T>
    __device__ unsigned match_any(T value) const {
        return self().ranksOf(__match_any_sync(mask_, value));
    }
    template <typename T>
    __device__ unsigned match_all(T value, int& areAlike) const {
        return self().ranksOf(__match_all_sync(mask_, value, &areAlike));
    }

protected:
    __device__ Lanes(unsigned mask, unsigned place, unsigned places)
        : thread_group(mask), place_(place), places_(places) {}

private:
    __device__ const Group& self() const { return static_cast<const Group&>(*this); }

    unsigned place_, places_; // Among the parts of its parent.
};

template <unsigned threads>
class NarrowTile : public Lanes<NarrowTile<threads>> {
public:
    __device__ NarrowTile(unsigned place, unsigned places)
        : Lanes<NarrowTile>(maskOfTile(threads), place, places) {}

    static constexpr unsigned num_threads() { return threads; }
    static constexpr unsigned size() { return threads; }
    static __device__ unsigned thread_rank() { return __gpulab_lane() % threads; }

    template <typename T>
    __device__ T shfl_xor(T value, unsigned bits) const {
        return this->shfl(value, thread_rank() ^ bits);
    }

private:
    friend Lanes<NarrowTile>;
    static __device__ unsigned firstLane() { return __gpulab_lane() & -threads; }
    static __device__ unsigned laneOf(unsigned rank) { return firstLane() + rank % threads; }
    static __device__ unsigned ranksOf(unsigned lanes) { return lanes >> firstLane(); }
};

// Its warps meet through a counter in shared memory, which the partition of the block has cleared.
template <unsigned threads>
class WideTile {
public:
    __device__ WideTile(unsigned place, unsigned places) : place_(place), places_(places) {
        __syncthreads();
        if (rankInBlock() < 16) {
            arrivals()[rankInBlock()] = 0;
        }
        __syncthreads();
    }

    static constexpr unsigned num_threads() { return threads; }
    static constexpr unsigned size() { return threads; }
    static __device__ unsigned thread_rank() { return rankInBlock() % threads; }
    __device__ unsigned meta_group_rank() const { return place_; }
    __device__ unsigned meta_group_size() const { return places_; }

    __device__ void sync() const {
        __syncwarp();
        if (__gpulab_lane() == 0) {
            constexpr unsigned warps = threads / 32;
            unsigned* count = &arrivals()[rankInBlock() / threads];
            __threadfence_block();
            const unsigned goal = (atomicAdd_block(count, 1) / warps + 1) * warps;
            while (atomicAdd_block(count, 0) < goal) {
            }
            __threadfence_block();
        }
        __syncwarp();
    }

private:
    unsigned place_, places_;
};

template <unsigned threads>
using Tile = std::conditional_t<(threads <= 32), NarrowTile<threads>, WideTile<threads>>;

} // namespace detail

template <unsigned threads, typename Parent = void>
class thread_block_tile : public detail::Tile<threads> {
    static_assert(threads >= 1 && threads <= 1024 && (threads & (threads - 1)) == 0,
                  "a tile's size must be a power of two");
    using Base = detail::Tile<threads>;

public:
    __device__ thread_block_tile(const Base& tile) : Base(tile) {}
};

class coalesced_group : public detail::Lanes<coalesced_group> {
public:
    __device__ explicit coalesced_group(unsigned mask, unsigned place = 0, unsigned places = 1)
        : Lanes(mask, place, places) {}

private:
    friend Lanes;
    __device__ unsigned laneOf(unsigned rank) const { return __fns(mask_, 0, rank % size() + 1); }
    __device__ unsigned ranksOf(unsigned lanes) const {
        unsigned ranks = 0;
        for (unsigned left = mask_, rank = 0; left != 0; left &= left - 1, ++rank) {
            ranks |= (unsigned)((lanes & left & -left) != 0) << rank;
        }
        return ranks;
    }
};

// NVIDIA's GPUs before the A100 need this for wide tiles.
template <unsigned threads = 1024>
struct block_tile_memory {};

__device__ inline grid_group this_grid() {
    return {};
}
__device__ inline thread_block this_thread_block() {
    return {};
}
template <unsigned threads>
__device__ thread_block this_thread_block(block_tile_memory<threads>&) {
    return {};
}
__device__ inline coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}

template <unsigned threads, typename Parent>
__device__ thread_block_tile<threads> tiled_partition(const Parent& parent) {
    return detail::Tile<threads>(parent.thread_rank() / threads,
                                 (parent.size() + threads - 1) / threads);
}

__device__ inline thread_block_tile<1> this_thread() {
    return detail::Tile<1>(0, 1);
}

__device__ inline coalesced_group tiled_partition(const thread_group& parent, unsigned threads) {
    const unsigned place = parent.thread_rank() / threads;
    const unsigned places = (parent.size() + threads - 1) / threads;
    if (parent.__lanes() == 0) {
        return coalesced_group(detail::maskOfTile(threads), place, places);
    }
    return coalesced_group(__match_any_sync(parent.__lanes(), place), place, places);
}

template <typename Label>
__device__ coalesced_group labeled_partition(const thread_group& parent, Label label) {
    return coalesced_group(__gpulab_masked_match(label, parent.__lanes()));
}

__device__ inline coalesced_group binary_partition(const thread_group& parent, bool side) {
    return coalesced_group(__match_any_sync(parent.__lanes(), (int)side), side, 2);
}

template <typename Group>
__device__ void sync(const Group& group) {
    group.sync();
}

template <typename Group>
__device__ void synchronize(const Group& group) {
    group.sync();
}

template <typename Group>
__device__ auto thread_rank(const Group& group) {
    return group.thread_rank();
}

template <typename Group>
__device__ auto group_size(const Group& group) {
    return group.size();
}

} // namespace cooperative_groups

#endif
