#include "worker/case_arrays.h"

#include "problem/poison.h"

#include <gpulab/base/files.h>

#include <algorithm>
#include <chrono>

namespace gpulab::worker {
namespace {

using detail::Role;

std::string hashOf(std::span<const std::byte> data) {
    return contentHash({reinterpret_cast<const char*>(data.data()), data.size()});
}

double secondsFor(const auto& work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

} // namespace

void CaseArrays::prepare(const protocol::Load& load) {
    scalars_ = load.scalars;
    const std::size_t kept = load.options.keepMemory ? slots_.size() : 0;
    slots_.resize(load.arrays.size());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        Slot& slot = slots_[i];
        const std::size_t bytes = load.arrays[i].bytes();
        if (i >= kept || slot.info.bytes() != bytes) {
            // Wide enough for the rows that a last, unguarded group of a matrix overruns. A
            // multiple of 64 KiB suits every device's alignment of sub-buffers.
            constexpr std::size_t unit = 64 << 10;
            slot = {.guardBytes =
                        guarded_ ? std::min(bytes / unit + 1, std::size_t{16}) * unit : 0};
            allocate(i, bytes, slot.guardBytes);
        }
        slot.info = load.arrays[i];
        fill(i, 0, slot.guardBytes, guardPoison(i));
        fill(i, slot.guardBytes + bytes, slot.guardBytes, guardPoison(i));
    }
}

double CaseArrays::load(const protocol::Load& load, const InputSource& input) {
    prepare(load);
    double seconds = 0;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        Slot& slot = slots_[i];
        const std::size_t bytes = slot.info.bytes();
        if (slot.info.role == Role::Output) {
            fill(i, slot.guardBytes, load.options.discardOutputs ? 0 : bytes, outputPoison);
        } else if (load.options.discardOutputs) {
            constexpr std::size_t piece = 1 << 20;
            for (std::size_t done = 0; done < bytes; done += piece) {
                write(i, slot.guardBytes + done, input(i, done, std::min(piece, bytes - done)));
            }
        } else {
            const auto data = input(i, 0, bytes);
            seconds += secondsFor([&] {
                slot.hash = hashOf(data);
                write(i, slot.guardBytes, data);
            });
        }
    }
    return seconds;
}

void CaseArrays::inspect(protocol::Report& report) {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        report.arrays.push_back(inspect(i));
        if (slots_[i].info.role == Role::Output) {
            report.times.staging += secondsFor([&] { download(i); });
        }
    }
}

protocol::ArrayState CaseArrays::inspect(std::size_t index) {
    const Slot& slot = slots_.at(index);
    protocol::ArrayState state;
    state.sent = slot.info.role == Role::Output ||
                 (slot.info.role == Role::Input && hashOf(download(index)) != slot.hash);
    const std::size_t elements = slot.guardBytes / sizeOf(slot.info.type);
    const std::uint64_t poison = poisonBits(slot.info.type, guardPoison(index));
    for (const bool after : {true, false}) {
        const auto guard =
            fetch(index, after ? slot.guardBytes + slot.info.bytes() : 0, slot.guardBytes);
        for (std::size_t i = 0; i < elements; ++i) {
            if (bitsAt(guard, slot.info.type, i) != poison && state.strayWrites++ == 0) {
                state.firstStrayIndex =
                    static_cast<std::int64_t>(after ? slot.info.count() + i : i - elements);
            }
        }
    }
    return state;
}

std::span<const std::byte> CaseArrays::download(std::size_t index) {
    const Slot& slot = slots_.at(index);
    return fetch(index, slot.guardBytes, slot.info.bytes());
}

double CaseArrays::scalarNamed(const char* name, detail::ElementType type) const {
    const auto found = std::ranges::find(scalars_, std::string_view(name), &detail::Scalar::name);
    if (found == scalars_.end() || found->type != type) {
        throw detail::ArgumentMismatch{name};
    }
    return found->value;
}

const CaseArrays::Slot& CaseArrays::arrayNamed(const char* name, detail::ElementType type) const {
    const auto found = std::ranges::find_if(
        slots_, [&](const Slot& slot) { return slot.info.name == name && slot.info.type == type; });
    if (found == slots_.end()) {
        throw detail::ArgumentMismatch{name};
    }
    return *found;
}

void CaseArrays::fill(std::size_t index, std::size_t offset, std::size_t bytes,
                      std::size_t poison) {
    if (bytes == 0) {
        return;
    }
    // A write, and no fill, which some drivers do with a kernel that they first compile.
    const std::span<std::byte> data = staging(bytes);
    fillWithPoison(data, slots_[index].info.type, poison);
    write(index, offset, data);
}

std::span<const std::byte> CaseArrays::fetch(std::size_t index, std::size_t offset,
                                             std::size_t bytes) {
    const std::span<std::byte> data = staging(bytes);
    if (bytes > 0) {
        read(index, offset, data);
    }
    return data;
}

std::span<std::byte> CaseArrays::staging(std::size_t bytes) {
    staging_.resize(std::max(staging_.size(), bytes));
    return {staging_.data(), bytes};
}

} // namespace gpulab::worker
