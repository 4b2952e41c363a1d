// One thing that is wrong with a student's work.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

enum class FindingKind : std::uint8_t {
    CompileError,
    StrayCharacter,
    BadLaunch,
    ApiMisuse,
    WrongResult,
    OutputNotWritten,
    InputModified,
    Crash,
    Timeout,
    ResourceLimit,
    OutOfBounds,
    MisalignedAccess,
    DataRace,
    BenignRace,
    OrderDependence,
    UninitializedValue,
    BarrierDivergence,
    NoProgress,
    UndefinedBehavior,
    MissingWait,
    MissingFence,
    HostAccess,
    Deadlock,
    ResourceLeak,
    UncoalescedAccess,
    BankConflict,
    LowReuse,
    NarrowAccess,
    AtomicContention,
    SerialWork,
    DivergentWarps,
    ExcessWork,
    ExcessStores,
    ExcessBarriers,
    LowOccupancy,
    NeedlessWait,
    NoOverlap,
    NeedlessCopy,
    ExcessTraffic,
    RepeatedAllocation,
    WrongApproach,
    HostComputed,
    TooSlow,
};

/// A line of the student's code that has a part in a finding.
struct SourceLocation {
    std::string file;
    int line = 0;
    std::string note;   ///< Such as "read by work-item (1,0)".
    std::string source; ///< The line itself, which the judge fills in.

    void fields(auto& visit) { visit(file, line, note, source); }
};

struct Finding {
    FindingKind kind = FindingKind::WrongResult;
    std::string message;                ///< What happened.
    std::vector<SourceLocation> places; ///< Where; the first is the main one.
    std::string detail;                 ///< Lines to show as they are: a compiler's log, a map.
    std::string advice;                 ///< Replaces the kind's general advice, if there is better.
    std::string caseName;

    void fields(auto& visit) { visit(kind, message, places, detail, advice, caseName); }
};

/// The name in JSON and course files, such as "data-race".
std::string_view nameOf(FindingKind kind);
std::optional<FindingKind> kindNamed(std::string_view name);
std::vector<std::string_view> allKindNames();

/// What a finding of this kind says, in general.
std::string_view meaningOf(FindingKind kind);

/// Why it matters on a GPU, and what to try.
std::string_view adviceFor(const Finding& finding);

} // namespace gpulab
