#include "api/opencl/commands.h"

#include "api/opencl/host_memory.h"

#include <deque>
#include <map>
#include <unordered_set>

namespace gpulab::opencl {
namespace {

/// Of the device's clock. It is far below what a call takes, so no timer contradicts it.
constexpr cl_ulong enqueueNanoseconds = 100;

struct Progress {
    std::uint64_t commands = 0;
    cl_ulong hostClock = 1'000'000;
    /// The commands that have run and are not complete, by number. A queue does not own them.
    std::map<std::uint64_t, std::shared_ptr<Event>> incomplete;
};

Progress& progress() {
    static auto* state = new Progress; // Never destroyed, for a program's static objects.
    return *state;
}

Events waitListOf(const Queue& queue, const Links& links) {
    require((links.count == 0) == (links.waitList == nullptr), CL_INVALID_EVENT_WAIT_LIST,
            "the wait list does not agree with its length");
    Events events;
    for (cl_event handle : std::span(links.waitList, links.count)) {
        auto event = std::dynamic_pointer_cast<Event>(Object::find(handle));
        if (!event) {
            Object::refuse(handle, CL_INVALID_EVENT_WAIT_LIST, "event in the wait list");
        }
        require(event->context == queue.context, CL_INVALID_CONTEXT,
                "an event in the wait list belongs to another context than the queue");
        events.push_back(std::move(event));
    }
    return events;
}

void addIfIncomplete(Events& events, std::shared_ptr<Event> event) {
    if (event && !event->complete) {
        events.push_back(std::move(event));
    }
}

/// The commands that `all` or else any later command of the queue waits for.
Events lastOf(const Queue& queue, bool all) {
    Events events;
    addIfIncomplete(events, queue.barrier.lock());
    for (std::size_t i = 0; all && i < queue.loose.size(); ++i) {
        addIfIncomplete(events, queue.loose[i].lock());
    }
    return events;
}

void joinQueue(const std::shared_ptr<Event>& event, bool followsAll) {
    Queue& queue = *event->queue;
    event->placeInQueue = ++queue.enqueued;
    if (followsAll) {
        queue.loose.clear();
    }
    if (queue.inOrder() || event->type == CL_COMMAND_BARRIER) {
        queue.barrier = event;
        return;
    }
    if (queue.loose.size() >= queue.looseLimit) {
        std::erase_if(queue.loose,
                      [](const auto& other) { return other.expired() || other.lock()->complete; });
        queue.looseLimit = 2 * queue.loose.size() + 64;
    }
    queue.loose.push_back(event);
}

/// Returns why it has failed, if it has.
std::optional<Failure> execute(const std::shared_ptr<Event>& event) {
    event->startedAt = progress().hostClock;
    for (const auto& earlier : event->after) {
        event->startedAt = std::max(event->startedAt, earlier->startedAt + earlier->duration);
        event->command.after.push_back(earlier->command.number);
    }
    event->duration = event->command.nanosecondsOn(EngineLink::instance().gpu());
    if (event->aside) {
        event->complete = true;
        event->after.clear();
    } else {
        event->command.number = ++progress().commands;
        progress().incomplete[event->command.number] = event;
    }
    EngineLink::instance().tell(event->command);
    event->command.after = {};
    event->hasRun = true;

    const auto run = std::exchange(event->run, nullptr);
    for (const auto& earlier : std::exchange(event->waitList, {})) {
        if (earlier->error != CL_SUCCESS) {
            event->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
    }
    try {
        if (run && event->error == CL_SUCCESS) {
            run(*event);
        }
    } catch (const Failure& failure) {
        event->error = failure.fault.status;
        return failure;
    }
    return std::nullopt;
}

void warnOfMissingFlush(const Event& later, const Event& earlier) {
    EngineLink::instance().note(
        request::Note::List::Warning,
        {{.kind = FindingKind::MissingWait,
          .message = later.command.what + " waits for " + earlier.command.what +
                     " on another queue, which has not been flushed when the host blocks",
          .advice = "A driver may hold a queue's commands back until it is flushed, and then this "
                    "wait never ends. Call flush() on that queue before the host waits."},
         later.command.stack,
         {{"never flushed", earlier.command.stack}}});
}

} // namespace

void enqueue(const std::shared_ptr<Queue>& queue, Work work, const Links& links) {
    const auto event = std::make_shared<Event>();
    event->waitList = waitListOf(*queue, links);
    event->context = queue->context;
    event->queue = queue;
    event->type = work.type;
    event->run = std::move(work.run);
    event->aside = EngineLink::instance().aside;
    event->queuedAt = progress().hostClock += enqueueNanoseconds;
    event->command = {.kind = work.kind,
                      .what = work.what.empty() ? currentCall() : std::move(work.what),
                      .blocking = work.blocking,
                      .movedBytes = work.movedBytes,
                      .stack = programStack()};

    const bool followsAll =
        (work.type == CL_COMMAND_MARKER || work.type == CL_COMMAND_BARRIER) && links.count == 0;
    event->after = lastOf(*queue, followsAll);
    for (const auto& earlier : event->waitList) {
        addIfIncomplete(event->after, earlier);
    }
    for (const auto& earlier : event->after) {
        if (!earlier->hasRun) {
            earlier->dependents.push_back(event);
            ++event->blockers;
        }
    }
    if (!event->aside) {
        joinQueue(event, followsAll);
    }
    if (event->blockers == 0) {
        if (const std::optional<Failure> failure = execute(event)) {
            fail(failure->fault);
        }
    }
    if (work.blocking) {
        waitFor({event});
        require(event->error == CL_SUCCESS, event->error, "a command that it waits for has failed");
    }
    if (links.event != nullptr) {
        *links.event = publish(event);
    }
}

void releaseDependents(const std::shared_ptr<Event>& event) {
    for (std::deque ran{event}; !ran.empty(); ran.pop_front()) {
        callBack(ran.front());
        for (const auto& dependent : std::exchange(ran.front()->dependents, {})) {
            if (--dependent->blockers > 0) {
                continue;
            }
            if (const std::optional<Failure> failure = execute(dependent)) {
                reportFailure(failure->fault.finding, dependent->command.stack);
            }
            ran.push_back(dependent);
        }
    }
    wakeBlockedThreads();
}

void waitFor(const Events& events) {
    const bool aside = EngineLink::instance().aside;
    for (const auto& event : events) {
        if (event->queue && !aside) {
            event->queue->flush();
        }
    }
    for (const auto& event : events) {
        require(blockUntil([&] { return event->hasRun; }),
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "it would wait for ever, for a user event whose status has not been set");
    }
    for (std::size_t i = 0; i < events.size() && !aside; ++i) {
        makeComplete(events[i], true);
    }
}

void finish(Queue& queue) {
    waitFor(lastOf(queue, true));
}

void makeComplete(const std::shared_ptr<Event>& event, bool blocked) {
    if (event->complete) {
        return;
    }
    event->complete = true;
    Events found{event};
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (const auto& earlier : std::exchange(found[i]->after, {})) {
            if (!std::exchange(earlier->complete, true)) {
                if (blocked && earlier->queue != found[i]->queue && !earlier->isFlushed()) {
                    warnOfMissingFlush(*found[i], *earlier);
                }
                found.push_back(earlier);
            }
        }
    }
    std::ranges::sort(found, {}, [](const auto& one) { return one->command.number; });
    for (const auto& one : found) {
        settleHostMemory(*one);
        one->keptAlive.reset();
        progress().incomplete.erase(one->command.number);
    }
    progress().hostClock = std::max(progress().hostClock, event->startedAt + event->duration);
    EngineLink::instance().tell(request::HostKnows{event->command.number});
}

void callBack(const std::shared_ptr<Event>& event) {
    for (const Event::Callback& callback : std::exchange(event->callbacks, {})) {
        if (callback.status == CL_COMPLETE) { // The program may pass the news on in any way.
            makeComplete(event, false);
        }
        const cl_int status = event->error != CL_SUCCESS ? event->error : callback.status;
        callBackSoon([=] { callback.function(handleOf(event), status, callback.data); });
    }
}

bool follows(const Event& later, const Event& earlier) {
    std::vector<const Event*> open{&later};
    std::unordered_set<const Event*> seen;
    while (!open.empty()) {
        const Event* event = open.back();
        open.pop_back();
        if (event == &earlier || (event->queue == earlier.queue && earlier.queue->inOrder())) {
            return true;
        }
        for (const auto& next : event->after) {
            if (next->command.number >= earlier.command.number && seen.insert(next.get()).second) {
                open.push_back(next.get());
            }
        }
    }
    return false;
}

void abandonCommands() {
    for (const auto& [number, event] : progress().incomplete) {
        abandonHostMemory(*event);
        event->complete = true;
        event->after.clear();
        event->keptAlive.reset();
        progress().hostClock = std::max(progress().hostClock, event->startedAt + event->duration);
    }
    progress().incomplete.clear();
}

void reportMissingWait(std::string message, std::vector<std::uint64_t> stack, std::string advice) {
    EngineLink::instance().tell(request::Note{request::Note::List::Unsafe,
                                              {{.kind = FindingKind::MissingWait,
                                                .message = std::move(message),
                                                .advice = std::move(advice)},
                                               std::move(stack)}});
}

} // namespace gpulab::opencl
