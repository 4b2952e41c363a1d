#include "ranks/access_tracker.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::ranks {

namespace {

using protocol::Fault;

bool holds(const std::vector<Fault>& faults, FindingKind kind) {
    return std::ranges::any_of(faults, [&](const Fault& f) { return f.finding.kind == kind; });
}

bool overlaps(const std::vector<MemoryRange>& sorted, MemoryRange memory) {
    const auto after = std::ranges::lower_bound(sorted, memory.end(), {}, &MemoryRange::start);
    return after != sorted.begin() && std::prev(after)->end() > memory.start;
}

const char* verb(bool write) {
    return write ? "writes" : "reads";
}

} // namespace

void AccessTracker::allocate(MemoryRange memory, const std::string& label) {
    allocations_[memory.start] = {.memory = memory,
                                  .label = label,
                                  .given = !inTurn(),
                                  .lastAccesses = std::vector<LastAccess>(memory.bytes)};
    if (inTurn() && !mayAllocate_ && memory.bytes > 0) {
        noteInefficient({{.kind = FindingKind::RepeatedAllocation,
                          .message = fmt::format("{} allocates the view \"{}\", though an earlier "
                                                 "call has had faces of this very size",
                                                 turn_, label)},
                         callStack()});
    }
}

void AccessTracker::deallocate(std::uintptr_t start) {
    if (const auto gone = allocations_.extract(start)) {
        requireWait("the host, by letting a view go,", gone.mapped().memory, true);
        fence(); // Freeing a GPU's memory waits for the device.
    }
}

void AccessTracker::beginTurn(const std::string& name, bool mayCopy, bool mayAllocate) {
    turn_ = name;
    mayCopy_ = mayCopy;
    mayAllocate_ = mayAllocate;
    fence();
    earlierWork_ = kernels_.size();
    kernels_.push_back({"a kernel that was enqueued before " + name + " was called"});
    for (auto& [start, view] : allocations_) {
        if (view.given) {
            std::ranges::fill(view.lastAccesses,
                              LastAccess{0, static_cast<std::uint32_t>(earlierWork_)});
        }
    }
}

void AccessTracker::endTurn() {
    if (kernels_.size() - 1 > std::max(fenced_, earlierWork_)) {
        noteUnsafe({{.kind = FindingKind::MissingFence,
                     .message = fmt::format("{} returns while {} may still be running", turn_,
                                            kernels_.back().what),
                     .advice = "On a GPU that call only enqueues the work. The caller may hand the "
                               "same memory to MPI next, so call space.fence() before you return."},
                    kernels_.back().stack});
    }
    for (const auto& [number, message] : messages_) {
        noteUnsafe(
            {{.kind = FindingKind::MissingWait,
              .message = fmt::format("{} returns without waiting for {}", turn_, message.call.what),
              .advice = "A small message is often gone at once, but MPI does not promise it. "
                        "Complete every request with MPI_Wait or MPI_Waitall."},
             message.call.stack});
    }
    for (auto& [start, view] : allocations_) {
        if (!view.hostAccess.empty() && !view.mirrored) {
            noteUnsafe(
                {{.kind = FindingKind::HostAccess,
                  .message = fmt::format(
                      "the host touches an element of \"{}\", outside any kernel", view.label)},
                 view.hostAccess});
        }
        view.hostAccess.clear();
    }
    messages_.clear();
    hostMemoryWrittenByKernels_.clear();
    turn_.clear();
    depth_ = 0;
}

void AccessTracker::beginKernel(const std::string& what) {
    if (depth_++ == 0) {
        kernels_.push_back({what, callStack()});
    }
}

void AccessTracker::endKernel() {
    depth_ = std::max(depth_ - 1, 0);
}

void AccessTracker::access(MemoryRange memory, bool write) {
    static const std::string host = "the host";
    const std::string& who = inKernel() ? kernels_.back().what : host;
    requireWait(who, memory, write);
    Allocation* view = allocationAt(memory.start);
    if (view == nullptr) {
        if (write && inKernel() && !onThisStack(memory.start)) {
            hostMemoryWrittenByKernels_.insert(memory.start);
        } else if (write) {
            hostMemoryWrittenByKernels_.erase(memory.start);
        }
        return;
    }
    if (view->given && !mayCopy_ && !holds(inefficient, FindingKind::NeedlessCopy)) {
        noteInefficient(
            {{.kind = FindingKind::NeedlessCopy,
              .message = fmt::format("{} {} \"{}\", which only a message may touch here", who,
                                     verb(write), view->label)},
             callStack()});
    }
    if (inKernel()) {
        for (LastAccess& touch : lastAccessesOf(*view, memory)) {
            (write ? touch.writer : touch.reader) = static_cast<std::uint32_t>(kernels_.size() - 1);
        }
    } else if (view->given && !view->mirrored) {
        view->hostAccess = view->hostAccess.empty() ? callStack() : view->hostAccess;
    } else {
        requireFence(who, *view, memory, write);
    }
}

