#include "api/cuda/transfers.h"

#include "api/cuda/allocations.h"

namespace gpulab::cuda {
namespace {

/// Calls `send` with as many bytes at a time as one request may move.
void inBatches(const std::vector<HostRun>& runs, const auto& send) {
    std::vector<HostRun> batch;
    std::uint64_t room = request::transferLimit;
    for (HostRun rest : runs) {
        while (rest.run.bytes > 0) {
            const std::uint64_t bytes = std::min(rest.run.bytes, room);
            batch.push_back({{rest.run.offset, bytes}, rest.address});
            rest = {{rest.run.offset + bytes, rest.run.bytes - bytes}, rest.address + bytes};
            room -= bytes;
            if (room == 0) {
                send(std::exchange(batch, {}));
                room = request::transferLimit;
            }
        }
    }
    if (!batch.empty()) {
        send(batch);
    }
}

} // namespace

void upload(std::uint64_t buffer, const std::vector<HostRun>& runs,
            request::Write::Purpose purpose) {
    inBatches(runs, [&](const std::vector<HostRun>& batch) {
        request::Write write{.buffer = buffer, .purpose = purpose};
        for (const auto& [run, address] : batch) {
            write.runs.push_back(run);
            write.data.append(static_cast<const char*>(pointerTo(address)), run.bytes);
        }
        const request::Reply reply = EngineLink::instance().ask(write);
        require(reply.refusal.empty(), reply.refusal);
    });
}

void download(std::uint64_t buffer, const std::vector<HostRun>& runs) {
    inBatches(runs, [&](const std::vector<HostRun>& batch) {
        request::Read read{.buffer = buffer};
        for (const HostRun& part : batch) {
            read.runs.push_back(part.run);
        }
        const request::Reply reply = EngineLink::instance().ask(read);
        require(reply.refusal.empty(), reply.refusal);
        std::size_t done = 0;
        for (const auto& [run, address] : batch) {
            done += reply.data.copy(static_cast<char*>(pointerTo(address)), run.bytes, done);
        }
    });
}

} // namespace gpulab::cuda
