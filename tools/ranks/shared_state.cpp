#include "ranks/shared_state.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

namespace gpulab::ranks {

namespace {

std::size_t offsetOf(const protocol::Load& load, std::size_t index) {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < index; ++i) {
        offset += (load.arrays[i].bytes() / 64 + 1) * 64;
    }
    return offset;
}

} // namespace

Mapping::Mapping(const std::filesystem::path& file, std::size_t bytes) {
    const Descriptor opened(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    // Reserved now, since a full disk would later be a crash in whoever touches the page.
    int error = posix_fallocate(opened.get(), 0, static_cast<off_t>(bytes));
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, opened.get(), 0);
    if (error == 0 && memory == MAP_FAILED) {
        error = errno;
    }
    if (error != 0) {
        throw MachineError(
            fmt::format("cannot share {} with the ranks: {}. Set TMPDIR to a folder with room.",
                        file.string(), std::strerror(error)));
    }
    bytes_ = {static_cast<std::byte*>(memory), bytes};
}

Mapping::~Mapping() {
    munmap(bytes_.data(), bytes_.size());
}

std::size_t bytesOfArrays(const protocol::Load& load) {
    return offsetOf(load, load.arrays.size());
}

std::span<std::byte> arrayIn(std::span<std::byte> all, const protocol::Load& load,
                             std::size_t index) {
    return all.subspan(offsetOf(load, index), load.arrays[index].bytes());
}

int rankCountOf(const protocol::Load& load) {
    const auto found = std::ranges::find(load.scalars, "ranks", &detail::Scalar::name);
    if (found == load.scalars.end() || found->value < 1 || found->value > mostRanks) {
        throw UsageError(fmt::format(
            "problem.cpp must have a size or scalar named 'ranks', from 1 to {}", mostRanks));
    }
    return static_cast<int>(found->value);
}

} // namespace gpulab::ranks
