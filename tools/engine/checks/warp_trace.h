// What the lanes of one warp have done since they last met, gathered into the warp's own steps. A
// visit is a block that some lanes run in the same iteration of every loop.
#pragma once

#include "engine/runtime/launch.h"

#include <algorithm>

namespace gpulab::engine {

class WarpTrace {
public:
    struct Visit {
        const Block* block;
        std::uint64_t path;
        std::uint64_t lanes;
        std::uint32_t firstRequest; ///< One follows for each of the block's accesses.
        std::uint32_t next;         ///< The visit that the last lane went on to.
        std::uint32_t rank;         ///< Higher than that of any lane's previous visit.
    };

    struct Request {
        std::uint64_t lanes;
        const Region* region;
    };

    explicit WarpTrace(std::uint32_t width) : width_(width) { clear(); }

    void enter(std::uint32_t lane, const Block& block, std::uint64_t path) {
        // Most lanes do just what the one before them did.
        Cursor& cursor = cursors_[lane];
        std::uint32_t index = visits_[cursor.visit].next;
        const std::uint64_t bit = 1ULL << lane;
        if (const Visit& guess = visits_[index];
            guess.block != &block || guess.path != path || (guess.lanes & bit) != 0) [[unlikely]] {
            index = findOrAdd(bit, block, path);
            visits_[cursor.visit].next = index;
        }
        Visit& visit = visits_[index];
        visit.lanes |= bit;
        visit.rank = std::max(visit.rank, visits_[cursor.visit].rank + 1);
        cursor = {index, visit.firstRequest};
    }

    /// An access by the block that `lane` has last entered.
    void add(std::uint32_t lane, std::uint32_t slot, const Region& region, std::uint64_t address) {
        const std::size_t request = cursors_[lane].firstRequest + slot;
        requests_[request].lanes |= 1ULL << lane;
        requests_[request].region = &region;
        addresses_[request * width_ + lane] = address;
    }

    /// In an order in which the warp could have made them. Only clear() may follow.
    std::span<const Visit> finish();

    const Request& request(std::size_t index) const { return requests_[index]; }
    const std::uint64_t* addresses(std::size_t index) const { return &addresses_[index * width_]; }
    std::size_t size() const { return visits_.size() + requests_.size(); }
    void clear();

private:
    struct Cursor {
        std::uint32_t visit = 0, firstRequest = 0;
    };

    std::uint32_t findOrAdd(std::uint64_t bit, const Block& block, std::uint64_t path);
    std::uint32_t& slotOf(const Block* block, std::uint64_t path);

    std::uint32_t width_;
    std::array<Cursor, 64> cursors_;
    std::vector<Visit> visits_; ///< The first is where all lanes start, and no real one.
    std::vector<Request> requests_;
    std::vector<std::uint64_t> addresses_; ///< For each request, one for each lane.
    std::uint64_t adders_ = 0;             ///< The lanes that have added a visit.
    std::vector<std::uint32_t> index_;     ///< A hash table, made when lanes first part ways.
    std::size_t indexed_ = 1;
};

} // namespace gpulab::engine
