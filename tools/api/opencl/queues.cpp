// The calls on command queues, and the commands that only order others.
#include "api/opencl/commands.h"

namespace gpulab::opencl {
namespace {

void checkQueueProperties(cl_command_queue_properties properties) {
    constexpr cl_command_queue_properties known =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    require((properties & ~known) == 0, CL_INVALID_VALUE, "OpenCL 1.2 has no such property");
}

cl_command_queue createQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties properties) {
    const auto queue = std::make_shared<Queue>();
    queue->context = objectOf<Context>(context);
    checkDevice(device);
    checkQueueProperties(properties);
    queue->properties = properties;
    return publish(queue);
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties* list) {
    cl_command_queue_properties properties = 0;
    for (; list != nullptr && list[0] != 0; list += 2) {
        require(list[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE, "a property is unknown");
        properties = list[1];
    }
    return createQueue(context, device, properties);
}

void setQueueProperty(cl_command_queue handle, cl_command_queue_properties properties,
                      cl_bool enable, cl_command_queue_properties* old) {
    const auto queue = objectOf<Queue>(handle);
    checkQueueProperties(properties);
    giveBack(old, queue->properties);
    const auto changed =
        enable != CL_FALSE ? queue->properties | properties : queue->properties & ~properties;
    if (((changed ^ queue->properties) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        finish(*queue);
    }
    queue->properties = changed;
}

void releaseQueue(cl_command_queue handle) {
    objectOf<Queue>(handle)->flush();
    releaseObject<Queue>(handle);
}

Answer queueInfo(cl_command_queue handle, cl_command_queue_info name) {
    const auto queue = objectOf<Queue>(handle);
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return answer<cl_context>(handleOf(queue->context));
    case CL_QUEUE_DEVICE:
        return answer<cl_device_id>(theDevice());
    case CL_QUEUE_REFERENCE_COUNT:
        return answer<cl_uint>(queue->references());
    case CL_QUEUE_PROPERTIES:
        return answer<cl_command_queue_properties>(queue->properties);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

void flushQueue(cl_command_queue queue) {
    objectOf<Queue>(queue)->flush();
}

void finishQueue(cl_command_queue queue) {
    finish(*objectOf<Queue>(queue));
}

void enqueueMarker(cl_command_queue queue, cl_uint waits, const cl_event* waitList,
                   cl_event* event) {
    enqueue(objectOf<Queue>(queue), {.type = CL_COMMAND_MARKER}, {waits, waitList, event});
}

void enqueueBarrier(cl_command_queue queue, cl_uint waits, const cl_event* waitList,
                    cl_event* event) {
    enqueue(objectOf<Queue>(queue), {.type = CL_COMMAND_BARRIER}, {waits, waitList, event});
}

void enqueuePlainMarker(cl_command_queue queue, cl_event* event) {
    require(event != nullptr, CL_INVALID_VALUE, "there is no place for the event");
    enqueueMarker(queue, 0, nullptr, event);
}

void enqueuePlainBarrier(cl_command_queue queue) {
    enqueueBarrier(queue, 0, nullptr, nullptr);
}

void enqueueWaitForEvents(cl_command_queue queue, cl_uint waits, const cl_event* waitList) {
    require(waits > 0 && waitList != nullptr, CL_INVALID_VALUE, "the list of events is empty");
    std::for_each_n(waitList, waits, objectOf<Event>);
    enqueueBarrier(queue, waits, waitList, nullptr);
}

} // namespace

void addQueueCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateCommandQueue, createQueue);
    GPULAB_ENTRY(clCreateCommandQueueWithProperties, createQueueWithProperties);
    GPULAB_ENTRY(clSetCommandQueueProperty, setQueueProperty);
    GPULAB_ENTRY(clRetainCommandQueue, retainObject<Queue>);
    GPULAB_ENTRY(clReleaseCommandQueue, releaseQueue);
    GPULAB_ENTRY(clGetCommandQueueInfo, queueInfo);
    GPULAB_ENTRY(clFlush, flushQueue);
    GPULAB_ENTRY(clFinish, finishQueue);
    GPULAB_ENTRY(clEnqueueMarkerWithWaitList, enqueueMarker);
    GPULAB_ENTRY(clEnqueueBarrierWithWaitList, enqueueBarrier);
    GPULAB_ENTRY(clEnqueueMarker, enqueuePlainMarker);
    GPULAB_ENTRY(clEnqueueBarrier, enqueuePlainBarrier);
    GPULAB_ENTRY(clEnqueueWaitForEvents, enqueueWaitForEvents);
}

} // namespace gpulab::opencl
