#include "engine/checks/bounds.h"

#include "result/cuda_module.h"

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
    if (launch().isCuda() && (access.region == nullptr || access.region->isFreed)) {
        return addStrayPointer(access);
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
        advice = *advice != '\0' ? advice : adviceOn(access);
    } else if (launch().isCuda() && access.region->space == Space::Local &&
               access.region->bytes == 0) {
        what = fmt::format("{} {}, for which the launch gives no bytes", verb, name);
        advice = adviceOn(access);
    }
    add(*access.site, access.store, launch().actorName(access), what, advice);
}

/// For an access just outside its array. Empty if the usual advice fits.
const char* Bounds::adviceOn(const Access& access) const {
    const Region& region = *access.region;
    const Grid& grid = launch().grid;
    if (launch().isCuda() && region.space == Space::Local && region.elementBytes == 0) {
        return "An array that is `extern __shared__` has as many bytes as the third number in "
               "<<<blocks, threads, bytes>>> says. Multiply its length by sizeof an element.";
    }
    if (region.argument == nullptr) {
        return "A GPU seldom stops here: it reads or overwrites whatever lies next to the array. "
               "Compare the array's size with the range of this index.";
    }
    if (access.offset < 0) {
        return "A GPU seldom stops here: it reads or overwrites whatever lies ahead of the array. "
               "See what this index is at the first row or column, and test for that before the "
               "access.";
    }
    const std::uint64_t items = grid.groups.volume() * grid.groupSize.volume();
    const bool hasItemForEachByte = grid.groups.volume() > 1 && region.bytes <= items &&
                                    items < region.bytes + grid.groupSize.volume();
    const bool cutsElement = access.site->lanes == 1 && region.bytes % access.bytes != 0;
    if (launch().isCuda() && region.elementBytes == 0 && access.bytes > 1 &&
        access.site->laneBytes != 0 && (hasItemForEachByte || cutsElement)) {
        return "Its size looks like a count of elements, and cudaMalloc takes bytes: multiply by "
               "sizeof an element. If that is so already, compare the index with the size before "
               "you use it.";
    }
    return "";
}

/// For a CUDA pointer that leads to no memory of the device's.
void Bounds::addStrayPointer(const Access& access) {
    const auto address = static_cast<std::uint64_t>(access.offset);
    const std::string name = launch().arrayName(*access.site, access.region);
    const bool isNamed = name.starts_with('`');
    const auto addWith = [&](const char* fate, const char* advice) {
        add(*access.site, access.store, launch().actorName(access),
            fmt::format("{} through {}{}", access.store ? "writes" : "reads",
                        isNamed ? name + ", which " : "a pointer that ", fate),
            advice);
    };
    constexpr std::uint64_t lowestHostAddress = 1 << 20, endOfHostAddresses = 1ULL << 48;
    if (access.region != nullptr) {
        addWith("points to memory that has been freed",
                "A GPU stops the kernel, or uses what has been put there since. Free memory after "
                "the last launch that uses it.");
    } else if (address < lowestHostAddress) {
        addWith("is null", "A GPU stops the kernel with cudaErrorIllegalAddress. See that "
                           "cudaMalloc was called for it, with the pointer's address.");
    } else if (address < endOfHostAddresses && !isDeviceAddress(address)) {
        addWith("points to the host's memory",
                "A GPU stops the kernel with cudaErrorIllegalAddress. Give it what cudaMalloc "
                "returned, and copy the data there. In host code, the address of a __device__ "
                "variable comes from cudaGetSymbolAddress.");
    } else {
        addWith("points to no memory", "A GPU stops the kernel with cudaErrorIllegalAddress. See "
                                       "where the pointer and the index come from.");
    }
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
    const std::string name = kernel().family();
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
