#include "engine/server/device.h"

#include "engine/checks/checks.h"
#include "engine/compiler/compiler.h"
#include "engine/runtime/executor.h"
#include "engine/server/predictor.h"

#include <fmt/core.h>

#include <utility>

namespace gpulab::engine {
namespace {

constexpr std::uint64_t largestBuffer = 1ULL << 36;
constexpr std::uint64_t mostPrivateBytes = 512 << 10; // What NVIDIA's GPUs give a work-item.
constexpr std::uint64_t mostPrivateBytesOfGroup = 64 << 20;

std::vector<std::string> macrosOf(const GpuModel& model, const std::vector<std::string>& further) {
    std::vector<std::string> options;
    options.reserve(model.macros.size() + further.size());
    for (const std::string& macro : model.macros) {
        options.push_back("-D" + macro);
    }
    options.insert(options.end(), further.begin(), further.end());
    return options;
}

void checkRange(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes) {
    if (offset > buffer.bytes() || bytes > buffer.bytes() - offset) {
        throw Refusal(fmt::format("it asks for {} bytes at offset {} of a buffer of {} bytes",
                                  bytes, offset, buffer.bytes()));
    }
}

void checkGrid(const Grid& grid, const GpuModel& model) {
    // As doubles, the products cannot wrap round.
    double groups = 1;
    double items = 1;
    for (std::size_t d = 0; d < 3; ++d) {
        groups *= static_cast<double>(grid.groups[d]);
        items *= static_cast<double>(grid.groupSize[d]);
    }
    if (grid.dimensions < 1 || grid.dimensions > 3 || items < 1 ||
        items > std::min(model.maxGroupSize, 1U << 15) || groups > 1e18) {
        throw Refusal("the device cannot run a grid of this shape");
    }
}

void checkArguments(const Kernel& kernel, const Grid& grid, const std::vector<Argument>& arguments,
                    std::uint64_t mostLocalBytes) {
    const std::vector<KernelParameter>& parameters = kernel.signature.parameters;
    if (arguments.size() != parameters.size()) {
        throw Refusal(fmt::format("it takes {} arguments", parameters.size()));
    }
    std::uint64_t localBytes =
        kernel.signature.localBytes + std::min(grid.dynamicLocalBytes, largestBuffer);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        if (parameters[i].kind == ParameterKind::Local) {
            localBytes += std::min(argument.bytes, largestBuffer);
        } else if (parameters[i].kind == ParameterKind::Value &&
                   argument.value.size() != parameters[i].bytes) {
            throw Refusal(
                fmt::format("`{}` has {} bytes", parameters[i].name, parameters[i].bytes));
        } else if (argument.buffer) {
            checkRange(*argument.buffer, argument.offset, argument.bytes);
        }
    }
    if (localBytes > mostLocalBytes) {
        throw Refusal(fmt::format("it needs {} bytes of local memory, and the device has {}",
                                  localBytes, mostLocalBytes));
    }
    const std::uint64_t privateBytes = privateBytesOf(kernel);
    if (privateBytes > mostPrivateBytes ||
        privateBytes * grid.groupSize.volume() > mostPrivateBytesOfGroup) {
        throw Refusal(fmt::format("its private arrays take {} bytes in each work-item, and there "
                                  "is room for 512 KiB in one and for 64 MiB in a group; keep "
                                  "large arrays in a buffer",
                                  privateBytes));
    }
}

CudaContext contextOf(const CudaDevice& cuda, const Gpu& gpu, const Kernel& kernel,
                      const Grid& grid) {
    const GroupNeeds needs{grid.groupSize.volume(),
                           kernel.signature.localBytes + grid.dynamicLocalBytes};
    const std::uint64_t onEach = gpu.occupancy(needs).groups;
    return {&cuda.heap, std::max<std::uint64_t>(onEach * cuda.multiprocessors, 1)};
}

} // namespace

struct Device::State {
    State(Gpu modelled, const std::vector<std::string>& macros,
          const std::filesystem::path& kitRoot)
        : gpu(std::move(modelled)),
          compiler(runtimeHooks(), macrosOf(gpu.model, macros), kitRoot / "share/gpulab/engine"),
          executor(gpu.model.warpWidth) {}

