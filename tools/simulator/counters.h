// Groups work-items into warps and counts what the warps do.
//
// The code is unoptimised, so it repeats loads that any real compiler keeps in a register. A
// request is therefore dropped if every lane has touched the same address among its last few since
// a barrier.
#pragma once

#include "simulator/launch.h"

#include <llvm/ADT/DenseSet.h>

#include <span>

namespace gpulab::simulator {

class Counters {
public:
    explicit Counters(GpuModel model) : model_(std::move(model)) {}

    void beginLaunch(const Launch& launch);
    void beginGroup(const Launch& launch);
    void step(const Item& item, const Site& site, std::span<const Access> accesses);
    void asyncAccess(const Site& site, const Access& access);

    /// At a barrier, and with null at the group's end: every request so far is complete.
    void settle(const Launch& launch, const Site* barrier);

    void endLaunch(const Launch& launch);
    Profile finish(const Lines& lines);

private:
    static constexpr std::size_t registers = 32;

    /// Which lane of which request.
    struct Entry {
        std::uint32_t request = 0, lane = 0;
    };

    struct Lane {
        std::uint32_t lane;
        std::uint64_t address;
        std::uint32_t usedBytes; ///< A bit for each byte from `address` on.
        std::optional<Entry> repeats;
    };

    struct Pending {
        const Site* site;
        const llvm::Value* variable;
        bool local, store, atomic;
        std::vector<Lane> lanes;
    };

    struct Recent {
        std::uint64_t address = 0;
        std::uint32_t bytes = 0;
        Entry entry;
    };

    struct State {
        std::array<Recent, registers> recent;
        std::size_t touches = 0;
        Recent lastComponent; ///< The vector that it last stored a component of, in this block.
        std::uint64_t work = 0;
    };

    void addAccess(const Item& item, const Site& site, const Access& access, std::uint64_t key);
    void addPiece(State& state, std::uint64_t key, const Site& site, const Access& access,
                  Lane lane, std::uint32_t bytes);
    Entry addLane(std::uint64_t key, const Site& site, const Access& access, const Lane& lane);
    void count(const Launch& launch, const Pending& request);
    Counts& countsOf(unsigned line);

    GpuModel model_;
    Profile profile_;
    std::vector<Counts> lines_;
    std::vector<State> states_;
    std::vector<Pending> pending_;
    llvm::DenseMap<std::uint64_t, std::uint32_t> pendingByKey_;
    llvm::DenseSet<std::uint64_t> warpBlocks_;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> blockEntries_; ///< By lanes and by warps.
    std::array<std::uint32_t, 2> asyncElements_{};
    std::uint64_t busiest_ = 0;
};

} // namespace gpulab::simulator
