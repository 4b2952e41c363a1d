#include "api/cuda/host_accesses.h"

#include "api/link/bad_accesses.h"

#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <set>

namespace gpulab::cuda {
namespace {

using Runs = std::vector<request::Run>;

/// Of one allocation's commands, so many are remembered. Each closes at most so many stretches.
constexpr std::size_t mostUses = 64, mostStretches = 64;

struct Use {
    std::uint64_t stream, command;
    std::string what;
    Stack stack;
    Runs read, written;
};

struct ClosedMemory {
    Allocation memory;
    std::deque<Use> uses;
    std::set<std::uint64_t> readablePages; ///< An access to one of these is a store.
};

using ClosedMemories = std::map<std::uint64_t, ClosedMemory>; // By address.

std::uint64_t pageBytes() {
    return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

void protect(std::uint64_t begin, std::uint64_t end, int rights) {
    const std::uint64_t first = begin / pageBytes() * pageBytes();
    mprotect(pointerTo(first), end - first, rights);
}

void protect(const Allocation& memory, const Runs& runs, int rights) {
    const std::size_t step = (runs.size() + mostStretches - 1) / mostStretches;
    for (std::size_t i = 0; i < runs.size(); i += step) {
        const request::Run& last = runs[std::min(i + step, runs.size()) - 1];
        protect(memory.address + runs[i].offset, memory.address + last.offset + last.bytes, rights);
    }
}

void applyRights(ClosedMemory& closed) {
    const Allocation& memory = closed.memory;
    protect(memory.address, memory.address + memory.bytes, PROT_READ | PROT_WRITE);
    closed.readablePages.clear();
    for (const Use& use : closed.uses) {
        protect(memory, use.read, PROT_READ);
    }
    for (const Use& use : closed.uses) {
        protect(memory, use.written, PROT_NONE);
    }
}

bool holds(const Runs& runs, std::uint64_t offset) {
    const auto next = std::ranges::upper_bound(runs, offset, {}, &request::Run::offset);
    return next != runs.begin() && offset - std::prev(next)->offset < std::prev(next)->bytes;
}

void reportEarlyUse(ClosedMemory& closed, const Use& use, bool isStore, const Stack& stack) {
    const char* kind = closed.memory.kind == Allocation::Kind::Managed ? "managed" : "pinned";
    EngineLink::instance().note(
        request::Note::List::Unsafe,
        {{.kind = FindingKind::MissingWait,
          .message = std::string("the host ") + (isStore ? "writes to " : "uses ") + kind +
                     " memory that " + use.what + (isStore ? " reads" : " writes") +
                     ", before it has waited for that",
          .advice = "A launch or an asynchronous copy returns before its work is done. Call "
                    "cudaDeviceSynchronize, or wait for its stream or an event, first."},
         stack,
         {{"begun here", use.stack}}});
    closed.uses.clear();
    applyRights(closed);
}

/// A page may also hold bytes that no command uses. It is then opened as far as need be.
void onClosedPage(ClosedMemory& closed, std::uint64_t address, const Stack& stack) {
    const std::uint64_t offset = address - closed.memory.address;
    const bool isStore = !closed.readablePages.insert(address / pageBytes()).second;
    for (const Use& use : closed.uses) {
        if (holds(use.written, offset) || (isStore && holds(use.read, offset))) {
            return reportEarlyUse(closed, Use(use), !holds(use.written, offset), stack);
        }
    }
    protect(address, address + 1, isStore ? PROT_READ | PROT_WRITE : PROT_READ);
}

Finding findingOnAbsentPage(std::uint64_t address) {
    const Allocation* memory = allocationAt(address);
    if (memory == nullptr) {
        return {.kind = FindingKind::HostAccess,
                .message = "the host uses a pointer that has strayed from an allocation of CUDA's",
                .advice = "Compare the index with the allocation's size, which counts bytes. Only "
                          "managed and pinned memory is open to the host."};
    }
    if (memory->isShared()) {
        return {.kind = FindingKind::HostAccess,
                .message = "the host uses managed or pinned memory after it has been freed",
                .advice = "Free it after its last use. cudaDeviceReset frees all of it."};
    }
    return {.kind = FindingKind::HostAccess,
            .message = "the host reads or writes through a pointer to the device's memory"};
}

/// The program's own code has made the access, so it is safe to allocate and to take the lock.
bool onHostAccess(std::uintptr_t address, std::uintptr_t instruction) {
    const std::lock_guard lock(calls().mutex);
    auto& all = lasting<ClosedMemories>();
    if (const auto next = all.upper_bound(address); next != all.begin()) {
        ClosedMemory& closed = std::prev(next)->second;
        const std::uint64_t lastPage =
            (closed.memory.address + closed.memory.bytes - 1) / pageBytes();
        if (address / pageBytes() <= lastPage) {
            onClosedPage(closed, address, api::programStack(instruction));
            return true;
        }
    }
    const Allocation* memory = allocationAt(address);
    if (memory != nullptr && memory->isShared() && !memory->isFreed) {
        return true; // Another thread has opened it meanwhile.
    }
    if (isDeviceAddress(address)) {
        report(request::Note::List::Unsafe,
               {findingOnAbsentPage(address), api::programStack(instruction)});
    }
    return false;
}

} // namespace

bool watchHostAccesses() {
    return api::catchBadAccesses(onHostAccess);
}

void closeHostMemory(const Allocation& memory, const Stream& stream, const std::string& what,
                     Runs read, Runs written) {
    if (!memory.isShared() || EngineLink::instance().aside || !watchHostAccesses()) {
        return;
    }
    ClosedMemory& closed = lasting<ClosedMemories>()[memory.address];
    closed.memory = memory;
    // A loop of launches uses the same bytes again and again.
    std::erase_if(closed.uses, [&](const Use& use) {
        return use.stream == stream.number && use.read == read && use.written == written;
    });
    if (closed.uses.size() == mostUses) {
        closed.uses.pop_front();
    }
    closed.uses.push_back({stream.number, stream.last.command, what, calls().stack(),
                           std::move(read), std::move(written)});
    applyRights(closed);
}

void reopenHostMemory() {
    auto& all = lasting<ClosedMemories>();
    const auto isOver = [](const Use& use) { return isComplete(use.stream, use.command); };
    for (auto entry = all.begin(); entry != all.end();) {
        ClosedMemory& closed = entry->second;
        if (std::erase_if(closed.uses, isOver) > 0) {
            applyRights(closed);
        }
        entry = closed.uses.empty() ? all.erase(entry) : std::next(entry);
    }
}

void forgetHostAccesses(const Allocation& memory) {
    lasting<ClosedMemories>().erase(memory.address);
}

} // namespace gpulab::cuda
