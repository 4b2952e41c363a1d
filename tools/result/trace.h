// What one work-group did, step by step, with the values that it read and wrote.
#pragma once

#include "result/finding.h"
#include "result/profile.h"
#include "result/program.h"

#include <array>
#include <span>

namespace gpulab {

/// Stands for no warp, loop, array or step.
constexpr std::uint32_t noIndex = ~0U;

/// What one lane moves at once. A wider access makes several steps, as it does on a GPU.
struct TracedValue {
    static constexpr std::uint32_t mostBytes = 16;

    std::array<std::uint64_t, 2> words{};
    std::uint16_t unset = 0;   ///< A bit for each byte that holds garbage.
    std::uint16_t unknown = 0; ///< Likewise, if groups that did not run might have written it.

    void fields(auto& visit) { visit(words[0], words[1], unset, unknown); }
};

/// One lane's part in a step.
struct LaneStep {
    std::uint8_t lane = 0;
    bool strays = false;     ///< It is outside the array, and has no values.
    std::int64_t offset = 0; ///< In bytes of the array. Of a shuffle, the lane that it reads.
    TracedValue value;       ///< What it has read, written, or got from its warp.
    TracedValue before;      ///< What it has overwritten, or given to its warp.

    void fields(auto& visit) { visit(lane, strays, offset, value, before); }
};

enum class StepKind : std::uint8_t {
    Line, ///< One that touches no memory but private memory.
    Load,
    Store,
    Atomic,
    Shuffle,
    Vote,
    WarpBarrier,
    Wait, ///< The lanes come to a barrier.
    End,
    Barrier, ///< The group goes on from one. It has no warp and no lanes.
};

/// What those lanes of a warp do that are at one place, in the same pass of every loop.
struct TraceStep {
    StepKind kind = StepKind::Line;
    std::uint32_t warp = noIndex;          ///< An asynchronous copy has none.
    std::uint64_t lanes = 0;               ///< A bit for each that takes part.
    std::uint32_t line = 0;                ///< Into GroupTrace::lines.
    std::uint32_t loop = noIndex;          ///< The innermost, into GroupTrace::loops.
    std::vector<std::uint32_t> iterations; ///< From the outermost loop, and from 0.

    std::uint32_t array = noIndex; ///< Into GroupTrace::arrays. A stray pointer may have none.
    std::uint32_t bytes = 0;       ///< For each lane.
    std::uint32_t scalarBytes = 0; ///< 0 where the type is not known, as in a struct's copy.
    bool isFloat = false;
    std::uint32_t cost = 0, leastCost = 0; ///< Of a load or a store: sectors, or passes.
    std::string name;                      ///< Of the built-in that the lanes call together.
    std::vector<LaneStep> parts;

    bool isAccess() const { return kind >= StepKind::Load && kind <= StepKind::Atomic; }

    /// About how many values it holds. The size of a page follows from the sum.
    std::size_t weight() const {
        return 4 + parts.size() * (scalarBytes != 0 ? bytes / scalarBytes : bytes / 4 + 1);
    }

    void fields(auto& visit) {
        visit(kind, warp, lanes, line, loop, iterations, array, bytes, scalarBytes, isFloat, cost,
              leastCost, name, parts);
    }
};

struct TracedArray {
    std::string name;
    MemorySpace space = MemorySpace::Global;
    std::uint64_t bytes = 0;
    std::uint32_t elementBytes = 0;   ///< 0 if it is not known.
    std::vector<std::uint64_t> shape; ///< Row-major. Empty if it is not known.
    bool holdsFloats = false;         ///< Of 4 bytes, by the word of an exercise's problem.

    void fields(auto& visit) { visit(name, space, bytes, elementBytes, shape); }
};

struct TracedLoop {
    std::uint32_t line = 0, parent = noIndex;

    void fields(auto& visit) { visit(line, parent); }
};

/// One side of a race: a work-item's accesses and barriers around the one that races.
struct Timeline {
    std::uint32_t item = noIndex; ///< Its place in its group. An asynchronous copy has none.
    std::uint64_t group = 0;
    std::vector<TraceStep> steps; ///< Each access has this work-item's part only.
    std::uint32_t racing = 0;     ///< Which of them it is. It has no part if that was not kept.
    /// The accesses that are left out between the steps and the barriers at their two ends.
    std::uint64_t earlier = 0, later = 0;

    void fields(auto& visit) { visit(item, group, steps, racing, earlier, later); }
};

/// Work-items that wait at one place, or have ended there.
struct Waiters {
    TraceStep place; ///< A Wait or an End.
    std::uint32_t callLine = 0;
    std::vector<std::uint32_t> items;

    void fields(auto& visit) { visit(place, callLine, items); }
};

/// The moment that a trace has been kept for.
struct TraceFocus {
    /// For the costliest request, UncoalescedAccess or BankConflict, even if it is ideal.
    FindingKind kind = FindingKind::UncoalescedAccess;
    std::uint32_t step = 0, lane = noIndex;
    std::uint32_t line = 0;       ///< The one that a finding about it would name.
    std::vector<Timeline> racers; ///< Two, for a race: first the one that the engine ran first.
    std::vector<Waiters> waiters; ///< For a divergent barrier.

    bool isRequest() const {
        return kind == FindingKind::UncoalescedAccess || kind == FindingKind::BankConflict;
    }

    void fields(auto& visit) { visit(kind, step, lane, line, racers, waiters); }
};

struct GroupTrace {
    std::string kernel;
    Grid grid;
    std::uint64_t launch = 0; ///< Counted from 1.
    std::uint64_t group = 0;
    std::vector<SourceLocation> lines;
    std::vector<TracedLoop> loops;
    std::vector<TracedArray> arrays;
    std::vector<TraceStep> steps;
    TraceFocus focus;

    // A long trace is cut around its focus.
    std::uint64_t stepsBefore = 0;
    bool isCutAfter = false;
    /// The latest stores to local memory among the steps before, in their order.
    std::vector<TraceStep> earlierStores;
    bool hasAllEarlierStores = true;

    // The judge fills these in.
    GpuModel model;
    std::string caseName;
    std::optional<Finding> finding; ///< The one that it shows.

    /// Whether its focus is on a line of the finding, and could be what that is about.
    bool shows(const Finding& found) const;

    void fields(auto& visit) {
        visit(kernel, grid, launch, group, lines, loops, arrays, steps, focus, stepsBefore,
              isCutAfter, earlierStores, hasAllEarlierStores);
    }
};

/// The step's lanes that stay inside their array.
std::vector<LaneAccess> accessesOf(const TraceStep& step);

/// The trace of the first of `findings` that has one, or else that of the costliest request.
std::optional<GroupTrace> chooseTrace(std::span<const GroupTrace> traces,
                                      std::span<const Finding> findings);

} // namespace gpulab
