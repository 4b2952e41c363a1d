// Launches, and what a program can ask about its kernels.
#include "api/cuda/host_accesses.h"
#include "api/cuda/module.h"
#include "api/cuda/transfers.h"

#include <fmt/format.h>

namespace gpulab::cuda {
namespace {

struct Configuration {
    dim3 blocks, threads;
    std::size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
    Stack stack;
};

/// An argument of a launch may itself be computed by one.
thread_local std::vector<Configuration> configurations;
thread_local Stack stackOfConfiguration;

std::uint64_t mostThreadsOf(const Kernel& kernel) {
    const std::uint64_t bound = kernel.signature.largestGroup;
    const std::uint64_t limit = EngineLink::instance().model().maxGroupSize;
    return bound != 0 ? std::min(bound, limit) : limit;
}

std::uint32_t registersOf(const Kernel& kernel) {
    if (kernel.registers == 0) {
        const request::Reply reply =
            EngineLink::instance().ask(request::CountRegisters{kernel.signature.symbol});
        if (!reply.refusal.empty()) {
            throw Failure{cudaErrorInvalidDeviceFunction};
        }
        kernel.registers = wire::decode<std::uint32_t>(reply.data);
    }
    return kernel.registers;
}

std::uint64_t blocksOnMultiprocessor(const Kernel& kernel, std::uint64_t threads,
                                     std::uint64_t sharedBytes) {
    if (threads > mostThreadsOf(kernel) || sharedBytes > kernel.mostDynamicBytes) {
        return 0;
    }
    const Gpu& gpu = EngineLink::instance().gpu();
    const std::uint32_t registers = std::min(registersOf(kernel), gpu.registersFor(threads, 1));
    return gpu.occupancy({threads, kernel.signature.localBytes + sharedBytes, registers}).groups;
}

[[noreturn]] void refuseLaunch(const Kernel& kernel, cudaError_t error, const std::string& cause,
                               const char* advice = "") {
    throw Failure{error,
                  Finding{.kind = FindingKind::BadLaunch,
                          .message = fmt::format("kernel '{}' cannot be launched, with {}: {}",
                                                 kernel.signature.name, errorText(error), cause),
                          .advice = advice},
                  request::Note::List::FailedLaunch};
}

void checkLaunch(const Kernel& kernel, const Grid& grid) {
    const GpuModel& model = EngineLink::instance().model();
    const auto text = [](const Size3& size) {
        return size.y == 1 && size.z == 1 ? std::to_string(size.x)
                                          : fmt::format("{} x {} x {}", size.x, size.y, size.z);
    };
    const auto check = [&](bool holds, const std::string& cause,
                           cudaError_t error = cudaErrorInvalidConfiguration) {
        if (!holds) {
            refuseLaunch(kernel, error, cause);
        }
    };
    const Size3& size = grid.groupSize;
    const std::string threads = "a block has " + text(size) + " threads";
    const std::string blocks = "the grid has " + text(grid.groups) + " blocks";
    if (std::min({grid.groups.x, grid.groups.y, grid.groups.z}) == 0) {
        refuseLaunch(kernel, cudaErrorInvalidConfiguration, blocks,
                     "Round the division up, as in (n + threads - 1) / threads, and make no launch "
                     "where there is no work.");
    }
    check(std::min({size.x, size.y, size.z}) > 0, threads);
    check(std::max({size.x, size.y, size.z, size.volume()}) <= model.maxGroupSize &&
              size.z <= model.maxGroupDepth,
          fmt::format("{}, and the most is {} in all and {} in z", threads, model.maxGroupSize,
                      model.maxGroupDepth));
    check(grid.groups.x <= INT32_MAX && std::max(grid.groups.y, grid.groups.z) <= UINT16_MAX,
          fmt::format("{}, and the most is {} in x and {} in y and z", blocks, INT32_MAX,
                      UINT16_MAX));
    check(size.volume() <= mostThreadsOf(kernel),
          fmt::format("{}, and __launch_bounds__ allows {}", threads, mostThreadsOf(kernel)),
          cudaErrorInvalidValue);
    check(kernel.signature.localBytes <= model.localBytes &&
              grid.dynamicLocalBytes <= kernel.mostDynamicBytes,
          fmt::format("a block needs {} bytes of shared memory, and has {} unless "
                      "cudaFuncSetAttribute allows it more that is dynamic",
                      kernel.signature.localBytes + grid.dynamicLocalBytes,
                      std::min<std::uint64_t>(kernel.signature.localBytes, model.localBytes) +
                          kernel.mostDynamicBytes),
          cudaErrorInvalidValue);
    if (!grid.cooperative) {
        return;
    }
    // An estimate of the registers is no ground for a refusal.
    const GroupNeeds needs{size.volume(), kernel.signature.localBytes + grid.dynamicLocalBytes};
    const std::uint64_t resident = std::uint64_t{EngineLink::instance().facts().computeUnits} *
                                   EngineLink::instance().gpu().occupancy(needs).groups;
    check(grid.groups.volume() <= resident,
          fmt::format("{}, and {} can run at once", blocks, resident),
          cudaErrorCooperativeLaunchTooLarge);
}

cudaError_t errorFor(LaunchFault fault) {
    constexpr std::array errors{
        cudaSuccess,     cudaErrorIllegalAddress, cudaErrorMisalignedAddress,
        cudaErrorAssert, cudaErrorLaunchFailure,  cudaErrorLaunchTimeout};
    return errors.at(static_cast<std::size_t>(fault));
}

std::string nameOf(const Kernel& kernel) {
    return "kernel '" + kernel.signature.name + "'";
}

/// Brings the engine's copy of the host's registered memory up to date, where a kernel may reach
/// it.
void uploadRegistered(const request::Launch& launch) {
    for (const request::Argument& argument : launch.arguments) {
        for (std::size_t at = 0; at + sizeof(void*) <= argument.value.size(); at += sizeof(void*)) {
            std::uint64_t address = 0;
            std::memcpy(&address, &argument.value[at], sizeof address);
            noteUseByKernels(address);
        }
    }
    for (const Allocation& memory : registeredForKernels()) {
        upload(memory.buffer, {{{0, memory.bytes}, memory.address}},
               request::Write::Purpose::FirstData);
    }
}

void showToHost(request::Touched touched, const Stream& stream, const Kernel& kernel) {
    const Allocation* memory = hostAllocationOf(touched.buffer);
    if (memory == nullptr) {
        return;
    }
    if (memory->isShared()) {
        if (!kernel.signature.worksWithHost) {
            closeHostMemory(*memory, stream, nameOf(kernel), std::move(touched.read),
                            std::move(touched.written));
        }
        return;
    }
    std::vector<HostRun> runs;
    runs.reserve(touched.written.size());
    for (const request::Run& run : touched.written) {
        runs.push_back({run, memory->address + run.offset});
    }
    download(touched.buffer, runs);
}

void launch(const void* address, const Configuration& given, void** arguments, bool cooperative) {
    const Kernel& kernel = kernelAt(address);
    const auto& [blocks, threads, sharedBytes, handle, stack] = given;
    const Grid grid{.dimensions = blocks.z > 1 || threads.z > 1   ? 3U
                                  : blocks.y > 1 || threads.y > 1 ? 2U
                                                                  : 1U,
                    .groups = {blocks.x, blocks.y, blocks.z},
                    .groupSize = {threads.x, threads.y, threads.z},
                    .dynamicLocalBytes = sharedBytes,
                    .cooperative = cooperative};
    checkLaunch(kernel, grid);
    Stream& stream = streamOf(handle);
    request::Launch message{request::cudaProgram, kernel.signature.symbol, grid, true};
    for (const KernelParameter& parameter : kernel.signature.parameters) {
        require(arguments != nullptr, "the list of arguments is null");
        const auto* value = static_cast<const char*>(arguments[message.arguments.size()]);
        message.arguments.push_back({.value = std::string(value, parameter.bytes)});
    }
    if (calls().fault != cudaSuccess) { // The GPU has given up, though the host does not know yet.
        return;
    }
    uploadRegistered(message);
    beginCommand(stream, {.kind = request::Command::Kind::Kernel, .what = nameOf(kernel)});
    const request::Reply reply = EngineLink::instance().ask(message);
    if (!reply.refusal.empty()) {
        refuseLaunch(kernel, cudaErrorLaunchOutOfResources, reply.refusal);
    }
    auto launched = wire::decode<request::Launched>(reply.data);
    stream.last.nanoseconds += launched.nanoseconds;
    calls().fault = errorFor(launched.fault);
    printLater(launched.printed, launched.failedAssertions);
    for (request::Touched& touched : launched.touched) {
        showToHost(std::move(touched), stream, kernel);
    }
}

} // namespace
} // namespace gpulab::cuda

