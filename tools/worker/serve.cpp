#include "worker/serve.h"

#include "protocol/call_stack.h"
#include "protocol/parent_channel.h"

#include <gpulab/base/errors.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace gpulab::worker {
namespace {

using namespace protocol;

StatusPage* statusPage = nullptr;

StatusPage* openStatusPage() {
    const Descriptor file(open(environmentValue(StatusPage::variable).c_str(), O_RDWR | O_CLOEXEC));
    void* page =
        mmap(nullptr, sizeof(StatusPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    return page != MAP_FAILED ? static_cast<StatusPage*>(page) : nullptr;
}

void noteCrash(int number) {
    if (StatusPage* page = statusPage) {
        page->crashedOnHostThread = gettid() == getpid() ? 1 : 0;
        noteInterruptedStack(page->stack);
    }
    raise(number);
}

void serveCase(ParentChannel& judge, CaseRunner& session, bool onEngine) {
    const auto load = receive<Load>(judge);
    std::size_t unreadBytes = 0;
    for (const detail::ArrayInfo& array : load.arrays) {
        unreadBytes += array.role != detail::Role::Output ? array.bytes() : 0;
    }
    const auto nextInput = [&](std::size_t /*array*/, std::size_t /*offset*/, std::size_t bytes) {
        const std::span<std::byte> input = session.arrays().staging(bytes);
        receiveBytes(judge, input);
        unreadBytes -= bytes;
        return std::span<const std::byte>(input);
    };
    try {
        session.load(load, nextInput);
    } catch (const MachineError& error) {
        while (unreadBytes > 0) {
            nextInput(0, 0, std::min<std::size_t>(unreadBytes, 1 << 20));
        }
        send(judge, Signal{error.what()});
        return;
    }
    send(judge, Signal{});
    receive<Signal>(judge);
    session.run();
    std::cout.flush();
    std::fflush(nullptr);
    send(judge, Progress{});
    if (onEngine) {
        receive<Signal>(judge);
    }
    const Report report = session.report();
    send(judge, report);
    for (std::size_t i = 0; i < report.arrays.size(); ++i) {
        if (report.arrays[i].sent) {
            sendBytes(judge, session.arrays().download(i));
        }
    }
}

void serveJudge(const OpenDevice& open) {
    ParentChannel judge;
    const auto setup = receive<Setup>(judge);
    statusPage = openStatusPage();
    std::unique_ptr<CaseRunner> session;
    try {
        session =
            open(setup, statusPage, [&](const Fault& fault) { send(judge, Progress{fault}); });
    } catch (const UsageError& error) {
        return send(judge, Hello{.error = error.what(), .wrongUsage = true});
    } catch (const std::exception& error) {
        return send(judge, Hello{.error = error.what()});
    }
    // After the driver, which installs handlers of its own. PoCL needs SIGFPE for division by zero.
    catchSignals({SIGSEGV, SIGBUS, SIGILL, SIGABRT}, noteCrash, static_cast<int>(SA_RESETHAND));
    send(judge, Hello{.device = session->device()});
    while (true) {
        serveCase(judge, *session, setup.onEngine);
    }
}

} // namespace

void serve(const OpenDevice& open) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0); // What was printed before a crash is not lost.
    try {
        serveJudge(open);
    } catch (const Closed&) {
        _exit(0);
    }
    _exit(1);
}

} // namespace gpulab::worker
