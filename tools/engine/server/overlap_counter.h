// Counts the bytes of transfers that could move while a kernel runs. A kernel counts only if it
// works on data that was uploaded.
#pragma once

#include "engine/server/clock.h"
#include "result/profile.h"

#include <map>
#include <vector>

namespace gpulab::engine {

class OverlapCounter {
public:
    explicit OverlapCounter(HostCounts& counts) : counts_(counts) {}

    /// Each command comes with the clock of all that it waits for.
    void addTransfer(ChainPosition position, const CommandClock& clock, std::uint64_t bytes,
                     bool upload);
    void addKernel(ChainPosition position, const CommandClock& clock);

    void noteUploaded(std::uint64_t buffer, std::uint64_t start, std::uint64_t end);
    bool wasUploaded(std::uint64_t buffer, std::uint64_t start, std::uint64_t end) const;

    void forgetBuffer(std::uint64_t buffer) { uploaded_.erase(buffer); }

    /// For when all later commands follow all earlier ones.
    void forgetCommands();

private:
    struct Transfer {
        std::uint64_t number = 0, bytes = 0;
        bool upload = false;
    };

    void countAsFree(const Transfer& transfer);

    HostCounts& counts_;
    std::vector<ChainPosition> lastKernels_;                 ///< No other kernel follows these.
    std::map<std::uint64_t, std::vector<Transfer>> notFree_; ///< So far, by chain.
    /// For each buffer, the ends of disjoint intervals by their starts.
    std::map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>> uploaded_;
};

} // namespace gpulab::engine
