// Kernel launches.
#include "api/opencl/memory.h"
#include "api/opencl/programs.h"

#include <cstdio>

namespace gpulab::opencl {
namespace {

/// A launch with the objects that it keeps alive.
struct PreparedLaunch {
    request::Launch message;
    std::shared_ptr<BuiltProgram> program;
    std::vector<std::shared_ptr<Memory>> memories; ///< One for each argument, or null.
};

[[noreturn]] void refuseLaunch(const std::string& kernel, const detail::BrokenRule& rule) {
    fail(protocol::refusedLaunch(kernel, rule, true));
}

/// A GPU's driver that is left to choose takes the largest groups that divide the launch.
detail::Extent groupLikeAGpu(const detail::LaunchShape& shape, const detail::LaunchLimits& limits) {
    detail::Extent local{1, 1, 1};
    std::size_t room = std::min<std::size_t>(256, limits.groupSize);
    for (unsigned d = 0; d < shape.dimensions; ++d) {
        for (local[d] = std::min(room, limits.groupExtent[d]); shape.global[d] % local[d] != 0;) {
            --local[d];
        }
        room /= local[d];
    }
    return local;
}

Grid gridOf(const Kernel& kernel, cl_uint dimensions, const std::size_t* offsetGiven,
            const std::size_t* global, const std::size_t* localGiven) {
    const auto extentOf = [&](const std::size_t* given, std::size_t otherwise) {
        detail::Extent extent{otherwise, otherwise, otherwise};
        std::copy_n(given, given != nullptr ? std::min(dimensions, 3U) : 0, extent.begin());
        return extent;
    };
    require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null");
    detail::LaunchShape shape{dimensions, extentOf(global, 1), std::nullopt, kernel.localBytes()};
    if (localGiven != nullptr) {
        shape.local = extentOf(localGiven, 1);
    }
    const GpuModel& model = EngineLink::instance().model();
    const detail::LaunchLimits limits{model.maxGroupSize,
                                      {model.maxGroupSize, model.maxGroupSize, model.maxGroupDepth},
                                      kernel.requiredGroup(),
                                      model.localBytes};
    if (const auto rule = detail::checkLaunch(shape, limits)) {
        refuseLaunch(kernel.signature.name, *rule);
    }
    const detail::Extent local = shape.local ? *shape.local : groupLikeAGpu(shape, limits);
    const detail::Extent offset = extentOf(offsetGiven, 0);
    for (unsigned d = 0; d < dimensions; ++d) {
        if (offset[d] > SIZE_MAX - shape.global[d]) {
            refuseLaunch(kernel.signature.name,
                         {CL_INVALID_GLOBAL_OFFSET, "the offset and the global size overflow"});
        }
    }
    return {dimensions,
            {shape.global[0] / local[0], shape.global[1] / local[1], shape.global[2] / local[2]},
            {local[0], local[1], local[2]},
            {offset[0], offset[1], offset[2]}};
}

void addArgument(PreparedLaunch& launch, const Kernel& kernel, cl_uint index) {
    const KernelArgument& given = kernel.arguments[index];
    const KernelParameter& parameter = kernel.signature.parameters[index];
    if (!given.set) {
        refuseLaunch(kernel.signature.name, protocol::unsetArgument(index, parameter.name));
    }
    const std::shared_ptr<Object> object = given.object ? given.object->lock() : nullptr;
    if (given.object && (!object || object->references() == 0)) {
        const char* noun = parameter.kind == ParameterKind::Image ? "an image" : "a buffer";
        fail(protocol::releasedArgument(kernel.parameter(index),
                                        parameter.kind == ParameterKind::Sampler ? "a sampler"
                                                                                 : noun));
    }
    request::Argument argument{.value = given.value, .bytes = given.localBytes};
    const auto memory = std::dynamic_pointer_cast<Memory>(object);
    if (memory) {
        argument.offset = memory->offset;
        argument.bytes = memory->bytes;
        argument.readable = (memory->flags & CL_MEM_WRITE_ONLY) == 0;
        argument.writable = (memory->flags & CL_MEM_READ_ONLY) == 0;
        argument.image = memory->image.value_or(ImageLayout());
    } else if (const auto sampler = std::dynamic_pointer_cast<Sampler>(object)) {
        argument.value = answer<std::uint32_t>(sampler->kernelFlags()).bytes;
    }
    launch.message.arguments.push_back(std::move(argument));
    launch.memories.push_back(memory);
}

void checkImageRoles(const PreparedLaunch& launch, const Kernel& kernel) {
    const std::vector<KernelParameter>& parameters = kernel.signature.parameters;
    for (std::size_t written = 0; written < parameters.size(); ++written) {
        for (std::size_t read = 0;
             parameters[written].access == "write_only" && read < parameters.size(); ++read) {
            if (parameters[read].access != "read_only" ||
                launch.memories[read] != launch.memories[written]) {
                continue;
            }
            EngineLink::instance().note(
                request::Note::List::Unsafe,
                {{.kind = FindingKind::ApiMisuse,
                  .message = fmt::format("kernel '{}' is given one image to read, as `{}`, and to "
                                         "write, as `{}`",
                                         kernel.signature.name, parameters[read].name,
                                         parameters[written].name),
                  .advice = "A GPU reads images through a cache that does not see writes, so "
                            "OpenCL 1.2 leaves the result undefined. Write to a second image."},
                 programStack()});
        }
    }
}

void addMappings(request::Argument& argument, const Storage& storage) {
    for (const auto& mapping : storage.mappings) {
        if (!mapping->active) {
            continue;
        }
        auto& runs = mapping->writes() ? argument.mappedForWriting : argument.mappedForReading;
        for (const Batch& batch : batchesOf(mapping->region, mapping->region)) {
            runs.insert(runs.end(), batch.runs.begin(), batch.runs.end());
        }
    }
}

void runLaunch(Event& event, PreparedLaunch& launch) {
    for (std::size_t i = 0; i < launch.memories.size(); ++i) {
        if (const auto& memory = launch.memories[i]) {
            launch.message.arguments[i].buffer = memory->storage->use();
            addMappings(launch.message.arguments[i], *memory->storage);
        }
    }
    const request::Reply reply = EngineLink::instance().ask(launch.message);
    if (!reply.refusal.empty()) {
        refuseLaunch(launch.message.kernel, {CL_OUT_OF_RESOURCES, reply.refusal});
    }
    const auto launched = wire::decode<request::Launched>(reply.data);
    event.duration += launched.nanoseconds;
    if (!launched.printed.empty()) {
        std::fwrite(launched.printed.data(), 1, launched.printed.size(), stdout);
        std::fflush(stdout);
    }
}

void enqueueLaunch(cl_command_queue queueHandle, cl_kernel kernelHandle, cl_command_type type,
                   const std::function<Grid(const Kernel&)>& grid, bool hostChoseGroups,
                   const Links& links) {
    const auto queue = objectOf<Queue>(queueHandle);
    const auto kernel = objectOf<Kernel>(kernelHandle);
    require(kernel->program->context == queue->context, CL_INVALID_CONTEXT,
            "the kernel belongs to another context than the queue");
    const auto launch = std::make_shared<PreparedLaunch>();
    launch->program = kernel->program->built;
    launch->message = {.program = launch->program->number,
                       .kernel = kernel->signature.name,
                       .hostChoseGroups = hostChoseGroups};
    for (cl_uint i = 0; i < kernel->arguments.size(); ++i) {
        addArgument(*launch, *kernel, i);
    }
    launch->message.grid = grid(*kernel);
    checkImageRoles(*launch, *kernel);
    enqueue(queue,
            {.type = type,
             .kind = request::Command::Kind::Kernel,
             .run = [launch](Event& event) { runLaunch(event, *launch); },
             .what = "kernel '" + kernel->signature.name + "'"},
            links);
}

void enqueueRange(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                  const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                  cl_uint waits, const cl_event* waitList, cl_event* event) {
    enqueueLaunch(
        queue, handle, CL_COMMAND_NDRANGE_KERNEL,
        [&](const Kernel& kernel) { return gridOf(kernel, dimensions, offset, global, local); },
        local != nullptr, {waits, waitList, event});
}

void enqueueTask(cl_command_queue queue, cl_kernel handle, cl_uint waits, const cl_event* waitList,
                 cl_event* event) {
    const std::size_t one = 1;
    enqueueLaunch(queue, handle, CL_COMMAND_TASK,
                  [&](const Kernel& kernel) { return gridOf(kernel, 1, nullptr, &one, &one); },
                  true, {waits, waitList, event});
}

} // namespace

void addLaunchCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clEnqueueNDRangeKernel, enqueueRange);
    GPULAB_ENTRY(clEnqueueTask, enqueueTask);
}

} // namespace gpulab::opencl
