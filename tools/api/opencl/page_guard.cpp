#include "api/opencl/page_guard.h"

#include "api/opencl/engine_link.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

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
struct sigaction programsAction;

void reportEarlyUse(std::uint64_t command) {
    request::EarlyUse use{command};
    programStack(use.stack);
    std::array<char, 1 + sizeof use> message{static_cast<char>(request::EarlyUse::type)};
    std::memcpy(&message[1], &use, sizeof use);
    EngineLink::instance().send({message.data(), message.size()});
}

void onBadAccess(int number, siginfo_t* info, void* context) {
    const int savedError = errno;
    for (ClosedPages& pages : closedPages) {
        const char* start = pages.start;
        const auto offset = reinterpret_cast<std::uintptr_t>(info->si_addr) -
                            reinterpret_cast<std::uintptr_t>(start);
        if (start != nullptr && offset < pages.bytes && info->si_code == SEGV_ACCERR) {
            if (pages.open()) { // Or another thread is doing so.
                reportEarlyUse(pages.command);
            }
            errno = savedError;
            return;
        }
    }
    if ((programsAction.sa_flags & SA_SIGINFO) != 0) {
        programsAction.sa_sigaction(number, info, context);
    } else {
        sigaction(SIGSEGV, &programsAction, nullptr); // The access is tried again, and fails again.
    }
}

/// Returns false if the program has put a handler of its own over ours, which would take the fault.
bool catchBadAccesses() {
    static const bool installed = [] {
        struct sigaction action {};
        action.sa_sigaction = onBadAccess;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK;
        return sigaction(SIGSEGV, &action, &programsAction) == 0;
    }();
    struct sigaction current {};
    sigset_t blocked;
    return installed && sigaction(SIGSEGV, nullptr, &current) == 0 &&
           current.sa_sigaction == onBadAccess &&
           pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 &&
           sigismember(&blocked, SIGSEGV) == 0;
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
        liesOnThisStack(memory.data()) || !catchBadAccesses()) {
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
