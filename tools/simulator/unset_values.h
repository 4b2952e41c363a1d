// Values that were never given one. Reading such a value is harmless, and so is copying it; it is
// followed lane by lane, and reported only when it reaches an output, an index or a decision.
//
// Region::unset holds a mark for each byte: `set`, `neverWritten`, or the number of the Origin
// that the byte was computed from.
#pragma once

#include "simulator/launch.h"
#include "simulator/regions.h"

#include <set>
#include <span>

namespace oclgrind {
class WorkItem;
}

namespace gpulab::simulator {

class UnsetValues {
public:
    static constexpr std::uint16_t set = 0;
    static constexpr std::uint16_t neverWritten = 1;

    static void mark(const Access& access, std::uint16_t value);

    explicit UnsetValues(Regions& regions) : regions_(regions) {}

    void beginGroup(const Launch& launch);

    /// One instruction has run. `returnTo` is the call that a return goes back to.
    void step(const Launch& launch, const Item& item, const oclgrind::WorkItem& workItem,
              const Site& site, std::span<const Access> accesses, const Site* returnTo);

    /// A struct's assignment, or one element of an asynchronous copy.
    void copy(const Launch& launch, const Item& item, const Site& site, const Access& from,
              const Access& to);

    /// Looks through the outputs. An array that has a race is passed over: the race is the cause.
    std::vector<Finding> finish(const Lines& lines, const std::set<std::string>& racyArrays);

private:
    struct Taint {
        std::uint16_t origin = 0;
        std::uint16_t lanes = 0;

        Taint& operator|=(Taint other);
    };

    struct Origin {
        unsigned line;
        std::string array, description;
        bool output;
        unsigned useLine = 0;
        std::string use; ///< Empty as long as it has not mattered.
    };

    struct State {
        std::vector<Taint> values; ///< Empty until the work-item meets an unset value.
        std::vector<std::pair<const Choice*, Taint>> choices;
        Taint joined; ///< What decided the way into the current block.
    };

    struct Step {
        const Launch& launch;
        const Item& item;
        const oclgrind::WorkItem& workItem;
        const Site& site;
        State& state;

        Taint operand(std::size_t index) const;
    };

    Taint load(const Launch& launch, const Item& item, const Site& site, const Access& access);
    void store(const Site& site, const Access& access, Taint taint);
    std::uint16_t originOf(const Launch& launch, const Item& item, const Site& site,
                           const Access& access);
    void matters(Taint taint, const Site& site, const char* use);
    void joinChoices(const Step& step);
    Taint accessMemory(const Step& step, std::span<const Access> accesses);
    void followControl(const Step& step, const Site* returnTo);
    static Taint compute(const Step& step);
    static Taint rearrange(const Step& step);
    static Taint choose(const Step& step, unsigned condition, unsigned ifTrue, unsigned ifFalse);

    Regions& regions_;
    std::vector<State> states_;
    std::vector<Origin> origins_{{}, {}};
    std::map<std::pair<unsigned, std::string>, std::uint16_t> originNumbers_;
};

} // namespace gpulab::simulator
