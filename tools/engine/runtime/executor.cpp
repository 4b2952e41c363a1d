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

/// The groups that the policy picks, in their order.
class GroupQueue {
public:
    GroupQueue(std::uint64_t groups, const LaunchPolicy& policy)
        : groups_(groups), count_(policy.groupsToRun(groups)), schedule_(policy.schedule) {}

    bool empty() const { return taken_ == count_; }

    std::uint64_t take() {
        // A sample is the first group, the last, and an even spread between.
        const std::uint64_t gaps = std::max<std::uint64_t>(count_ - 1, 1);
        const std::uint64_t i = taken_++;
        const std::uint64_t group = (groups_ - 1) / gaps * i + (groups_ - 1) % gaps * i / gaps;
        return schedule_ == Schedule::Forward ? group : groups_ - 1 - group;
    }

private:
    std::uint64_t groups_, count_, taken_ = 0;
    Schedule schedule_;
};

/// Runs the groups, one on each machine at a time.
LaunchOutcome runGroups(std::deque<Machine>& machines, GroupQueue queue, std::uint64_t stepLimit) {
    LaunchOutcome outcome{.stopped = stepLimit == 0};
    std::vector<Machine*> busy;
    while (!outcome.stopped) {
        for (Machine& machine : machines) {
            if (!queue.empty() && machine.hasRoomForGroup()) {
                machine.beginGroup(queue.take());
                busy.push_back(&machine);
            } else if (machine.hasSuspendedGroups()) {
                outcome.stopped = !machine.resumeGroup(queue.empty());
                busy.push_back(&machine);
            }
        }
        if (busy.empty()) {
            break;
        }
        while (!busy.empty() && !outcome.stopped) {
            for (Machine*& machine : busy) {
                const Machine::Progress progress = machine->runRound(stepLimit);
                outcome.stopped |= progress == Machine::Progress::Stopped;
                outcome.groupsRun += progress == Machine::Progress::Ended ? 1 : 0;
                machine = progress == Machine::Progress::UnderWay ? machine : nullptr;
            }
            std::erase(busy, nullptr);
        }
    }
    for (Machine& machine : machines) {
        machine.finish(outcome);
    }
    return outcome;
}

/// Groups that wait for each other must be on one machine.
bool groupsMayWait(const Kernel& kernel) {
    return kernel.language == Language::Cuda &&
           (kernel.has(Operation::Poll) || kernel.has(Operation::GridBarrier));
}

} // namespace

void Executor::beginCase(const LaunchPolicy& policy, std::vector<Observer*> observers) {
    policy_ = policy;
    observers_ =
        policy.pairGroups || !policy.checks ? std::vector<Observer*>() : std::move(observers);
    origins_.clear();
    steps_ = 0;
    reachedLimit_ = false;
}

LaunchOutcome Executor::run(const Kernel& kernel, const Grid& grid,
                            std::span<const Argument> arguments, const CudaContext& cuda) {
    std::deque<Machine> machines;
    while (machines.size() < (policy_.pairGroups && !groupsMayWait(kernel) ? 2 : 1)) {
        machines.emplace_back(Launch{.kernel = &kernel, .grid = grid, .warpWidth = warpWidth_},
                              arguments, cuda, policy_, observers_, origins_);
    }
    const std::uint64_t limit = policy_.stepsInAll != 0 ? policy_.stepsInAll : UINT64_MAX;
    const auto work = [&] {
        return runGroups(machines, {grid.groups.volume(), policy_},
                         reachedLimit_ || steps_ > limit ? 0 : limit - steps_);
    };
    LaunchOutcome outcome =
        kernel.stackBytes <= usualStackBytes
            ? work()
            : runWithStack(kernel.stackBytes + usualStackBytes, std::packaged_task(work));
    for (Observer* observer : observers_) {
        observer->endLaunch();
    }
    steps_ += outcome.steps;
    reachedLimit_ |= outcome.stoppedAt.has_value();
    return outcome;
}

} // namespace gpulab::engine
