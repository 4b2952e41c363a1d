// The main function of a worker that the judge has started.
#include "protocol/parent_channel.h"
#include "worker/session.h"
#include "worker/trace.h"

#include <gpulab/base/errors.h>
#include <gpulab/detail/devices.h>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

namespace gpulab::worker {
namespace {

using namespace protocol;

StatusPage* openStatusPage() {
    const Descriptor file(open(environmentValue(StatusPage::variable).c_str(), O_RDWR | O_CLOEXEC));
    void* page =
        mmap(nullptr, sizeof(StatusPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    return page != MAP_FAILED ? static_cast<StatusPage*>(page) : nullptr;
}

void noteCrash(int number) {
    if (StatusPage* page = Trace::instance().status) {
        page->crashedOnHostThread = gettid() == getpid() ? 1 : 0;
        noteInterruptedStack(page->stack);
    }
    raise(number);
}

void serveCase(ParentChannel& judge, Session& session) {
    const auto load = receive<Load>(judge);
    std::size_t unreadBytes = 0;
    for (const detail::ArrayInfo& array : load.arrays) {
        unreadBytes += array.role != detail::Role::Output ? array.bytes() : 0;
    }
    const auto nextInput = [&](std::size_t /*array*/, std::size_t /*offset*/, std::size_t bytes) {
        const std::span<std::byte> input = session.staging(bytes);
        receiveBytes(judge, input);
        unreadBytes -= bytes;
        return std::span<const std::byte>(input);
    };
    try {
        session.load(load, nextInput);
    } catch (const cl::Error& error) {
        while (unreadBytes > 0) {
            nextInput(0, 0, std::min<std::size_t>(unreadBytes, 1 << 20));
        }
        send(judge, Signal{fmt::format("{} gave {}. Choose another device with --device.",
                                       error.what(), jc::readableStatus(error.err()))});
        return;
    }
    send(judge, Signal{});
    receive<Signal>(judge);
    session.run();
    std::cout.flush();
    std::fflush(nullptr);
    send(judge, Progress{});
    if (Trace::instance().setup.onEngine) {
        receive<Signal>(judge);
    }
    const Report report = session.report();
    send(judge, report);
    for (std::size_t i = 0; i < report.arrays.size(); ++i) {
        if (report.arrays[i].sent) {
            sendBytes(judge, session.download(i));
        }
    }
}

void serve(detail::Solve solve) {
    ParentChannel judge;
    const auto setup = receive<Setup>(judge);
    Trace::instance().status = openStatusPage();
    std::optional<Session> session;
    try {
        session.emplace(solve, setup, [&](const Fault& fault) { send(judge, Progress{fault}); });
    } catch (const UsageError& error) {
        return send(judge, Hello{.error = error.what(), .wrongUsage = true});
    } catch (const std::exception& error) {
        return send(judge, Hello{.error = error.what()});
    }
    // After the driver, which installs handlers of its own. PoCL needs SIGFPE for division by zero.
    catchSignals({SIGSEGV, SIGBUS, SIGILL, SIGABRT}, noteCrash, static_cast<int>(SA_RESETHAND));
    send(judge, Hello{.device = detail::factsOf(session->resources().device())});
    while (true) {
        serveCase(judge, *session);
    }
}

} // namespace
} // namespace gpulab::worker

int gpulab::detail::exerciseMain(int /*argc*/, char** /*argv*/, Solve solve) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0); // What was printed before a crash is not lost.
    try {
        worker::serve(solve);
    } catch (const protocol::Closed&) {
        _exit(0);
    }
    _exit(1);
}
