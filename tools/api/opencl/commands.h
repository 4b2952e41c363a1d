// Queues and their commands. A command runs at once, unless it waits for a user event. That it has
// run is no promise to the program, though: it is complete only once the host has waited for it.
#pragma once

#include "api/link/engine_link.h"
#include "api/opencl/objects.h"

namespace gpulab::opencl {

struct Event;

struct Queue : Object {
    using Api = cl_command_queue;
    static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;
    static constexpr const char* noun = "command queue";

    std::shared_ptr<Context> context;
    cl_command_queue_properties properties = 0;
    std::uint64_t enqueued = 0, flushed = 0; ///< Counts of commands.
    std::weak_ptr<Event> barrier;            ///< All later commands wait for it.
    std::vector<std::weak_ptr<Event>> loose; ///< Those that it does not wait for.
    std::size_t looseLimit = 0;              ///< When to drop the complete ones.

    bool inOrder() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
    void flush() { flushed = enqueued; }
};

/// What an enqueue call asks for.
struct Work {
    cl_command_type type = CL_COMMAND_MARKER;
    request::Command::Kind kind = request::Command::Kind::Other;
    bool blocking = false;
    std::uint64_t movedBytes = 0;
    std::function<void(Event&)> run; ///< It may throw a Failure.
    std::string what;                ///< Empty for the name of the call.
};

/// The last three parameters of an enqueue call.
struct Links {
    cl_uint count = 0;
    const cl_event* waitList = nullptr;
    cl_event* event = nullptr;
};

struct Event : Object {
    using Api = cl_event;
    static constexpr cl_int invalid = CL_INVALID_EVENT;
    static constexpr const char* noun = "event";

    struct Callback {
        cl_int status;
        void (*function)(cl_event, cl_int, void*);
        void* data;
    };

    std::shared_ptr<Context> context;
    std::shared_ptr<Queue> queue; ///< Null for a user event.
    cl_command_type type = CL_COMMAND_USER;
    request::Command command; ///< Its number is given when it runs.
    std::function<void(Event&)> run;
    std::uint64_t placeInQueue = 0;
    bool aside = false; ///< The kit's own.

    bool hasRun = false, complete = false;
    cl_int error = CL_SUCCESS;
    int polls = 0;
    std::vector<Callback> callbacks;

    std::vector<std::shared_ptr<Event>> after;      ///< What it waits for, until it is complete.
    std::vector<std::shared_ptr<Event>> waitList;   ///< Those whose errors it shares.
    std::vector<std::shared_ptr<Event>> dependents; ///< Those that cannot run before it has.
    std::size_t blockers = 0;
    std::shared_ptr<void> keptAlive; ///< Until it is complete.

    /// In the device's nanoseconds, which follow from the work alone.
    cl_ulong queuedAt = 0, startedAt = 0, duration = 0;

    bool isFlushed() const { return placeInQueue <= queue->flushed; }
};

using Events = std::vector<std::shared_ptr<Event>>;

void enqueue(const std::shared_ptr<Queue>& queue, Work work, const Links& links);

/// Runs the commands that only waited for `event`, which has just been given its status.
void releaseDependents(const std::shared_ptr<Event>& event);

/// Blocks until they have run, and makes them complete. It flushes their queues.
void waitFor(const Events& events);

void finish(Queue& queue);

/// The host has learned that `event`, which has run, is complete. If it has `blocked` for that, all
/// that the event waits for must have been flushed.
void makeComplete(const std::shared_ptr<Event>& event, bool blocked);

/// Schedules the callbacks of an event that has run.
void callBack(const std::shared_ptr<Event>& event);

/// Whether OpenCL promises that `earlier` has ended when `later` starts. Both have their numbers.
bool follows(const Event& later, const Event& earlier);

/// See DriverHooks::endCase.
void abandonCommands();

/// Reports a finding of the kind MissingWait.
void reportMissingWait(std::string message, std::vector<std::uint64_t> stack,
                       std::string advice = "");

} // namespace gpulab::opencl
