#include "engine/server/access_history.h"

namespace gpulab::engine {
namespace {

constexpr std::size_t scatteredPieces = 4096, scatteredLimit = 16;

bool intersect(const Intervals& a, const Intervals& b) {
    if (a.size() > b.size()) {
        return intersect(b, a);
    }
    return std::ranges::any_of(a, [&](const auto& one) {
        const auto next =
            std::ranges::upper_bound(b, one.first, {}, &Intervals::value_type::second);
        return next != b.end() && next->first < one.second;
    });
}

bool clash(ByteUse one, ByteUse other) {
    return one != other || one == ByteUse::Write;
}

} // namespace

AccessHistory::Label AccessHistory::access(const Label& command, const CommandClock& clock,
                                           const Intervals& bytes, ByteUse use) {
    Label conflict = findConflict(clock, bytes, use);
    if (bytes.size() >= scatteredPieces) {
        std::erase_if(scattered_, [&](const Scattered& old) {
            return (use == ByteUse::Write || use == old.use) &&
                   clock.includes(old.command->position) && old.bytes == bytes;
        });
        if (scattered_.size() == scatteredLimit) {
            scattered_.erase(scattered_.begin());
        }
        scattered_.push_back({command, bytes, use});
        return conflict;
    }
    for (const auto& [start, end] : bytes) {
        if (use == ByteUse::Write) {
            const auto first = splitAt(start);
            const auto next = segments_.erase(first, splitAt(end));
            segments_.emplace_hint(next, start, Segment{end, command});
        } else {
            addSharer(command, use, clock, start, end);
        }
    }
    return conflict;
}

AccessHistory::Label AccessHistory::findConflict(const CommandClock& clock, const Intervals& bytes,
                                                 ByteUse use) const {
    const auto isUnordered = [&](const Label& other) {
        return other && !clock.includes(other->position);
    };
    for (const Scattered& old : scattered_) {
        if (clash(use, old.use) && isUnordered(old.command) && intersect(old.bytes, bytes)) {
            return old.command;
        }
    }
    for (const auto& [start, end] : bytes) {
        auto at = segments_.upper_bound(start);
        if (at != segments_.begin() && std::prev(at)->second.end > start) {
            --at;
        }
        for (; at != segments_.end() && at->first < end; ++at) {
            if (isUnordered(at->second.writer)) {
                return at->second.writer;
            }
            for (const auto& [sharer, itsUse] : at->second.sharers) {
                if (clash(use, itsUse) && isUnordered(sharer)) {
                    return sharer;
                }
            }
        }
    }
    return nullptr;
}

void AccessHistory::addSharer(const Label& command, ByteUse use, const CommandClock& clock,
                              std::uint64_t start, std::uint64_t end) {
    const auto first = splitAt(start);
    const auto last = splitAt(end);
    for (auto at = first; start < end; ++at) {
        if (at == last || at->first > start) {
            at = segments_.emplace_hint(at, start, Segment{at == last ? end : at->first});
        }
        // Whatever conflicts with a like use that this one follows conflicts with this one too.
        auto& sharers = at->second.sharers;
        std::erase_if(sharers, [&](const auto& other) {
            return other.second == use && clock.includes(other.first->position);
        });
        if (sharers.size() == concurrentCommandLimit) {
            sharers.erase(sharers.begin());
        }
        sharers.emplace_back(command, use);
        start = at->second.end;
    }
}

AccessHistory::Segments::iterator AccessHistory::splitAt(std::uint64_t offset) {
    const auto next = segments_.lower_bound(offset);
    if (next == segments_.begin() || std::prev(next)->second.end <= offset) {
        return next;
    }
    Segment& before = std::prev(next)->second;
    const auto added = segments_.emplace_hint(next, offset, before);
    before.end = offset;
    return added;
}

} // namespace gpulab::engine
