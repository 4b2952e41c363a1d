#include "engine/checks/footprints.h"

#include <bit>

namespace gpulab::engine {

[[gnu::always_inline]] inline void Footprints::Bits::set(std::uint64_t from, std::uint64_t to) {
    begin = std::min(begin, from / 64);
    end = std::max(end, (to + 63) / 64);
    while (from < to) {
        const std::uint64_t count = std::min(to - from, 64 - from % 64);
        words.get()[from / 64] |= ~0ULL >> (64 - count) << (from % 64);
        pages.get()[from / 64 / wordsOfPage] = true;
        from += count;
    }
}

Intervals Footprints::Bits::intervals() const {
    Intervals all;
    for (std::uint64_t index = begin; index < end; ++index) {
        if (!pages.get()[index / wordsOfPage]) {
            index |= wordsOfPage - 1;
            continue;
        }
        for (std::uint64_t word = words.get()[index]; word != 0;) {
            const int first = std::countr_zero(word);
            const int last = first + std::countr_one(word >> first);
            if (all.empty() || all.back().second != 64 * index + first) {
                all.emplace_back(64 * index + first, 0);
            }
            all.back().second = 64 * index + last;
            word = last < 64 ? word >> last << last : 0;
        }
    }
    return all;
}

void Footprints::beginLaunch() {
    buffers_.clear();
    byRegion_.clear();
    sharesAtomics_ = launch().isCuda();
}

void Footprints::addRegion(const Region& region) {
    const Argument* argument = region.argument;
    byRegion_.push_back(argument != nullptr ? &buffers_[argument->buffer.get()] : nullptr);
}

void Footprints::accesses(std::span<const Access> all) {
    for (const Access& access : all) {
        if (access.region->argument != nullptr) {
            add(access);
        }
    }
}

[[gnu::always_inline]] inline void Footprints::add(const Access& access) {
    const Argument& argument = *access.region->argument;
    // A read that only guesses for an atomic is a part of that.
    const bool updates =
        sharesAtomics_ && (access.atomic || access.site->isGuess) && !access.site->isForGroup;
    Bits& bits = (*byRegion_[access.region->number])[updates ? 2 : access.store ? 1 : 0];
    if (bits.end == 0) [[unlikely]] {
        bits.words = ZeroedArray<std::uint64_t>(argument.buffer->bytes() / 64 + 1);
        bits.pages = ZeroedArray<bool>(argument.buffer->bytes() / 64 / Bits::wordsOfPage + 1);
    }
    const std::uint64_t from = argument.offset + access.offset;
    if (!access.site->partial) {
        bits.set(from, from + access.bytes);
        return;
    }
    const Site& site = *access.site;
    for (std::uint64_t lane = 0; lane < site.lanes; ++lane) {
        if ((site.usedLanes >> lane & 1) != 0) {
            bits.set(from + lane * site.laneBytes, from + (lane + 1) * site.laneBytes);
        }
    }
}

void Footprints::endLaunch() {
    result_.clear();
    for (const auto& [buffer, bits] : buffers_) {
        Footprint& footprint =
            result_[buffer] = {bits[0].intervals(), bits[1].intervals(), bits[2].intervals()};
        footprint.written = unionOf(footprint.stored, footprint.updated);
    }
    buffers_.clear();
}

} // namespace gpulab::engine
