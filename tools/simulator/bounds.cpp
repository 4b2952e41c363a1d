#include "simulator/bounds.h"

#include <fmt/format.h>

#include <utility>

namespace gpulab::simulator {
namespace {

std::string describe(const Launch& launch, const Site& site, const Access& access) {
    const std::string name = nameOf(Launch::variableOf(site, access));
    const char* verb = access.store ? "writes" : "reads";
    if (access.region == nullptr) {
        return fmt::format("{} far outside {}, or through a null pointer", verb, name);
    }
    const auto [index, length] = launch.indexOf(site, access);
    const bool startsInside = index >= 0 && index < length;
    return fmt::format("{} {}element {} of {}, which has {}", verb,
                       startsInside ? fmt::format("{} bytes from ", access.bytes) : "", index, name,
                       length);
}

} // namespace

bool Bounds::check(const Launch& launch, const Item& item, const Site& site, const Access& access) {
    if (access.inside()) {
        const Window* window =
            access.region->space == Space::Global ? launch.windowOf(site, access) : nullptr;
        if (window == nullptr ||
            (access.offset >= window->begin &&
             access.offset + static_cast<std::int64_t>(access.bytes) <= window->end)) {
            return true;
        }
    }
    auto entry = std::ranges::find(kernels_, launch.kernel, &Entry::kernel);
    if (entry == kernels_.end()) {
        entry = kernels_.insert(entry, {launch.kernel, {.kind = FindingKind::OutOfBounds}});
    }
    const bool newLine = entry->lines.insert(site.line).second;
    const bool firstWrite = access.store && !std::exchange(entry->hasWrite, true);
    if (!newLine && !firstWrite) {
        return false;
    }
    Finding& finding = entry->finding;
    const std::string what = describe(launch, site, access);
    const std::string who = launch.itemName(item.number, true) + " " + what;
    if (finding.places.empty()) {
        finding.message = who;
    } else if (firstWrite) {
        finding.message += ", and " + who;
    }
    if (newLine && finding.places.size() < 4) {
        finding.places.push_back(launch.lines.place(site.line, what));
    }
    return false;
}

std::vector<Finding> Bounds::findings() const {
    std::vector<Finding> all(kernels_.size());
    std::ranges::transform(kernels_, all.begin(), &Entry::finding);
    return all;
}

} // namespace gpulab::simulator
