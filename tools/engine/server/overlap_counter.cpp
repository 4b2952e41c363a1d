#include "engine/server/overlap_counter.h"

#include "engine/server/access_history.h"

#include <algorithm>

namespace gpulab::engine {

void OverlapCounter::addTransfer(ChainPosition position, const CommandClock& clock,
                                 std::uint64_t bytes, bool upload) {
    (upload ? counts_.uploadedBytes : counts_.downloadedBytes) += bytes;
    const Transfer transfer{position.number, bytes, upload};
    if (!std::ranges::all_of(lastKernels_, [&](ChainPosition k) { return clock.includes(k); })) {
        countAsFree(transfer);
        return;
    }
    notFree_[position.chain].push_back(transfer);
}

void OverlapCounter::addKernel(ChainPosition position, const CommandClock& clock) {
    std::erase_if(lastKernels_, [&](ChainPosition kernel) { return clock.includes(kernel); });
    if (lastKernels_.size() == concurrentCommandLimit) {
        lastKernels_.erase(lastKernels_.begin());
    }
    lastKernels_.push_back(position);

    for (auto at = notFree_.begin(); at != notFree_.end();) {
        auto& [chain, transfers] = *at;
        while (!transfers.empty() && !clock.includes({chain, transfers.back().number})) {
            countAsFree(transfers.back());
            transfers.pop_back();
        }
        const bool drop = transfers.empty() || notFree_.size() > concurrentCommandLimit;
        at = drop ? notFree_.erase(at) : std::next(at);
    }
}

void OverlapCounter::noteUploaded(std::uint64_t buffer, std::uint64_t start, std::uint64_t end) {
    auto& intervals = uploaded_[buffer];
    auto at = intervals.upper_bound(start);
    if (at != intervals.begin() && std::prev(at)->second >= start) {
        start = (--at)->first;
    }
    for (; at != intervals.end() && at->first <= end; at = intervals.erase(at)) {
        end = std::max(end, at->second);
    }
    intervals.emplace_hint(at, start, end);
}

bool OverlapCounter::wasUploaded(std::uint64_t buffer, std::uint64_t start,
                                 std::uint64_t end) const {
    const auto found = uploaded_.find(buffer);
    if (found == uploaded_.end()) {
        return false;
    }
    const auto next = found->second.lower_bound(end);
    return next != found->second.begin() && std::prev(next)->second > start;
}

void OverlapCounter::forgetCommands() {
    lastKernels_.clear();
    notFree_.clear();
}

void OverlapCounter::countAsFree(const Transfer& transfer) {
    (transfer.upload ? counts_.freeUploadBytes : counts_.freeDownloadBytes) += transfer.bytes;
}

} // namespace gpulab::engine
