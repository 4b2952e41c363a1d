// The bytes of global memory that each command read and wrote, for finding missing waits.
#pragma once

#include "simulator/launch.h"

#include <llvm/ADT/BitVector.h>

namespace gpulab::simulator {

class Footprints {
public:
    void beginCommand(std::size_t id) { commands_.resize(id + 1); }

    void add(const Access& access) {
        if (commands_.empty() || !access.inside()) {
            return;
        }
        Bytes& bytes = commands_.back()[access.region->serial];
        llvm::BitVector& marks = access.store ? bytes.written : bytes.read;
        marks.resize(static_cast<unsigned>(access.region->bytes));
        const auto begin = static_cast<unsigned>(access.offset);
        marks.set(begin, begin + static_cast<unsigned>(access.bytes));
    }

    bool conflict(std::size_t first, std::size_t second) const {
        return std::ranges::any_of(commands_.at(first), [&](const auto& entry) {
            const auto other = commands_.at(second).find(entry.first);
            return other != commands_[second].end() &&
                   (entry.second.written.anyCommon(other->second.written) ||
                    entry.second.written.anyCommon(other->second.read) ||
                    entry.second.read.anyCommon(other->second.written));
        });
    }

private:
    struct Bytes {
        llvm::BitVector read, written;
    };
    std::vector<std::map<std::uint64_t, Bytes>> commands_;
};

} // namespace gpulab::simulator
