// The engine calls sectorCost() and bankCost() for every request, so they do not allocate.
#include "gpu/request_cost.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace gpulab {
namespace {

constexpr std::uint32_t mostLanes = 64, mostBanks = 64, widestInstruction = 16;

using LaneMask = std::uint64_t;

struct ByteRange {
    std::uint64_t offset;
    std::uint32_t bytes;
};

/// Counts in one sweep. Gives up at an access that starts before the latest unbroken run of bytes,
/// which cannot happen if the accesses are sorted.
template <typename Access>
std::optional<Cost> sweepSectors(std::span<const Access> accesses, std::uint32_t sectorBytes) {
    const int shift = std::countr_zero(sectorBytes);
    std::uint64_t runStart = 0, runEnd = 0, nextSector = 0, sectors = 0, bytes = 0;
    for (const Access& access : accesses) {
        const std::uint64_t end = access.offset + access.bytes;
        if (access.offset < runStart) {
            return std::nullopt;
        }
        if (end <= runEnd || access.bytes == 0) {
            continue;
        }
        if (access.offset > runEnd) {
            runStart = runEnd = access.offset;
            nextSector = std::max(nextSector, access.offset >> shift);
        }
        const std::uint64_t endSector = ((end - 1) >> shift) + 1;
        sectors += endSector - nextSector;
        bytes += end - runEnd;
        nextSector = endSector;
        runEnd = end;
    }
    return Cost{static_cast<std::uint32_t>(sectors),
                static_cast<std::uint32_t>((bytes + sectorBytes - 1) >> shift)};
}

/// One instruction of a local request: each active lane moves `bytes` bytes, from `skip` bytes
/// after its offset.
struct BankInstruction {
    std::array<std::uint64_t, mostLanes> offsets; ///< Set for active lanes only.
    LaneMask active = 0;
    std::uint32_t bytes = 0, skip = 0;
};

bool sharesWithPartner(const BankInstruction& instruction, unsigned distance) {
    for (LaneMask rest = instruction.active; rest != 0; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest), partner = lane ^ distance;
        if ((instruction.active >> partner & 1) != 0 &&
            instruction.offsets[lane] != instruction.offsets[partner]) {
            return false;
        }
    }
    return true;
}

/// Calls `visit` with the active lanes of each phase that has any.
void forEachPhaseOf(const BankInstruction& instruction, bool store, const GpuModel& model,
                    const auto& visit) {
    const auto visitActive = [&](LaneMask phase) {
        if ((phase & instruction.active) != 0) {
            visit(instruction, phase & instruction.active);
        }
    };
    const std::uint32_t width = std::max(instruction.bytes, model.bankBytes);
    std::uint32_t lanes = std::max(1U, model.banks * model.bankBytes >> std::countr_zero(width));
    if (!store && width > model.bankBytes) {
        const bool onAmd = model.name == "amd";
        if (onAmd && width == widestInstruction) {
            for (const int half : {0, 32}) {
                for (const LaneMask phase : {0x00F0000FU, 0x000F00F0U, 0xF0000F00U, 0x0F00F000U}) {
                    visitActive(phase << half);
                }
            }
            return;
        }
        if (!onAmd && (sharesWithPartner(instruction, 1) || sharesWithPartner(instruction, 2))) {
            lanes *= 2;
        }
    }
    const LaneMask first = lanes >= mostLanes ? ~LaneMask{0} : (LaneMask{1} << lanes) - 1;
    for (std::uint32_t start = 0; start < mostLanes; start += lanes) {
        visitActive(first << start);
    }
}

void forEachPhase(std::span<const LaneAccess> lanes, bool store, const GpuModel& model,
                  const auto& visit) {
    BankInstruction instruction;
    std::uint32_t sizes = widestInstruction, longest = 0;
    for (const LaneAccess& lane : lanes) {
        instruction.offsets[lane.lane % mostLanes] = lane.offset;
        sizes |= lane.bytes;
        longest = std::max(longest, lane.bytes);
    }
    instruction.bytes = 1U << std::countr_zero(sizes);
    for (; instruction.skip < longest; instruction.skip += instruction.bytes) {
        LaneMask active = 0;
        for (const LaneAccess& lane : lanes) {
            active |= LaneMask{lane.bytes > instruction.skip} << lane.lane % mostLanes;
        }
        instruction.active = active;
        forEachPhaseOf(instruction, store, model, visit);
    }
}

