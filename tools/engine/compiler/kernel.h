// What can be known of a kernel before it runs. All its calls are inlined, so a site implies its
// call stack. This is plain data: whoever includes it needs nothing of LLVM.
#pragma once

#include "result/finding.h"
#include "result/language.h"
#include "result/profile.h"
#include "result/program.h"

#include <algorithm>
#include <array>
#include <deque>

namespace gpulab::engine {

using Space = MemorySpace;

/// An array, a struct, or any other variable that has an address.
struct Variable {
    std::string name;
    Space space = Space::Private;
    std::uint64_t bytes = 0;
    std::uint32_t elementBytes = 0, alignment = 1;
    std::string initialValue; ///< Of a constant.
    bool isDynamic = false;   ///< Whether the launch says how large it is.
    std::vector<std::uint64_t> shape;
};

enum class Operation : std::uint8_t {
    // Memory.
    Load,
    Store,
    Atomic,      ///< Its load.
    AtomicStore, ///< Its store, which follows at once.
    Copy,        ///< The load of a struct's assignment. The next site is its store.
    Fill,
    AsyncCopy, ///< Arguments: to, from, count, stride, event.
    Forget,    ///< A private variable comes into scope anew.
    // Work-items meet.
    Barrier, ///< Arguments: flags and, if it is to count them, a vote.
    GridBarrier,
    WaitForCopies,
    Fence, ///< It waits for nobody, but its turn ends. Argument: whether it is for all groups.
    WarpBarrier,
    Shuffle,
    Match,
    Ballot,
    // The library.
    Print,
    ReadImage,
    WriteImage,
    QueryImage,
    // Checks.
    Variable, ///< Reads a variable that may never have been assigned.
    Branch,   ///< On a value that may be unset.
    Division,
    Range,  ///< Of mul24's or mad24's factors.
    Member, ///< Indexes an array inside a struct.
    Poll,   ///< Begins a pass of a loop that may be a wait. Its arguments are the loop's state.
    Leave,  ///< Comes ahead of a `return` that ends a CUDA kernel early.
    // The work-item ends.
    Trap,
    Assert,  ///< One that has failed. Arguments: its text, file, line and function.
    TooDeep, ///< A recursive call that there was no room to inline.
};

constexpr bool isMeeting(Operation operation) {
    return operation >= Operation::Barrier && operation <= Operation::Ballot;
}

constexpr bool endsWorkItem(Operation operation) {
    return operation >= Operation::Trap;
}

/// Which memory a barrier orders.
struct Fences {
    bool local = false, global = false;

    /// From CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.
    static Fences of(std::uint64_t flags) { return {(flags & 1) != 0, (flags & 2) != 0}; }
};

struct ValueType {
    enum class Kind : std::uint8_t { Integer, Float, Pointer };
    Kind kind = Kind::Integer;
    std::uint32_t lanes = 1, laneBytes = 0;
};

constexpr std::uint32_t none = ~0U;

/// A place at which the kernel calls the runtime.
struct Site {
    Operation operation = Operation::Load;
    std::uint32_t id = 0;       ///< Within a block, ids are in the order of execution.
    std::uint32_t block = 0;    ///< Into Kernel::blocks.
    std::uint32_t line = 0;     ///< Into Kernel::lines.
    std::uint32_t callLine = 0; ///< Of the call in the kernel's own body that it is inside of.

    // Of an access.
    std::uint32_t bytes = 0; ///< 0 if it varies. Of an element for AsyncCopy, an array for Member.
    std::uint32_t lanes = 1, laneBytes = 0;
    std::uint32_t usedLanes = 1; ///< `v[i].x` touches one component only.
    bool partial = false;        ///< Whether some lane is not used.
    bool isFloat = false;
    std::uint32_t alignment = 1;
    std::uint32_t pieceBytes = 16;  ///< The widest access that hardware would use for it.
    bool isCounted = false;         ///< Whether it is a plain access that may leave private memory.
    std::uint32_t slot = 0;         ///< If so, its place in Segment::accesses.
    std::uint32_t parameter = none; ///< The one that its pointer comes from, where that is plain.
    bool writes = false, isVolatile = false;
    bool mayBeLocal = false;
    bool isQuiet = false;     ///< Nothing between its barriers can race with it in local memory.
    bool isGuess = false;     ///< A load whose value only goes to an atomic that checks it.
    bool checksGuess = false; ///< Such an atomic: a compare-and-swap, a minimum or a maximum.

    // In CUDA only.
    bool isCopy = false;      ///< A part of a struct's assignment.
    bool isForGroup = false;  ///< An atomic that is indivisible for its own group only.
    bool isConsulted = false; ///< An atomic whose result is used.
    bool polls = false;       ///< An atomic or a volatile load that a loop waits on.
    bool hasMask = false;     ///< A warp's call whose last argument says who takes part.
    /// The vector type, such as float4, that the access is one member of, and its place in that.
    std::uint32_t vectorBytes = 0, offsetInVector = 0;

    // In an optimised kernel only.
    bool isDry = false; ///< The access is recorded and not made, since its data decides nothing.
    /// Loads of one pass with the same number go to memory together. 0 if nothing waits for it.
    std::uint32_t trip = 0;
    bool isUniform = false; ///< An atomic whose address is plainly the same for all lanes.

