// The main function of a worker for a CUDA answer. It is linked with the engine's runtime or with
// NVIDIA's, so it calls only what every version of that has alike.
#include "protocol/driver_hooks.h"
#include "worker/serve.h"

#include <gpulab/base/errors.h>
#include <gpulab/cuda_exercise.h>

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <chrono>
#include <map>
#include <utility>

namespace gpulab::worker {
namespace {

using detail::ElementType;

std::string textOf(cudaError_t error) {
    return std::string(cudaGetErrorName(error)) + " (" + cudaGetErrorString(error) + ")";
}

void check(cudaError_t error) {
    if (error != cudaSuccess) {
        throw MachineError("CUDA gave " + textOf(error) +
                           ". Pass --device cpu to check on the engine instead.");
    }
}

Finding findingFor(cudaError_t error) {
    if (error == cudaErrorLaunchTimeout) {
        return {.kind = FindingKind::Timeout, .message = "a kernel hangs"};
    }
    const bool endsContext = error >= cudaErrorIllegalAddress && error <= cudaErrorLaunchFailure &&
                             error != cudaErrorLaunchOutOfResources;
    if (endsContext) {
        return {.kind = FindingKind::Crash,
                .message = "a kernel failed with " + textOf(error),
                .advice = "The safety stage looks for the cause."};
    }
    return {.kind = error == cudaErrorInvalidConfiguration ? FindingKind::BadLaunch
                                                           : FindingKind::ApiMisuse,
            .message = "a call or a launch failed with " + textOf(error)};
}

class CudaSession final : public CaseRunner, CaseArrays {
public:
    static inline CudaSession* instance = nullptr;

    CudaSession(const protocol::Setup& setup, FaultListener onFault)
        : CaseArrays(!setup.onEngine || setup.guarded), onFault_(std::move(onFault)) {
        instance = this;
        if (void* getter = dlsym(RTLD_DEFAULT, protocol::CudaHooks::getter)) {
            engine_ = reinterpret_cast<const protocol::CudaHooks* (*)()>(getter)();
            engine_->setFailureListener([](const auto& fault) { instance->noteFault(fault); });
        }
        setAside(true);
        check(cudaEventCreate(&began_));
        check(cudaEventCreate(&ended_));
    }

    DeviceFacts device() const override {
        std::array<char, 256> name{};
        gpulabDeviceName(name.data());
        return {.name = engine_ != nullptr ? "the engine" : name.data(),
                .platform = "CUDA",
                .kind = engine_ != nullptr ? DeviceKind::Other : DeviceKind::DiscreteGpu};
    }

    CaseArrays& arrays() override { return *this; }

    void load(const protocol::Load& load, const InputSource& input) override {
        discardsOutputs_ = load.options.discardOutputs;
        report_ = {.times = {.staging = CaseArrays::load(load, input)}};
        for (const Slot& slot : slots()) {
            if (engine_ != nullptr && slot.info.role == detail::Role::Output) {
                engine_->markAsOutput(memory_[indexOf(slot)]);
            }
        }
        check(cudaDeviceSynchronize());
    }

    void run() override {
        faults_ = 0;
        cudaEventRecord(began_);
        setAside(false);
        solve();
        setAside(true);
        if (const cudaError_t error = finish(); error != cudaSuccess) {
            explain(findingFor(error));
            isBroken_ = engine_ == nullptr;
        }
        for (const auto& [index, copy] : std::exchange(hostCopies_, {})) {
            if (!discardsOutputs_) {
                cudaMemcpy(start(index), copy, slots()[index].info.bytes(), cudaMemcpyHostToDevice);
            }
            cudaFreeHost(copy);
        }
    }

    protocol::Report report() override {
        if (!discardsOutputs_) {
            inspect(report_);
        }
        return report_;
    }

    void* array(const char* name, ElementType type, std::size_t* countOnHost) {
        const Slot& slot = arrayNamed(name, type);
        const std::size_t index = indexOf(slot);
        if (countOnHost == nullptr) {
            return start(index);
        }
        const Aside aside;
        void*& copy = hostCopies_[index];
        if (copy == nullptr) {
            check(cudaMallocHost(&copy, slot.info.bytes()));
            check(cudaMemcpy(copy, start(index), slot.info.bytes(), cudaMemcpyDeviceToHost));
        }
        *countOnHost = slot.info.count();
        return copy;
    }

    void beginAside() {
        if (asides_++ == 0) {
            asideBegan_ = std::chrono::steady_clock::now();
            setAside(true);
        }
    }

