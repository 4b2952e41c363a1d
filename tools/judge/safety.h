// Runs a submission under Oclgrind: the `safety` stage, and the counts for `technique`.
#pragma once

#include "judge/trial.h"

#include <future>
#include <set>

namespace gpulab {

struct Simulated {
    std::size_t cases = 0;
    std::vector<Finding> findings, warnings; ///< Of the first case that had any.
    std::string obstacle;                    ///< Why the check is not complete.
    std::optional<Place> endlessLoop;
    std::optional<Profile> profile;
    std::optional<Finding> hostComputed;
    std::vector<Finding> shortfalls; ///< Rules of technique that the host code broke.
    bool rulesChecked = false;       ///< Whether those are all that the technique stage asks for.
    /// The first wrong result that no finding explains.
    std::optional<Finding> wrongResult;
    Sizes wrongSizes;
    bool wrongOnItsOwnPath = false; ///< It ran a kernel that the device did not.
};

class Simulator {
public:
    Simulator(const Trial& trial, GpuModel model, std::stop_token stop = {});

    /// The cases that follow from the student's launch shape, with the simulator as a plain GPU.
    /// With `countOnly`, just the one that is counted.
    void runOwnCases(bool countOnly);

    /// Whether the host picks other kernels for the device than for a plain GPU. Another thread may
    /// ask while runOwnCases() is at work.
    bool picksOtherKernels(const KernelCases& onDevice) const;

    /// Runs the small cases with the simulator claiming to be `device`.
    void runAs(const detail::DeviceFacts& device);

    /// Takes over what another simulator found with runAs(), and its worker.
    void absorb(Simulator&& other);

    /// Makes up for kernels that the device ran and the simulator has not.
    void cover(const KernelCases& onDevice, const detail::DeviceFacts& device);

    /// Whether the simulator gets the right answer, with no finding or warning, on this very data.
    bool rightAndClean(const Instance& instance);

    /// Ends the worker. cover() starts another if it needs one.
    void rest() { worker_.reset(); }

    const Simulated& result() const { return result_; }

private:
    using Kernels = std::set<KernelCases::key_type>;

    void start(const std::optional<detail::DeviceFacts>& imitate);
    void runSmallCases(bool count, bool countOnly);
    std::optional<Simulation> simulate(const Sizes& sizes, bool count);
    void judgeRun(const Instance& instance, const Run& run, const Simulation& simulation);
    void testHostWork(const Instance& instance, const Run& plain, bool counted);
    void testOrder(const Sizes& sizes);
    static bool isRight(const Instance& instance, const Run& run);
    void note(std::vector<Finding>& list, std::vector<Finding> findings, const Instance& instance);
    void announce(Kernels probed);
    void obstruct(const std::string& reason);
    bool settled() const { return !result_.findings.empty() || !result_.obstacle.empty(); }

    const Trial& trial_;
    WorkerPlan plan_;

    std::unique_ptr<WorkerProcess> worker_;
    Kernels kernels_, kernelsOfWrongResult_;
    std::optional<std::promise<Kernels>> probing_{std::in_place};
    std::shared_future<Kernels> probed_ = probing_->get_future();
    Sizes current_;
    Simulated result_;
};

} // namespace gpulab
