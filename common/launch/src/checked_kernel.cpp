#include <gpulab/detail/checked_kernel.h>

#include <JC/util/status.h>
#include <gpulab/base/kernel_source.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gpulab {
namespace detail {
namespace {

using Kind = Parameter::Kind;

/// The host has no types of its own for these: cl_half is cl_ushort, and cl_float3 is cl_float4.
std::string asOnHost(std::string type) {
    if (type.starts_with("half")) {
        type.replace(0, 4, "ushort");
    }
    if (type.ends_with('3')) {
        type.back() = '4';
    }
    return type;
}

std::string spelling(const Parameter& declared) {
    std::string type =
        declared.type.empty() ? fmt::format("a struct of {} bytes", declared.bytes) : declared.type;
    if (declared.kind == Kind::Value) {
        return type;
    }
    return fmt::format("{}<{}{}>", declared.kind == Kind::Local ? "Local" : "Buffer",
                       declared.kind == Kind::ConstBuffer ? "const " : "", type);
}

/// How the kernel's parameter differs from the declared one, if it does.
std::optional<std::string> difference(const cl::Kernel& kernel, cl_uint index,
                                      const Parameter& declared) {
    std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        if (declared.kind != Kind::Local) {
            return "is local memory";
        }
    } else if (type.ends_with('*')) {
        if (declared.kind != Kind::Buffer && declared.kind != Kind::ConstBuffer) {
            return "is a buffer";
        }
    } else if (declared.kind != Kind::Value) {
        return "is a value";
    }
    type.erase(type.find_last_not_of("* ") + 1);
    if (const std::size_t bytes = sizeOfKernelType(type);
        bytes != 0 &&
        (declared.type.empty() ? bytes != declared.bytes : asOnHost(type) != declared.type)) {
        return "has another type";
    }
    if (declared.kind == Kind::ConstBuffer && space != CL_KERNEL_ARG_ADDRESS_CONSTANT &&
        (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) == 0) {
        return "is not const";
    }
    return std::nullopt;
}

/// Those that the kernel is built for.
std::vector<cl::Device> devicesOf(const cl::Kernel& kernel) {
    cl::Program program;
    try {
        program = kernel.getInfo<CL_KERNEL_PROGRAM>();
    } catch (const cl::Error&) { // Intel's driver disowns a program that only a kernel still holds.
        return kernel.getInfo<CL_KERNEL_CONTEXT>().getInfo<CL_CONTEXT_DEVICES>();
    }
    std::vector<cl::Device> devices = program.getInfo<CL_PROGRAM_DEVICES>();
    std::erase_if(devices, [&](const cl::Device& device) {
        return program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(device) != CL_BUILD_SUCCESS;
    });
    return devices;
}

} // namespace

CheckedKernel::CheckedKernel(cl::Kernel kernel, const std::vector<Parameter>& declared,
                             std::source_location where)
    : kernel_(std::move(kernel)), name_(kernel_.getInfo<CL_KERNEL_FUNCTION_NAME>()) {
    const auto mismatch = [&](const std::string& rule) {
        return LaunchError(CL_INVALID_KERNEL_ARGS, "kernel '" + name_ + "' " + rule, where);
    };
    if (const cl_uint count = kernel_.getInfo<CL_KERNEL_NUM_ARGS>(); count != declared.size()) {
        throw mismatch(fmt::format("has {} parameters, but its KernelRef declares {}", count,
                                   declared.size()));
    }
    for (cl_uint i = 0; i < declared.size(); ++i) {
        if (clGetKernelArgInfo(kernel_(), i, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr) ==
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
            throw mismatch(
                "does not tell its parameters: build its program with -cl-kernel-arg-info");
        }
        parameters_.push_back(kernel_.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i) + " " +
                              kernel_.getArgInfo<CL_KERNEL_ARG_NAME>(i));
        if (const auto how = difference(kernel_, i, declared[i])) {
            throw mismatch(fmt::format("is declared with {} for parameter {}, but `{}` {}",
                                       spelling(declared[i]), i, parameters_[i], *how));
        }
        if (declared[i].kind == Kind::Local && i + 1 < declared.size()) {
            throw mismatch(
                fmt::format("must have its one local parameter last, but `{}` is number {} of {}",
                            parameters_[i], i, declared.size()));
        }
        localElementBytes_ = declared[i].kind == Kind::Local ? declared[i].bytes : 0;
    }
    for (const cl::Device& device : devicesOf(kernel_)) {
        targets_.push_back({device(), launchLimitsOf(device(), kernel_()),
                            kernel_.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device),
                            kernel_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
                            device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()});
    }
}

cl::Event CheckedKernel::launch(const LaunchOn& on, Dim3 grid, Dim3 block,
                                std::span<const Argument> arguments) {
    const LaunchShape shape = validate(on, grid, block);
    const std::scoped_lock lock(mutex_);
    for (cl_uint i = 0; i < parameters_.size(); ++i) {
        const Argument argument =
            i < arguments.size() ? arguments[i] : Argument{nullptr, on.localBytes_};
        if (argument.fromDryRun && !on.skip_) {
            refuse(on, CL_INVALID_MEM_OBJECT,
                   fmt::format("the buffer for `{}` comes from a dry run, and has no memory",
                               parameters_[i]));
        }
        if (const cl_int status = clSetKernelArg(kernel_(), i, argument.bytes, argument.data);
            status != CL_SUCCESS) {
            refuse(on, status,
                   fmt::format("the driver refuses the {} bytes given for `{}`", argument.bytes,
                               parameters_[i]));
        }
    }
    cl::Event event;
    if (on.skip_) {
        return event;
    }
    const cl_int status =
        clEnqueueNDRangeKernel(on.queue_, kernel_(), shape.dimensions, nullptr, shape.global.data(),
                               shape.local->data(), 0, nullptr, &event());
    if (status != CL_SUCCESS) {
        refuse(on, status,
               fmt::format(
                   "the driver refuses groups of {} work-items; it promises {} for this kernel",
                   block[0] * block[1] * block[2], targetOf(on).promisedGroupSize));
    }
    return event;
}

