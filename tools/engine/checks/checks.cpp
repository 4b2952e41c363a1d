#include "engine/checks/checks.h"

namespace gpulab::engine {

Checks::Checks(const GpuModel& model, const LaunchPolicy& policy) {
    if (policy.count) {
        counters.emplace(model);
    }
    if (policy.trace.weight != 0) {
        races.report().onNewCause =
            std::bind_front(&Tracer::race, &tracer.emplace(model, policy.trace, barriers));
    }
}

std::vector<Observer*> Checks::observers() {
    std::vector<Observer*> all{&barriers, &bounds, &alignment,   &bufferRules,
                               &hazards,  &races,  &unsetValues, &footprints};
    if (counters) {
        all.push_back(&*counters);
    }
    if (tracer) {
        all.push_back(&*tracer);
    }
    return all;
}

void Checks::fillIn(Simulation& simulation) const {
    const auto append = [](std::vector<Finding>& list, const std::vector<Finding>& more) {
        list.insert(list.end(), more.begin(), more.end());
    };
    append(simulation.findings, barriers.findings);
    append(simulation.findings, bounds.findings());
    append(simulation.findings, alignment.findings);
    append(simulation.findings, bufferRules.findings);
    append(simulation.findings, hazards.findings);
    // A group that is out of step races everywhere, for that one cause.
    if (barriers.findings.empty()) {
        append(simulation.findings, races.report().findings(FindingKind::DataRace));
        append(simulation.findings, unsetValues.findings(races.report().racyArrays()));
        append(simulation.warnings, races.report().findings(FindingKind::MissingFence));
        append(simulation.warnings, races.report().findings(FindingKind::BenignRace));
    }
    append(simulation.warnings, alignment.warnings);
    append(simulation.warnings, hazards.warnings);
    simulation.barrierLoopRanOnce = barriers.someLoopRanOnce();
    if (counters) {
        simulation.profile = counters->profile();
    }
    if (tracer) {
        simulation.traces = tracer->traces(simulation.findings);
    }
}

} // namespace gpulab::engine
