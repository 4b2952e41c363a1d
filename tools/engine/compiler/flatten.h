// Makes one function of a kernel and all that it calls, in the plain form that the later passes
// expect. For the checks nothing is optimised: an optimiser deletes stray accesses and invents
// values.
#pragma once

#include "engine/compiler/ir.h"

#include <map>

namespace gpulab::engine {

enum class Form : std::uint8_t { AsWritten, Optimized };

/// A file's description, and a line's number.
using LineKey = std::pair<const void*, unsigned>;

struct FlatKernel {
    llvm::Function* function = nullptr; ///< Of the type of Kernel::entry.
    /// The loads of the kernel's arguments, which are the only ones that are not checked.
    std::vector<llvm::Instruction*> arguments;
    std::map<LineKey, LoopsOfLine> loopsOfLines; ///< From before any loop is unrolled.
};

/// Afterwards the only calls are of primitives and of built-ins that compute a value.
/// @throws Unsupported if the result would be too large.
FlatKernel flatten(llvm::Module& module, Language language, const std::string& kernel, Form form);

} // namespace gpulab::engine
