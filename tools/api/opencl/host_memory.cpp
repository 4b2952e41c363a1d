#include "api/opencl/host_memory.h"

#include "api/opencl/page_guard.h"
#include "protocol/call_stack.h"

#include <sys/mman.h>
#include <unistd.h>

#include <map>

namespace gpulab::opencl {
namespace {

/// The host's memory that an incomplete command reads or fills.
struct HostUse {
    const Event* event = nullptr;
    HostRegion memory;
    std::optional<std::size_t> hash; ///< Of what the memory must still hold at the wait.
    std::vector<std::pair<Batch, std::string>> heldData;
    std::unique_ptr<PageGuard> guard;
};

/// Those of one direction.
class HostUses {
public:
    HostUse& add(HostUse use) {
        const std::span<char> bounds = use.memory.bounds();
        longest_ = std::max(longest_, bounds.size());
        const auto added = byStart_.emplace(addressOf(bounds.data()), std::move(use));
        byEvent_[added->second.event] = added;
        return added->second;
    }

    std::optional<HostUse> take(const Event& event) {
        const auto found = byEvent_.extract(&event);
        if (!found) {
            return std::nullopt;
        }
        longest_ = byEvent_.empty() ? 0 : longest_;
        return std::move(byStart_.extract(found.mapped()).mapped());
    }

    /// Those whose bounds overlap `bounds`.
    std::vector<HostUse*> near(std::span<char> bounds) {
        std::vector<HostUse*> found;
        const std::uintptr_t start = addressOf(bounds.data());
        for (auto at = byStart_.lower_bound(start - std::min(start, longest_));
             at != byStart_.end() && at->first < start + bounds.size(); ++at) {
            if (at->first + at->second.memory.bounds().size() > start) {
                found.push_back(&at->second);
            }
        }
        return found;
    }

