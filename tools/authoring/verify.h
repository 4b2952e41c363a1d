// A course's self-test: the starter earns nothing, the solution everything, and each mistake and
// other approach gets the verdict that mistakes.toml says. Each language is tested apart.
#pragma once

#include "judge/judge.h"

namespace gpulab {

enum class VerifyPart : std::uint8_t { Files, Starter, Solution, Mistakes, Alternatives };
std::string_view nameOf(VerifyPart part);

struct Verification {
    std::string exercise, subject;
    CheckStatus status = CheckStatus::Passed;
    std::string problem; ///< Why it failed or was not run, or the figures by which it passed.
    std::string advice;  ///< What would be better, and fails nothing.
};

struct VerifyOptions {
    std::set<VerifyPart> parts;       ///< Empty for all.
    std::optional<Language> language; ///< Absent for each that is offered.
    bool timed = true;
    bool strict = false; ///< Whether advice fails too.
    unsigned jobs = 1;
    std::uint64_t seed = 0;
};

/// `report` is called for each verification, from one thread at a time. The order does not depend
/// on the number of jobs, so two runs can be compared line by line.
void verify(const Kit& kit, const RunOptions& run, const Exercise& exercise,
            const VerifyOptions& options, const std::function<void(const Verification&)>& report);

} // namespace gpulab
