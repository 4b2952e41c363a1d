#include "worker/trace.h"

#include "result/intervals.h"

#include <algorithm>

namespace gpulab::worker {
namespace {

using Type = Enqueue::Type;

/// Whether the engine's driver has reported the call that this thread has just made.
thread_local bool driverHasReported = false;

double busySeconds(const Intervals& nanoseconds) {
    return static_cast<double>(coveredLength(nanoseconds)) * 1e-9;
}

} // namespace

Trace& Trace::instance() {
    static auto* trace = new Trace; // Never destroyed: a student's static objects may outlive it.
    return *trace;
}

void Trace::useEngineDriver(const protocol::DriverHooks& hooks) {
    engineDriver_ = &hooks;
    hooks.setAside(!recording_);
    hooks.setFailureListener([](const Finding& finding) {
        instance().refuse({.finding = finding});
        driverHasReported = true;
    });
}

bool Trace::setRecording(bool on) {
    if (engineDriver_ != nullptr) {
        engineDriver_->setAside(!on);
    }
    return std::exchange(recording_, on);
}

void Trace::beginCase() {
    kernels_.clear();
    setupSeconds_ = 0;
    faults_ = 0;
    driverHasReported = false;
    if (status != nullptr) {
        status->kernel[0] = '\0';
    }
    setRecording(true);
}

void Trace::endCase() {
    if (engineDriver_ != nullptr) {
        engineDriver_->setAside(true);
    }
    for (cl_command_queue queue : queues_) {
        clFlush(queue); // All first: one queue may be waiting for an event of another.
    }
    for (cl_command_queue queue : queues_) {
        clFinish(queue);
    }
    if (engineDriver_ != nullptr) {
        engineDriver_->endCase();
    }
    recording_ = false;
}

void Trace::fillIn(protocol::Report& report) {
    Intervals kernels;
    Intervals transfers;
    report.timeline = spans();
    for (const protocol::Span& span : report.timeline) {
        (span.type == protocol::Span::Type::Kernel ? kernels : transfers)
            .emplace_back(span.start, span.end);
    }
    report.timeline.resize(std::min<std::size_t>(report.timeline.size(), 2000));
    for (const Timed& timed : events_) {
        clReleaseEvent(timed.event);
    }
    events_.clear();
    std::ranges::for_each(queues_, clReleaseCommandQueue);
    queues_.clear();

    report.kernels = kernels_;
    report.times.setup = setupSeconds_;
    report.times.kernel = busySeconds(kernels);
    report.times.transfer = busySeconds(transfers);
    kernels.insert(kernels.end(), transfers.begin(), transfers.end());
    report.times.all = busySeconds(kernels);
}

cl_int Trace::enqueue(const Enqueue& command, const std::function<cl_int(cl_event*)>& call) {
    if (!recording_) {
        return call(command.event);
    }
    cl_event event = nullptr;
    const cl_int result = call(&event);
    if (result == CL_SUCCESS && command.blocking && command.type == Enqueue::Type::Upload) {
        // OpenCL 1.2 lets a blocking write return once it has copied the host's data, and Intel's
        // CPU driver does. GPUs' drivers finish it, and so must every device that judges.
        GPULAB_REAL(clWaitForEvents)(1, &event);
    }
    if (result != CL_SUCCESS) {
        return result;
    }
    const std::scoped_lock lock(mutex);
    if (std::ranges::find(queues_, command.queue) == queues_.end()) {
        clRetainCommandQueue(command.queue);
        queues_.push_back(command.queue);
    }
    if (command.event != nullptr) {
        clRetainEvent(event);
        *command.event = event;
    }
    events_.push_back(
        {event, command.type,
         static_cast<std::size_t>(std::ranges::find(queues_, command.queue) - queues_.begin())});
    return result;
}

std::vector<protocol::Span> Trace::spans() {
    using protocol::Span;
    const bool wasRecording = setRecording(false);
    std::vector<Span> spans;
    for (const Timed& timed : events_) {
        Span span{timed.type <= Type::DeviceCopy ? Span::Type::Kernel
                  : timed.type == Type::Download ? Span::Type::Download
                                                 : Span::Type::Upload,
                  static_cast<std::uint32_t>(timed.queue)};
        const auto read = [&](cl_profiling_info what, std::uint64_t& time) {
            return GPULAB_REAL(clGetEventProfilingInfo)(timed.event, what, sizeof time, &time,
                                                        nullptr) == CL_SUCCESS;
        };
        if (timed.type < Type::Marker && read(CL_PROFILING_COMMAND_START, span.start) &&
            read(CL_PROFILING_COMMAND_END, span.end)) {
            spans.push_back(span);
        }
    }
    setRecording(wasRecording);
    return spans;
}

void Trace::noteLaunch(const protocol::KernelUse& use) {
    const std::scoped_lock lock(mutex);
    if (status != nullptr) {
        std::snprintf(status->kernel, sizeof status->kernel, "%s", use.name.c_str());
    }
    for (protocol::KernelUse& known : kernels_) {
        if (known.name == use.name && known.build == use.build) {
            known.groups += use.groups;
            known.longestGroupSide = std::max(known.longestGroupSide, use.longestGroupSide);
            return;
        }
    }
    kernels_.push_back(use);
}

void Trace::noteSetup(std::chrono::steady_clock::time_point began) {
    const std::scoped_lock lock(mutex);
    if (recording_) { // What is set up within an Aside is part of that Aside's time.
        setupSeconds_ +=
            std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    }
}

cl_int Trace::refuse(protocol::CallFault fault) {
    const std::scoped_lock lock(mutex);
    if (recording_ && ++faults_ <= 8) {
        onFault({std::move(fault.finding), callStack()});
    }
    return fault.status;
}

cl_int Trace::failed(protocol::CallFault fault) {
    return std::exchange(driverHasReported, false) ? fault.status : refuse(std::move(fault));
}

cl_int Trace::check(cl_int result, std::string_view function, std::string_view cause) {
    return result == CL_SUCCESS ? result : failed(protocol::failedCall(result, function, cause));
}

} // namespace gpulab::worker
