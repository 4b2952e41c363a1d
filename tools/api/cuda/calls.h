// How a function of the runtime runs: under the one lock, and with a Failure where CUDA returns an
// error.
#pragma once

#include "api/link/engine_link.h"
#include "protocol/driver_hooks.h"

#include <cuda_runtime_api.h>

#include <functional>
#include <mutex>

namespace gpulab::cuda {

namespace request = protocol::request;
using api::EngineLink;
using Stack = std::vector<std::uint64_t>;

struct Failure {
    cudaError_t error;
    std::optional<Finding> finding; ///< None if it only repeats what is known.
    request::Note::List list = request::Note::List::FailedCall;
};

/// Runs `body` as the call `name`, and returns its error.
cudaError_t runCall(const char* name, const std::function<void()>& body);

/// Ends the current call. A program may try such a call to see whether it works.
[[noreturn]] void fail(cudaError_t error, std::string_view cause);

/// The same for a call that no right program makes.
[[noreturn]] void failAsFault(std::string_view cause, std::string advice);

inline void require(bool condition, std::string_view cause,
                    cudaError_t error = cudaErrorInvalidValue) {
    if (!condition) {
        fail(error, cause);
    }
}

inline void requireDevice(int device) {
    require(device == 0, "there is one device, number 0", cudaErrorInvalidDevice);
}

/// Stores a call's result.
template <typename T>
void give(T* place, std::type_identity_t<T> value) {
    require(place != nullptr, "the pointer for its result is null");
    *place = value;
}

/// "cudaErrorInvalidValue (1)".
std::string errorText(cudaError_t error);

/// Tells the engine, and the worker if there is one.
void report(request::Note::List list, protocol::Fault fault);

/// The state that all calls share.
struct Calls {
    std::recursive_mutex mutex;
    const char* name = "";
    Stack launchedFrom; ///< Of a `<<<>>>`, while the compiler's own function makes the call.
    void (*listener)(const protocol::Fault&) = nullptr;

    /// A kernel's fault shows when the host next waits. From then on every call returns it.
    cudaError_t fault = cudaSuccess;
    bool faultShows = false;

    /// Where the program has made the current call.
    Stack stack() const { return launchedFrom.empty() ? api::programStack() : launchedFrom; }

    void clearErrors();
};

Calls& calls();

/// A part of the runtime's state. It is never destroyed, for a program's static objects.
template <typename State>
State& lasting() {
    static auto* state = new State;
    return *state;
}

} // namespace gpulab::cuda
