#include "api/opencl/page_guard.h"

#include "api/link/bad_accesses.h"
#include "api/opencl/calls.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace gpulab::opencl {

struct ClosedPages {
    std::atomic<char*> start = nullptr; ///< Null while the entry is free.
    std::size_t bytes = 0;
    std::uint64_t command = 0;
    std::atomic<bool> closed = false;

    /// Returns whether they were closed.
    bool open() {
        return closed.exchange(false) && mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
    }
};

namespace {

std::array<ClosedPages, 64> closedPages;

void reportEarlyUse(std::uint64_t command, std::uintptr_t instruction) {
    request::EarlyUse use{command};
    programStack(use.stack, instruction);
    std::array<char, 1 + sizeof use> message{static_cast<char>(request::EarlyUse::type)};
    std::memcpy(&message[1], &use, sizeof use);
    EngineLink::instance().send({message.data(), message.size()});
}

bool openPagesAt(std::uintptr_t address, std::uintptr_t instruction) {
    for (ClosedPages& pages : closedPages) {
        const char* start = pages.start;
        if (start != nullptr && address - reinterpret_cast<std::uintptr_t>(start) < pages.bytes) {
            if (pages.open()) { // Or another thread is doing so.
                reportEarlyUse(pages.command, instruction);
            }
            return true;
        }
    }
    return false;
}

/// The handler could not run on closed pages of a frame that has returned.
bool liesOnThisStack(const char* memory) {
    thread_local const std::span<char> stack = [] {
        pthread_attr_t attributes;
        void* start = nullptr;
        std::size_t bytes = SIZE_MAX;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &start, &bytes);
            pthread_attr_destroy(&attributes);
        }
        return std::span(static_cast<char*>(start), bytes - 1);
    }();
    return reinterpret_cast<std::uintptr_t>(memory) -
               reinterpret_cast<std::uintptr_t>(stack.data()) <=
           stack.size();
}

} // namespace

PageGuard::PageGuard(std::span<char> memory, std::uint64_t command) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory.data()) % page;
    auto* const unused = std::ranges::find_if(
        closedPages, [](const ClosedPages& pages) { return pages.start == nullptr; });
    if (memory.size() < skipped + page || unused == closedPages.end() ||
        liesOnThisStack(memory.data()) || !api::catchBadAccesses(openPagesAt)) {
        return;
    }
    pages_ = unused;
    pages_->bytes = (memory.size() - skipped) / page * page;
    pages_->command = command;
    pages_->closed = true;
    pages_->start = &memory[skipped];
    mprotect(pages_->start, pages_->bytes, PROT_NONE);
}

PageGuard::~PageGuard() {
    if (pages_ != nullptr) {
        pages_->open();
        pages_->start = nullptr;
    }
}

} // namespace gpulab::opencl
