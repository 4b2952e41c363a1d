#include "api/cuda/module.h"

#include "api/cuda/allocations.h"

#include <deque>
#include <map>

namespace gpulab::cuda {
namespace {

struct Module {
    std::optional<bool> isLoaded;
    std::map<std::string, Kernel> kernels; ///< By symbol.
    std::vector<DeviceVariable> variables;
    std::map<const void*, Kernel*> kernelsByAddress;
    std::map<const void*, const DeviceVariable*> variablesByAddress;
    std::deque<std::size_t> units; ///< What the handles of the program's files point to.
};

/// What the compiler hands over for each file.
struct Wrapper {
    int mark, version;
    const char* content; ///< For us the unit's number, and a line end.
};

std::string symbolOf(void** handle, const char* name) {
    return symbolInUnit(name, *reinterpret_cast<const std::size_t*>(handle));
}

} // namespace

bool loadModule() {
    auto& module = lasting<Module>();
    if (module.isLoaded) {
        return *module.isLoaded;
    }
    module.isLoaded = false;
    EngineLink& engine = EngineLink::instance();
    const request::Reply reply =
        engine.open() ? engine.ask(request::LoadModule{}) : request::Reply();
    if (reply.data.empty()) {
        return false;
    }
    auto loaded = wire::decode<CudaModule>(reply.data);
    for (const KernelSignature& kernel : loaded.kernels) {
        const std::uint64_t usual = engine.model().localBytes;
        module.kernels[kernel.symbol] = {kernel, usual - std::min(kernel.localBytes, usual)};
    }
    module.variables = std::move(loaded.variables);
    for (const DeviceVariable& variable : module.variables) {
        addVariable(variable, engine.newObjectNumber());
    }
    module.isLoaded = true;
    return true;
}

Kernel& kernelAt(const void* address) {
    const auto found = lasting<Module>().kernelsByAddress.find(address);
    require(found != lasting<Module>().kernelsByAddress.end(),
            "that is not the address of a __global__ function", cudaErrorInvalidDeviceFunction);
    return *found->second;
}

const DeviceVariable& variableAt(const void* address) {
    const auto found = lasting<Module>().variablesByAddress.find(address);
    require(found != lasting<Module>().variablesByAddress.end(),
            "the symbol must be a __device__ or __constant__ variable itself: not its address, a "
            "part of it, or its name in quotes",
            cudaErrorInvalidSymbol);
    return *found->second;
}

std::string variableAround(const void* address) {
    const auto& variables = lasting<Module>().variablesByAddress;
    const auto next = variables.upper_bound(address);
    if (next == variables.begin()) {
        return "";
    }
    const auto& [start, variable] = *std::prev(next);
    return addressOf(address) - addressOf(start) < variable->bytes ? variable->name : "";
}

} // namespace gpulab::cuda

using namespace gpulab;
using namespace gpulab::cuda;

// NOLINTBEGIN(readability-identifier-naming): the compiler calls these, ahead of main().
extern "C" {

void** __cudaRegisterFatBinary(const Wrapper* wrapper) {
    std::deque<std::size_t>& units = lasting<Module>().units;
    return reinterpret_cast<void**>(
        &units.emplace_back(std::strtoul(wrapper->content, nullptr, 10)));
}

void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}

// The compiler passes further arguments to these two, which say nothing new.

int __cudaRegisterFunction(void** handle, const void* standIn, const char* name) {
    runCall("the registration of a kernel", [&] {
        auto& module = lasting<Module>();
        if (const auto found = module.kernels.find(symbolOf(handle, name));
            found != module.kernels.end()) {
            module.kernelsByAddress[standIn] = &found->second;
        }
    });
    return 0;
}

void __cudaRegisterVar(void** handle, void* standIn, const char* name) {
    runCall("the registration of a variable", [&] {
        auto& module = lasting<Module>();
        const auto found =
            std::ranges::find(module.variables, symbolOf(handle, name), &DeviceVariable::symbol);
        if (found != module.variables.end()) {
            module.variablesByAddress[standIn] = &*found;
            if (found->kind == DeviceVariable::Kind::Managed) {
                shareVariable(*found, standIn);
            }
        }
    });
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return runCall(__func__, [&] { give(pointer, pointerTo(variableAt(symbol).address)); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
    return runCall(__func__, [&] { give(bytes, variableAt(symbol).bytes); });
}
