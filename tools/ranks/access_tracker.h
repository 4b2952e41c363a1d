// What would go wrong if one rank's execution space were a GPU. Here kernels run at once, so this
// keeps, for each byte of each view, the last kernels that read and wrote it, and holds the host
// and MPI to the fences and waits that lie between. It knows neither Kokkos nor MPI.
#pragma once

#include "protocol/call_stack.h"
#include "protocol/protocol.h"

#include <map>
#include <set>

namespace gpulab::ranks {

struct MemoryRange {
    std::uintptr_t start = 0;
    std::size_t bytes = 0;

    std::uintptr_t end() const { return start + bytes; }
    auto operator<=>(const MemoryRange&) const = default;
};

class AccessTracker {
public:
    /// A view made outside a turn is one that the lab gives the student.
    void allocate(MemoryRange memory, const std::string& label);
    void deallocate(std::uintptr_t start);

    void beginTurn(const std::string& name, bool mayCopy, bool mayAllocate);
    void endTurn();
    bool inTurn() const { return !turn_.empty(); }

    /// What is accessed between these two is accessed by the device. They may nest.
    void beginKernel(const std::string& what);
    void endKernel();
    bool inKernel() const { return depth_ > 0; }
    const Stack& lastKernelStack() const { return kernels_.back().stack; }

    void access(MemoryRange memory, bool write);
    /// The student treats this view as its own mirror, which on a GPU would be a copy on the host.
    void mirror(std::uintptr_t address);
    void fence() { fenced_ = kernels_.size() - 1; }

    /// MPI may use `ranges` until endMessage() is called with the number that this returns.
    std::size_t beginMessage(const std::string& call, std::vector<MemoryRange> ranges,
                             bool receives);
    void endMessage(std::size_t number) { messages_.erase(number); }

    /// Each keeps one fault of each kind.
    void noteUnsafe(protocol::Fault fault);
    void noteInefficient(protocol::Fault fault);

    std::vector<protocol::Fault> unsafe, inefficient;

private:
    struct Call {
        std::string what;
        Stack stack;
    };
    struct LastAccess {
        std::uint32_t reader = 0, writer = 0; ///< Indices into kernels_.
    };
    struct Allocation {
        MemoryRange memory;
        std::string label;
        bool given = false, mirrored = false;
        std::vector<LastAccess> lastAccesses;
        Stack hostAccess;
    };
    struct Message {
        Call call;
        std::vector<MemoryRange> ranges; ///< Sorted.
        bool receives = false;
    };

    Allocation* allocationAt(std::uintptr_t address);
    void requireFence(const std::string& who, Allocation& view, MemoryRange memory, bool write);
    void requireWait(const std::string& who, MemoryRange memory, bool write);
    void checkRange(const std::string& call, MemoryRange range, bool receives);
    static std::span<LastAccess> lastAccessesOf(Allocation& view, MemoryRange memory);

    std::map<std::uintptr_t, Allocation> allocations_;
    std::vector<Call> kernels_{1};
    std::size_t fenced_ = 0; ///< Kernels up to this one have finished.
    int depth_ = 0;
    std::map<std::size_t, Message> messages_;
    std::size_t messageCount_ = 0;
    std::set<std::uintptr_t> hostMemoryWrittenByKernels_;
    std::string turn_;
    std::size_t earlierWork_ = 0; ///< The kernel that stands for all before the turn.
    bool mayCopy_ = true, mayAllocate_ = true;
};

} // namespace gpulab::ranks
