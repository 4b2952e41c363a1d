// The calls on events: waits, polls, user events, callbacks and times.
#include "api/opencl/commands.h"

namespace gpulab::opencl {
namespace {

/// One look at an event is no wait, so the first few find its command still at work.
constexpr int pollsUntilComplete = 3;

/// A program that asks so often is polling in a loop.
constexpr int pollsOfALoop = 16;

cl_int pollStatus(const std::shared_ptr<Event>& event) {
    if (!event->hasRun) {
        return !event->queue || event->isFlushed() ? CL_SUBMITTED : CL_QUEUED;
    }
    if (!event->complete && !EngineLink::instance().aside && event->error == CL_SUCCESS) {
        ++event->polls;
        if (event->isFlushed() && event->polls <= pollsUntilComplete) {
            return CL_RUNNING;
        }
        if (!event->isFlushed()) {
            if (event->polls < pollsOfALoop) {
                return CL_QUEUED;
            }
            reportMissingWait("the host polls the event of " + event->command.what +
                                  ", whose queue it has not flushed",
                              programStack(),
                              "Asking for an event's status does not send its command to the "
                              "device, so on a GPU this loop may never end. Call flush() on the "
                              "queue first, or wait for the event.");
        }
        makeComplete(event, true);
    }
    return event->error != CL_SUCCESS ? event->error : CL_COMPLETE;
}

Answer eventInfo(const std::shared_ptr<Event>& event, cl_event_info name) {
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer<cl_command_queue>(handleOf(event->queue));
    case CL_EVENT_CONTEXT:
        return answer<cl_context>(handleOf(event->context));
    case CL_EVENT_COMMAND_TYPE:
        return answer<cl_command_type>(event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return answer<cl_int>(pollStatus(event));
    case CL_EVENT_REFERENCE_COUNT:
        return answer<cl_uint>(event->references());
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

void getEventInfo(cl_event handle, cl_event_info name, std::size_t room, void* value,
                  std::size_t* size) {
    const auto event = objectOf<Event>(handle);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && value == nullptr) { // The host learns nothing.
        return giveBack(size, sizeof(cl_int));
    }
    eventInfo(event, name).copyTo(room, value, size);
}

void waitForEvents(cl_uint count, const cl_event* handles) {
    require(count > 0 && handles != nullptr, CL_INVALID_VALUE, "the list of events is empty");
    Events events;
    for (cl_event handle : std::span(handles, count)) {
        events.push_back(objectOf<Event>(handle));
        require(events.back()->context == events[0]->context, CL_INVALID_CONTEXT,
                "the events belong to different contexts");
    }
    waitFor(events);
    for (const auto& event : events) {
        require(event->error == CL_SUCCESS, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                "one of the commands has failed");
    }
}

cl_event createUserEvent(cl_context context) {
    const auto event = std::make_shared<Event>();
    event->context = objectOf<Context>(context);
    return publish(event);
}

void setUserEventStatus(cl_event handle, cl_int status) {
    const auto event = objectOf<Event>(handle);
    require(!event->queue, CL_INVALID_EVENT, "it is no user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    require(!event->hasRun, CL_INVALID_OPERATION, "its status has been set already");
    event->hasRun = event->complete = true;
    event->error = status;
    releaseDependents(event);
}

void setEventCallback(cl_event handle, cl_int status, void (*function)(cl_event, cl_int, void*),
                      void* data) {
    const auto event = objectOf<Event>(handle);
    require(function != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED,
            CL_INVALID_VALUE);
    event->callbacks.push_back({status, function, data});
    if (event->hasRun) {
        callBack(event);
    }
}

Answer profilingInfo(cl_event handle, cl_profiling_info name) {
    const auto event = objectOf<Event>(handle);
    if (!event->queue) {
        fail(CL_PROFILING_INFO_NOT_AVAILABLE, "a user event has no times");
    }
    require((event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0,
            CL_PROFILING_INFO_NOT_AVAILABLE,
            "the queue was made without CL_QUEUE_PROFILING_ENABLE");
    if (!event->complete && !EngineLink::instance().aside) {
        reportMissingWait("the host reads the time of " + event->command.what +
                              " before it has waited for it",
                          programStack());
    }
    if (!event->hasRun || event->error != CL_SUCCESS) {
        failQuietly(CL_PROFILING_INFO_NOT_AVAILABLE);
    }
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
        return answer<cl_ulong>(event->queuedAt);
    case CL_PROFILING_COMMAND_START:
        return answer<cl_ulong>(event->startedAt);
    case CL_PROFILING_COMMAND_END:
        return answer<cl_ulong>(event->startedAt + event->duration);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

} // namespace

void addEventCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clGetEventInfo, getEventInfo);
    GPULAB_ENTRY(clWaitForEvents, waitForEvents);
    GPULAB_ENTRY(clCreateUserEvent, createUserEvent);
    GPULAB_ENTRY(clSetUserEventStatus, setUserEventStatus);
    GPULAB_ENTRY(clSetEventCallback, setEventCallback);
    GPULAB_ENTRY(clGetEventProfilingInfo, profilingInfo);
    GPULAB_ENTRY(clRetainEvent, retainObject<Event>);
    GPULAB_ENTRY(clReleaseEvent, releaseObject<Event>);
}

} // namespace gpulab::opencl
