#include "engine/checks/buffer_rules.h"

namespace gpulab::engine {

bool BufferRules::watchesAccesses() const {
    return std::ranges::any_of(launch().regions, [](const Region& region) {
        const Argument* argument = region.argument;
        return argument != nullptr &&
               (!argument->readable || (!argument->writable && region.mayBeWritten) ||
                !argument->mappedForReading.empty() || !argument->mappedForWriting.empty());
    });
}

void BufferRules::accesses(std::span<const Access> all) {
    for (const Access& access : all) {
        if (access.region->argument != nullptr && findings.empty()) {
            check(access);
        }
    }
}

[[gnu::always_inline]] inline void BufferRules::check(const Access& access) {
    const Argument& argument = *access.region->argument;
    const std::uint64_t begin = argument.offset + access.offset;
    const auto overlaps = [&](const Intervals& mapped) {
        return std::ranges::any_of(mapped, [&](const auto& part) {
            return part.first < begin + access.bytes && begin < part.second;
        });
    };
    const auto report = [&](const char* verb, const char* rule, const char* advice) {
        findings.push_back({.kind = FindingKind::ApiMisuse,
                            .message = launch().actorName(access) + verb +
                                       launch().arrayName(*access.site, access.region) + rule,
                            .places = {kernel().place(access.site->line)},
                            .advice = advice});
    };
    constexpr const char* flags = "A GPU's driver may place such a buffer where that access does "
                                  "not work. Make it with CL_MEM_READ_WRITE.";
    if (access.store && !argument.writable) {
        report(" writes to ", ", a buffer made with CL_MEM_READ_ONLY", flags);
    } else if ((!access.store || access.atomic) && !argument.readable) {
        report(access.atomic ? " makes an atomic, which also reads, on " : " reads ",
               ", a buffer made with CL_MEM_WRITE_ONLY", flags);
    } else if (overlaps(argument.mappedForWriting) ||
               (access.store && overlaps(argument.mappedForReading))) {
        report(
            " uses ", ", a buffer that the host still has mapped",
            "A GPU and the host each have a copy of a mapped buffer. Unmap it before the launch.");
    }
}

} // namespace gpulab::engine
