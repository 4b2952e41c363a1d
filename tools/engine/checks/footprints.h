// The bytes of each buffer that a launch reads and writes, for finding missing waits.
#pragma once

#include "engine/runtime/observer.h"

#include <map>

namespace gpulab::engine {

/// The bytes of one buffer that a command has touched. The intervals are sorted and disjoint.
struct Footprint {
    Intervals read, stored;
    Intervals updated; ///< By CUDA's atomics. OpenCL's are atomic within one launch only.
    Intervals written; ///< Stored or updated.
};

class Footprints final : public Observer {
public:
    bool watchesAccesses() const override { return true; }
    void beginLaunch() override;
    void addRegion(const Region& region) override;
    void accesses(std::span<const Access> all) override;
    void endLaunch() override;

    /// Those of the last launch.
    std::map<const Buffer*, Footprint> take() { return std::move(result_); }

private:
    struct Bits {
        static constexpr std::uint64_t wordsOfPage = 512;

        ZeroedArray<std::uint64_t> words;
        ZeroedArray<bool> pages; ///< Whether each has a bit set, since a sample touches few.
        std::uint64_t begin = UINT64_MAX, end = 0; ///< The words that have been touched.

        void set(std::uint64_t from, std::uint64_t to);
        Intervals intervals() const;
    };

    void add(const Access& access);

    std::map<const Buffer*, std::array<Bits, 3>> buffers_; ///< Read, stored and updated.
    std::vector<std::array<Bits, 3>*> byRegion_;
    std::map<const Buffer*, Footprint> result_;
    bool sharesAtomics_ = false;
};

} // namespace gpulab::engine
