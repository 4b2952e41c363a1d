// Moves bytes between the host's own memory and a buffer of the engine's.
#pragma once

#include "api/cuda/calls.h"

namespace gpulab::cuda {

/// Bytes that lie together, both in a buffer and at an address of the host's.
struct HostRun {
    request::Run run;
    std::uint64_t address;
};

/// With `FirstData`, it belongs to no command.
void upload(std::uint64_t buffer, const std::vector<HostRun>& runs,
            request::Write::Purpose purpose = request::Write::Purpose::Upload);

void download(std::uint64_t buffer, const std::vector<HostRun>& runs);

} // namespace gpulab::cuda
