#include "engine/server/access_history.h"

namespace gpulab::engine {

AccessHistory::Label AccessHistory::access(const Label& command, const CommandClock& clock,
                                           std::uint64_t start, std::uint64_t end, bool writes) {
    const auto isOrdered = [&](const Label& other) { return clock.includes(other->position); };
    const auto first = splitAt(start);
    const auto last = splitAt(end);
    Label conflict;
    for (auto at = first; at != last && !conflict; ++at) {
        const Segment& segment = at->second;
        if (segment.writer && !isOrdered(segment.writer)) {
            conflict = segment.writer;
        }
        for (const Label& reader : segment.readers) {
            if (writes && !isOrdered(reader)) {
                conflict = reader;
            }
        }
    }
    if (writes) {
        segments_.emplace_hint(segments_.erase(first, last), start, Segment{end, command});
        return conflict;
    }
    for (auto at = first; start < end; ++at) {
        if (at == last || at->first > start) {
            at = segments_.emplace_hint(at, start, Segment{at == last ? end : at->first});
        }
        // Whatever conflicts with a read that this one follows conflicts with this one too.
        std::vector<Label>& readers = at->second.readers;
        std::erase_if(readers, isOrdered);
        if (readers.size() == concurrentCommandLimit) {
            readers.erase(readers.begin());
        }
        readers.push_back(command);
        start = at->second.end;
    }
    return conflict;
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
