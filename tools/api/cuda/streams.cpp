#include "api/cuda/streams.h"

#include "api/cuda/allocations.h"
#include "api/cuda/host_accesses.h"

#include <utility>

namespace gpulab::cuda {
namespace {

/// A handle is a number. The first two are cudaStreamLegacy and cudaStreamPerThread.
constexpr std::uint64_t defaultStream = 1, firstHandle = 16;

struct Event {
    unsigned flags = 0;
    std::optional<Progress> recorded;
};

struct Streams {
    std::map<std::uint64_t, Stream> streams{{defaultStream, {defaultStream}}};
    std::map<std::uint64_t, Event> events;
    std::uint64_t nextHandle = firstHandle, commands = 0;
    Progress complete; ///< As far as the host can know.
    std::string output, errors;
    Stack printedFrom;
};

void merge(Progress& into, const Progress& other) {
    for (const auto& [stream, command] : other.includes) {
        if (!isComplete(stream, command)) {
            into.includes[stream] = std::max(into.includes[stream], command);
        }
    }
    into.nanoseconds = std::max(into.nanoseconds, other.nanoseconds);
}

Stream& newStream(unsigned flags, int priority) {
    auto& all = lasting<Streams>();
    const std::uint64_t number = all.nextHandle++;
    return all.streams[number] = {number, flags, priority};
}

Event& eventOf(cudaEvent_t handle) {
    const auto found = lasting<Streams>().events.find(addressOf(handle));
    require(found != lasting<Streams>().events.end(),
            "the event has not been created, or has been destroyed",
            cudaErrorInvalidResourceHandle);
    return found->second;
}

void print() {
    auto& all = lasting<Streams>();
    if (!all.output.empty() || !all.errors.empty()) {
        std::fwrite(all.output.data(), 1, all.output.size(), stdout);
        std::fflush(stdout);
        std::fwrite(all.errors.data(), 1, all.errors.size(), stderr);
        all.output.clear();
        all.errors.clear();
    }
}

void printAtExit() {
    const std::lock_guard lock(calls().mutex);
    if (const auto& all = lasting<Streams>(); !all.output.empty()) {
        report(request::Note::List::Warning,
               {{.kind = FindingKind::MissingWait,
                 .message = "the program ends without waiting for a kernel that prints",
                 .advice = "A GPU may then print nothing. Call cudaDeviceSynchronize() first."},
                all.printedFrom});
    }
    print();
}

void learn(const Progress& progress) {
    auto& all = lasting<Streams>();
    if (!isComplete(progress.stream, progress.command) && !EngineLink::instance().aside) {
        EngineLink::instance().tell(request::HostKnows{progress.command});
    }
    merge(all.complete, progress);
    reopenHostMemory();
    print();
}

void learnAll() {
    auto& streams = lasting<Streams>().streams;
    for (const auto& [number, stream] : streams) {
        learn(stream.last);
    }
    std::erase_if(streams, [](const auto& entry) { return entry.second.isDestroyed; });
}

void showFault() {
    if (calls().fault != cudaSuccess) {
        calls().faultShows = true;
        throw Failure{calls().fault};
    }
}

/// On the default stream, even an empty one, that waits for the others too.
Progress mark(Stream& stream, const Progress& alsoAfter = {}) {
    beginCommand(stream, {.what = calls().name}, alsoAfter);
    return stream.last;
}

void awaitStream(cudaStream_t handle) {
    Stream& stream = streamOf(handle);
    for (const auto& [number, other] : lasting<Streams>().streams) {
        if (stream.number == defaultStream && other.flags != cudaStreamNonBlocking) {
            learn(other.last);
        }
    }
    await(stream.last);
}

cudaError_t createStream(const char* name, cudaStream_t* result, unsigned flags, int priority) {
    return runCall(name, [&] {
        require(flags <= cudaStreamNonBlocking, "there is no such flag");
        give(result, static_cast<cudaStream_t>(
                         pointerTo(newStream(flags, std::clamp(priority, -1, 0)).number)));
    });
}

cudaError_t createEvent(const char* name, cudaEvent_t* result, unsigned flags) {
    return runCall(name, [&] {
        auto& all = lasting<Streams>();
        give(result, static_cast<cudaEvent_t>(pointerTo(all.nextHandle)));
        all.events[all.nextHandle++] = {flags};
    });
}

cudaError_t awaitEvent(const char* name, cudaEvent_t event) {
    return runCall(name, [&] { await(eventOf(event).recorded.value_or(Progress())); });
}

} // namespace

Stream& streamOf(cudaStream_t handle) {
    std::uint64_t number = std::max(addressOf(handle), defaultStream);
    if (handle == cudaStreamPerThread) { // NOLINT(performance-no-int-to-ptr)
        thread_local const std::uint64_t own = newStream(cudaStreamDefault, 0).number;
        number = own;
    }
    const auto found = lasting<Streams>().streams.find(number);
    require(found != lasting<Streams>().streams.end() && !found->second.isDestroyed,
            "the stream has not been created, or has been destroyed",
            cudaErrorInvalidResourceHandle);
    return found->second;
}

bool isComplete(std::uint64_t stream, std::uint64_t command) {
    const auto& known = lasting<Streams>().complete.includes;
    const auto found = known.find(stream);
    return command <= (found != known.end() ? found->second : 0);
}

void beginCommand(Stream& stream, request::Command command, const Progress& alsoAfter) {
    EngineLink& engine = EngineLink::instance();
    if (engine.aside) {
        return engine.tell(request::Command{});
    }
    auto& all = lasting<Streams>();
    Progress next{stream.number, ++all.commands, {}, all.complete.nanoseconds};
    const auto follow = [&](const Progress& earlier) {
        if (!isComplete(earlier.stream, earlier.command)) {
            command.after.push_back(earlier.command);
            merge(next, earlier);
        }
    };
    follow(stream.last);
    follow(alsoAfter);
    // The default stream and the others wait for each other, unless one is made not to.
    if (stream.number == defaultStream) {
        for (const auto& [number, other] : all.streams) {
            follow(number != defaultStream && other.flags != cudaStreamNonBlocking ? other.last
                                                                                   : Progress());
        }
    } else if (stream.flags != cudaStreamNonBlocking) {
        follow(all.streams.at(defaultStream).last);
    }
    next.includes[stream.number] = command.number = next.command;
    next.nanoseconds += command.nanosecondsOn(engine.gpu());
    stream.last = std::move(next);
    command.stack = calls().stack();
    engine.tell(command);
}

void await(const Progress& progress) {
    learn(progress);
    showFault();
}

void awaitDevice() {
    learnAll();
    showFault();
}

void settleDevice() {
    const bool wasAside = std::exchange(EngineLink::instance().aside, true);
    learnAll();
    EngineLink::instance().aside = wasAside;
}

void printLater(const std::string& output, const std::string& errors) {
    [[maybe_unused]] static const int once = std::atexit(printAtExit);
    print(); // A launch flushes what earlier ones have printed.
    auto& all = lasting<Streams>();
    all.output = output;
    all.errors = errors;
    if (!output.empty()) {
        all.printedFrom = calls().stack();
    }
}

} // namespace gpulab::cuda

