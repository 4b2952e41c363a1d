// Records the groups' steps with their values, and keeps a trace of each moment that is worth
// watching: the first fault of each kind, and each kernel's costliest requests.
#pragma once

#include "engine/checks/barriers.h"
#include "engine/checks/step_history.h"

namespace gpulab::engine {

class Tracer final : public Observer {
public:
    /// It must hear of a barrier after `barriers` has.
    Tracer(GpuModel model, const TracePolicy& policy, const Barriers& barriers)
        : model_(std::move(model)), policy_(policy), barriers_(barriers), history_(policy.weight) {}

    bool findsFaults() const override { return false; }
    bool followsBlocks() const override { return true; }
    bool watchesValues() const override { return true; }

    void beginLaunch() override;
    void endLaunch() override { leaveGroup(false); }
    void beginGroup() override { enterGroup(false); }
    void endGroup() override { leaveGroup(true); }
    void suspendGroup() override { leaveGroup(false); }
    void resumeGroup() override { enterGroup(true); }
    void endTurn(const Item& item, const Turn& turn) override;
    void endWarpTurn(std::uint32_t warp, bool settled) override;
    void barrier(const Site& site, Fences fences) override;
    void beforeStore(const Access& access) override;
    void afterAccess(const Access& access) override;
    void warpCall(const Item& item, const WarpCall& call) override;
    void strayAccess(const Access& access) override;
    void misalignedAccess(const Access& access) override;
    void incident(Incident what, const Item& item, const Site& site, std::int64_t value) override;
    void unsetValue(Mark origin, const Access& source) override;

    /// The first race of a cause.
    void race(const Race& race, FindingKind kind);

    /// Those of the costliest requests, and those that show one of the findings.
    std::vector<GroupTrace> traces(std::span<const Finding> findings) const;

private:
    /// A trace is kept for each kind and, where a kind has several causes or kernels, for each of
    /// those.
    using Subject = std::pair<FindingKind, int>;

    struct Moment {
        Subject subject;
        TraceFocus focus;
        const Site* site = nullptr;
        std::uint32_t item = none;
        std::vector<std::uint32_t> iterations;
        std::optional<Access> access;      ///< Of a race,
        std::optional<Racer> other;        ///< and whose it races with.
        std::optional<std::uint64_t> step; ///< Absent until its warp's steps are in the history.
        std::uint64_t cutAt = 0;           ///< A weight of the history.

        bool isIn(const RecordedStep& recorded, std::uint32_t warpWidth) const;
    };

    bool hasRecordedEnough() const { return policy_.legs != 0 && legs_ > policy_.legs; }
    void enterGroup(bool isResumed);
    void leaveGroup(bool hasEnded);
    void addEvents(const Access& access, bool strays);
    void addToCopy(const LaneEvent& event);
    void settleCopies();
    void settle(std::uint32_t warp);
    void addStep(RecordedStep recorded);
    void noteCost(TraceStep& step) const;
    void keepIfCostliest(std::uint64_t number);
    Moment* addMoment(Subject subject, const Site& site, const Item* item);
    void place(Moment& moment, std::uint64_t step) const;
    void cut(Moment& moment, bool groupHasEnded);

    GpuModel model_;
    TracePolicy policy_;
    const Barriers& barriers_;
    StepHistory history_;
    std::map<Subject, GroupTrace> traces_;
    std::set<Subject> seen_;
    std::map<Subject, std::array<std::uint32_t, 3>> costliest_;
    std::map<std::string, int> kernelNumbers_;
    int kernelNumber_ = 0;
    std::uint64_t launches_ = 0, legs_ = 0;

    // Of the group.
    std::vector<WarpSteps> warps_; ///< Empty while nothing is recorded.
    std::vector<Moment> moments_;
    std::vector<LaneEvent> events_;        ///< Of the turn.
    std::vector<TracedValue> overwritten_; ///< By the store that is under way.
    std::vector<RecordedStep> copies_;     ///< The requests of an asynchronous copy, as they fill.
};

} // namespace gpulab::engine