    static std::uintptr_t addressOf(const char* memory) {
        return reinterpret_cast<std::uintptr_t>(memory);
    }

private:
    std::multimap<std::uintptr_t, HostUse> byStart_;
    std::map<const Event*, std::multimap<std::uintptr_t, HostUse>::iterator> byEvent_;
    std::size_t longest_ = 0;
};

// Never destroyed: a program's static objects may outlive them.
HostUses& sources = *new HostUses;
HostUses& destinations = *new HostUses;

std::size_t hashOf(const HostRegion& memory) {
    std::size_t hash = 0;
    for (std::uint64_t row = 0; row < memory.region.allRows(); ++row) {
        const std::string_view bytes(memory.base + memory.region.rowOffset(row),
                                     memory.region.rowBytes);
        hash = 31 * hash + std::hash<std::string_view>()(bytes);
    }
    return hash;
}

/// The memory may have been freed and unmapped since.
bool isUnchanged(const HostUse& use) {
    const std::span<char> bounds = use.memory.bounds();
    const std::size_t intoPage = HostUses::addressOf(bounds.data()) % sysconf(_SC_PAGESIZE);
    return msync(bounds.data() - intoPage, bounds.size() + intoPage, MS_ASYNC) == 0 &&
           (!use.hash || hashOf(use.memory) == use.hash);
}

void reportChange(const Event& event) {
    reportMissingWait("the host changes or frees the memory of a non-blocking " +
                          event.command.what + " before it has waited for it",
                      event.command.stack);
}

void scatter(const Batch& batch, std::string_view data, char* base) {
    for (std::size_t i = 0; i < batch.runs.size(); ++i) {
        data.remove_prefix(data.copy(base + batch.otherOffsets[i], batch.runs[i].bytes));
    }
}

void deliver(const Event& event) {
    std::optional<HostUse> use = destinations.take(event);
    if (!use) {
        return;
    }
    use->guard.reset();
    if (!isUnchanged(*use)) {
        return reportChange(event);
    }
    for (const auto& [batch, data] : use->heldData) {
        scatter(batch, data, use->memory.base);
    }
}

/// The queues themselves may pass data on through the host's memory, with no wait by the host.
void passOnEarlierData(const Event& event, const HostRegion& memory, bool fills) {
    if (event.aside) {
        return;
    }
    for (HostUse* use : destinations.near(memory.bounds())) {
        use->guard.reset();
        if (follows(event, *use->event)) {
            deliver(*use->event);
        } else if (!fills && use->memory.region.isContiguous() && memory.region.isContiguous()) {
            reportMissingWait(event.command.what + " takes its data from memory that the earlier " +
                                  "non-blocking " + use->event->command.what +
                                  " fills, and nothing makes it wait",
                              event.command.stack);
        }
    }
    for (const HostUse* use : fills ? sources.near(memory.bounds()) : std::vector<HostUse*>()) {
        if (follows(event, *use->event)) {
            sources.take(*use->event);
        }
    }
}

bool holdsBack(const Event& event) {
    return !event.aside && !event.command.blocking && EngineLink::instance().lateReads();
}

request::Reply transfer(const auto& message) {
    request::Reply reply = EngineLink::instance().ask(message);
    require(reply.refusal.empty(), CL_MEM_OBJECT_ALLOCATION_FAILURE, reply.refusal);
    return reply;
}

} // namespace

void readToHost(Event& event, const Part& from, const HostRegion& to, ReadPurpose purpose) {
    passOnEarlierData(event, to, true);
    HostUse use{&event, to};
    const std::uint64_t buffer = from.memory->storage->use();
    if (purpose != ReadPurpose::Overwrite) {
        for (Batch& batch : batchesOf(from.region, to.region)) {
            std::string data =
                transfer(request::Read{buffer, batch.runs, purpose == ReadPurpose::Update}).data;
            if (holdsBack(event)) {
                use.heldData.emplace_back(std::move(batch), std::move(data));
            } else {
                scatter(batch, data, to.base);
            }
        }
    }
    if (!holdsBack(event)) {
        return;
    }
    // Mappings for reading may overlap, and then another fills, and shows, the same memory.
    const bool isMap = event.type == CL_COMMAND_MAP_BUFFER || event.type == CL_COMMAND_MAP_IMAGE;
    if (!isMap || purpose != ReadPurpose::Read) {
        use.hash = hashOf(to);
    }
    const bool shared = isMap && from.memory->storage->mappings.size() > 1;
    if (EngineLink::instance().standalone() && to.region.isContiguous() && !shared) {
        use.guard = std::make_unique<PageGuard>(to.bounds(), event.command.number);
    }
    destinations.add(std::move(use));
}

void writeFromHost(Event& event, const HostRegion& from, const Part& to,
                   request::Write::Purpose purpose) {
    passOnEarlierData(event, from, false);
    const std::uint64_t buffer = to.memory->storage->use();
    for (const Batch& batch : batchesOf(to.region, from.region)) {
        request::Write message{buffer, batch.runs, "", purpose};
        for (std::size_t i = 0; i < batch.runs.size(); ++i) {
            message.data.append(from.base + batch.otherOffsets[i], batch.runs[i].bytes);
        }
        transfer(message);
    }
    if (!event.aside && !event.command.blocking && event.type != CL_COMMAND_UNMAP_MEM_OBJECT) {
        sources.add({&event, from, hashOf(from)});
    }
}

void settleHostMemory(const Event& event) {
    if (const std::optional<HostUse> use = sources.take(event); use && !isUnchanged(*use)) {
        reportChange(event);
    }
    deliver(event);
}

void abandonHostMemory(const Event& event) {
    destinations.take(event);
    const std::optional<HostUse> use = sources.take(event);
    if (use &&
        (onThisStack(HostUses::addressOf(use->memory.bounds().data())) || !isUnchanged(*use))) {
        reportMissingWait("solve() returns without waiting for a non-blocking " +
                              event.command.what + ", whose host memory is gone by then",
                          event.command.stack);
    }
}

} // namespace gpulab::opencl
