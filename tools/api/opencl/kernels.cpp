// Kernel objects and their arguments.
#include "api/opencl/memory.h"
#include "api/opencl/programs.h"

namespace gpulab::opencl {
namespace {

cl_kernel createKernel(cl_program handle, const char* name) {
    const auto program = objectOf<Program>(handle);
    const BuiltProgram& built = program->executable();
    require(name != nullptr, CL_INVALID_VALUE, "the name is null");
    const auto found = std::ranges::find(built.kernels, name, &KernelSignature::name);
    if (found == built.kernels.end()) {
        fail(protocol::unknownKernel(std::string_view(name).substr(0, 1000),
                                     built.kernelNames().substr(0, 10000)));
    }
    return publish(std::make_shared<Kernel>(program, *found));
}

void createAllKernels(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
    const auto program = objectOf<Program>(handle);
    const std::vector<KernelSignature>& all = program->executable().kernels;
    require(kernels == nullptr || room >= all.size(), CL_INVALID_VALUE,
            "there is too little room for the kernels");
    for (std::size_t i = 0; kernels != nullptr && i < all.size(); ++i) {
        kernels[i] = publish(std::make_shared<Kernel>(program, all[i]));
    }
    giveBack(count, static_cast<cl_uint>(all.size()));
}

/// The object whose handle `value` points to. `noun` is as in "takes a buffer".
template <typename T>
std::shared_ptr<T> argumentObject(const Kernel& kernel, cl_uint index, std::size_t size,
                                  const void* value, const char* noun) {
    const auto refuse = [&](cl_int status, const std::string& problem) {
        protocol::CallFault fault =
            kernel.parameter(index).refuse(status, fmt::format("takes {}, {}", noun, problem));
        if (status != CL_INVALID_ARG_SIZE) {
            fault.finding.kind = FindingKind::ApiMisuse;
        }
        fail(std::move(fault));
    };
    if (size != sizeof(void*)) {
        refuse(CL_INVALID_ARG_SIZE, fmt::format("but the host passed a value of {} bytes", size));
    }
    if (value == nullptr) {
        refuse(CL_INVALID_ARG_VALUE, "but the host passed none");
    }
    void* handle = nullptr;
    std::memcpy(static_cast<void*>(&handle), value, sizeof handle);
    auto object = std::dynamic_pointer_cast<T>(Object::find(handle));
    if (!object) {
        refuse(T::invalid, "but what the host passed is none, or has been released");
    } else if (object->context != kernel.program->context) {
        refuse(T::invalid, "but the one that the host passed belongs to another context");
    }
    return object;
}

KernelArgument bufferArgument(const Kernel& kernel, cl_uint index, std::size_t size,
                              const void* value) {
    constexpr void* null = nullptr;
    if (size == sizeof null && (value == nullptr || std::memcmp(value, &null, size) == 0)) {
        return {.set = true};
    }
    const auto buffer = argumentObject<Memory>(kernel, index, size, value, "a buffer");
    if (buffer->image) {
        fail(kernel.parameter(index).refuse(CL_INVALID_MEM_OBJECT,
                                            "takes a buffer, but the host passed an image"));
    }
    if (kernel.signature.parameters[index].kind == ParameterKind::Constant &&
        buffer->bytes > protocol::promisedConstantBytes) {
        fail(protocol::largeConstant(kernel.parameter(index), buffer->bytes));
    }
    return {.set = true, .object = buffer};
}

KernelArgument imageArgument(const Kernel& kernel, cl_uint index, std::size_t size,
                             const void* value) {
    // In the order of their cl_mem_object_type.
    constexpr std::string_view typeNames[] = {"image2d_t", "image3d_t",       "image2d_array_t",
                                              "image1d_t", "image1d_array_t", "image1d_buffer_t"};
    const auto image = argumentObject<Memory>(kernel, index, size, value, "an image");
    const KernelParameter& parameter = kernel.signature.parameters[index];
    if (!image->image) {
        fail(kernel.parameter(index).refuse(CL_INVALID_MEM_OBJECT,
                                            "takes an image, but the host passed a buffer"));
    }
    const std::string_view given = typeNames[image->image->type - CL_MEM_OBJECT_IMAGE2D];
    if (given != parameter.type && std::ranges::count(typeNames, parameter.type) > 0) {
        fail(kernel.parameter(index).refuse(CL_INVALID_MEM_OBJECT,
                                            fmt::format("was given an {}", given)));
    }
    const bool writes = parameter.access == "write_only";
    if ((image->flags & (writes ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) != 0) {
        fail(kernel.parameter(index).refuse(
            CL_INVALID_ARG_VALUE, fmt::format("is {}, but its image was made with CL_MEM_{}_ONLY",
                                              parameter.access, writes ? "READ" : "WRITE")));
    }
    return {.set = true, .object = image};
}

KernelArgument valueArgument(const Kernel& kernel, cl_uint index, std::size_t size,
                             const void* value) {
    if (const std::size_t wanted = kernel.signature.parameters[index].bytes; size != wanted) {
        fail(kernel.parameter(index).refuse(
            CL_INVALID_ARG_SIZE,
            fmt::format("has {} bytes in the kernel, but {} on the host", wanted, size),
            "The two sides lay this type out differently. OpenCL C aligns a vector to its whole "
            "size, and a float3 is a float4. Declare the host's struct with the same members, as "
            "cl_int, cl_float4 and the like."));
    }
    if (value == nullptr) {
        fail(kernel.parameter(index).refuse(CL_INVALID_ARG_VALUE,
                                            "takes a value, but the host passed none"));
    }
    return {.set = true, .value = {static_cast<const char*>(value), size}};
}

KernelArgument argumentFrom(const Kernel& kernel, cl_uint index, std::size_t size,
                            const void* value) {
    switch (kernel.signature.parameters[index].kind) {
    case ParameterKind::Global:
    case ParameterKind::Constant:
        return bufferArgument(kernel, index, size, value);
    case ParameterKind::Local:
        return {.set = true, .localBytes = size};
    case ParameterKind::Image:
        return imageArgument(kernel, index, size, value);
    case ParameterKind::Sampler:
        return {.set = true,
                .object = argumentObject<Sampler>(kernel, index, size, value, "a sampler")};
    case ParameterKind::Value:
        break;
    }
    return valueArgument(kernel, index, size, value);
}

void checkArgumentIndex(const Kernel& kernel, cl_uint index) {
    if (index >= kernel.arguments.size()) {
        fail(protocol::unknownArgument(kernel.signature.name, index, kernel.arguments.size()));
    }
}

void setArgument(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
    const auto kernel = objectOf<Kernel>(handle);
    checkArgumentIndex(*kernel, index);
    if (const auto fault = protocol::checkArgument(kernel->parameter(index), size, value)) {
        fail(*fault);
    }
    kernel->arguments[index] = argumentFrom(*kernel, index, size, value);
}

Answer kernelInfo(cl_kernel handle, cl_kernel_info name) {
    const auto kernel = objectOf<Kernel>(handle);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answerText(kernel->signature.name);
    case CL_KERNEL_NUM_ARGS:
        return answer<cl_uint>(static_cast<cl_uint>(kernel->arguments.size()));
    case CL_KERNEL_REFERENCE_COUNT:
        return answer<cl_uint>(kernel->references());
    case CL_KERNEL_CONTEXT:
        return answer<cl_context>(handleOf(kernel->program->context));
    case CL_KERNEL_PROGRAM:
        return answer<cl_program>(handleOf(kernel->program));
    case CL_KERNEL_ATTRIBUTES:
        return answerText(kernel->signature.attributes);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

cl_kernel_arg_address_qualifier addressSpaceOf(ParameterKind kind) {
    switch (kind) {
    case ParameterKind::Global:
    case ParameterKind::Image:
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ParameterKind::Constant:
        return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ParameterKind::Local:
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

cl_kernel_arg_access_qualifier accessOf(const std::string& access) {
    if (access == "read_only") {
        return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    }
    if (access == "write_only") {
        return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    }
    return access == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

Answer argumentInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name) {
    const auto kernel = objectOf<Kernel>(handle);
    if (index >= kernel->arguments.size()) {
        failQuietly(CL_INVALID_ARG_INDEX);
    }
    const KernelParameter& parameter = kernel->signature.parameters[index];
    const auto flagIf = [&](const char* word, cl_kernel_arg_type_qualifier flag) {
        return parameter.qualifiers.find(word) != std::string::npos ? flag : 0;
    };
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return answer<cl_kernel_arg_address_qualifier>(addressSpaceOf(parameter.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return answer<cl_kernel_arg_access_qualifier>(accessOf(parameter.access));
    case CL_KERNEL_ARG_TYPE_NAME:
        return answerText(parameter.type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer<cl_kernel_arg_type_qualifier>(
            flagIf("const", CL_KERNEL_ARG_TYPE_CONST) |
            flagIf("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
            flagIf("volatile", CL_KERNEL_ARG_TYPE_VOLATILE));
    case CL_KERNEL_ARG_NAME:
        return answerText(parameter.name);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

Answer groupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name) {
    const auto kernel = objectOf<Kernel>(handle);
    checkDevice(device != nullptr ? device : theDevice());
    const GpuModel& model = EngineLink::instance().model();
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return answer<std::size_t>(model.maxGroupSize);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return answer<detail::Extent>(kernel->requiredGroup());
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return answer<cl_ulong>(kernel->localBytes());
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer<std::size_t>(model.warpWidth);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return answer<cl_ulong>(kernel->signature.privateBytes);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

Answer subGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                    std::size_t inputBytes, const void* input) {
    objectOf<Kernel>(handle);
    checkDevice(device != nullptr ? device : theDevice());
    if (name != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE &&
        name != CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE) {
        failQuietly(CL_INVALID_VALUE);
    }
    const std::size_t dimensions = inputBytes / sizeof(std::size_t);
    require(input != nullptr && dimensions >= 1 && dimensions <= 3, CL_INVALID_VALUE,
            "its input is a group size, of one to three size_t");
    std::size_t items = 1;
    for (const std::size_t side : std::span(static_cast<const std::size_t*>(input), dimensions)) {
        items *= side;
    }
    const std::size_t width = EngineLink::instance().model().warpWidth;
    return answer<std::size_t>(
        name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ? (items + width - 1) / width : width);
}

} // namespace

Kernel::Kernel(std::shared_ptr<Program> owner, const KernelSignature& declared)
    : program(std::move(owner)), signature(declared), arguments(declared.parameters.size()) {
    ++program->kernelObjects;
}

Kernel::~Kernel() {
    --program->kernelObjects;
}

protocol::ParameterFacts Kernel::parameter(cl_uint index) const {
    const KernelParameter& declared = signature.parameters[index];
    return {signature.name, index, declared.name, declared.type,
            declared.kind == ParameterKind::Local};
}

std::uint64_t Kernel::localBytes() const {
    std::uint64_t bytes = signature.localBytes;
    for (const KernelArgument& argument : arguments) {
        bytes = cappedSum(bytes, argument.localBytes);
    }
    return bytes;
}

detail::Extent Kernel::requiredGroup() const {
    detail::Extent size{};
    if (signature.requiredGroup.size() == size.size()) {
        std::ranges::copy(signature.requiredGroup, size.begin());
    }
    return size;
}

void addKernelCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateKernel, createKernel);
    GPULAB_ENTRY(clCreateKernelsInProgram, createAllKernels);
    GPULAB_ENTRY(clSetKernelArg, setArgument);
    GPULAB_ENTRY(clGetKernelInfo, kernelInfo);
    GPULAB_ENTRY(clGetKernelArgInfo, argumentInfo);
    GPULAB_ENTRY(clGetKernelWorkGroupInfo, groupInfo);
    GPULAB_ENTRY(clGetKernelSubGroupInfo, subGroupInfo);
    table.clGetKernelSubGroupInfoKHR = table.clGetKernelSubGroupInfo;
    GPULAB_ENTRY(clRetainKernel, retainObject<Kernel>);
    GPULAB_ENTRY(clReleaseKernel, releaseObject<Kernel>);
}

} // namespace gpulab::opencl
