#include "worker/command_order.h"

#include "worker/trace.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace gpulab::worker {
namespace {

using Type = Enqueue::Type;

bool has(const std::vector<bool>& set, std::size_t index) {
    return index < set.size() && set[index];
}

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
    return !a.empty() && !b.empty() && std::less()(a.data(), b.data() + b.size()) &&
           std::less()(b.data(), a.data() + a.size());
}

/// Says whether host memory is as it was. It may have been freed and unmapped since.
bool stillHolds(std::span<const std::byte> memory, const std::vector<std::byte>& data) {
    const std::size_t intoPage = reinterpret_cast<std::uintptr_t>(memory.data()) %
                                 static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return msync(const_cast<std::byte*>(memory.data()) - intoPage, memory.size() + intoPage,
                 MS_ASYNC) == 0 &&
           std::ranges::equal(memory, data);
}

bool runsInOrder(cl_command_queue queue) {
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
    return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

} // namespace

void CommandOrder::before(const Enqueue& command) {
    const std::size_t bytes =
        command.movedBytes + command.source.size() + command.destination.size();
    next_ = {.what = command.what,
             .queue = command.queue,
             .barrier = command.type == Type::Barrier,
             .kernel = command.type == Type::Kernel,
             .uploaded = command.type == Type::Upload ? bytes : 0,
             .downloaded = command.type == Type::Download ? bytes : 0,
             .earlier = complete_,
             .stack = callStack()};
    counts_.copiedBytes += bytes;
    counts_.waits += std::exchange(justWaited_, false) ? 1 : 0;
    for (cl_event event : command.waitList) {
        if (const auto found = byEvent_.find(event); found != byEvent_.end()) {
            include(next_.earlier, found->second);
        }
    }
    const bool followsAll =
        runsInOrder(command.queue) || (command.type >= Type::Marker && command.waitList.empty());
    for (std::size_t i = commands_.size(); i-- > 0;) {
        if (commands_[i].queue == command.queue && (followsAll || commands_[i].barrier)) {
            include(next_.earlier, i);
        }
    }
    // The queue itself may pass data on through host memory, with no wait by the host.
    for (std::size_t i = 0; i < commands_.size(); ++i) {
        if (has(next_.earlier, i)) {
            if (overlap(commands_[i].destination, command.source) ||
                overlap(commands_[i].destination, command.destination)) {
                deliver(commands_[i]);
            }
            if (overlap(commands_[i].source, command.destination)) {
                commands_[i].source = {};
            }
        }
    }
    if (!command.blocking) {
        const auto kept = command.source.empty() ? std::span<const std::byte>(command.destination)
                                                 : command.source;
        next_.data.assign(kept.begin(), kept.end());
    }
    simulator_.beginCommand(commands_.size(), command.argumentBytes);
}

void CommandOrder::after(const Enqueue& command, cl_event event) {
    const std::size_t index = commands_.size();
    Command& added = commands_.emplace_back(std::move(next_));
    byEvent_[event] = index;
    for (std::size_t i = 0; i < index; ++i) {
        if (!has(added.earlier, i) && simulator_.conflict(i, index)) {
            report(fmt::format("{} uses the same memory as the earlier {}, and nothing makes it "
                               "wait: they are not on one in-order queue, and no event links them",
                               added.what, commands_[i].what),
                   added.stack);
        }
    }
    if (command.blocking) {
        hostKnows(index);
        return;
    }
    added.unwaitedRead = command.type == Type::Download;
    added.source = command.source;
    if (lateReads_ && !command.destination.empty()) {
        added.destination = command.destination;
        std::ranges::swap_ranges(added.data, added.destination);
        if (!lateRead_) {
            lateRead_ = {{.kind = FindingKind::MissingWait,
                          .message = "the host uses the data of a non-blocking " + added.what +
                                     " before it has waited for it"},
                         added.stack};
        }
    }
}

void CommandOrder::hostWaitedFor(cl_event event) {
    if (const auto found = byEvent_.find(event); found != byEvent_.end()) {
        hostKnows(found->second);
    }
}