using namespace gpulab;
using namespace gpulab::cuda;

// NOLINTBEGIN(readability-identifier-naming): the compiler calls these two for a `<<<>>>`.

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t sharedBytes,
                                     cudaStream_t stream) {
    configurations.push_back({blocks, threads, sharedBytes, stream, api::programStack()});
    return 0;
}

extern "C" unsigned __cudaPopCallConfiguration(dim3* blocks, dim3* threads, size_t* sharedBytes,
                                               cudaStream_t* stream) {
    Configuration last{0, 0};
    if (!configurations.empty()) {
        last = std::move(configurations.back());
        configurations.pop_back();
    }
    std::tie(*blocks, *threads, *sharedBytes, *stream, stackOfConfiguration) =
        std::tie(last.blocks, last.threads, last.sharedBytes, last.stream, last.stack);
    return 0;
}

// NOLINTEND(readability-identifier-naming)

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
    Stack stack = std::exchange(stackOfConfiguration, {});
    return runCall("a launch", [&] {
        calls().launchedFrom = std::move(stack);
        launch(kernel, {blocks, threads, sharedBytes, stream}, arguments, false);
    });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads,
                                        void** arguments, size_t sharedBytes, cudaStream_t stream) {
    return runCall(__func__, [&] {
        launch(kernel, {blocks, threads, sharedBytes, stream}, arguments, true);
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    return runCall(__func__, [&] {
        const Kernel& found = kernelAt(kernel);
        const Multiprocessor& multiprocessor = EngineLink::instance().multiprocessor();
        const auto version = static_cast<int>(10 * multiprocessor.major + multiprocessor.minor);
        give(attributes, {.sharedSizeBytes = found.signature.localBytes,
                          .maxThreadsPerBlock = static_cast<int>(mostThreadsOf(found)),
                          .numRegs = static_cast<int>(registersOf(found)),
                          .ptxVersion = version,
                          .binaryVersion = version,
                          .maxDynamicSharedSizeBytes = static_cast<int>(found.mostDynamicBytes),
                          .preferredShmemCarveout = cudaSharedmemCarveoutDefault});
    });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return runCall(__func__, [&] {
        Kernel& found = kernelAt(kernel);
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
            const std::uint64_t most = EngineLink::instance().multiprocessor().mostBytesOfGroup();
            require(value >= 0 && found.signature.localBytes + value <= most,
                    fmt::format("a block can have {} bytes of shared memory on this GPU", most));
            found.mostDynamicBytes = value;
        }
    });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*wish*/) {
    return runCall(__func__, [&] { kernelAt(kernel); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t sharedBytes) {
    return runCall(__func__, [&] {
        require(threads > 0, "the block has no threads");
        give(blocks,
             static_cast<int>(blocksOnMultiprocessor(kernelAt(kernel), threads, sharedBytes)));
    });
}
