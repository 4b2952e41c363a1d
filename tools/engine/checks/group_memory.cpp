#include "engine/checks/group_memory.h"

#include <utility>

namespace gpulab::engine {

RequestShape::RequestShape(const WarpRequest& request, std::uint32_t sectorBytes) {
    const int shift = std::countr_zero(sectorBytes);
    std::array<std::array<std::uint64_t, 2>, 128> bytes; // A bit for each, by line.
    std::uint64_t highest = 0;
    const auto add = [&](std::uint64_t first, std::uint64_t end) {
        const std::uint64_t line = first / cacheLineBytes;
        std::uint32_t at = lineCount;
        while (line <= highest && at > 0 && lines[at - 1].line != line) { // Most lanes ascend.
            --at;
        }
        if (line > highest || at == 0) {
            lines[lineCount] = {line, 0};
            bytes[lineCount] = {};
            at = ++lineCount;
            highest = std::max(highest, line);
        }
        const std::uint64_t from = first % cacheLineBytes;
        const std::uint64_t to = from + (end - first);
        lines[at - 1].sectors |= 1U << (from >> shift) | 1U << ((to - 1) >> shift);
        for (std::uint64_t byte = from; request.store && byte < to; ++byte) {
            bytes[at - 1][byte / 64] |= 1ULL << byte % 64;
        }
    };
    forEachBit(request.lanes, [&](std::uint32_t lane) {
        const std::uint64_t first = request.addresses[lane] + request.offset;
        const std::uint64_t end = first + request.bytes;
        const std::uint64_t nextLine = (first | (cacheLineBytes - 1)) + 1;
        add(first, std::min(end, nextLine));
        if (end > nextLine) {
            add(nextLine, end);
        }
    });
    const std::uint64_t whole = ~0ULL >> (64 - sectorBytes);
    for (std::uint32_t i = 0; i < lineCount; ++i) {
        forEachBit(lines[i].sectors, [&](std::uint32_t sector) {
            const std::uint32_t start = sector << shift;
            ++sectors;
            partialSectors += request.store && (~bytes[i][start / 64] >> start % 64 & whole) != 0;
        });
    }
}

std::size_t GroupMemory::placeOf(std::uint64_t line) const {
    for (std::size_t at = line * 0x9E3779B97F4A7C15 >> 32;; ++at) {
        const std::size_t place = at & (table_.size() - 1);
        if (table_[place].line == line || table_[place].line == 0) {
            return place;
        }
    }
}

GroupMemory::Entry& GroupMemory::entryFor(std::uint64_t line) {
    if (2 * used_ >= table_.size()) {
        for (const Entry& entry : std::exchange(table_, std::vector<Entry>(4 * table_.size()))) {
            table_[placeOf(entry.line)] = entry;
        }
    }
    Entry& entry = table_[placeOf(line)];
    used_ += std::exchange(entry.line, line) == 0 ? 1 : 0;
    return entry;
}

std::uint32_t GroupMemory::load(const RequestShape& shape, std::uint64_t time) {
    std::uint32_t fresh = 0;
    for (const auto& [line, sectors] : std::span(shape.lines.data(), shape.lineCount)) {
        Entry& entry = entryFor(line);
        // The engine runs one warp after another. A use within the times of an earlier warp's uses
        // is taken to come together with one of those.
        const auto now = static_cast<std::uint32_t>(time);
        if (entry.loaded == 0) {
            entry.firstLoad = entry.lastLoad = now;
        }
        const std::uint32_t nearest = std::clamp(now, entry.firstLoad, entry.lastLoad);
        const std::uint32_t after = std::max(now, nearest) - std::min(now, nearest);
        if (entry.loaded == 0) {
            reuse_.addFirstUseOfLine();
        } else {
            reuse_.addReuseOfLine(after);
        }
        forEachBit(sectors & entry.loaded, [&](std::uint32_t) { reuse_.addReuseOfSector(after); });
        fresh += static_cast<std::uint32_t>(std::popcount(sectors & ~std::uint32_t{entry.loaded}));
        entry.loaded |= static_cast<std::uint16_t>(sectors);
        entry.firstLoad = std::min(entry.firstLoad, now);
        entry.lastLoad = std::max(entry.lastLoad, now);
    }
    return fresh;
}

void GroupMemory::store(const RequestShape& shape) {
    for (const auto& [line, sectors] : std::span(shape.lines.data(), shape.lineCount)) {
        entryFor(line).stored |= static_cast<std::uint16_t>(sectors);
    }
}

std::map<GroupMemory::Use, double> GroupMemory::bytesBeyond(const GroupMemory* other) const {
    std::vector<std::array<std::uint64_t, 2>> sectors; // By region, of loads and of stores.
    for (const Entry& entry : table_) {
        if (entry.line != 0) {
            const Entry theirs =
                other != nullptr ? other->table_[other->placeOf(entry.line)] : Entry();
            const std::size_t region = entry.line * cacheLineBytes >> regionShift;
            sectors.resize(std::max(sectors.size(), region + 1));
            sectors[region][0] += std::popcount(unsigned{entry.loaded} & ~unsigned{theirs.loaded});
            sectors[region][1] += std::popcount(unsigned{entry.stored} & ~unsigned{theirs.stored});
        }
    }
    std::map<Use, double> bytes;
    for (std::uint32_t region = 0; region < sectors.size(); ++region) {
        for (const bool stores : {false, true}) {
            if (const std::uint64_t count = sectors[region][stores ? 1 : 0]; count > 0) {
                bytes[{region, stores}] = static_cast<double>(count * sectorBytes_);
            }
        }
    }
    return bytes;
}

} // namespace gpulab::engine
