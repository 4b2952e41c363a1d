#include "backends/analysis.h"

#include <algorithm>

namespace gpulab {
namespace {

template <typename T>
void keepFirst(std::optional<T>& first, std::optional<T>& later) {
    if (!first) {
        first = std::move(later);
    }
}

void keepFirst(std::vector<Finding>& first, std::vector<Finding>& later) {
    if (first.empty()) {
        first = std::move(later);
    }
}

} // namespace

std::set<KernelId> kernelsOf(const std::vector<protocol::KernelUse>& launches) {
    std::set<KernelId> kernels;
    for (const protocol::KernelUse& use : launches) {
        kernels.emplace(use.name, use.build);
    }
    return kernels;
}

const Finding* Analysis::firstFault(const Rubric& rubric) const {
    const auto found = std::ranges::find_if(
        findings, [&](const Finding& finding) { return !rubric.waives(finding.kind); });
    return found != findings.end() ? &*found : nullptr;
}

std::optional<Profile> Analysis::countedProfile() const {
    if (!profile) {
        return std::nullopt;
    }
    Profile counted = fullSize.profile.value_or(*profile);
    if (fullSize.profile) {
        counted.wholeCase = std::make_shared<const Profile>(*profile);
    }
    counted.mostGroups = fullSize.mostGroups;
    return counted;
}

/// The costliest requests are those of the counted case, or else of the first.
void Analysis::addTraces(Analysis& later) {
    const auto isOfRequest = [](const GroupTrace& trace) { return trace.focus.isRequest(); };
    if (std::ranges::any_of(traces, isOfRequest)) {
        std::erase_if(later.profile && !profile ? traces : later.traces, isOfRequest);
    }
    std::ranges::move(later.traces, std::back_inserter(traces));
}

void Analysis::append(Analysis later, const Rubric& rubric) {
    if (firstFault(rubric) == nullptr) {
        std::erase_if(later.warnings, [&](const Finding& warning) {
            return std::ranges::count(warnings, warning.kind, &Finding::kind) > 0;
        });
        std::ranges::move(later.warnings, std::back_inserter(warnings));
        keepFirst(endlessLoop, later.endlessLoop);
        for (Finding& finding : later.findings) {
            // A waived finding does not end the search, so every case would repeat it.
            const bool repeated = std::ranges::count(findings, finding.kind, &Finding::kind) > 0;
            if (!repeated || !rubric.waives(finding.kind)) {
                findings.push_back(std::move(finding));
            }
        }
    }
    addTraces(later);
    cases += later.cases;
    kernels.merge(later.kernels);
    keepFirst(skipReason, later.skipReason);
    keepFirst(wrongResult, later.wrongResult);
    keepFirst(profile, later.profile);
    keepFirst(brokenRules, later.brokenRules);
    keepFirst(hostComputed, later.hostComputed);
    keepFirst(idleKernels, later.idleKernels);
}

} // namespace gpulab
