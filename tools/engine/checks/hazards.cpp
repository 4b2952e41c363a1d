#include "engine/checks/hazards.h"

namespace gpulab::engine {
namespace {

constexpr const char* adviceOnWaitingGroups =
    "CUDA does not promise that all groups run at once, so this hangs where the grid is larger "
    "than "
    "the GPU. Split the work into two launches, or use a cooperative launch and the grid's sync().";

} // namespace

void Hazards::beginLaunch() {
    if (kernels_.insert(kernel().signature.name).second) {
        findings.insert(findings.end(), kernel().findings.begin(), kernel().findings.end());
        warnings.insert(warnings.end(), kernel().warnings.begin(), kernel().warnings.end());
    }
}

void Hazards::incident(Incident what, const Item& item, const Site& site, std::int64_t value) {
    if (!reported_.insert(what).second) {
        return;
    }
    const std::string who = launch().itemName(item.local, launch().group);
    const auto add = [&](std::vector<Finding>& list, FindingKind kind, std::string message,
                         const char* advice) {
        const std::uint32_t line = site.operation == Operation::Poll
                                       ? kernel().loops[kernel().blocks[site.block].loop].line
                                       : site.line;
        list.push_back({.kind = kind,
                        .message = std::move(message),
                        .places = {kernel().place(line)},
                        .advice = advice});
    };
    switch (what) {
    case Incident::Spin:
        add(findings, FindingKind::NoProgress,
            who + (launch().isCuda()
                       ? " spins in this loop, and no thread is left to end its wait"
                       : " spins in this loop until another work-item changes memory"),
            "");
        break;
    case Incident::WaitForAbsentGroup:
        add(findings, FindingKind::NoProgress,
            who + " spins in this loop, as do all " + std::to_string(value) +
                " groups that the GPU has room for, so the others never begin",
            adviceOnWaitingGroups);
        break;
    case Incident::WaitForLaterGroup:
        add(warnings, FindingKind::NoProgress,
            who + " spins in this loop until a group has run that had not yet begun",
            adviceOnWaitingGroups);
        break;
    case Incident::NotCooperative:
        add(findings, FindingKind::BadLaunch,
            "kernel '" + kernel().signature.name +
                "' waits for its whole grid, but its launch is not cooperative",
            "A GPU ends the launch here. Start it with cudaLaunchCooperativeKernel.");
        break;
    case Incident::FailedAssertion:
        add(findings, FindingKind::Crash, who + " fails this assertion",
            "A GPU ends the launch, and every later call returns cudaErrorAssert.");
        break;
    case Incident::CopyNotAwaited:
        add(findings, FindingKind::MissingWait,
            "the group ends without wait_group_events for this asynchronous copy",
            "A GPU may give the group's local memory to the next group while the copy is under "
            "way. Pass the copy's event to wait_group_events before the kernel ends.");
        break;
    case Incident::Trap:
        add(findings, FindingKind::UndefinedBehavior,
            who + " comes to a trap, or to code that is marked as unreachable",
            "A GPU ends the whole launch here, or runs on into other code.");
        break;
    case Incident::DivisionByZero:
        add(warnings, FindingKind::UndefinedBehavior, who + " divides an integer by zero",
            "A GPU does not stop, but the result can be anything. Test the divisor first.");
        break;
    case Incident::OutOfRange:
        add(warnings, FindingKind::UndefinedBehavior,
            who + " gives " + site.name + " a factor that does not fit in 24 bits",
            "A CPU multiplies all 32 bits, but some GPUs drop the top 8. Use a plain *.");
        break;
    case Incident::BadFormat:
        add(warnings, FindingKind::UndefinedBehavior, "printf's format does not suit its arguments",
            "Nothing is printed here, and a GPU may print anything.");
        break;
    default:
        break;
    }
}

} // namespace gpulab::engine
