// The one record of a student's OpenCL calls. The worker defines the API's symbols itself, in the
// intercept_*.cpp files, and passes each call on to the real library after telling the trace.
#pragma once

#include <gpulab/opencl.h>

#include "protocol/call_faults.h"
#include "protocol/call_stack.h"
#include "protocol/driver_hooks.h"
#include "protocol/protocol.h"

#include <dlfcn.h>

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

/// The loader's function of that name.
#define GPULAB_REAL(function)                                                                      \
    ([] {                                                                                          \
        static const auto real =                                                                   \
            reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function));                  \
        return real;                                                                               \
    }())

namespace gpulab::worker {

/// The host's own references to a buffer. A driver's count includes those of its commands.
using ReferenceCount = std::shared_ptr<int>;

struct KernelArgument {
    bool set = false;
    ReferenceCount references; ///< Of a buffer.
};

struct Enqueue {
    enum class Type : std::uint8_t { Kernel, DeviceCopy, Upload, Download, Unmap, Marker };

    Type type;
    cl_command_queue queue;
    cl_event* event;
    bool blocking = false;
};

class Trace {
public:
    static Trace& instance();

    /// From now on the engine's driver is told whose calls it gets, and its failed calls go to
    /// `onFault` in its own words.
    void useEngineDriver(const protocol::DriverHooks& hooks);

    /// Null on a real device.
    const protocol::DriverHooks* engineDriver() const { return engineDriver_; }

    /// Whether calls come from solve(). The worker's own pass straight through.
    bool recording() const { return recording_; }
    /// Returns whether it was on.
    bool setRecording(bool on);

    void beginCase();

    /// Waits for all that was enqueued, on any queue. That is no wait of the student's.
    void endCase();

    /// After endCase(), which is on the judge's clock and so does no more than it must.
    void fillIn(protocol::Report& report);

    /// Makes `call`, which takes the event to fill in, and records the command.
    cl_int enqueue(const Enqueue& command, const std::function<cl_int(cl_event*)>& call);

    /// The kernels and transfers of this case that have finished, in the order of their calls.
    std::vector<protocol::Span> spans();

    void noteLaunch(const protocol::KernelUse& use);
    void noteSetup(std::chrono::steady_clock::time_point began);

    /// Tells the judge of a call that is not passed on to the driver, and returns its status.
    cl_int refuse(protocol::CallFault fault);

    /// The same for one that the driver has refused, unless the driver has said why itself.
    cl_int failed(protocol::CallFault fault);

    /// The same for a call of which no more is known. It does nothing for CL_SUCCESS.
    cl_int check(cl_int status, std::string_view function, std::string_view cause = "");

    protocol::Setup setup;
    protocol::StatusPage* status = nullptr;
    std::function<void(const protocol::Fault&)> onFault;
    std::map<cl_kernel, std::vector<KernelArgument>> kernelArguments;
    std::map<cl_mem, ReferenceCount> buffers;
    std::map<cl_program, std::string> builds; ///< As KernelUse names them.
    std::recursive_mutex mutex; ///< Students may use threads, and callbacks run on the driver's.

private:
    struct Timed {
        cl_event event;
        Enqueue::Type type;
        std::size_t queue;
    };

    const protocol::DriverHooks* engineDriver_ = nullptr;
    bool recording_ = false;
    std::vector<protocol::KernelUse> kernels_;
    double setupSeconds_ = 0;
    std::vector<Timed> events_;
    std::vector<cl_command_queue> queues_;
    int faults_ = 0;
};

/// What a finding says of a parameter.
protocol::ParameterFacts parameterOf(cl_kernel kernel, cl_uint index);

} // namespace gpulab::worker
