#include "engine/runtime/executor.h"

#include "engine/runtime/machine.h"

namespace gpulab::engine {
namespace {

Machine& machineOf(void* context) {
    return *static_cast<Machine*>(context);
}

} // namespace

const Hooks& runtimeHooks() {
    static constexpr Hooks hooks{
        [](void* context, const Block* block) { machineOf(context).enterBlock(*block); },
        [](void* context, Query what, std::uint32_t dimension) {
            return machineOf(context).query(what, dimension);
        },
        [](void* context, const Site* site, std::uint64_t address, Shadow ofAddress) {
            return machineOf(context).load(*site, address, ofAddress);
        },
        [](void* context, const Site* site, std::uint64_t address, Shadow ofAddress,
           Shadow ofValue) { machineOf(context).store(*site, address, ofAddress, ofValue); },
        [](void* context, const Site* site, Shadow shadow) {
            return shadow != 0 ? machineOf(context).inspect(*site, shadow) : 0;
        },
        [](void* context, const Site* site, Shadow ofOthers, Shadow ofValue) {
            Machine& machine = machineOf(context);
            return site->operation == Operation::Barrier && ofOthers == 0
                       ? machine.barrier(*site)
                       : machine.call(*site, ofOthers, ofValue);
        }};
    return hooks;
}

Executor::Executor(std::uint32_t warpWidth)
    : warpWidth_(warpWidth), fibers_(std::make_unique<Fibers>()) {}

Executor::~Executor() = default;

void Executor::beginCase(const LaunchPolicy& policy, std::vector<Observer*> observers) {
    policy_ = policy;
    observers_ = std::move(observers);
    origins_.clear();
    steps_ = 0;
    reachedLimit_ = false;
}

LaunchOutcome Executor::run(const Kernel& kernel, const Grid& grid,
                            std::span<const Argument> arguments) {
    Machine machine(Launch{.kernel = &kernel, .grid = grid, .warpWidth = warpWidth_}, arguments,
                    policy_, observers_, origins_, *fibers_);
    const std::uint64_t limit = policy_.stepsInAll != 0 ? policy_.stepsInAll : UINT64_MAX;
    LaunchOutcome outcome = machine.run(reachedLimit_ || steps_ > limit ? 0 : limit - steps_);
    steps_ += outcome.steps;
    reachedLimit_ |= outcome.stoppedAt.has_value();
    return outcome;
}

} // namespace gpulab::engine