using namespace gpulab;
using namespace gpulab::cuda;

cudaError_t cudaDeviceSynchronize() {
    return runCall(__func__, awaitDevice);
}

cudaError_t cudaThreadSynchronize() {
    return runCall(__func__, awaitDevice);
}

cudaError_t cudaDeviceReset() {
    const std::lock_guard lock(calls().mutex);
    calls().clearErrors();
    return runCall(__func__, [] {
        learnAll();
        freeAllAllocations();
    });
}

cudaError_t cudaThreadExit() {
    return cudaDeviceReset();
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return createStream(__func__, stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned int flags) {
    return createStream(__func__, stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned int flags, int priority) {
    return createStream(__func__, stream, flags, priority);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int* flags) {
    return runCall(__func__, [&] { give(flags, streamOf(stream).flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return runCall(__func__, [&] { give(priority, streamOf(stream).priority); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return runCall(__func__, [&] {
        int ignored = 0;
        give(least != nullptr ? least : &ignored, 0);
        give(greatest != nullptr ? greatest : &ignored, -1);
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return runCall(__func__, [&] {
        require(addressOf(stream) >= firstHandle, "this is the default stream",
                cudaErrorInvalidResourceHandle);
        Stream& found = streamOf(stream);
        found.isDestroyed = true;
        if (isComplete(found.number, found.last.command)) {
            lasting<Streams>().streams.erase(addressOf(stream));
        }
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return runCall(__func__, [&] { awaitStream(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return runCall(__func__, [&] { awaitStream(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int /*flags*/) {
    return runCall(__func__,
                   [&] { mark(streamOf(stream), eventOf(event).recorded.value_or(Progress())); });
}

// A function of the host's may tell the rest of the host that it has run, so it counts as a wait.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* userData) {
    const cudaError_t error = runCall(__func__, [&] {
        require(function != nullptr, "the function is null");
        await(mark(streamOf(stream)));
    });
    if (error == cudaSuccess) {
        function(userData);
    }
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void* userData, unsigned int /*flags*/) {
    const cudaError_t error = runCall(__func__, [&] {
        require(callback != nullptr, "the function is null");
        learn(mark(streamOf(stream)));
    });
    if (error == cudaSuccess) {
        callback(stream, calls().fault, userData);
    }
    return error;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return createEvent(__func__, event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned int flags) {
    return createEvent(__func__, event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return runCall(__func__, [&] {
        eventOf(event);
        lasting<Streams>().events.erase(addressOf(event));
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return runCall(__func__, [&] {
        Event& found = eventOf(event);
        found.recorded = mark(streamOf(stream));
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return awaitEvent(__func__, event);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return awaitEvent(__func__, event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return runCall(__func__, [&] {
        const auto timeOf = [](const Event& event) {
            require(event.recorded && (event.flags & cudaEventDisableTiming) == 0,
                    "an event has not been recorded, or was made without timing",
                    cudaErrorInvalidResourceHandle);
            if (!isComplete(event.recorded->stream, event.recorded->command)) {
                report(request::Note::List::Warning,
                       {{.kind = FindingKind::MissingWait,
                         .message = "cudaEventElapsedTime is called for an event that the host "
                                    "has not waited for",
                         .advice = "A GPU that is still at work returns cudaErrorNotReady. Call "
                                   "cudaEventSynchronize for the later event first."},
                        calls().stack()});
            }
            return static_cast<double>(event.recorded->nanoseconds);
        };
        give(milliseconds,
             static_cast<float>(1e-6 * (timeOf(eventOf(end)) - timeOf(eventOf(start)))));
    });
}