    void endAside() {
        if (--asides_ == 0) {
            cudaEventRecord(began_);
            setAside(false);
            report_.times.setup +=
                std::chrono::duration<double>(std::chrono::steady_clock::now() - asideBegan_)
                    .count();
        }
    }

private:
    void setAside(bool on) const {
        if (engine_ != nullptr) {
            engine_->setAside(on);
        }
    }

    std::byte* start(std::size_t index) const { return memory_[index] + slots()[index].guardBytes; }

    void noteFault(const protocol::Fault& fault) {
        constexpr int mostFaults = 16;
        if (faults_++ < mostFaults) {
            onFault_(fault);
        }
    }

    /// A call that failed earlier is the likelier cause.
    void explain(const Finding& finding) {
        report_.explained = faults_ == 0;
        report_.exception = finding.message;
        onFault_({finding});
        ++faults_;
    }

    void solve() {
        try {
            gpulabSolve();
        } catch (const detail::ArgumentMismatch& mismatch) {
            report_.argumentError = mismatch.message();
        } catch (const Objection& objection) {
            explain({.kind = FindingKind::WrongResult,
                     .message = objection.what(),
                     .advice = "The lab sheet has the exact contract."});
        } catch (const std::exception& error) {
            report_.exception = error.what();
        } catch (...) {
            report_.exception = "something that is not a std::exception";
        }
    }

    /// Waits for the kernels, and returns the error of one that has failed.
    cudaError_t finish() {
        if (engine_ != nullptr) {
            return static_cast<cudaError_t>(engine_->endCase());
        }
        const cudaError_t ofCall = cudaGetLastError();
        // The wait comes first, since an event alone would not cover non-blocking streams.
        const cudaError_t ofKernel = cudaDeviceSynchronize();
        cudaEventRecord(ended_);
        cudaEventSynchronize(ended_);
        if (ofKernel == cudaSuccess && ofCall != cudaSuccess) {
            noteFault({findingFor(ofCall)});
        }
        float milliseconds = 0;
        cudaEventElapsedTime(&milliseconds, began_, ended_);
        report_.times.all = report_.times.kernel = 1e-3 * milliseconds;
        return ofKernel;
    }

    void allocate(std::size_t index, std::size_t bytes, std::size_t guardBytes) override {
        memory_.resize(std::max(memory_.size(), index + 1));
        if (std::exchange(isBroken_, false)) { // Only this makes a GPU work again.
            check(cudaDeviceReset());
            std::ranges::fill(memory_, nullptr);
            check(cudaEventCreate(&began_));
            check(cudaEventCreate(&ended_));
        }
        cudaFree(std::exchange(memory_[index], nullptr)); // The student may have done so too.
        cudaGetLastError();
        check(cudaMalloc(reinterpret_cast<void**>(&memory_[index]), bytes + 2 * guardBytes));
    }

    void write(std::size_t index, std::size_t offset, std::span<const std::byte> data) override {
        check(
            cudaMemcpy(memory_[index] + offset, data.data(), data.size(), cudaMemcpyHostToDevice));
    }

    /// The student's code may have broken the GPU's context, or freed the array.
    void read(std::size_t index, std::size_t offset, std::span<std::byte> data) override {
        const cudaError_t error =
            cudaMemcpy(data.data(), memory_[index] + offset, data.size(), cudaMemcpyDeviceToHost);
        if (error != cudaSuccess && !report_.exception) {
            report_.exception = "the kit cannot fetch `" + slots()[index].info.name +
                                "`. Do not free the arrays of Args, or reset the device";
        }
    }

    FaultListener onFault_;
    const protocol::CudaHooks* engine_ = nullptr;
    cudaEvent_t began_ = nullptr, ended_ = nullptr;
    std::vector<std::byte*> memory_;
    std::map<std::size_t, void*> hostCopies_;
    protocol::Report report_;
    std::chrono::steady_clock::time_point asideBegan_;
    int faults_ = 0, asides_ = 0;
    bool discardsOutputs_ = false, isBroken_ = false;
};

} // namespace
} // namespace gpulab::worker

gpulab::Aside::Aside() {
    worker::CudaSession::instance->beginAside();
}

gpulab::Aside::~Aside() {
    worker::CudaSession::instance->endAside();
}

double gpulab::detail::cudaScalar(const char* name, ElementType type) {
    return worker::CudaSession::instance->arrays().scalarNamed(name, type);
}

void* gpulab::detail::cudaArray(const char* name, ElementType type, std::size_t* countOnHost) {
    return worker::CudaSession::instance->array(name, type, countOnHost);
}

int main() {
    using namespace gpulab;
    worker::serve([](const protocol::Setup& setup, protocol::StatusPage* /*status*/,
                     worker::FaultListener onFault) {
        return std::make_unique<worker::CudaSession>(setup, std::move(onFault));
    });
}
