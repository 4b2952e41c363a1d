// Which commands last wrote and read each byte of one buffer.
#pragma once

#include "engine/server/clock.h"
#include "result/intervals.h"

#include <map>
#include <string>
#include <vector>

namespace gpulab::engine {

/// What a finding needs to know of a command.
struct CommandLabel {
    ChainPosition position;
    std::string what;
    std::vector<std::uint64_t> stack;
};

/// Of commands that nothing orders among themselves, the checks remember so many in one place.
constexpr std::size_t concurrentCommandLimit = 64;

/// Commands that nothing orders may both read a byte, or both update it with atomics.
enum class ByteUse : std::uint8_t { Read, Write, Atomic };

class AccessHistory {
public:
    using Label = std::shared_ptr<const CommandLabel>;

    /// Notes an access by `command`, which `clock` includes, to sorted and disjoint intervals.
    /// Returns a command outside `clock` that conflicts with it, or null.
    Label access(const Label& command, const CommandClock& clock, const Intervals& bytes,
                 ByteUse use);

private:
    struct Segment {
        std::uint64_t end = 0;
        Label writer;
        std::vector<std::pair<Label, ByteUse>> sharers; ///< Since the write.
    };
    using Segments = std::map<std::uint64_t, Segment>;

    /// An access in so many pieces that a segment for each would cost more than its kernel did.
    struct Scattered {
        Label command;
        Intervals bytes;
        ByteUse use = ByteUse::Read;
    };

    Label findConflict(const CommandClock& clock, const Intervals& bytes, ByteUse use) const;
    void addSharer(const Label& command, ByteUse use, const CommandClock& clock,
                   std::uint64_t start, std::uint64_t end);

    /// Returns the first segment that starts at `offset` or later, once none lies across it.
    Segments::iterator splitAt(std::uint64_t offset);

    Segments segments_;
    std::vector<Scattered> scattered_; ///< The last few.
};

} // namespace gpulab::engine