    Gpu gpu;
    Compiler compiler;
    Executor executor;
    std::map<const Buffer*, std::weak_ptr<Buffer>> buffers;
    std::size_t buffersAtLastSweep = 0;

    // Of the case.
    std::unique_ptr<Checks> checks;
    std::optional<Predictor> predictor;
    Simulation simulation;
    LaunchPolicy policy;
    bool readsAreOutput = false;
    bool hostReadIncomplete = false; ///< What it sends from then on may be made from that.
};

Device::Device(const Gpu& gpu, const std::vector<std::string>& macros,
               const std::filesystem::path& kitRoot)
    : state_(std::make_unique<State>(gpu, macros, kitRoot)) {
    beginCase({}, false);
}

Device::~Device() = default;

BuildReport Device::compile(const SourceUnit& unit) {
    return state_->compiler.compile(unit);
}

std::shared_ptr<Program> Device::build(const std::vector<SourceUnit>& units, BuildReport& report) {
    if (state_->predictor) {
        state_->predictor->forgetKernels();
    }
    return state_->compiler.build(units, report);
}

std::shared_ptr<Program> Device::linkCuda(const std::vector<std::string>& units,
                                          CudaModule& module) {
    try {
        return state_->compiler.linkCuda(units, module);
    } catch (const Unsupported& reason) {
        throw Refusal(reason.what());
    }
}

std::shared_ptr<Buffer> Device::allocate(std::uint64_t bytes, Descriptor* forHost) {
    if (auto& buffers = state_->buffers; buffers.size() > 2 * state_->buffersAtLastSweep) {
        std::erase_if(buffers, [](const auto& entry) { return entry.second.expired(); });
        state_->buffersAtLastSweep = buffers.size();
    }
    try {
        if (bytes > largestBuffer) {
            throw std::bad_alloc();
        }
        auto buffer = forHost != nullptr ? std::make_shared<Buffer>(bytes, *forHost)
                                         : std::make_shared<Buffer>(bytes);
        state_->buffers[buffer.get()] = buffer;
        return buffer;
    } catch (const std::bad_alloc&) {
        throw Refusal(fmt::format("there is no room for a buffer of {} bytes", bytes));
    }
}

void Device::write(Buffer& to, std::uint64_t offset, std::span<const std::byte> data) {
    checkRange(to, offset, data.size());
    to.write(offset, data);
    to.incomplete |= state_->hostReadIncomplete;
}

void Device::peek(Buffer& from, std::uint64_t offset, std::span<std::byte> data) {
    checkRange(from, offset, data.size());
    std::copy_n(from.data() + offset, data.size(), data.begin());
    state_->hostReadIncomplete |= from.incomplete;
}

void Device::read(Buffer& from, std::uint64_t offset, std::span<std::byte> data) {
    peek(from, offset, data);
    if (state_->readsAreOutput && from.holdsGarbage) {
        state_->checks->unsetValues.reachHost({from.marks() + offset, data.size()});
    }
}

void Device::copy(Buffer& from, std::uint64_t fromOffset, Buffer& to, std::uint64_t toOffset,
                  std::uint64_t bytes) {
    checkRange(from, fromOffset, bytes);
    checkRange(to, toOffset, bytes);
    to.copy(from, fromOffset, toOffset, bytes);
}

void Device::markAsOutput(const std::shared_ptr<Buffer>& buffer) {
    buffer->markAsUnset();
    buffer->isOutput = true;
}

void Device::beginCase(const LaunchPolicy& policy, bool readsAreOutput) {
    State& state = *state_;
    for (const auto& [key, weak] : state.buffers) {
        const auto buffer = weak.lock();
        if (buffer && buffer->isOutput && policy.sampleGroups != 0) {
            buffer->incomplete = true;
        }
        // The origins' numbers mean nothing in another case.
        if (buffer && std::exchange(buffer->holdsGarbage, false)) {
            std::ranges::replace_if(
                std::span(buffer->marks(), buffer->bytes()),
                [](Mark mark) { return mark != neverWritten && mark < unknownMark; }, neverWritten);
        }
    }
    state.checks = std::make_unique<Checks>(state.gpu.model, policy);
    state.predictor.reset();
    if (policy.stepsPerPrediction != 0) {
        state.predictor.emplace(state.gpu, policy);
    }
    state.simulation = {};
    state.policy = policy;
    state.readsAreOutput = readsAreOutput;
    state.hostReadIncomplete = false;
    state.executor.beginCase(policy, state.checks->observers());
}

