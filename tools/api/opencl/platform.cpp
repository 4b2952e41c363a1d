// The one platform and its one device, which answers as the modelled GPU.
#include "api/link/engine_link.h"
#include "api/opencl/objects.h"

namespace gpulab::opencl {
namespace {

constexpr const char* extensions =
    "cl_khr_icd cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_khr_3d_image_writes cl_khr_subgroups cl_khr_subgroup_shuffle "
    "cl_khr_subgroup_shuffle_relative cl_khr_subgroup_ballot";

cl_device_type deviceType() {
    const bool cpu = EngineLink::instance().facts().kind == DeviceKind::Cpu;
    return cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

/// For the calls that list what there is.
template <typename T>
void giveOnly(T only, cl_uint room, T* list, cl_uint* count) {
    require(list != nullptr ? room > 0 : count != nullptr, CL_INVALID_VALUE);
    giveBack(list, only);
    giveBack(count, 1);
}

void getPlatformIds(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    if (!EngineLink::instance().open()) {
        giveBack(count, 0);
        failQuietly(CL_PLATFORM_NOT_FOUND_KHR);
    }
    giveOnly(thePlatform(), room, platforms, count);
}

void checkPlatform(cl_platform_id platform) {
    require(platform == nullptr || platform == thePlatform(), CL_INVALID_PLATFORM);
}

Answer platformInfo(cl_platform_id platform, cl_platform_info name) {
    checkPlatform(platform);
    const DeviceFacts& facts = EngineLink::instance().facts();
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return answerText("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return answerText("OpenCL 1.2 gpulab");
    case CL_PLATFORM_NAME:
        return answerText(facts.platform);
    case CL_PLATFORM_VENDOR:
        return answerText(facts.vendor);
    case CL_PLATFORM_EXTENSIONS:
        return answerText(extensions);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answerText("GPULAB");
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

void getDeviceIds(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                  cl_uint* count) {
    checkPlatform(platform);
    giveBack(count, 0);
    checkDeviceType(type);
    giveOnly(theDevice(), room, devices, count);
}

cl_uint pciVendor(const std::string& vendor) {
    if (vendor.starts_with("NVIDIA")) {
        return 0x10DE;
    }
    return vendor.starts_with("Advanced Micro") || vendor.starts_with("AMD") ? 0x1002 : 0;
}

std::optional<Answer> deviceIdentity(cl_device_info name) {
    const DeviceFacts& facts = EngineLink::instance().facts();
    switch (name) {
    case CL_DEVICE_TYPE:
        return answer<cl_device_type>(deviceType());
    case CL_DEVICE_NAME:
        return answerText(facts.name);
    case CL_DEVICE_VENDOR:
        return answerText(facts.vendor);
    case CL_DEVICE_VENDOR_ID:
        return answer<cl_uint>(pciVendor(facts.vendor));
    case CL_DRIVER_VERSION:
        return answerText(facts.driver);
    case CL_DEVICE_PROFILE:
        return answerText("FULL_PROFILE");
    case CL_DEVICE_VERSION:
        return answerText("OpenCL 1.2 ");
    case CL_DEVICE_OPENCL_C_VERSION:
        return answerText("OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS:
        return answerText(extensions);
    case CL_DEVICE_BUILT_IN_KERNELS:
        return answerText("");
    case CL_DEVICE_PLATFORM:
        return answer<cl_platform_id>(thePlatform());
    case CL_DEVICE_PARENT_DEVICE:
        return answer<cl_device_id>(nullptr);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return answer<cl_device_partition_property>(0);
    case CL_DEVICE_PARTITION_TYPE:
        return Answer();
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return answer<cl_device_affinity_domain>(0);
    default:
        return std::nullopt;
    }
}

std::optional<Answer> deviceModel(cl_device_info name) {
    const GpuModel& model = EngineLink::instance().model();
    const DeviceFacts& facts = EngineLink::instance().facts();
    switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer<cl_uint>(facts.computeUnits);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return answer<cl_uint>(facts.clockMegahertz);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return answer<std::size_t>(model.maxGroupSize);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answerList<std::size_t>(
            {model.maxGroupSize, model.maxGroupSize, model.maxGroupDepth});
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
        return answer<cl_uint>(facts.floatWidth);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return answer<cl_uint>(8 * model.bufferAlignment);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return answer<cl_ulong>(facts.globalBytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return answer<cl_ulong>(maxAllocationBytes());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return answer<cl_ulong>(facts.cacheBytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return answer<cl_ulong>(model.localBytes);
    case CL_DEVICE_LOCAL_MEM_TYPE:
        return answer<cl_device_local_mem_type>(facts.kind == DeviceKind::Cpu ? CL_GLOBAL
                                                                              : CL_LOCAL);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return answer<cl_bool>(facts.kind != DeviceKind::DiscreteGpu ? CL_TRUE : CL_FALSE);
    default:
        return std::nullopt;
    }
}

/// An answer that is the same for every model.
struct FixedAnswer {
    cl_device_info name;
    std::uint64_t value;
};

/// Those of type cl_uint or cl_bool.
constexpr FixedAnswer narrowAnswers[] = {
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 0},
    {CL_DEVICE_ADDRESS_BITS, 64},
    {CL_DEVICE_IMAGE_SUPPORT, CL_TRUE},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, 128},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 8},
    {CL_DEVICE_MAX_SAMPLERS, 16},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, 128},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 128},
    {CL_DEVICE_MAX_CONSTANT_ARGS, 8},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE},
    {CL_DEVICE_ENDIAN_LITTLE, CL_TRUE},
    {CL_DEVICE_AVAILABLE, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, CL_TRUE},
    {CL_DEVICE_LINKER_AVAILABLE, CL_TRUE},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE},
    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0},
    {CL_DEVICE_REFERENCE_COUNT, 1},
};

