// Tells the tracker what Kokkos does, through its tools interface, and of each memory access of the
// instrumented build, through the calls that -fsanitize=kernel-address puts ahead of them.
#include "ranks/rank.h"

namespace gpulab::ranks {

namespace {

namespace tools = Kokkos::Tools::Experimental;

/// The deep_copy that is running.
struct Copy {
    MemoryRange to, from;
    bool blocking = false, ranKernel = false;
};
std::optional<Copy> copy;
unsigned fencesSeen = 0;

AccessTracker& tracker() {
    return Rank::instance().tracker;
}

std::uintptr_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// A view's elements follow its header.
std::uintptr_t dataOf(const void* allocation) {
    return addressOf(allocation) + sizeof(Kokkos::Impl::SharedAllocationHeader);
}

/// A host's back end fences inside deep_copy(space, ...) too, where a GPU's does not. Only the
/// blocking form fences the `wholeDevice`.
void onFence(bool wholeDevice) {
    const Untracked ours;
    ++fencesSeen;
    if (!Rank::instance().tracking() || (copy && !wholeDevice)) {
        return;
    }
    if (copy) {
        copy->blocking = true;
    }
    tracker().fence();
}

template <const char* Call>
void onKernel(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    const Untracked ours;
    if (copy) {
        copy->ranKernel = true;
    }
    if (Rank::instance().tracking()) {
        // Without a label, Kokkos gives the functor's mangled name.
        const std::string_view name = label;
        const bool labelled =
            !name.starts_with("Z") && !name.starts_with('*') && !name.starts_with("Kokkos::");
        tracker().beginKernel(labelled ? Call + std::string(" \"") + label + '"'
                                       : std::string("a ") + Call);
    }
}

void onKernelEnd(std::uint64_t /*id*/) {
    tracker().endKernel();
}

void onCopy(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/, const void* to,
            Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/, const void* from,
            std::uint64_t bytes) {
    const Untracked ours;
    if (Rank::instance().tracking()) {
        copy = {{addressOf(to), bytes}, {addressOf(from), bytes}};
        tracker().beginKernel("a deep_copy");
    }
}

void onCopyEnd() {
    const Untracked ours;
    const std::optional<Copy> done = std::exchange(copy, {});
    if (!done) {
        return;
    }
    if (done->to == done->from) {
        tracker().mirror(done->to.start);
    } else if (!done->ranKernel) { // It was a memcpy, whose accesses are not reported.
        tracker().access(done->from, false);
        tracker().access(done->to, true);
    }
    tracker().endKernel();
    if (done->blocking) {
        tracker().fence();
    }
}

void onAllocate(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* start,
                std::uint64_t bytes) {
    const Untracked ours;
    if (!std::string_view(label).starts_with("Kokkos::")) { // Such as scratch for reductions.
        tracker().allocate({dataOf(start), bytes}, label);
    }
}

void onDeallocate(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/, const void* start,
                  std::uint64_t /*bytes*/) {
    const Untracked ours;
    tracker().deallocate(dataOf(start));
}

void onAccess(std::uintptr_t address, std::size_t bytes, bool write) {
    if (!Untracked::on) {
        const Untracked ours;
        tracker().access({address, bytes}, write);
    }
}

constexpr char parallelFor[] = "parallel_for";
constexpr char parallelReduce[] = "parallel_reduce";
constexpr char parallelScan[] = "parallel_scan";

} // namespace

bool hookIntoKokkos() {
    tools::set_begin_parallel_for_callback(onKernel<parallelFor>);
    tools::set_begin_parallel_reduce_callback(onKernel<parallelReduce>);
    tools::set_begin_parallel_scan_callback(onKernel<parallelScan>);
    tools::set_end_parallel_for_callback(onKernelEnd);
    tools::set_end_parallel_reduce_callback(onKernelEnd);
    tools::set_end_parallel_scan_callback(onKernelEnd);
    tools::set_begin_deep_copy_callback(onCopy);
    tools::set_end_deep_copy_callback(onCopyEnd);
    tools::set_allocate_data_callback(onAllocate);
    tools::set_deallocate_data_callback(onDeallocate);
#if KOKKOS_VERSION >= 30500
    tools::set_begin_fence_callback(
        [](const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
            const Untracked ours;
            const std::string_view name = label;
            if (!name.starts_with("Kokkos::Tools")) { // Those come with having hooks at all.
                onFence(name.starts_with("Kokkos::deep_copy"));
            }
        });
    Space().fence();
#else
    fencesSeen = std::is_same_v<Space, Kokkos::Serial> ? 1 : 0;
#endif
    return fencesSeen > 0;
}

} // namespace gpulab::ranks

#if KOKKOS_VERSION < 30500

// These versions fire no hook for a fence. Unoptimised code calls the functions, though, and the
// linker prefers these definitions. There is nothing to wait for.
extern "C" char etext;
void serialFence() asm("_ZNK6Kokkos6Serial5fenceEv");

void serialFence() {
    gpulab::ranks::onFence(false);
}

[[gnu::noinline]] void Kokkos::fence() {
    if (__builtin_return_address(0) < &etext) { // Kokkos's library fences around each hook.
        gpulab::ranks::onFence(true);
    }
}

#endif

// NOLINTBEGIN(readability-identifier-naming): the compiler's names
#define GPULAB_ON_ACCESS(bytes)                                                                    \
    void __asan_load##bytes##_noabort(void* at) {                                                  \
        gpulab::ranks::onAccess(gpulab::ranks::addressOf(at), bytes, false);                       \
    }                                                                                              \
    void __asan_store##bytes##_noabort(void* at) {                                                 \
        gpulab::ranks::onAccess(gpulab::ranks::addressOf(at), bytes, true);                        \
    }

extern "C" {
GPULAB_ON_ACCESS(1)
GPULAB_ON_ACCESS(2)
GPULAB_ON_ACCESS(4)
GPULAB_ON_ACCESS(8)
GPULAB_ON_ACCESS(16)

void __asan_loadN_noabort(void* at, long bytes) {
    gpulab::ranks::onAccess(gpulab::ranks::addressOf(at), bytes, false);
}
void __asan_storeN_noabort(void* at, long bytes) {
    gpulab::ranks::onAccess(gpulab::ranks::addressOf(at), bytes, true);
}
#ifndef __SANITIZE_ADDRESS__ // A kit that is itself built with ASan needs the real ones.
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const void* /*module*/) {}
void __asan_after_dynamic_init() {}
#endif
}
// NOLINTEND(readability-identifier-naming)
