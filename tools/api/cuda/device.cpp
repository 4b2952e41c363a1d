// The one device: its properties, its settings, and the hints that change nothing here.
#include "api/cuda/streams.h"

namespace gpulab::cuda {
namespace {

struct Settings {
    unsigned flags = cudaDeviceMapHost;
    std::map<int, std::size_t> limits{{cudaLimitStackSize, 1024},
                                      {cudaLimitPrintfFifoSize, 1 << 20},
                                      {cudaLimitMallocHeapSize, 8 << 20},
                                      {cudaLimitMaxL2FetchGranularity, 64},
                                      {cudaLimitPersistingL2CacheSize, 0}};
};

std::size_t& limitOf(cudaLimit limit) {
    const auto found = lasting<Settings>().limits.find(limit);
    require(found != lasting<Settings>().limits.end(), "there is no such limit",
            cudaErrorUnsupportedLimit);
    return found->second;
}

cudaDeviceProp propertiesOfDevice() {
    const EngineLink& engine = EngineLink::instance();
    const DeviceFacts& facts = engine.facts();
    const GpuModel& model = engine.model();
    const Multiprocessor& multiprocessor = engine.multiprocessor();
    const auto whole = [](std::uint64_t number) { return static_cast<int>(number); };
    cudaDeviceProp p{};
    facts.name.copy(p.name, sizeof p.name - 1);
    p.major = whole(multiprocessor.major);
    p.minor = whole(multiprocessor.minor);
    p.multiProcessorCount = whole(facts.computeUnits);
    p.warpSize = whole(model.warpWidth);
    p.clockRate = 1000 * whole(facts.clockMegahertz);
    p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = whole(model.maxGroupSize);
    p.maxThreadsDim[2] = whole(model.maxGroupDepth);
    p.maxGridSize[0] = INT32_MAX;
    p.maxGridSize[1] = p.maxGridSize[2] = UINT16_MAX;
    p.maxThreadsPerMultiProcessor = whole(multiprocessor.maxWarps) * p.warpSize;
    p.maxBlocksPerMultiProcessor = whole(multiprocessor.maxGroups);
    p.regsPerBlock = p.regsPerMultiprocessor = 64 << 10;
    p.totalGlobalMem = facts.globalBytes;
    p.totalConstMem = 64 << 10;
    p.memPitch = INT32_MAX;
    p.sharedMemPerBlock = model.localBytes;
    p.sharedMemPerBlockOptin = multiprocessor.mostBytesOfGroup();
    p.sharedMemPerMultiprocessor = multiprocessor.localBytes;
    p.reservedSharedMemPerBlock = multiprocessor.reservedBytes;
    p.memoryBusWidth = 256;
    // Programs work out the bandwidth from these two, with two transfers in a cycle.
    p.memoryClockRate =
        static_cast<int>(engine.gpu().gigabytesPerSecond * 1e6 * 8 / 2 / p.memoryBusWidth);
    p.l2CacheSize = whole(facts.cacheBytes);
    p.singleToDoublePrecisionPerfRatio =
        static_cast<int>(multiprocessor.fp32Lanes / multiprocessor.fp64Lanes);
    p.asyncEngineCount = 2;
    p.textureAlignment = p.surfaceAlignment = model.bufferAlignment;
    p.texturePitchAlignment = 32;
    p.globalL1CacheSupported = p.localL1CacheSupported = p.deviceOverlap = p.concurrentKernels =
        p.streamPrioritiesSupported = p.cooperativeLaunch = p.computePreemptionSupported =
            p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = p.canMapHostMemory =
                p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem =
                    p.memoryPoolsSupported = 1;
    return p;
}

int attributeOf(const cudaDeviceProp& properties, cudaDeviceAttr attribute) {
#define ENTRY(name, number, member) {name, static_cast<int>(properties.member)},
    const std::map<int, int> all{GPULAB_CUDA_ATTRIBUTES(ENTRY)};
#undef ENTRY
    require(all.contains(attribute), "there is no such attribute");
    return all.at(attribute);
}

cudaError_t takeHint(const char* name, cudaStream_t stream = nullptr) {
    return runCall(name, [&] { streamOf(stream); });
}

} // namespace
} // namespace gpulab::cuda

using namespace gpulab::cuda;

cudaError_t cudaGetDeviceCount(int* count) {
    return runCall(__func__, [&] { give(count, 1); });
}

cudaError_t cudaGetDevice(int* device) {
    return runCall(__func__, [&] { give(device, 0); });
}

cudaError_t cudaSetDevice(int device) {
    return runCall(__func__, [&] { requireDevice(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wishes*/) {
    return runCall(__func__, [&] { give(device, 0); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return runCall(__func__, [&] {
        requireDevice(device);
        give(properties, propertiesOfDevice());
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return runCall(__func__, [&] {
        requireDevice(device);
        give(value, attributeOf(propertiesOfDevice(), attribute));
    });
}

cudaError_t cudaSetDeviceFlags(unsigned int flags) {
    return runCall(__func__, [&] { lasting<Settings>().flags = flags | cudaDeviceMapHost; });
}

cudaError_t cudaGetDeviceFlags(unsigned int* flags) {
    return runCall(__func__, [&] { give(flags, lasting<Settings>().flags); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return runCall(__func__, [&] { limitOf(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return runCall(__func__, [&] { give(value, limitOf(limit)); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return runCall(__func__, [&] {
        requireDevice(device | peer);
        give(can, 0);
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned int /*flags*/) {
    return runCall(__func__, [] { fail(cudaErrorInvalidDevice, "there is no other device"); });
}

cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) {
    return runCall(__func__, [] { fail(cudaErrorInvalidDevice, "there is no other device"); });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return runCall(__func__, [&] { give(version, CUDART_VERSION); });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return runCall(__func__, [&] { give(version, CUDART_VERSION); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache /*wish*/) {
    return takeHint(__func__);
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*wish*/) {
    return takeHint(__func__);
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* wish) {
    return runCall(__func__, [&] { give(wish, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaMemPrefetchAsync(const void* /*pointer*/, size_t /*bytes*/, int /*device*/,
                                 cudaStream_t stream) {
    return takeHint(__func__, stream);
}

cudaError_t cudaMemAdvise(const void* /*pointer*/, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          int /*device*/) {
    return takeHint(__func__);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* /*pointer*/, size_t /*bytes*/,
                                     unsigned int /*flags*/) {
    return takeHint(__func__, stream);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID /*attribute*/,
                                   const cudaStreamAttrValue* /*value*/) {
    return takeHint(__func__, stream);
}

cudaError_t cudaCtxResetPersistingL2Cache() {
    return takeHint(__func__);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return runCall(__func__, [&] {
        requireDevice(device);
        give(pool, reinterpret_cast<cudaMemPool_t>(&lasting<Settings>()));
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
    return takeHint(__func__);
}

cudaError_t cudaProfilerStart() {
    return takeHint(__func__);
}

cudaError_t cudaProfilerStop() {
    return takeHint(__func__);
}