LaunchShape CheckedKernel::validate(const LaunchOn& on, Dim3 grid, Dim3 block) const {
    const Target& target = targetOf(on);
    LaunchShape shape{std::max(grid.dimensions(), block.dimensions()),
                      {},
                      Extent{block[0], block[1], block[2]},
                      std::max(on.localBytes_, target.staticLocalBytes + on.localBytes_)};
    std::size_t items = 1;
    for (unsigned d = 0; d < 3; ++d) {
        if (__builtin_mul_overflow(grid[d], block[d], &shape.global[d]) ||
            __builtin_mul_overflow(items, shape.global[d], &items)) {
            refuse(on, CL_INVALID_GLOBAL_WORK_SIZE,
                   fmt::format("{} groups of {} in dimension {} are too many work-items", grid[d],
                               block[d], d));
        }
    }
    if (const auto rule = checkLaunch(shape, target.limits)) {
        refuse(on, rule->status, rule->explanation);
    }
    if (localElementBytes_ == 0 && on.localBytes_ != 0) {
        refuse(on, CL_INVALID_ARG_SIZE,
               fmt::format("it is given {} bytes of local memory, but has no Local parameter",
                           on.localBytes_));
    }
    if (localElementBytes_ != 0 &&
        (on.localBytes_ == 0 || on.localBytes_ % localElementBytes_ != 0)) {
        refuse(on, CL_INVALID_ARG_SIZE,
               fmt::format(
                   "`{}` needs a positive multiple of {} bytes of local memory, but is given {}",
                   parameters_.back(), localElementBytes_, on.localBytes_));
    }
    if (on.carveout_ < 0 || on.carveout_ > 100) {
        refuse(on, CL_INVALID_VALUE,
               fmt::format("the local memory carveout is {}, not from 0 to 100 percent",
                           on.carveout_));
    }
    if (const std::size_t groups = grid[0] * grid[1] * grid[2];
        on.cooperative_ && groups > maxCooperativeGroups(on, block)) {
        refuse(
            on, CL_OUT_OF_RESOURCES,
            fmt::format(
                "a cooperative launch has {} groups, but only {} are sure to be resident at once",
                groups, maxCooperativeGroups(on, block)));
    }
    return shape;
}

std::size_t CheckedKernel::maxCooperativeGroups(const LaunchOn& on, Dim3 block) const {
    const Target& target = targetOf(on);
    const Extent group{block[0], block[1], block[2]};
    const bool fits =
        !checkLaunch({3, group, group, target.staticLocalBytes + on.localBytes_}, target.limits) &&
        block[0] * block[1] * block[2] <= target.promisedGroupSize;
    return fits ? target.computeUnits : 0;
}

const CheckedKernel::Target& CheckedKernel::targetOf(const LaunchOn& on) const {
    cl_device_id device = nullptr;
    clGetCommandQueueInfo(on.queue_, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    const auto found = std::ranges::find(targets_, device, &Target::device);
    if (found == targets_.end()) {
        refuse(on, CL_INVALID_COMMAND_QUEUE,
               "the queue is empty, or the kernel was not built for its device");
    }
    return *found;
}

void CheckedKernel::refuseValue(const LaunchOn& on, std::size_t index, long double value) const {
    refuse(on, CL_INVALID_ARG_VALUE,
           fmt::format("argument {} is {:.19g}, which `{}` cannot hold exactly", index, value,
                       parameters_[index]));
}

void CheckedKernel::refuse(const LaunchOn& on, cl_int status, const std::string& rule) const {
    throw LaunchError(status,
                      fmt::format("kernel '{}' cannot be launched: {} ({}, {})", name_, rule,
                                  jc::readableStatus(status), status),
                      on.where_);
}

} // namespace detail

LaunchError::LaunchError(cl_int status, const std::string& rule, std::source_location where)
    : std::runtime_error(fmt::format("{}:{}: in {}: {}", where.file_name(), where.line(),
                                     where.function_name(), rule)),
      status_(status), ruleStart_(std::strlen(what()) - rule.size()), where_(where) {}

Dim3 groupsCovering(Dim3 size, Dim3 block) {
    const auto groups = [&](unsigned d) {
        if (block[d] == 0) {
            throw std::invalid_argument("groupsCovering: a group's size is zero");
        }
        return size[d] / block[d] + (size[d] % block[d] != 0 ? 1 : 0);
    };
    const unsigned dimensions = std::max(size.dimensions(), block.dimensions());
    if (dimensions == 1) {
        return {groups(0)};
    }
    return dimensions == 2 ? Dim3(groups(0), groups(1)) : Dim3(groups(0), groups(1), groups(2));
}

} // namespace gpulab
