// What an ICD loader sees of the driver: three functions by name, and the dispatch table.
#include "api/opencl/memory.h"
#include "protocol/driver_hooks.h"

namespace gpulab::opencl {
namespace {

/// An entry for a call that the driver does not offer. A null one would crash the program.
template <auto Slot, typename Result, typename... Parameters>
void leaveOut(Result (*&entry)(Parameters...), const char* nameGiven) {
    static const char* name = nameGiven;
    entry = [](Parameters... arguments) -> Result {
        [[maybe_unused]] const cl_int status = runCall(name, [] {
            fail(CL_INVALID_OPERATION, "the device has OpenCL 1.2, with no native kernels and no "
                                       "sharing with graphics");
        });
        const auto giveStatus = [&](auto argument) {
            if constexpr (std::is_same_v<decltype(argument), cl_int*> &&
                          std::is_pointer_v<Result>) {
                giveBack(argument, status);
            }
        };
        (giveStatus(arguments), ...);
        if constexpr (std::is_same_v<Result, cl_int>) {
            return status;
        } else {
            return Result();
        }
    };
}

#define GPULAB_LEAVE_OUT(slot) leaveOut<&cl_icd_dispatch::slot>(table.slot, #slot)

void leaveOutTheRest(cl_icd_dispatch& table) {
    GPULAB_LEAVE_OUT(clEnqueueNativeKernel);
    GPULAB_LEAVE_OUT(clCreateSubDevicesEXT);
    GPULAB_LEAVE_OUT(clCreateFromGLBuffer);
    GPULAB_LEAVE_OUT(clCreateFromGLTexture);
    GPULAB_LEAVE_OUT(clCreateFromGLTexture2D);
    GPULAB_LEAVE_OUT(clCreateFromGLTexture3D);
    GPULAB_LEAVE_OUT(clCreateFromGLRenderbuffer);
    GPULAB_LEAVE_OUT(clGetGLObjectInfo);
    GPULAB_LEAVE_OUT(clGetGLTextureInfo);
    GPULAB_LEAVE_OUT(clEnqueueAcquireGLObjects);
    GPULAB_LEAVE_OUT(clEnqueueReleaseGLObjects);
    GPULAB_LEAVE_OUT(clGetGLContextInfoKHR);
    GPULAB_LEAVE_OUT(clCreateEventFromGLsyncKHR);
    GPULAB_LEAVE_OUT(clCreateFromEGLImageKHR);
    GPULAB_LEAVE_OUT(clEnqueueAcquireEGLObjectsKHR);
    GPULAB_LEAVE_OUT(clEnqueueReleaseEGLObjectsKHR);
    GPULAB_LEAVE_OUT(clCreateEventFromEGLSyncKHR);
    GPULAB_LEAVE_OUT(clCreatePipe);
    GPULAB_LEAVE_OUT(clGetPipeInfo);
    GPULAB_LEAVE_OUT(clSVMAlloc);
    GPULAB_LEAVE_OUT(clSVMFree);
    GPULAB_LEAVE_OUT(clEnqueueSVMFree);
    GPULAB_LEAVE_OUT(clEnqueueSVMMemcpy);
    GPULAB_LEAVE_OUT(clEnqueueSVMMemFill);
    GPULAB_LEAVE_OUT(clEnqueueSVMMap);
    GPULAB_LEAVE_OUT(clEnqueueSVMUnmap);
    GPULAB_LEAVE_OUT(clEnqueueSVMMigrateMem);
    GPULAB_LEAVE_OUT(clCreateSamplerWithProperties);
    GPULAB_LEAVE_OUT(clSetKernelArgSVMPointer);
    GPULAB_LEAVE_OUT(clSetKernelExecInfo);
    GPULAB_LEAVE_OUT(clCloneKernel);
    GPULAB_LEAVE_OUT(clCreateProgramWithIL);
    GPULAB_LEAVE_OUT(clGetDeviceAndHostTimer);
    GPULAB_LEAVE_OUT(clGetHostTimer);
    GPULAB_LEAVE_OUT(clSetDefaultDeviceCommandQueue);
    GPULAB_LEAVE_OUT(clSetProgramReleaseCallback);
    GPULAB_LEAVE_OUT(clSetProgramSpecializationConstant);
    GPULAB_LEAVE_OUT(clCreateBufferWithProperties);
    GPULAB_LEAVE_OUT(clCreateImageWithProperties);
    GPULAB_LEAVE_OUT(clSetContextDestructorCallback);
}

const protocol::DriverHooks* driverHooks() {
    static const protocol::DriverHooks hooks{
        .setAside = [](bool on) { runCall("", [&] { EngineLink::instance().aside = on; }); },
        .markAsOutput =
            [](void* buffer) {
                runCall("", [&] {
                    const auto memory = objectOf<Memory>(static_cast<cl_mem>(buffer));
                    EngineLink::instance().tell(request::MarkAsOutput{memory->storage->use()});
                });
            },
        .endCase = [] { runCall("", abandonCommands); },
        .setFailureListener =
            [](void (*listener)(const Finding&)) {
                runCall("", [&] { setFailureListener(listener); });
            }};
    return &hooks;
}

void* extensionFunction(const char* nameGiven) {
    const std::string_view name = nameGiven != nullptr ? nameGiven : "";
    const cl_icd_dispatch& table = dispatchTable();
    const std::pair<std::string_view, void*> functions[] = {
        {"clIcdGetPlatformIDsKHR", reinterpret_cast<void*>(table.clGetPlatformIDs)},
        {"clGetPlatformInfo", reinterpret_cast<void*>(table.clGetPlatformInfo)},
        {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(table.clGetKernelSubGroupInfo)},
        {protocol::DriverHooks::getter, reinterpret_cast<void*>(driverHooks)}};
    for (const auto& [known, function] : functions) {
        if (known == name) {
            return function;
        }
    }
    return nullptr;
}

} // namespace

const cl_icd_dispatch& dispatchTable() {
    static const cl_icd_dispatch filled = [] {
        cl_icd_dispatch table{};
        for (const auto add :
             {addPlatformCalls, addContextCalls, addQueueCalls, addEventCalls, addBufferCalls,
              addImageCalls, addSamplerCalls, addTransferCalls, addMappingCalls, addProgramCalls,
              addKernelCalls, addLaunchCalls, leaveOutTheRest}) {
            add(table);
        }
        table.clRetainDeviceEXT = table.clRetainDevice;
        table.clReleaseDeviceEXT = table.clReleaseDevice;
        table.clGetExtensionFunctionAddress = extensionFunction;
        table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
            return extensionFunction(name);
        };
        return table;
    }();
    return filled;
}

} // namespace gpulab::opencl

// The parameters have the names that OpenCL's headers give them.
void* clGetExtensionFunctionAddress(const char* func_name) {
    return gpulab::opencl::extensionFunction(func_name);
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                              cl_uint* num_platforms) {
    return gpulab::opencl::dispatchTable().clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
    return gpulab::opencl::dispatchTable().clGetPlatformInfo(platform, param_name, param_value_size,
                                                             param_value, param_value_size_ret);
}
