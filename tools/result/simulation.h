// What the worker and the Oclgrind plugin, which share a process, say to each other.
#pragma once

#include "result/finding.h"
#include "result/profile.h"

namespace gpulab {

/// What the plugin saw during one case.
struct Simulation {
    std::vector<Finding> findings; ///< One for each cause.
    std::vector<Finding> warnings;
    Profile profile;
    std::uint64_t steps = 0;
    std::uint64_t launches = 0;              ///< Those that the plugin saw to their end.
    std::optional<SourceLocation> stoppedAt; ///< The loop in which the step limit was reached.
    std::string failure;                     ///< Why Oclgrind itself could not go on.
    bool barrierLoopRanOnce =
        false; ///< A larger case would show more: a loop over tiles made one pass.

    void fields(auto& visit) {
        visit(findings, warnings, profile, steps, launches, stoppedAt, failure, barrierLoopRanOnce);
    }
};

/// Commands run one at a time, each between two calls of beginCommand().
class SimulatorLink {
public:
    /// Forgets the last case. With a model, the profile is counted too.
    virtual void beginCase(const std::optional<GpuModel>& model) = 0;

    /// While this is on, what the host writes counts as unset, and its buffer as an output.
    virtual void setPoisoning(bool on) = 0;

    /// `argumentBytes` is the size of each buffer argument of a launch: Oclgrind knows no
    /// sub-buffer's.
    virtual void beginCommand(std::size_t id, const std::vector<std::size_t>& argumentBytes) = 0;

    /// Says whether two commands touched the same bytes, and one of them wrote.
    virtual bool conflict(std::size_t first, std::size_t second) const = 0;

    virtual Simulation endCase() = 0;

protected:
    ~SimulatorLink() = default;
};

/// The plugin exports `SimulatorLink* gpulabSimulatorLink()`.
constexpr const char* simulatorLinkSymbol = "gpulabSimulatorLink";

} // namespace gpulab
