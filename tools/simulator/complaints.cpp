#include "simulator/complaints.h"

namespace gpulab::simulator {
namespace {

struct Translation {
    std::string_view phrase;
    FindingKind kind;
    std::string_view meaning;
};

constexpr Translation translations[] = {
    {"is not aligned", FindingKind::MisalignedAccess,
     "uses a pointer that is not a multiple of the size of the type that it points to"},
    {"Unaligned address", FindingKind::MisalignedAccess,
     "makes an atomic access at an unaligned address"},
    {"write to read-only buffer", FindingKind::ApiMisuse,
     "writes to a buffer made with CL_MEM_READ_ONLY"},
    {"read from write-only buffer", FindingKind::ApiMisuse,
     "reads a buffer made with CL_MEM_WRITE_ONLY"},
    {"mapped buffer", FindingKind::ApiMisuse, "uses a buffer that the host still has mapped"},
    {"divergence detected (async copy)", FindingKind::BarrierDivergence,
     "gives async_work_group_copy other arguments than the rest of its group"},
    {"without waiting for events", FindingKind::MissingWait,
     "ends without wait_group_events for its asynchronous copy"},
};

} // namespace

void Complaints::add(std::string_view message, const std::optional<SourceLocation>& where,
                     const std::string& who) {
    ++count_;
    if (message.find("FATAL ERROR") != std::string_view::npos && failure_.empty()) {
        failure_ = "it does not support something that the kernel uses";
        if (where) {
            failure_ += ", near " + where->file + ":" + std::to_string(where->line);
        }
    }
    const std::string_view headline = message.substr(0, message.find('\n'));
    for (const Translation& translation : translations) {
        if (headline.find(translation.phrase) != std::string_view::npos &&
            std::ranges::count(findings_, translation.kind, &Finding::kind) == 0) {
            findings_.push_back(
                {.kind = translation.kind,
                 .message = who + " " + std::string(translation.meaning),
                 .places = where ? std::vector{*where} : std::vector<SourceLocation>()});
        }
    }
}

} // namespace gpulab::simulator
