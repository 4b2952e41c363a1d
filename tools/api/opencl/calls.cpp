#include "api/opencl/calls.h"

#include "api/link/engine_link.h"

#include <condition_variable>
#include <fstream>
#include <mutex>

namespace gpulab::opencl {
namespace {

struct Calls {
    std::mutex mutex;
    std::condition_variable_any changed;
    const char* name = "";
    std::vector<std::function<void()>> callbacks;
    void (*failureListener)(const Finding&) = nullptr;
};

Calls& calls() {
    static auto* state = new Calls; // Never destroyed: a program's static objects may outlive it.
    return *state;
}

/// The lock is held before and after, so what a callback has captured is destroyed under it.
void runCallbacks() {
    const char* name = calls().name;
    while (!calls().callbacks.empty()) {
        const auto callbacks = std::exchange(calls().callbacks, {});
        calls().mutex.unlock();
        for (const auto& callback : callbacks) {
            callback();
        }
        calls().mutex.lock();
    }
    calls().name = name;
}

bool isOnlyThread() {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line == "Threads:\t1") {
            return true;
        }
    }
    return false;
}

} // namespace

void fail(cl_int status, std::string_view cause) {
    fail(protocol::failedCall(status, currentCall(), cause));
}

void fail(protocol::CallFault fault) {
    throw Failure{std::move(fault)};
}

void failQuietly(cl_int status) {
    throw Failure{.fault = {status}, .quiet = true};
}

cl_int runCall(const char* name, const std::function<void()>& body, void** result) {
    calls().mutex.lock(); // Not by a guard: a program's callback may throw while it is unlocked.
    calls().name = name;
    cl_int status = CL_SUCCESS;
    try {
        body();
    } catch (const Failure& failure) {
        status = failure.fault.status;
        giveBack(result, failure.result);
        if (!failure.quiet) {
            reportFailure(failure.fault.finding, programStack());
        }
    } catch (const std::bad_alloc&) {
        status = CL_OUT_OF_HOST_MEMORY;
    } catch (const std::length_error&) {
        status = CL_OUT_OF_HOST_MEMORY;
    }
    runCallbacks();
    calls().mutex.unlock();
    return status;
}

const char* currentCall() {
    return calls().name;
}

void reportFailure(const Finding& finding, std::vector<std::uint64_t> stack) {
    EngineLink::instance().note(request::Note::List::FailedCall, {finding, std::move(stack)});
    if (const auto listener = calls().failureListener) {
        callBackSoon([=] { listener(finding); });
    }
}

void setFailureListener(void (*listener)(const Finding&)) {
    calls().failureListener = listener;
}

void callBackSoon(std::function<void()> callback) {
    calls().callbacks.push_back(std::move(callback));
}

bool blockUntil(const std::function<bool()>& isDone) {
    const char* name = calls().name;
    while (!isDone()) {
        if (!calls().callbacks.empty()) {
            runCallbacks();
        } else if (isOnlyThread()) {
            return false;
        } else {
            calls().changed.wait(calls().mutex);
        }
        calls().name = name;
    }
    return true;
}

void wakeBlockedThreads() {
    calls().changed.notify_all();
}

void Answer::copyTo(std::size_t room, void* value, std::size_t* size) const {
    if (value != nullptr) {
        if (room < bytes.size()) {
            fail(CL_INVALID_VALUE, fmt::format("the answer has {} bytes, but there is room for {}",
                                               bytes.size(), room));
        }
        bytes.copy(static_cast<char*>(value), bytes.size());
    }
    giveBack(size, bytes.size());
}

} // namespace gpulab::opencl

void gpulab::api::failForWantOfEngine(std::string_view cause) {
    opencl::fail(CL_OUT_OF_RESOURCES, cause);
}
