// Queues, and the calls by which the host learns that work is done.
#include "worker/trace.h"

using namespace gpulab::worker;

namespace {

thread_local bool onlyFlushing = false;

/// Oclgrind calls clFinish in these functions, where OpenCL promises only a flush.
cl_int withoutWaiting(cl_int (*call)(cl_command_queue), cl_command_queue queue) {
    const bool before = std::exchange(onlyFlushing, true);
    const cl_int status = call(queue);
    onlyFlushing = before;
    return status;
}

/// Tells the order of commands, where one is kept.
void tell(auto method, auto handle) {
    Trace& trace = Trace::instance();
    const std::scoped_lock lock(trace.mutex);
    if (CommandOrder* order = trace.order()) {
        (order->*method)(handle);
    }
}

} // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* statusOut) {
    // The judge times every queue.
    return GPULAB_REAL(clCreateCommandQueue)(context, device,
                                             properties | CL_QUEUE_PROFILING_ENABLE, statusOut);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* waitList,
                                   cl_event* event) {
    return Trace::instance().enqueue(
        {Enqueue::Type::Marker, "marker", queue, {waitList, waits}, event}, [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueMarkerWithWaitList)(queue, waits, waitList, made);
        });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* waitList,
                                    cl_event* event) {
    return Trace::instance().enqueue(
        {Enqueue::Type::Barrier, "barrier", queue, {waitList, waits}, event}, [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueBarrierWithWaitList)(queue, waits, waitList, made);
        });
}

cl_int clFlush(cl_command_queue queue) {
    return withoutWaiting(GPULAB_REAL(clFlush), queue);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
    return withoutWaiting(GPULAB_REAL(clReleaseCommandQueue), queue);
}

cl_int clFinish(cl_command_queue queue) {
    const cl_int status = GPULAB_REAL(clFinish)(queue);
    if (!onlyFlushing) {
        tell(&CommandOrder::hostFinished, queue);
    }
    return Trace::instance().check(status, "clFinish");
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    const cl_int status = GPULAB_REAL(clWaitForEvents)(count, events);
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; ++i) {
        tell(&CommandOrder::hostWaitedFor, events[i]);
    }
    return Trace::instance().check(status, "clWaitForEvents");
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void* value,
                      size_t* sizeOut) {
    const cl_int status = GPULAB_REAL(clGetEventInfo)(event, name, size, value, sizeOut);
    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value != nullptr &&
        *static_cast<cl_int*>(value) == CL_COMPLETE) {
        tell(&CommandOrder::hostWaitedFor, event);
    }
    return status;
}

cl_int clSetEventCallback(cl_event event, cl_int when, void (*notify)(cl_event, cl_int, void*),
                          void* data) {
    if (Trace::instance().simulator == nullptr || event == nullptr || notify == nullptr) {
        return GPULAB_REAL(clSetEventCallback)(event, when, notify, data);
    }
    // The command has run already, and Oclgrind would not call back for that.
    tell(&CommandOrder::hostWaitedFor, event);
    notify(event, when, data);
    return CL_SUCCESS;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void* value,
                               size_t* sizeOut) {
    tell(&CommandOrder::hostReadsTimeOf, event);
    const cl_int status = GPULAB_REAL(clGetEventProfilingInfo)(event, name, size, value, sizeOut);
    if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
        return Trace::instance().fail(
            status, {.kind = gpulab::FindingKind::MissingWait,
                     .message = "the host reads an event's time before its command has finished "
                                "(CL_PROFILING_INFO_NOT_AVAILABLE)"});
    }
    return Trace::instance().check(status, "clGetEventProfilingInfo");
}

cl_event clCreateUserEvent(cl_context context, cl_int* statusOut) {
    Trace& trace = Trace::instance();
    if (trace.simulator == nullptr) {
        return GPULAB_REAL(clCreateUserEvent)(context, statusOut);
    }
    // Simulated commands run at once, and would wait for such an event for ever.
    trace.noteUnsupported("it cannot run host code that uses clCreateUserEvent");
    if (statusOut != nullptr) {
        *statusOut = CL_OUT_OF_RESOURCES;
    }
    return nullptr;
}
