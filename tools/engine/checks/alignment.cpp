#include "engine/checks/alignment.h"

#include <fmt/core.h>

namespace gpulab::engine {

void Alignment::misalignedAccess(const Access& access) {
    const Site& site = *access.site;
    const bool isCertain = access.offset % site.alignment != 0;
    std::vector<Finding>& list = isCertain ? findings : warnings;
    if (!list.empty()) {
        return;
    }
    const std::string name = launch().arrayName(site, access.region);
    Finding finding{.kind = FindingKind::MisalignedAccess, .places = {kernel().place(site.line)}};
    if (isCertain) {
        finding.message = fmt::format(
            "{} {} at byte {} of {}, through a pointer whose type needs a multiple of {}",
            launch().actorName(access), access.store ? "writes" : "reads", access.offset, name,
            site.alignment);
    } else {
        finding.message = fmt::format("{} is used through a pointer that needs a multiple of {} "
                                      "bytes, but its start is only promised to be one of {}",
                                      name, site.alignment, access.region->alignment);
        finding.advice =
            "It works only if the compiler happens to place it so. Declare it with " +
            (launch().isCuda()
                 ? fmt::format("__align__({}).", site.alignment)
                 : fmt::format("__attribute__((aligned({}))), or use vload and vstore.",
                               site.alignment));
    }
    list.push_back(std::move(finding));
}

} // namespace gpulab::engine