    std::string name; ///< Of the variable that it reads, or of the built-in that it calls.
    std::vector<ValueType> arguments;
};

/// The machine instructions that a warp issues for some code, and those of them for each unit.
struct Issued {
    float all = 0, fp32 = 0, fp64 = 0, integer = 0, special = 0;
    float exchanges = 0;    ///< Shuffles, which go the way of local memory.
    float privateWords = 0; ///< Moved through L1, for arrays that are not in registers.

    void add(const Issued& other, float times) {
        for (float Issued::*member :
             {&Issued::all, &Issued::fp32, &Issued::fp64, &Issued::integer, &Issued::special,
              &Issued::exchanges, &Issued::privateWords}) {
            this->*member += times * other.*member;
        }
    }
};

/// Instructions of which each waits for the one before it.
struct Chain {
    float cycles = 0;
    float localLoads = 0; ///< Their latency comes on top.
};

/// What one pass through a block costs a source line.
struct LineCost {
    std::uint32_t line = 0;
    std::uint32_t instructions = 0, floatOperations = 0, integerOperations = 0, comparisons = 0;
    Issued issued; ///< In an optimised kernel only.
};

/// Straight-line code. An atomic begins a block, and a call at which work-items meet ends one.
struct Block {
    std::uint32_t id = 0; ///< Apart from going round a loop, control passes to higher ids only.
    std::uint32_t steps = 0;
    std::uint32_t loop = none, depth = 0; ///< The innermost loop, and how many there are.
    std::uint32_t segment = 0;
    std::uint64_t bit = 0; ///< Stands for it among the blocks of that segment.
    bool isHeader = false;
    bool beginsWithAtomic = false, endsWithMeeting = false, endsWithBarrier = false;
    bool ordersLocalMemory = false; ///< That barrier's flags are constant, and say so.
    bool givesWay = false;          ///< Whether it could matter who runs ahead of its atomic.
    std::uint32_t branchLine = 0;   ///< Where it chooses among successors, if it does.
    std::uint32_t floatOperations = 0;
    std::vector<LineCost> costs;
    std::vector<std::uint32_t> lines; ///< Those that do more than jump, in the order of execution.
    std::vector<std::uint32_t> successors, predecessors;

    // In an optimised kernel only.
    Chain chain;                     ///< Its longest, apart from waits for global memory.
    std::uint32_t passesInTrip = 1;  ///< Of its loop, whose loads go to memory together.
    std::uint32_t liveRegisters = 0; ///< The fewest that it needs if it is to spill none.
};

/// Blocks that control enters at the first only, and passes through with no loop and no pause.
struct Segment {
    std::vector<const Block*> blocks;  ///< In the order of their bits.
    std::vector<const Site*> accesses; ///< Those that are counted, in the order of execution.
    std::uint64_t withFloatOperations = 0;
};

struct Loop {
    std::uint32_t header = 0, parent = none, line = 0;
    std::uint32_t end = 0; ///< The loops inside it are those that follow it, up to here.
    bool retries = false;  ///< It repeats an atomic with fresh values until that succeeds.
};

/// For each lane of two operands, the lanes of the result that it reaches.
using LaneMap = std::array<std::uint16_t, 32>;

struct Kernel {
    Language language = Language::OpenCl;
    KernelSignature signature;
    bool writesAnywhere = false;                 ///< Whether some store's pointer is hard to trace.
    std::vector<std::uint64_t> writtenVariables; ///< The addresses of CUDA's.
    std::vector<bool> writesTo;      ///< For each parameter, whether a store may go through it.
    std::vector<bool> byAddress;     ///< Likewise, whether its slot points to a region of its own.
    std::vector<Variable> variables; ///< Their regions follow those of the parameters.
    std::vector<SourceLocation> lines{{}}; ///< Line 0 stands for code that has none.
    std::vector<LoopsOfLine> loopsOfLines{{}};
    std::deque<Site> sites; ///< The machine code holds addresses in the deques.
    std::deque<LaneMap> laneMaps;
    std::vector<Block> blocks;
    std::vector<Segment> segments;
    std::vector<Loop> loops;
    std::vector<Finding> findings, warnings;    ///< What the text alone shows.
    std::size_t frameBytes = 0, stackBytes = 0; ///< For each work-item, and for the running one.

    bool isOptimized = false;
    // If so.
    std::uint32_t registers = 0; ///< What a compiler would take if it had any number.
    std::vector<bool> usesValue; ///< For each parameter, whether it decides a branch or an address.

    /// Runs a turn, as abi.h has it. `arguments` holds a slot for each parameter. `runs` counts the
    /// runs of each block. It returns the block in which the work-item has ended or waits, or ahead
    /// of which it has paused.
    std::uint32_t (*entry)(void* context, void* exchange, const std::byte* arguments, void* frame,
                           std::uint64_t* runs) = nullptr;

    SourceLocation place(std::uint32_t line, std::string note = "") const {
        return {lines[line].file, lines[line].line, std::move(note)};
    }

    /// Its name, less a template's arguments: the instances share their lines and their faults.
    std::string family() const { return signature.name.substr(0, signature.name.find('<')); }

    bool has(Operation operation) const {
        return std::ranges::find(sites, operation, &Site::operation) != sites.end();
    }

    /// Whether the loop `inner`, which may be `none`, is the loop `outer` or lies inside it.
    bool encloses(std::uint32_t outer, std::uint32_t inner) const {
        return inner >= outer && inner < loops[outer].end;
    }
};

} // namespace gpulab::engine
