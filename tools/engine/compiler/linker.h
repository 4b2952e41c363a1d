// Joins a program's units and its built-ins.
#pragma once

#include "engine/compiler/ir.h"

#include <llvm/Support/MemoryBuffer.h>

#include <span>

namespace gpulab::engine {

/// An earlier library's definitions replace a later one's.
/// @throws Unsupported with lines for the build log.
std::unique_ptr<llvm::Module> linkProgram(llvm::LLVMContext& context, Language language,
                                          std::span<const std::string> units,
                                          std::span<const llvm::MemoryBufferRef> libraries);

} // namespace gpulab::engine