/// The most distinct words that the lanes of one phase want from one bank.
std::uint32_t passesOf(const BankInstruction& instruction, LaneMask phase, const GpuModel& model) {
    // The words of a bank form a list, in which 0 is the end. A lane that is not aligned touches
    // one word more, so a phase has at most three words for each of 64 lanes.
    constexpr std::size_t capacity = 3 * mostLanes + 1;
    std::array<std::uint64_t, capacity> words;
    std::array<std::uint8_t, capacity> next;
    std::array<std::uint8_t, mostBanks> heads{};
    std::uint8_t count = 0;
    std::uint32_t passes = 0;
    const int shift = std::countr_zero(model.bankBytes);
    const std::uint32_t bankMask = (model.banks - 1) % mostBanks;
    for (; phase != 0; phase &= phase - 1) {
        const std::uint64_t start = instruction.offsets[std::countr_zero(phase)] + instruction.skip;
        const std::uint64_t last = (start + instruction.bytes - 1) >> shift;
        for (std::uint64_t word = start >> shift; word <= last; ++word) {
            std::uint8_t& head = heads[word & bankMask];
            std::uint8_t entry = head;
            std::uint32_t depth = 1;
            for (; entry != 0 && words[entry] != word; entry = next[entry]) {
                ++depth;
            }
            if (entry == 0) {
                words[++count] = word;
                next[count] = head;
                head = count;
                passes = std::max(passes, depth);
            }
        }
    }
    return passes;
}

/// Recognizes the commonest request, which needs no lists: one word for each lane of a single
/// phase, all within one row of the banks.
bool takesOnePass(std::span<const LaneAccess> lanes, const GpuModel& model) {
    std::uint64_t lowest = ~std::uint64_t{0}, highest = 0;
    std::uint32_t sizes = 0, laneBits = 0;
    for (const LaneAccess& lane : lanes) {
        lowest = std::min(lowest, lane.offset);
        highest = std::max(highest, lane.offset);
        sizes |= lane.bytes;
        laneBits |= lane.lane;
    }
    const std::uint64_t firstWordStart = lowest - (lowest & (model.bankBytes - 1));
    return std::has_single_bit(sizes) && sizes <= model.bankBytes && laneBits < model.banks &&
           highest + sizes - firstWordStart <= model.banks * model.bankBytes;
}

} // namespace

Cost sectorCost(std::span<const LaneAccess> lanes, const GpuModel& model) {
    if (const std::optional<Cost> cost = sweepSectors(lanes, model.sectorBytes)) {
        return *cost;
    }
    std::array<ByteRange, mostLanes> storage;
    const std::span sorted(storage.data(), std::min(lanes.size(), storage.size()));
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        sorted[i] = {lanes[i].offset, lanes[i].bytes};
    }
    std::ranges::sort(sorted, {}, &ByteRange::offset);
    return *sweepSectors<ByteRange>(sorted, model.sectorBytes);
}

Cost bankCost(std::span<const LaneAccess> lanes, bool store, const GpuModel& model) {
    if (takesOnePass(lanes, model)) {
        return {1, 1};
    }
    Cost cost;
    forEachPhase(lanes, store, model, [&](const BankInstruction& instruction, LaneMask phase) {
        cost.actual += passesOf(instruction, phase, model);
        ++cost.least;
    });
    return cost;
}

std::vector<std::vector<LaneAccess>> bankPhases(std::span<const LaneAccess> lanes, bool store,
                                                const GpuModel& model) {
    std::vector<std::vector<LaneAccess>> phases;
    forEachPhase(lanes, store, model, [&](const BankInstruction& instruction, LaneMask phase) {
        std::vector<LaneAccess>& accesses = phases.emplace_back();
        for (; phase != 0; phase &= phase - 1) {
            const std::uint32_t lane = std::countr_zero(phase);
            accesses.push_back(
                {lane, instruction.offsets[lane] + instruction.skip, instruction.bytes});
        }
    });
    return phases;
}

std::vector<ServedWord> bankPasses(std::span<const LaneAccess> lanes, bool store,
                                   const GpuModel& model) {
    std::vector<ServedWord> served;
    std::uint32_t passes = 0;
    for (const std::vector<LaneAccess>& phase : bankPhases(lanes, store, model)) {
        const std::uint32_t first = passes;
        std::map<std::uint64_t, std::vector<std::uint64_t>> wordsByBank;
        for (const LaneAccess& lane : phase) {
            for (std::uint64_t word = lane.offset / model.bankBytes;
                 word * model.bankBytes < lane.offset + lane.bytes; ++word) {
                std::vector<std::uint64_t>& words = wordsByBank[word % model.banks];
                const auto turn =
                    static_cast<std::uint32_t>(std::ranges::find(words, word) - words.begin());
                if (turn == words.size()) {
                    words.push_back(word);
                }
                served.push_back({lane.lane, word, first + turn, turn > 0});
                passes = std::max(passes, first + turn + 1);
            }
        }
    }
    return served;
}

} // namespace gpulab
