#include "engine/checks/warp_trace.h"

#include <bit>

namespace gpulab::engine {

void WarpTrace::clear() {
    visits_.assign(1, {});
    requests_.clear();
    cursors_ = {};
    adders_ = 0;
    index_.clear();
    indexed_ = 1;
}

std::uint32_t& WarpTrace::slotOf(const Block* block, std::uint64_t path) {
    for (std::size_t at = mixHash(path, block->id);; ++at) {
        std::uint32_t& slot = index_[at & (index_.size() - 1)];
        if (slot == 0 || (visits_[slot].block == block && visits_[slot].path == path)) {
            return slot;
        }
    }
}

std::uint32_t WarpTrace::findOrAdd(std::uint64_t bit, const Block& block, std::uint64_t path) {
    if ((adders_ & ~bit) != 0) { // A lane cannot join a visit of its own.
        if (index_.size() < 2 * visits_.size()) {
            index_.assign(std::bit_ceil(4 * visits_.size()), 0);
            indexed_ = 1;
        }
        for (; indexed_ < visits_.size(); ++indexed_) {
            slotOf(visits_[indexed_].block, visits_[indexed_].path) =
                static_cast<std::uint32_t>(indexed_);
        }
        // A cycle made with goto may be no loop, and then its passes all look alike.
        if (const std::uint32_t found = slotOf(&block, path);
            found != 0 && (visits_[found].lanes & bit) == 0) {
            return found;
        }
    }
    adders_ |= bit;
    visits_.push_back({&block, path, 0, static_cast<std::uint32_t>(requests_.size()), 0, 0});
    requests_.resize(requests_.size() + block.accesses.size());
    if (addresses_.size() < requests_.size() * width_) {
        addresses_.resize(2 * requests_.size() * width_);
    }
    return static_cast<std::uint32_t>(visits_.size() - 1);
}

std::span<const WarpTrace::Visit> WarpTrace::finish() {
    const std::span real = std::span(visits_).subspan(1);
    if (!std::has_single_bit(adders_)) {
        std::ranges::stable_sort(real, {}, &Visit::rank);
    }
    return real;
}

} // namespace gpulab::engine