void CommandOrder::hostFinished(cl_command_queue queue) {
    for (std::size_t i = commands_.size(); i-- > 0;) {
        if (commands_[i].queue == queue && !has(complete_, i)) {
            hostKnows(i);
        }
    }
}

void CommandOrder::hostReadsTimeOf(cl_event event) {
    const auto found = byEvent_.find(event);
    if (found != byEvent_.end() && !has(complete_, found->second)) {
        const Command& command = commands_[found->second];
        report("the host reads the time of " + command.what + " before it has waited for it",
               callStack());
    }
}

void CommandOrder::fillIn(protocol::Report& result) {
    for (const Command& command : commands_) {
        if (command.unwaitedRead) {
            report("solve() returns without waiting for a non-blocking " + command.what,
                   command.stack);
        } else if (!command.source.empty() &&
                   (onThisStack(reinterpret_cast<std::uintptr_t>(command.source.data())) ||
                    !stillHolds(command.source, command.data))) {
            report("solve() returns without waiting for a non-blocking " + command.what +
                       ", whose host memory is gone by then",
                   command.stack);
        }
    }

    result.unsafe = faults_;
    result.lateRead = lateRead_;
}

void CommandOrder::include(Set& set, std::size_t index) const {
    if (has(set, index)) {
        return;
    }
    set.resize(commands_.size());
    set[index] = true;
    const Set& earlier = commands_[index].earlier;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
        set[i] = set[i] || earlier[i];
    }
}

HostCounts CommandOrder::hostCounts() const {
    HostCounts counts = counts_;
    // A kernel counts only if it works on data that travels.
    std::vector<std::size_t> kernels;
    for (std::size_t k = 0; k < commands_.size() && counts.copiedBytes > 0; ++k) {
        bool fed = false;
        for (std::size_t i = 0; i < k && commands_[k].kernel && !fed; ++i) {
            fed = commands_[i].uploaded > 0 && simulator_.conflict(i, k);
        }
        if (fed) {
            kernels.push_back(k);
        }
    }
    for (std::size_t i = 0; i < commands_.size(); ++i) {
        const Command& transfer = commands_[i];
        const bool free = !transfer.kernel && std::ranges::any_of(kernels, [&](std::size_t k) {
            return !has(commands_[k].earlier, i) && !has(transfer.earlier, k);
        });
        counts.uploadedBytes += transfer.uploaded;
        counts.downloadedBytes += transfer.downloaded;
        counts.freeUploadBytes += free ? transfer.uploaded : 0;
        counts.freeDownloadBytes += free ? transfer.downloaded : 0;
    }
    return counts;
}

void CommandOrder::hostKnows(std::size_t index) {
    justWaited_ |= !has(complete_, index);
    include(complete_, index);
    for (std::size_t i = 0; i <= index; ++i) {
        Command& command = commands_[i];
        if (!has(complete_, i)) {
            continue;
        }
        if (!command.source.empty() && !stillHolds(command.source, command.data)) {
            report("the host changes or frees the memory of a non-blocking " + command.what +
                       " before it has waited for it",
                   command.stack);
        }
        command.source = {};
        command.unwaitedRead = false;
        deliver(command);
    }
}

void CommandOrder::deliver(Command& command) {
    std::copy_n(command.data.begin(), command.destination.size(), command.destination.begin());
    command.destination = {};
}

void CommandOrder::report(std::string message, std::vector<std::uint64_t> stack) {
    const auto same = [&](const protocol::Fault& fault) { return fault.stack == stack; };
    if (faults_.size() < 4 && std::ranges::none_of(faults_, same)) {
        faults_.push_back(
            {{.kind = FindingKind::MissingWait, .message = std::move(message)}, std::move(stack)});
    }
}

void scramble(std::span<std::byte> data) {
    for (std::size_t i = 2; i < data.size(); i += 4) {
        data[i] ^= std::byte{0x20}; // A high bit of a float's mantissa, so it stays finite.
    }
}

} // namespace gpulab::worker