LaunchResult Device::launch(Program& program, const std::string& kernel, const Grid& grid,
                            const std::vector<Argument>& arguments, const CudaDevice* cuda) {
    State& state = *state_;
    Simulation& simulation = state.simulation;
    LaunchOutcome outcome;
    std::optional<LaunchPrediction> predicted;
    try {
        checkGrid(grid, state.gpu.model);
        const Kernel& code = program.kernel(kernel);
        checkArguments(code, grid, arguments,
                       cuda != nullptr ? state.gpu.multiprocessor.mostBytesOfGroup()
                                       : state.gpu.model.localBytes);
        const CudaContext context =
            cuda != nullptr ? contextOf(*cuda, state.gpu, code, grid) : CudaContext();
        if (state.predictor) {
            predicted = state.predictor->predict(program, kernel, grid, arguments, context);
        }
        outcome = state.executor.run(code, grid, arguments, context);
    } catch (const Unsupported& reason) {
        throw Refusal(reason.what());
    } catch (const std::bad_alloc&) {
        simulation.failure = "there is not enough memory to run kernel '" + kernel + "'";
        throw Refusal(simulation.failure);
    }
    ++simulation.launches;
    simulation.mostGroups = std::max(simulation.mostGroups, grid.groups.volume());
    simulation.steps += outcome.steps;
    simulation.incomplete |= outcome.groupsRun < grid.groups.volume();
    if (!simulation.stoppedAt) {
        simulation.stoppedAt = outcome.stoppedAt;
    }
    if (outcome.tooDeepAt) {
        simulation.failure = fmt::format("the recursion at {}:{} goes deeper than it can follow",
                                         outcome.tooDeepAt->file, outcome.tooDeepAt->line);
    }
    // The host may read these at any time, and what it stores there is not seen.
    std::map<const Buffer*, Footprint> footprints = state.checks->footprints.take();
    for (const auto& [key, footprint] : footprints) {
        const auto buffer = key->isShared() ? state.buffers[key].lock() : nullptr;
        if (buffer && std::exchange(buffer->holdsGarbage, false)) {
            state.checks->unsetValues.reachHost({buffer->marks(), buffer->bytes()});
            buffer->markAsSet();
        }
    }
    // Where only the prediction is wanted, the launches that follow are wanted too.
    const bool onlyPredicts = state.predictor && !state.policy.checks;
    const bool hangs = cuda != nullptr && !onlyPredicts && (outcome.stoppedAt || outcome.tooDeepAt);
    return {std::move(outcome.printed),
            std::move(footprints),
            outcome.groupsRun,
            outcome.steps,
            outcome.stopped,
            hangs ? LaunchFault::Hang : outcome.fault,
            std::move(outcome.failedAssertions),
            predicted,
            onlyPredicts && predicted ? state.predictor->lastLoaded()
                                      : std::vector<const Buffer*>()};
}

std::uint32_t Device::registersOf(Program& program, const std::string& kernel) const {
    try {
        return engine::registersOf(program.optimizedKernel(kernel), state_->gpu, 1).first;
    } catch (const Unsupported& reason) {
        throw Refusal(reason.what());
    }
}

Simulation Device::endCase() {
    State& state = *state_;
    for (const auto& [key, weak] : state.buffers) {
        if (const auto buffer = weak.lock();
            buffer && buffer->isOutput && buffer->holdsGarbage && !buffer->incomplete) {
            state.checks->unsetValues.reachOutput({buffer->marks(), buffer->bytes()});
        }
    }
    Simulation simulation = std::move(state.simulation);
    state.checks->fillIn(simulation);
    if (state.predictor) {
        state.predictor->fillIn(simulation);
    }
    // What runs between cases is not looked at, but it is held to the same limits.
    beginCase({.stepsPerGroup = state.policy.stepsPerGroup, .stepsInAll = state.policy.stepsInAll},
              false);
    return simulation;
}

} // namespace gpulab::engine
