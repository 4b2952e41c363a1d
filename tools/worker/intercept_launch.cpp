// Kernel launches. The rules of OpenCL 1.2 are checked here, so that every driver gives the same
// verdict and a broken rule comes with its numbers.
#include "worker/query.h"
#include "worker/trace.h"

#include <JC/util/status.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <algorithm>

using namespace gpulab;
using namespace gpulab::worker;

namespace {

std::optional<detail::BrokenRule> brokenRule(cl_command_queue queue, cl_kernel kernel,
                                             detail::LaunchShape shape,
                                             const std::vector<KernelArgument>& arguments) {
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        if (!arguments[i].set) {
            return {{CL_INVALID_KERNEL_ARGS,
                     fmt::format("argument {}, `{}`, was never set", i,
                                 queryText(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME))}};
        }
    }
    auto* device = query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    shape.localBytes =
        query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    return detail::checkLaunch(shape, detail::launchLimitsOf(device, kernel));
}

/// Oclgrind makes groups of one when left to choose. A GPU's driver takes the largest that divide.
detail::Extent groupLikeAGpu(const detail::LaunchShape& shape) {
    detail::Extent local{1, 1, 1};
    std::size_t room = 256;
    for (unsigned d = 0; d < shape.dimensions; ++d) {
        for (local[d] = room; shape.global[d] % local[d] != 0;) {
            --local[d];
        }
        room /= local[d];
    }
    return local;
}

} // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
    Trace& trace = Trace::instance();
    if (command_queue == nullptr || kernel == nullptr || global_work_size == nullptr) {
        return trace.check(CL_INVALID_VALUE, "clEnqueueNDRangeKernel",
                           "the queue, the kernel or the global size is null");
    }
    detail::LaunchShape shape{.dimensions = work_dim};
    std::copy_n(global_work_size, std::min(work_dim, 3U), shape.global.begin());
    if (local_work_size != nullptr) {
        shape.local = {1, 1, 1};
        std::copy_n(local_work_size, std::min(work_dim, 3U), shape.local->begin());
    }
    protocol::KernelUse use{.name = queryText(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME)};
    std::vector<KernelArgument> arguments;
    {
        const std::scoped_lock lock(trace.mutex);
        arguments = trace.kernelArguments[kernel];
        use.buildOptions =
            trace.buildOptions[query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM)];
    }
    arguments.resize(query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
    const auto refuse = [&](const detail::BrokenRule& rule) {
        return trace.fail(
            rule.status,
            {.kind = FindingKind::BadLaunch,
             .message = fmt::format("kernel '{}' cannot be launched{}: {} ({}, {})", use.name,
                                    trace.simulator != nullptr ? " on a GPU" : "", rule.explanation,
                                    jc::readableStatus(rule.status), rule.status)});
    };
    if (const auto rule = brokenRule(command_queue, kernel, shape, arguments)) {
        return refuse(*rule);
    }

    const detail::Extent local = shape.local.value_or(groupLikeAGpu(shape));
    if (shape.local) {
        use.groups = shape.global[0] / local[0] * (shape.global[1] / local[1]) *
                     (shape.global[2] / local[2]);
        use.longestGroupSide = std::ranges::max(local);
    }
    if (trace.recording()) {
        trace.noteLaunch(use);
    }
    Enqueue command{Enqueue::Type::Kernel,
                    "kernel '" + use.name + "'",
                    command_queue,
                    {event_wait_list, num_events_in_wait_list},
                    event};
    for (const KernelArgument& argument : arguments) {
        command.argumentBytes.push_back(argument.bufferBytes);
    }
    const cl_int status = trace.enqueue(command, [&](cl_event* made) {
        if (trace.options().skipKernels) {
            return GPULAB_REAL(clEnqueueMarkerWithWaitList)(command_queue, 0, nullptr, made);
        }
        return GPULAB_REAL(clEnqueueNDRangeKernel)(
            command_queue, kernel, work_dim, global_work_offset, global_work_size,
            trace.simulator != nullptr ? local.data() : local_work_size, num_events_in_wait_list,
            event_wait_list, made);
    });
    return status == CL_SUCCESS
               ? status
               : refuse(
                     {status, fmt::format("the driver refused groups of {} work-items; it "
                                          "promises {} for this kernel",
                                          local[0] * local[1] * local[2],
                                          query<std::size_t>(clGetKernelWorkGroupInfo, kernel,
                                                             nullptr, CL_KERNEL_WORK_GROUP_SIZE))});
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel,
                     cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                     cl_event* event) {
    const std::size_t one = 1;
    return clEnqueueNDRangeKernel(command_queue, kernel, 1, nullptr, &one, &one,
                                  num_events_in_wait_list, event_wait_list, event);
}