constexpr cl_device_fp_config singleConfig = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA |
                                             CL_FP_DENORM | CL_FP_ROUND_TO_ZERO |
                                             CL_FP_ROUND_TO_INF;

/// Those of type size_t, cl_ulong or cl_bitfield.
constexpr FixedAnswer wideAnswers[] = {
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, maxImageSide},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, maxImageSide},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, maxImageSide},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, maxImageSide},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, maxImageDepth},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, maxImageDepth},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, maxImageBufferPixels},
    {CL_DEVICE_MAX_PARAMETER_SIZE, 4096},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, protocol::promisedConstantBytes},
    {CL_DEVICE_SINGLE_FP_CONFIG, singleConfig | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT},
    {CL_DEVICE_DOUBLE_FP_CONFIG, singleConfig},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, 1 << 20},
    {CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE},
};

Answer deviceInfo(cl_device_id device, cl_device_info name) {
    checkDevice(device);
    for (const FixedAnswer& fixed : narrowAnswers) {
        if (fixed.name == name) {
            return answer<cl_uint>(static_cast<cl_uint>(fixed.value));
        }
    }
    for (const FixedAnswer& fixed : wideAnswers) {
        if (fixed.name == name) {
            return answer<cl_ulong>(fixed.value);
        }
    }
    for (const auto source : {deviceIdentity, deviceModel}) {
        if (const std::optional<Answer> found = source(name)) {
            return *found;
        }
    }
    failQuietly(CL_INVALID_VALUE);
}

void createSubDevices(cl_device_id device, const cl_device_partition_property* /*properties*/,
                      cl_uint /*room*/, cl_device_id* /*devices*/, cl_uint* /*count*/) {
    checkDevice(device);
    fail(CL_INVALID_VALUE, "a GPU cannot be partitioned");
}

void retainDevice(cl_device_id device) {
    checkDevice(device);
}

void releaseDevice(cl_device_id device) {
    checkDevice(device);
}

} // namespace

void checkDevice(cl_device_id device) {
    require(device == theDevice(), CL_INVALID_DEVICE);
}

void checkDevices(cl_uint count, const cl_device_id* devices) {
    require((count == 0) == (devices == nullptr), CL_INVALID_VALUE,
            "the list of devices does not agree with its length");
    std::for_each_n(devices, count, checkDevice);
}

void checkDeviceType(cl_device_type type) {
    require(type == CL_DEVICE_TYPE_ALL || (type != 0 && type < 2 * CL_DEVICE_TYPE_CUSTOM),
            CL_INVALID_DEVICE_TYPE);
    if ((type & (deviceType() | CL_DEVICE_TYPE_DEFAULT)) == 0) {
        failQuietly(CL_DEVICE_NOT_FOUND);
    }
}

std::uint64_t maxAllocationBytes() {
    return std::clamp<std::uint64_t>(EngineLink::instance().facts().globalBytes / 4, 128 << 20,
                                     2ULL << 30);
}

void addPlatformCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clGetPlatformIDs, getPlatformIds);
    GPULAB_ENTRY(clGetPlatformInfo, platformInfo);
    GPULAB_ENTRY(clGetDeviceIDs, getDeviceIds);
    GPULAB_ENTRY(clGetDeviceInfo, deviceInfo);
    GPULAB_ENTRY(clCreateSubDevices, createSubDevices);
    GPULAB_ENTRY(clRetainDevice, retainDevice);
    GPULAB_ENTRY(clReleaseDevice, releaseDevice);
    GPULAB_ENTRY(clUnloadPlatformCompiler, checkPlatform);
    table.clUnloadCompiler = [] { return CL_SUCCESS; };
}

} // namespace gpulab::opencl
