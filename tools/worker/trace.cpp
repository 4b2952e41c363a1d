#include "worker/trace.h"

#include "result/intervals.h"

#include <JC/util/status.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::worker {
namespace {

using Type = Enqueue::Type;

/// With the kernels skipped, a host loop that waits for them to converge would never end.
constexpr std::size_t skippedCommandLimit = 5000;

double busySeconds(const Intervals& nanoseconds) {
    return static_cast<double>(coveredLength(nanoseconds)) * 1e-9;
}

} // namespace

Trace& Trace::instance() {
    static auto* trace = new Trace; // Never destroyed: a student's static objects may outlive it.
    return *trace;
}

void Trace::beginCase(const protocol::Options& options) {
    options_ = options;
    report_ = {};
    faults_ = 0;
    if (simulator != nullptr) {
        simulator->beginCase(options.count);
        order_.emplace(*simulator, options.reads == protocol::Reads::Late);
    }
    if (status != nullptr) {
        status->kernel[0] = '\0';
    }
    recording_ = true;
}

void Trace::endCase() {
    for (cl_command_queue queue : queues_) {
        clFlush(queue); // All first: one queue may be waiting for an event of another.
    }
    for (cl_command_queue queue : queues_) {
        check(GPULAB_REAL(clFinish)(queue), "clFinish");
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

    report.kernels = report_.kernels;
    report.mappedOwnMemory = report_.mappedOwnMemory;
    report.hostRead = report_.hostRead;
    report.hostWroteAfterRead = report_.hostWroteAfterRead;
    report.times.setup = report_.times.setup;
    report.times.kernel = busySeconds(kernels);
    report.times.transfer = busySeconds(transfers);
    kernels.insert(kernels.end(), transfers.begin(), transfers.end());
    report.times.all = busySeconds(kernels);
    if (order_) {
        const HostCounts host = options_.count ? order_->hostCounts() : HostCounts();
        order_->fillIn(report);
        report.simulation = simulator->endCase();
        report.simulation->profile.host = host;
        if (!unsupported_.empty()) {
            report.simulation->failure = unsupported_;
        }
    }
}

cl_int Trace::enqueue(const Enqueue& command, const std::function<cl_int(cl_event*)>& call) {
    if (!recording_) {
        return call(command.event);
    }
    std::unique_lock lock(mutex);
    if (options_.skipKernels && events_.size() > skippedCommandLimit) {
        return CL_OUT_OF_RESOURCES;
    }
    if (order_) {
        order_->before(command);
    } else {
        lock.unlock(); // The call may block until another thread has made one.
    }
    cl_event event = nullptr;
    const cl_int result = call(&event);
    if (result == CL_SUCCESS && command.blocking && command.type == Enqueue::Type::Upload) {
        // OpenCL 1.2 lets a blocking write return once it has copied the host's data, and Intel's
        // CPU driver does. GPUs' drivers finish it, and so must every device that judges.
        GPULAB_REAL(clWaitForEvents)(1, &event);
    }
    if (!lock) {
        lock.lock();
    }
    if (result != CL_SUCCESS) {
        return result;
    }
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
    noteHostData(command.type);
    if (order_) {
        GPULAB_REAL(clFinish)(command.queue);
        if (scrambling()) {
            scramble(command.destination);
        }
        order_->after(command, event);
    }
    return result;
}

std::vector<protocol::Span> Trace::spans() const {
    using protocol::Span;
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
    return spans;
}

void Trace::noteLaunch(const protocol::KernelUse& use) {
    const std::scoped_lock lock(mutex);
    if (status != nullptr) {
        std::snprintf(status->kernel, sizeof status->kernel, "%s", use.name.c_str());
    }
    for (protocol::KernelUse& known : report_.kernels) {
        if (known.name == use.name && known.buildOptions == use.buildOptions) {
            known.groups += use.groups;
            known.longestGroupSide = std::max(known.longestGroupSide, use.longestGroupSide);
            return;
        }
    }
    report_.kernels.push_back(use);
}

void Trace::noteHostData(Type direction) {
    const std::scoped_lock lock(mutex);
    report_.hostWroteAfterRead |= report_.hostRead && direction == Type::Upload;
    report_.hostRead |= direction == Type::Download;
}

void Trace::noteSetup(std::chrono::steady_clock::time_point began) {
    const std::scoped_lock lock(mutex);
    if (recording_) { // What is set up within an Aside is part of that Aside's time.
        report_.times.setup +=
            std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    }
}

cl_int Trace::fail(cl_int result, Finding finding) {
    const std::scoped_lock lock(mutex);
    if (recording_ && ++faults_ <= 8) {
        onFault({std::move(finding), callStack()});
    }
    return result;
}

cl_int Trace::check(cl_int result, const std::string& function, const std::string& cause) {
    if (result == CL_SUCCESS) {
        return result;
    }
    const bool memory =
        result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
    return fail(result, {.kind = memory ? FindingKind::ResourceLimit : FindingKind::ApiMisuse,
                         .message = fmt::format("{} failed with {} ({}){}{}", function,
                                                jc::readableStatus(result), result,
                                                cause.empty() ? "" : ": ", cause),
                         .advice = "The call did nothing, so what depends on it cannot work."});
}

} // namespace gpulab::worker
