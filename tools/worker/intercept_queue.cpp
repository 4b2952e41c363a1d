// Queues, and the calls by which the host learns that work is done.
#include "worker/trace.h"

using namespace gpulab::worker;

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* statusOut) {
    // The judge times every queue.
    return GPULAB_REAL(clCreateCommandQueue)(context, device,
                                             properties | CL_QUEUE_PROFILING_ENABLE, statusOut);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* waitList,
                                   cl_event* event) {
    return Trace::instance().enqueue({Enqueue::Type::Marker, queue, event}, [&](cl_event* made) {
        return GPULAB_REAL(clEnqueueMarkerWithWaitList)(queue, waits, waitList, made);
    });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* waitList,
                                    cl_event* event) {
    return Trace::instance().enqueue({Enqueue::Type::Marker, queue, event}, [&](cl_event* made) {
        return GPULAB_REAL(clEnqueueBarrierWithWaitList)(queue, waits, waitList, made);
    });
}

cl_int clFinish(cl_command_queue queue) {
    return Trace::instance().check(GPULAB_REAL(clFinish)(queue), "clFinish");
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    return Trace::instance().check(GPULAB_REAL(clWaitForEvents)(count, events), "clWaitForEvents");
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void* value,
                               size_t* sizeOut) {
    const cl_int status = GPULAB_REAL(clGetEventProfilingInfo)(event, name, size, value, sizeOut);
    if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
        return Trace::instance().failed(
            {status,
             {.kind = gpulab::FindingKind::MissingWait,
              .message = "the host reads an event's time before its command has finished "
                         "(CL_PROFILING_INFO_NOT_AVAILABLE)"}});
    }
    return Trace::instance().check(status, "clGetEventProfilingInfo");
}
