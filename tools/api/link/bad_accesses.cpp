#include "api/link/bad_accesses.h"

#include "api/link/engine_link.h"

#include <pthread.h>
#include <ucontext.h>

#include <csignal>

namespace gpulab::api {
namespace {

BadAccessHandler driversHandler = nullptr;
struct sigaction programsAction;

std::uintptr_t instructionOf(const ucontext_t& context) {
#ifdef __x86_64__
    return static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
    return context.uc_mcontext.pc;
#else
    return 0;
#endif
}

void onBadAccess(int number, siginfo_t* info, void* context) {
    const int savedError = errno;
    const bool isAccess = info->si_code == SEGV_ACCERR || info->si_code == SEGV_MAPERR;
    if (isAccess && driversHandler(reinterpret_cast<std::uintptr_t>(info->si_addr),
                                   instructionOf(*static_cast<ucontext_t*>(context)))) {
        errno = savedError;
    } else if ((programsAction.sa_flags & SA_SIGINFO) != 0) {
        programsAction.sa_sigaction(number, info, context);
    } else {
        sigaction(SIGSEGV, &programsAction, nullptr); // The access is tried again, and fails again.
        if (info->si_code <= 0) { // It was no access, but a signal that somebody sent.
            raise(number);
        }
    }
}

} // namespace

bool catchBadAccesses(BadAccessHandler handler) {
    static const bool installed = [&] {
        programStack(); // The first backtrace loads a library, which a signal handler must not.
        driversHandler = handler;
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

} // namespace gpulab::api
