// All the observers of one case, and the order in which their findings are told.
#pragma once

#include "engine/checks/alignment.h"
#include "engine/checks/barriers.h"
#include "engine/checks/bounds.h"
#include "engine/checks/buffer_rules.h"
#include "engine/checks/counters.h"
#include "engine/checks/footprints.h"
#include "engine/checks/hazards.h"
#include "engine/checks/races.h"
#include "engine/checks/tracer.h"
#include "engine/checks/unset_values.h"
#include "result/simulation.h"

namespace gpulab::engine {

struct Checks {
    Barriers barriers;
    Bounds bounds;
    Alignment alignment;
    BufferRules bufferRules;
    Hazards hazards;
    Races races;
    UnsetValues unsetValues;
    Footprints footprints;
    std::optional<Counters> counters;
    std::optional<Tracer> tracer;

    Checks(const GpuModel& model, const LaunchPolicy& policy);
    Checks(const Checks&) = delete;
    Checks& operator=(const Checks&) = delete;

    std::vector<Observer*> observers();

    /// Fills in the findings, the warnings, the profile and the traces. A cause comes ahead of its
    /// effects.
    void fillIn(Simulation& simulation) const;
};

} // namespace gpulab::engine
