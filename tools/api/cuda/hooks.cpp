// What the worker of an exercise asks of the runtime.
#include "api/cuda/allocations.h"
#include "api/cuda/streams.h"

using namespace gpulab;
using namespace gpulab::cuda;

extern "C" const protocol::CudaHooks* gpulabCudaHooks() {
    static constexpr protocol::CudaHooks hooks{
        .setAside = [](bool on) { EngineLink::instance().aside = on; },
        .markAsOutput =
            [](void* pointer) {
                const Allocation* memory = allocationAt(addressOf(pointer));
                EngineLink::instance().tell(request::MarkAsOutput{memory->buffer});
            },
        .endCase =
            [] {
                const std::lock_guard lock(calls().mutex);
                settleDevice();
                const cudaError_t fault = calls().fault;
                calls().clearErrors();
                return static_cast<int>(fault);
            },
        .setFailureListener =
            [](void (*listener)(const protocol::Fault&)) { calls().listener = listener; }};
    return &hooks;
}
