#include "api/cuda/calls.h"

#include "api/cuda/module.h"

#include <fmt/format.h>

#include <utility>

namespace gpulab::cuda {
namespace {

thread_local cudaError_t lastError = cudaSuccess;

struct ErrorWords {
    cudaError_t error;
    const char *name, *text;
};

const ErrorWords& wordsFor(cudaError_t error) {
#define WORDS(name, number, text) {name, #name, text},
#define NAME_ONLY(name, number) {name, #name, #name},
    static constexpr ErrorWords all[] = {GPULAB_CUDA_ERRORS(WORDS)
                                             GPULAB_CUDA_OTHER_ERRORS(NAME_ONLY)};
#undef NAME_ONLY
#undef WORDS
    static constexpr ErrorWords unknown{cudaErrorUnknown, "unrecognized error code",
                                        "unrecognized error code"};
    const auto* found = std::ranges::find(all, error, &ErrorWords::error);
    return found != std::end(all) ? *found : unknown;
}

Finding failedCall(cudaError_t error, std::string_view cause) {
    return {.kind = error == cudaErrorMemoryAllocation ? FindingKind::ResourceLimit
                                                       : FindingKind::ApiMisuse,
            .message = fmt::format("{} failed with {}: {}", calls().name, errorText(error), cause),
            .advice = "The call did nothing, so what depends on it cannot work."};
}

cudaError_t takeLastError(bool keep) {
    const std::lock_guard lock(calls().mutex);
    if (lastError != cudaSuccess && !EngineLink::instance().aside) {
        EngineLink::instance().tell(request::ErrorSeen{});
    }
    const cudaError_t error = keep ? lastError : std::exchange(lastError, cudaSuccess);
    return calls().faultShows ? calls().fault : error;
}

} // namespace

Calls& calls() {
    return lasting<Calls>();
}

void Calls::clearErrors() {
    fault = lastError = cudaSuccess;
    faultShows = false;
}

std::string errorText(cudaError_t error) {
    return fmt::format("{} ({})", wordsFor(error).name, static_cast<int>(error));
}

void fail(cudaError_t error, std::string_view cause) {
    throw Failure{error, failedCall(error, cause)};
}

void failAsFault(std::string_view cause, std::string advice) {
    Finding finding = failedCall(cudaErrorInvalidValue, cause);
    finding.advice = std::move(advice);
    throw Failure{cudaErrorInvalidValue, finding, request::Note::List::Unsafe};
}

void report(request::Note::List list, protocol::Fault fault) {
    if (calls().listener != nullptr && !EngineLink::instance().aside &&
        list != request::Note::List::Warning) {
        calls().listener(fault);
    }
    EngineLink::instance().note(list, std::move(fault));
}

cudaError_t runCall(const char* name, const std::function<void()>& body) {
    const std::lock_guard lock(calls().mutex);
    calls().name = name;
    cudaError_t error = cudaSuccess;
    try {
        if (!loadModule()) {
            throw Failure{cudaErrorNoDevice};
        }
        if (calls().faultShows) {
            throw Failure{calls().fault};
        }
        body();
    } catch (const Failure& failure) {
        error = lastError = failure.error;
        if (failure.finding) {
            report(failure.list, {*failure.finding, calls().stack()});
        }
    } catch (const std::bad_alloc&) {
        error = lastError = cudaErrorMemoryAllocation;
    }
    calls().launchedFrom.clear();
    return error;
}

} // namespace gpulab::cuda

void gpulab::api::failForWantOfEngine(std::string_view cause) {
    cuda::fail(cudaErrorUnknown, cause);
}

cudaError_t cudaGetLastError() {
    return gpulab::cuda::takeLastError(false);
}

cudaError_t cudaPeekAtLastError() {
    return gpulab::cuda::takeLastError(true);
}

const char* cudaGetErrorName(cudaError_t error) {
    return gpulab::cuda::wordsFor(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return gpulab::cuda::wordsFor(error).text;
}
