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

/// The groups that are to run, in their order.
class GroupQueue {
public:
    GroupQueue(std::uint64_t groups, const LaunchPolicy& policy)
        : groups_(groups), count_(policy.groupsToRun(groups)), schedule_(policy.schedule) {}

    explicit GroupQueue(std::span<const std::uint64_t> chosen)
        : count_(chosen.size()), chosen_(chosen) {}

    bool empty() const { return taken_ == count_; }

    std::uint64_t take() {
        const std::uint64_t i = taken_++;
        if (!chosen_.empty()) {
            return chosen_[i];
        }
        // A sample is the first group, the last, and an even spread between.
        const std::uint64_t gaps = std::max<std::uint64_t>(count_ - 1, 1);
        const std::uint64_t group = (groups_ - 1) / gaps * i + (groups_ - 1) % gaps * i / gaps;
        return schedule_ == Schedule::Forward ? group : groups_ - 1 - group;
    }

private:
    std::uint64_t groups_ = 0, count_, taken_ = 0;
    Schedule schedule_ = Schedule::Forward;
    std::span<const std::uint64_t> chosen_;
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

LaunchOutcome runOnStackFor(const Kernel& kernel, const std::function<LaunchOutcome()>& work) {
    return kernel.stackBytes <= usualStackBytes
               ? work()
               : runWithStack(kernel.stackBytes + usualStackBytes, std::packaged_task(work));
}

/// Groups that wait for each other must be on one machine.
bool groupsMayWait(const Kernel& kernel) {
    return kernel.language == Language::Cuda &&
           (kernel.has(Operation::Poll) || kernel.has(Operation::GridBarrier));
}

} // namespace

UndoLog::~UndoLog() {
    auto end = contents_.end();
    for (auto place = places_.rbegin(); place != places_.rend(); ++place) {
        end -= std::ssize(*place);
        std::copy_n(end, place->size(), place->begin());
    }
}

void UndoLog::save(void* memory, std::size_t bytes) {
    const std::span place(static_cast<std::byte*>(memory), bytes);
    contents_.reserve(
        std::bit_ceil(contents_.size() + bytes)); // So that the last step cannot fail.
    places_.push_back(place);
    contents_.insert(contents_.end(), place.begin(), place.end());
}

LaunchOutcome Rehearsal::run(std::span<const std::uint64_t> groups, Observer& observer,
                             std::uint64_t stepLimit) {
    const LaunchPolicy policy{.sampleGroups = static_cast<std::uint32_t>(groups.size())};
    Origins origins;
    std::deque<Machine> machines;
    machines.emplace_back(launch_, arguments_, cuda_, policy, std::vector{&observer}, origins)
        .undoWith(undo_);
    LaunchOutcome outcome = runOnStackFor(
        *launch_.kernel, [&] { return runGroups(machines, GroupQueue(groups), stepLimit); });
    observer.endLaunch();
    return outcome;
}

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
    LaunchOutcome outcome = runOnStackFor(kernel, [&] {
        return runGroups(machines, {grid.groups.volume(), policy_},
                         reachedLimit_ || steps_ > limit ? 0 : limit - steps_);
    });
    for (Observer* observer : observers_) {
        observer->endLaunch();
    }
    steps_ += outcome.steps;
    reachedLimit_ |= outcome.stoppedAt.has_value();
    return outcome;
}

} // namespace gpulab::engine
