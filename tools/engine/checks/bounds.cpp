#include "engine/checks/bounds.h"

#include <fmt/core.h>

#include <utility>

namespace gpulab::engine {

bool Bounds::isFirst(const Site& site, bool store) {
    auto seen = seen_[2 * site.id + (store ? 1 : 0)];
    const bool first = !seen;
    seen = true;
    return first;
}

void Bounds::strayAccess(const Access& access) {
    if (!isFirst(*access.site, access.store)) {
        return;
    }
    const std::string name = launch().arrayName(*access.site, access.region);
    const char* verb = access.store ? "writes" : "reads";
    std::string what = fmt::format("{} far outside {}, or through a null pointer", verb, name);
    const char* advice = "";
    // No index of 32 bits leads this far, so the region is only where the pointer has landed.
    constexpr std::int64_t far = 1LL << 38;
    if (access.region != nullptr && access.region->bytes > 0 && std::abs(access.offset) < far) {
        const auto [index, length] = Launch::indexOf(access);
        const bool startsInside = index >= 0 && index < length;
        if (startsInside && access.offset + access.bytes <= access.region->bytes) {
            what = fmt::format("writes to {}, which no pointer that may write leads to", name);
            advice = "Constant memory cannot be written, and a pointer must not be made from "
                     "another array's address.";
        } else if (length == 0) {
            what = fmt::format("{} {} bytes at byte {} of {}, which has {} bytes", verb,
                               access.bytes, access.offset, name, access.region->bytes);
        } else {
            what = fmt::format("{} {}element {} of {}, which has {}", verb,
                               startsInside ? fmt::format("{} bytes from ", access.bytes) : "",
                               index, name, length);
        }
        if (access.region->argument == nullptr && *advice == '\0') {
            advice = "A GPU seldom stops here: it reads or overwrites whatever lies next to the "
                     "array. Compare the array's size with the range of this index.";
        }
    }
    add(*access.site, access.store, launch().actorName(access), what, advice);
}

void Bounds::incident(Incident what, const Item& item, const Site& site, std::int64_t value) {
    if ((what != Incident::MemberOverrun && what != Incident::OutsideImage) ||
        !isFirst(site, site.writes)) {
        return;
    }
    const std::string who = launch().itemName(item.local, launch().group);
    const char* verb = site.writes ? "writes" : "reads";
    if (what == Incident::OutsideImage) {
        add(site, site.writes, who, fmt::format("{} a pixel outside the image", verb),
            "Compare the coordinates with the image's size, or read with a sampler that clamps.");
        return;
    }
    const std::int64_t element = std::max(site.laneBytes, 1U);
    add(site, site.writes, who,
        fmt::format("{} element {} of {} in a struct, which has {}", verb,
                    (value < 0 ? value - element + 1 : value) / element, quotedName(site.name),
                    site.bytes / element),
        "That is another member's memory, and a compiler assumes that it cannot happen. Compare "
        "the index with the array's length in elements; sizeof gives bytes.");
}

void Bounds::add(const Site& site, bool store, const std::string& who, const std::string& what,
                 const char* advice) {
    const std::string& name = kernel().signature.name;
    auto entry = std::ranges::find(kernels_, name, &Entry::kernel);
    if (entry == kernels_.end()) {
        entry =
            kernels_.insert(entry, {name, {.kind = FindingKind::OutOfBounds, .advice = advice}});
    }
    const SourceLocation place = kernel().place(site.line, what);
    const bool newLine = entry->lines.emplace(place.file, place.line).second;
    const bool firstWrite = store && !std::exchange(entry->hasWrite, true);
    Finding& finding = entry->finding;
    if (finding.places.empty()) {
        finding.message = who + " " + what;
    } else if (firstWrite) {
        finding.message += ", and " + who + " " + what;
    }
    if (newLine && finding.places.size() < 4) {
        finding.places.push_back(place);
    }
}

std::vector<Finding> Bounds::findings() const {
    std::vector<Finding> all(kernels_.size());
    std::ranges::transform(kernels_, all.begin(), &Entry::finding);
    return all;
}

} // namespace gpulab::engine