void AccessTracker::mirror(std::uintptr_t address) {
    if (Allocation* view = allocationAt(address)) {
        view->mirrored = true;
    }
}

std::size_t AccessTracker::beginMessage(const std::string& call, std::vector<MemoryRange> ranges,
                                        bool receives) {
    std::ranges::sort(ranges);
    for (const MemoryRange& range : ranges) {
        checkRange(call, range, receives);
    }
    messages_[++messageCount_] = {{call, callStack()}, std::move(ranges), receives};
    return messageCount_;
}

void AccessTracker::noteUnsafe(Fault fault) {
    if (!holds(unsafe, fault.finding.kind)) {
        unsafe.push_back(std::move(fault));
    }
}

void AccessTracker::noteInefficient(Fault fault) {
    if (!holds(inefficient, fault.finding.kind)) {
        inefficient.push_back(std::move(fault));
    }
}

AccessTracker::Allocation* AccessTracker::allocationAt(std::uintptr_t address) {
    const auto after = allocations_.upper_bound(address);
    Allocation* last = after != allocations_.begin() ? &std::prev(after)->second : nullptr;
    return last != nullptr && address < last->memory.end() ? last : nullptr;
}

void AccessTracker::requireFence(const std::string& who, Allocation& view, MemoryRange memory,
                                 bool write) {
    for (const LastAccess& touch : lastAccessesOf(view, memory)) {
        const bool written = touch.writer > fenced_;
        if ((written || (write && touch.reader > fenced_)) &&
            !holds(unsafe, FindingKind::MissingFence)) {
            const Call& kernel = kernels_[written ? touch.writer : touch.reader];
            noteUnsafe({{.kind = FindingKind::MissingFence,
                         .message = fmt::format("{} {} \"{}\" while {} may still be {} it", who,
                                                verb(write), view.label, kernel.what,
                                                written ? "writing" : "reading")},
                        callStack(),
                        {{"no fence follows this", kernel.stack}}});
        }
    }
}

void AccessTracker::requireWait(const std::string& who, MemoryRange memory, bool write) {
    for (const auto& [number, message] : messages_) {
        if ((write || message.receives) && overlaps(message.ranges, memory) &&
            !holds(unsafe, FindingKind::MissingWait)) {
            noteUnsafe(
                {{.kind = FindingKind::MissingWait,
                  .message = fmt::format("{} {} memory that {} is still using", who, verb(write),
                                         message.call.what),
                  .advice = "Until its request is complete, a message's memory is MPI's. Wait "
                            "first, or give each message a buffer of its own."},
                 callStack(),
                 {{"no wait follows this", message.call.stack}}});
        }
    }
}

void AccessTracker::checkRange(const std::string& call, MemoryRange range, bool receives) {
    requireWait(call, range, receives);
    if (Allocation* view = allocationAt(range.start)) {
        requireFence(call, *view, range, receives);
        if (range.end() > view->memory.end()) {
            noteUnsafe({{.kind = FindingKind::OutOfBounds,
                         .message = fmt::format("{} reaches {} bytes past the end of \"{}\"", call,
                                                range.end() - view->memory.end(), view->label),
                         .advice = "A count is in elements of the datatype, not in bytes."},
                        callStack()});
        }
    } else if (const auto written = hostMemoryWrittenByKernels_.lower_bound(range.start);
               !receives && written != hostMemoryWrittenByKernels_.end() &&
               *written < range.end()) {
        noteUnsafe({{.kind = FindingKind::HostAccess,
                     .message = call + " sends host memory that a kernel has written",
                     .advice = "Here that works, but a GPU's kernels cannot reach the host's "
                               "memory. Pack into a Kokkos::View."},
                    callStack()});
    }
}

std::span<AccessTracker::LastAccess> AccessTracker::lastAccessesOf(Allocation& view,
                                                                   MemoryRange memory) {
    return std::span(view.lastAccesses)
        .subspan(memory.start - view.memory.start,
                 std::min(memory.end(), view.memory.end()) - memory.start);
}

} // namespace gpulab::ranks
