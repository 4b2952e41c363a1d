// Counts what the warps do, for each source line.
//
// Unoptimised code repeats loads that any real compiler keeps in a register. In such
// code a request is dropped if every lane has touched the same address in one of the warp's last
// few requests since a barrier.
#pragma once

#include "engine/checks/warp_trace.h"
#include "engine/runtime/observer.h"
#include "gpu/request_cost.h"

#include <map>

namespace gpulab::engine {

/// One load, store or atomic of a warp.
struct WarpRequest {
    const Site& site;
    const Region& region;
    std::uint64_t lanes;            ///< A bit for each that takes part.
    const std::uint64_t* addresses; ///< By lane, as WarpTrace has them.
    std::int32_t offset;            ///< From those.
    std::uint32_t bytes;
    bool store;
    Cost cost;          ///< Not for an atomic.
    std::uint64_t pass; ///< The same for all requests in one pass through the loops.
};

/// Hears of the warps' steps as the counters work them out, a stretch of one warp at a time.
class WarpListener {
public:
    virtual ~WarpListener() = default;
    virtual void beginGroup(const Launch& launch) = 0;
    virtual void endGroup() = 0;
    virtual void runBlock(std::uint32_t warp, const Block& block) = 0;
    virtual void request(std::uint32_t warp, const WarpRequest& request) = 0;
    virtual void barrier() = 0;
};

class Counters final : public Observer {
public:
    explicit Counters(GpuModel model, WarpListener* listener = nullptr)
        : model_(std::move(model)), listener_(listener) {}

    bool findsFaults() const override { return false; }
    bool followsBlocks() const override { return true; }
    bool watchesAccesses() const override;

    void beginLaunch() override;
    void endLaunch() override;
    void beginGroup() override;
    void endGroup() override;
    void suspendGroup() override;
    void resumeGroup() override;
    void endTurn(const Item& item, const Turn& turn) override;
    void endWarpTurn(std::uint32_t warp, bool settled) override;
    void barrier(const Site& site, Fences fences) override;

    /// Only for asynchronous copies.
    void accesses(std::span<const Access> all) override;

    const Profile& profile() const { return profile_; }

private:
    static constexpr std::size_t registers = 32;

    /// A request, or one piece of a request that is too wide for the hardware.
    struct Piece {
        const Site* site;
        const Region* region;
        std::uint64_t lanes;
        const std::uint64_t* addresses;
        std::int32_t offset;
        std::uint32_t bytes;
        std::uint32_t usedBytes; ///< A bit for each byte.
        bool store;

        std::uint64_t addressOf(std::uint32_t lane) const { return addresses[lane] + offset; }
    };

    /// The last request at a site. The next is mostly the same, only further on.
    struct Pattern {
        std::uint64_t lanes = 0;
        std::uint32_t usedBytes = 0;
        bool local = false;
        std::array<std::uint64_t, 64> offsets;
        Cost cost;
    };

    /// The elements of an asynchronous copy, which a GPU shares out among the lanes in order.
    struct Copied {
        const Site* site = nullptr;
        const Region* region = nullptr;
        std::uint32_t count = 0;
        std::array<std::uint64_t, 64> addresses;
    };

    /// What one work-item has done.
    struct Work {
        std::uint64_t loads = 0, stores = 0; ///< Hashes of where they went, or 0 for none.
        std::uint64_t amount = 0;
    };

    void settle(std::uint32_t warp);
    void tellListener(const Piece& piece, Cost cost);
    void addPieces(const Site& site, const Region& region, std::uint64_t lanes,
                   const std::uint64_t* addresses, bool store);
    bool joinsEarlier(const Piece& piece);
    void countPieces();
    void count(const Piece& piece);
    void keepIfWorse(Request& worst, const Piece& piece, Cost cost);
    void noteWaste(WastefulRequests& wasteful, const Piece& piece, Cost cost);
    void countAtomic(const Piece& piece);
    Cost costOf(const Piece& piece);
    static std::vector<LaneAccess> lanesOf(const Piece& piece);
    void settleCopy(bool store);

    GpuModel model_;
    WarpListener* listener_;
    Profile profile_;

    // Of the launch.
    std::vector<Counts> counts_;                                   ///< By line.
    std::vector<WastefulRequests> wastefulGlobal_, wastefulLocal_; ///< Likewise.
    std::vector<std::uint64_t> warpRuns_;                          ///< By block.
    std::vector<std::unique_ptr<Pattern>> patterns_;               ///< By site.
    std::uint64_t busiest_ = 0;

    std::map<std::uint64_t, std::vector<Work>> workOfSuspended_; ///< By group.

    // Of the group.
    std::vector<WarpTrace> traces_;
    std::vector<Work> work_; ///< By work-item.
    std::uint32_t warp_ = 0; ///< The one that is being counted,
    std::uint64_t pass_ = 0; ///< and where it is.
    std::vector<Piece> pieces_;
    std::array<Copied, 2> copied_; ///< Loads, and stores.
};

} // namespace gpulab::engine
