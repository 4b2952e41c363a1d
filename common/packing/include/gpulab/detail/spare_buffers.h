// Memory for packed messages, kept from one to the next. Fresh memory costs a page fault for each
// page on a CPU, which doubled the time of an exchange, and a wait for the whole device on a GPU.
#pragma once

#include <Kokkos_Core.hpp>

#include <mutex>
#include <vector>

namespace gpulab::packing::detail {

/// Returns at least `bytes`, which are lent until the last copy of the view goes.
template <typename MemorySpace>
Kokkos::View<char*, MemorySpace> borrowBuffer(std::size_t bytes) {
    using Buffer = Kokkos::View<char*, MemorySpace>;
    constexpr std::size_t mostKeptBytes = 256 << 20;
    constexpr std::size_t mostKept = 64;
    static std::mutex mutex;
    static std::vector<Buffer> kept;

    const std::scoped_lock lock(mutex);
    const Buffer* best = nullptr;
    std::size_t keptBytes = 0;
    for (const Buffer& buffer : kept) {
        keptBytes += buffer.size();
        if (buffer.use_count() == 1 && buffer.size() >= bytes &&
            (best == nullptr || buffer.size() < best->size())) {
            best = &buffer;
        }
    }
    if (best != nullptr) {
        return *best;
    }
    if (keptBytes + bytes > mostKeptBytes || kept.size() == mostKept) {
        kept.clear(); // The sizes in use have changed. What is lent lives on.
    }
    static std::once_flag hooked;
    std::call_once(hooked, [] { Kokkos::push_finalize_hook([] { kept.clear(); }); });
    Buffer made(Kokkos::view_alloc(Kokkos::WithoutInitializing, "packed message"), bytes);
    if (bytes <= mostKeptBytes) {
        kept.push_back(made);
    }
    return made;
}

} // namespace gpulab::packing::detail
