// What the lanes of one warp have done since they last met, gathered into the warp's own steps. A
// visit is a segment that some lanes enter in the same iteration of every loop.
#pragma once

#include "engine/runtime/launch.h"

#include <algorithm>

namespace gpulab::engine {

class WarpTrace {
public:
    struct Visit {
        Leg all; ///< With the blocks that any lane has run.
        std::uint64_t lanes;
        std::array<std::uint32_t, 2> next; ///< Where lanes have gone on to, by Leg::beginsPass.
        std::uint32_t firstRequest;        ///< One follows for each of the segment's accesses.
        std::uint32_t rank; ///< Higher than that of the visit that any lane came from.
    };

    struct Request {
        std::uint64_t lanes;
        const Region* region;
    };

    explicit WarpTrace(std::uint32_t width) : width_(width) { clear(); }

    /// Adds one lane's turn. Returns its accesses and floating-point operations.
    std::uint64_t add(const Kernel& kernel, std::uint32_t lane, const Turn& turn);

    static std::uint64_t addressOf(const Access& access) {
        return (std::uint64_t{access.region->number} << regionShift) + access.offset;
    }

    std::span<const Visit> visits();

    /// Those that have accesses, in an order in which the warp could have made them.
    std::span<const Visit* const> visitsWithAccesses(const Kernel& kernel);

    const Request& request(std::size_t index) const { return requests_[index]; }
    const std::uint64_t* addresses(std::size_t index) const { return &addresses_[index * width_]; }
    std::size_t size() const { return visits_.size() + requests_.size(); }
    void clear();

private:
    /// An access on a route. Its request is `none` if it is not counted.
    struct Stop {
        const Site* site;
        const Region* region;
        std::uint32_t leg, request;
    };

    /// The last turn that differed from the one before it. Most lanes do just the same.
    struct Route {
        std::uint32_t start = none, end = 0; ///< Visits.
        std::vector<Leg> turn;
        std::vector<std::uint32_t> visits; ///< For each leg of the turn.
        std::vector<Stop> stops;
        std::uint64_t work = 0;
        std::uint64_t followers = 0; ///< Lanes that have taken it, and are not noted in it yet.
    };

    bool takesRoute(std::uint32_t lane, const Turn& turn) const;
    void layRoute(const Kernel& kernel, std::uint32_t lane, const Turn& turn);
    void closeRoute();
    std::uint32_t findOrAdd(const Kernel& kernel, std::uint64_t bit, Leg leg);
    std::uint32_t& slotOf(std::uint64_t key);

    std::uint32_t width_;
    std::array<std::uint32_t, 64> cursors_; ///< Each lane's last visit.
    Route route_;
    std::vector<Visit> visits_; ///< The first is where all lanes start, and no real one.
    std::vector<Request> requests_;
    std::vector<std::uint64_t> addresses_;     ///< For each request, one for each lane.
    std::uint64_t adders_ = 0;                 ///< The lanes that have added a visit.
    std::vector<std::uint32_t> index_;         ///< A hash table, made when lanes first part ways.
    std::size_t indexed_ = 1, lastVisits_ = 0; ///< The next trace will be about as long.
    std::vector<const Visit*> ordered_;
};

} // namespace gpulab::engine
