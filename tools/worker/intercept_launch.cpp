// Kernel launches. The rules of OpenCL 1.2 are checked here, so that every driver gives the same
// verdict and a broken rule comes with its numbers.
#include "worker/query.h"
#include "worker/trace.h"

#include <gpulab/detail/devices.h>

#include <algorithm>

using namespace gpulab;
using namespace gpulab::worker;

namespace {

std::optional<protocol::CallFault> launchFault(cl_command_queue queue, cl_kernel kernel,
                                               const std::string& name, detail::LaunchShape shape,
                                               const std::vector<KernelArgument>& arguments) {
    const bool onEngine = Trace::instance().setup.onEngine;
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        if (!arguments[i].set) {
            return protocol::refusedLaunch(
                name, protocol::unsetArgument(i, parameterOf(kernel, i).name), onEngine);
        }
        if (arguments[i].references && *arguments[i].references == 0) {
            return protocol::releasedArgument(parameterOf(kernel, i), "a buffer");
        }
    }
    auto* device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    shape.localBytes =
        query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    if (const auto rule = detail::checkLaunch(shape, detail::launchLimitsOf(device, kernel))) {
        return protocol::refusedLaunch(name, *rule, onEngine);
    }
    return std::nullopt;
}

std::string driversRefusal(cl_kernel kernel, const std::optional<detail::Extent>& local) {
    if (!local) {
        return "the driver refused it";
    }
    return fmt::format(
        "the driver refused groups of {} work-items; it promises {} for this kernel",
        (*local)[0] * (*local)[1] * (*local)[2],
        query<std::size_t>(clGetKernelWorkGroupInfo, kernel, nullptr, CL_KERNEL_WORK_GROUP_SIZE));
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
    Trace& trace = Trace::instance();
    if (command_queue == nullptr || kernel == nullptr || global_work_size == nullptr) {
        return trace.refuse(
            protocol::failedCall(CL_INVALID_VALUE, "clEnqueueNDRangeKernel",
                                 "the queue, the kernel or the global size is null"));
    }
    detail::LaunchShape shape{.dimensions = work_dim};
    std::copy_n(global_work_size, std::min(work_dim, 3U), shape.global.begin());
    if (local_work_size != nullptr) {
        shape.local = {1, 1, 1};
        std::copy_n(local_work_size, std::min(work_dim, 3U), shape.local->begin());
    }
    protocol::KernelUse use{.name = queryText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)};
    {
        const std::scoped_lock lock(trace.mutex);
        std::vector<KernelArgument>& arguments = trace.kernelArguments[kernel];
        arguments.resize(query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
        if (auto fault = launchFault(command_queue, kernel, use.name, shape, arguments)) {
            return trace.refuse(std::move(*fault));
        }
        use.build = trace.builds[query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM)];
    }
    if (const auto& local = shape.local) {
        use.groups = shape.global[0] / (*local)[0] * (shape.global[1] / (*local)[1]) *
                     (shape.global[2] / (*local)[2]);
        use.longestGroupSide = std::ranges::max(*local);
    }
    if (trace.recording()) {
        trace.noteLaunch(use);
    }
    const cl_int status =
        trace.enqueue({Enqueue::Type::Kernel, command_queue, event}, [&](cl_event* made) {
            return GPULAB_REAL(clEnqueueNDRangeKernel)(
                command_queue, kernel, work_dim, global_work_offset, global_work_size,
                local_work_size, num_events_in_wait_list, event_wait_list, made);
        });
    if (status == CL_SUCCESS) {
        return status;
    }
    return trace.failed(
        protocol::refusedLaunch(use.name, {status, driversRefusal(kernel, shape.local)}, false));
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                     cl_event* event) {
    const std::size_t one = 1;
    return clEnqueueNDRangeKernel(command_queue, kernel, 1, nullptr, &one, &one,
                                  num_events_in_wait_list, event_wait_list, event);
}
