#include "engine/runtime/fibers.h"

// Boost's own fiber class unwinds an unfinished stack, and a kernel's frames cannot be unwound.
#include <boost/context/detail/fcontext.hpp>
#include <sys/mman.h>

#include <bit>
#include <utility>

namespace gpulab::engine {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t guardBytes = 64 << 10;

/// For the runtime and the observers, which run on the work-item's stack.
constexpr std::size_t runtimeBytes = 256 << 10;

} // namespace

void Fibers::Unmap::operator()(std::byte* stack) const {
    munmap(stack, bytes);
}

void Fibers::reset(Body body, void* argument, std::size_t stackBytes) {
    body_ = body;
    argument_ = argument;
    if (const std::size_t wanted = std::bit_ceil(stackBytes + runtimeBytes + guardBytes);
        wanted > stackBytes_) {
        stackBytes_ = wanted;
        fibers_.clear();
        fibers_.emplace_back();
    }
    free_.clear();
    for (std::size_t fiber = fibers_.size(); --fiber > scheduler;) {
        fibers_[fiber].context = nullptr;
        free_.push_back(static_cast<std::uint32_t>(fiber));
    }
}

std::uint32_t Fibers::create() {
    if (free_.empty()) {
        void* stack = mmap(nullptr, stackBytes_, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stack == MAP_FAILED) {
            throw std::bad_alloc();
        }
        mprotect(stack, guardBytes, PROT_NONE);
        free_.push_back(static_cast<std::uint32_t>(fibers_.size()));
        fibers_.push_back({{static_cast<std::byte*>(stack), Unmap{stackBytes_}}});
    }
    const std::uint32_t number = free_.back();
    free_.pop_back();
    if (fibers_[number].context != nullptr) {
        return number;
    }
    // Tops that all lay on a page boundary would share a few sets of the CPU's cache.
    const std::size_t usable = stackBytes_ - guardBytes - number * 13 % 512 * 64;
    fibers_[number].context = context::make_fcontext(
        fibers_[number].stack.get() + guardBytes + usable, usable, [](context::transfer_t from) {
            auto* self = static_cast<Fibers*>(from.data);
            self->fibers_[self->paused_].context = from.fctx;
            self->body_(self->argument_);
        });
    return number;
}

void Fibers::switchTo(std::uint32_t fiber) {
    if (fiber == running_) {
        return;
    }
    paused_ = std::exchange(running_, fiber);
    void* previous = context::jump_fcontext(fibers_[fiber].context, this).fctx;
    fibers_[paused_].context = previous;
}

} // namespace gpulab::engine
