// Catches the host at memory that is the device's, or that a command may still be at work on. The
// pages of such memory are closed, or are not there at all.
#pragma once

#include "api/cuda/allocations.h"
#include "api/cuda/streams.h"

namespace gpulab::cuda {

/// Begins to catch them. Returns false if the program keeps the signal for itself.
bool watchHostAccesses();

/// Closes the parts of `memory` that the stream's last command has used, until that is complete.
void closeHostMemory(const Allocation& memory, const Stream& stream, const std::string& what,
                     std::vector<request::Run> read, std::vector<request::Run> written);

/// Opens what belongs to commands that are now complete.
void reopenHostMemory();

void forgetHostAccesses(const Allocation& memory);

} // namespace gpulab::cuda
