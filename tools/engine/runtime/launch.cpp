#include "engine/runtime/launch.h"

namespace gpulab::engine {
namespace {

std::string coordinatesOf(std::uint64_t index, const Size3& extent, std::uint32_t dimensions) {
    std::string text = std::to_string(index % extent.x);
    for (std::uint32_t d = 1; d < dimensions; ++d) {
        index /= extent[d - 1];
        text += "," + std::to_string(index % extent[d]);
    }
    return dimensions == 1 ? text : "(" + text + ")";
}

} // namespace

std::string quotedName(const std::string& name) {
    return name.empty()       ? "an array"
           : name == "retval" ? "the function's result"
                              : "`" + name + "`";
}

std::string Launch::itemName(std::uint32_t local) const {
    return "work-item " + coordinatesOf(local, grid.groupSize, grid.dimensions);
}

std::string Launch::itemName(std::uint32_t local, std::uint64_t inGroup) const {
    return itemName(local) + " of group " + coordinatesOf(inGroup, grid.groups, grid.dimensions);
}

std::string Launch::actorName(const Access& access) const {
    return access.item != nullptr ? itemName(access.item->local, group) : "an asynchronous copy";
}

std::string Launch::arrayName(const Site& site, const Region* region) const {
    // Two parameters may be one region, and a pointer that has strayed far is in none.
    return quotedName(site.parameter != none ? kernel->signature.parameters[site.parameter].name
                      : region != nullptr    ? region->name
                                             : "");
}

std::pair<std::int64_t, std::int64_t> Launch::indexOf(const Access& access) {
    std::uint64_t bytes = access.region->elementBytes;
    if (bytes == 0) {
        bytes = std::max<std::uint64_t>(access.site->bytes, 1);
    }
    const auto element = static_cast<std::int64_t>(bytes);
    return {(access.offset < 0 ? access.offset - element + 1 : access.offset) / element,
            static_cast<std::int64_t>(access.region->bytes) / element};
}

} // namespace gpulab::engine
