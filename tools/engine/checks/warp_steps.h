// The lanes of a warp run one after another. This puts what they did into the order in which the
// warp would have done it: lanes that part ways take turns, and join again as soon as they can.
#pragma once

#include "engine/runtime/launch.h"
#include "result/trace.h"

#include <unordered_map>

namespace gpulab::engine {

/// A step, with what only the engine needs to know of it.
struct RecordedStep {
    TraceStep step;
    const Site* site = nullptr; ///< Null for a line, and for an end.
    std::uint64_t group = 0;
};

/// One lane's part in an access or in a warp's call, or in 16 bytes of a wider access.
struct LaneEvent {
    StepKind kind = StepKind::Load;
    const Site* site = nullptr;
    const Region* region = nullptr;
    std::uint32_t leg = 0;
    std::uint32_t piece = 0, bytes = 0;
    LaneStep part;
};

/// A step with no lanes yet. It names its array by the number of the region.
RecordedStep stepFor(const LaneEvent& event);

/// The iterations of the loops around `block`, which the work-item is in.
std::vector<std::uint32_t> iterationsOf(const Item& item, const Block& block);

class WarpSteps {
public:
    WarpSteps(const Kernel& kernel, std::span<const Item> lanes);

    /// Adds one lane's turn, and the events of that turn in their order.
    void addTurn(const Item& item, const Turn& turn, std::span<const LaneEvent> events);

    /// Adds a call that the lane has waited at since its last turn.
    void addCall(const LaneEvent& event);

    std::size_t size() const { return visits_.size(); }

    /// All that has been added since the last call. The steps have no warp and no group yet.
    std::vector<RecordedStep> take();

private:
    /// A block that some lanes run in the same pass of every loop.
    struct Visit {
        const Block* block = nullptr;
        std::uint64_t key = 0, lanes = 0, ended = 0;
        std::uint32_t next = none; ///< Where the last lane went on to.
        /// The header and the iteration of each loop, and then the block: the order of a warp.
        std::vector<std::uint32_t> position;
        std::vector<std::pair<std::uint64_t, RecordedStep>> steps; ///< By site, piece and region.
    };

    struct Lane {
        const Block* block = nullptr;
        std::vector<std::uint32_t> iterations;
        std::uint32_t visit = none;
    };

    Visit& enter(std::uint32_t lane, const Block& block, std::uint64_t path);
    void add(Visit& visit, const LaneEvent& event) const;
    void addSteps(Visit& visit, std::vector<RecordedStep>& steps) const;

    const Kernel* kernel_;
    std::vector<Lane> lanes_;
    std::vector<Visit> visits_;
    std::unordered_map<std::uint64_t, std::uint32_t> index_;
};

} // namespace gpulab::engine
