// Values that were never given one. Reading such a value is harmless, and so is copying it. The
// runtime follows it lane by lane, and it is reported when it reaches an output, an index or a
// decision.
#pragma once

#include "engine/runtime/observer.h"

#include <set>

namespace gpulab::engine {

class UnsetValues final : public Observer {
public:
    void unsetValue(Mark origin, const Access& source) override;
    void unsetUse(Mark origin, const Site& site, UnsetUse use) override;

    /// These bytes are an exercise's output.
    void reachOutput(std::span<const Mark> marks);

    /// The host reads these bytes. Garbage that was only copied is let pass: it may be a struct's
    /// padding.
    void reachHost(std::span<const Mark> marks);

    /// An array that has a race is passed over: the race is the cause.
    std::vector<Finding> findings(const std::set<std::string>& racyArrays) const;

private:
    struct Origin {
        FindingKind kind = FindingKind::UninitializedValue;
        SourceLocation place;
        std::string array, description, advice;
        bool onlyCopied = false;
        bool inOutput = false;
        std::string use; ///< Empty as long as it has not mattered.
        const Site* lastStore = nullptr;
        SourceLocation usedAt;
    };

    std::array<Origin, setMark + 1> origins_; ///< Those with a description are real.
};

} // namespace gpulab::engine
