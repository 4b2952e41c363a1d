#include "engine/runtime/executor.h"

#include "engine/runtime/machine.h"

#include <pthread.h>

#include <future>

namespace gpulab::engine {
namespace {

/// What any thread can spare. The runtime and the observers need as much again.
constexpr std::size_t usualStackBytes = 512 << 10;

/// The standard library's threads cannot be given a stack of a chosen size.
LaunchOutcome runWithStack(std::size_t bytes, std::packaged_task<LaunchOutcome()> task) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_t thread{};
    const int error = pthread_create(
        &thread, &attributes,
        [](void* work) -> void* {
            (*static_cast<decltype(task)*>(work))();
            return nullptr;
        },
        &task);
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        throw std::bad_alloc();
    }
    pthread_join(thread, nullptr);
    return task.get_future().get();
}

} // namespace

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
                    policy_, observers_, origins_);
    const std::uint64_t limit = policy_.stepsInAll != 0 ? policy_.stepsInAll : UINT64_MAX;
    const auto work = [&] {
        return machine.run(reachedLimit_ || steps_ > limit ? 0 : limit - steps_);
    };
    LaunchOutcome outcome =
        kernel.stackBytes <= usualStackBytes
            ? work()
            : runWithStack(kernel.stackBytes + usualStackBytes, std::packaged_task(work));
    steps_ += outcome.steps;
    reachedLimit_ |= outcome.stoppedAt.has_value();
    return outcome;
}

} // namespace gpulab::engine
