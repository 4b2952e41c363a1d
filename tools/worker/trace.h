// The one record of a student's OpenCL calls. The worker defines the API's symbols itself, in the
// intercept_*.cpp files, and passes each call on to the real library after telling the trace.
#pragma once

#include "protocol/call_stack.h"
#include "protocol/protocol.h"
#include "worker/command_order.h"

#include <gpulab/opencl.h>

#include <dlfcn.h>

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

/// The loader's, or Oclgrind's, function of that name.
#define GPULAB_REAL(function)                                                                      \
    ([] {                                                                                          \
        static const auto real =                                                                   \
            reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function));                  \
        return real;                                                                               \
    }())

namespace gpulab::worker {

struct KernelArgument {
    bool set = false;
    std::size_t bufferBytes = 0;
};

struct Enqueue {
    enum class Type : std::uint8_t { Kernel, DeviceCopy, Upload, Download, Unmap, Marker, Barrier };

    Type type;
    std::string what; ///< For messages: "clEnqueueReadBuffer", or "kernel 'matmul'".
    cl_command_queue queue;
    std::span<const cl_event> waitList;
    cl_event* event;
    bool blocking = false;
    std::vector<std::size_t> argumentBytes = {};
    /// The host memory of a plain read or write.
    std::span<std::byte> destination = {};
    std::span<const std::byte> source = {};
    std::size_t movedBytes = 0; ///< Of another copy or transfer.
};

class Trace {
public:
    static Trace& instance();

    /// Whether calls come from solve(). The worker's own pass straight through.
    bool recording() const { return recording_; }
    /// Returns whether it was on.
    bool setRecording(bool on) { return std::exchange(recording_, on); }
    const protocol::Options& options() const { return options_; }
    bool scrambling() const { return recording_ && options_.reads == protocol::Reads::Scrambled; }

    void beginCase(const protocol::Options& options);

    /// Waits for all that was enqueued, on any queue.
    void endCase();

    /// After endCase(), which is on the judge's clock and so does no more than it must.
    void fillIn(protocol::Report& report);

    /// Makes `call`, which takes the event to fill in, and records the command.
    cl_int enqueue(const Enqueue& command, const std::function<cl_int(cl_event*)>& call);

    /// The kernels and transfers of this case that have finished, in the order of their calls.
    std::vector<protocol::Span> spans() const;

    void noteLaunch(const protocol::KernelUse& use);
    void noteHostData(Enqueue::Type direction);
    void noteOwnMemoryMapped() { report_.mappedOwnMemory |= recording_; }
    void noteSetup(std::chrono::steady_clock::time_point began);
    void noteUnsupported(std::string reason) { unsupported_ = std::move(reason); }

    /// Tells the judge of a failed call, and returns `status`.
    cl_int fail(cl_int status, Finding finding);

    /// The same for a call of which no more is known. It does nothing for CL_SUCCESS.
    cl_int check(cl_int status, const std::string& function, const std::string& cause = "");

    /// Null except under the simulator, while recording.
    CommandOrder* order() { return recording_ && order_ ? &*order_ : nullptr; }

    protocol::Setup setup;
    SimulatorLink* simulator = nullptr;
    protocol::StatusPage* status = nullptr;
    std::function<void(const protocol::Fault&)> onFault;
    std::map<cl_kernel, std::vector<KernelArgument>> kernelArguments;
    std::map<cl_program, std::string> buildOptions;
    std::recursive_mutex mutex; ///< Students may use threads, and callbacks run on the driver's.

private:
    struct Timed {
        cl_event event;
        Enqueue::Type type;
        std::size_t queue;
    };

    bool recording_ = false;
    protocol::Options options_;
    protocol::Report report_;
    std::vector<Timed> events_;
    std::vector<cl_command_queue> queues_;
    std::optional<CommandOrder> order_;
    std::string unsupported_;
    int faults_ = 0;
};

} // namespace gpulab::worker
