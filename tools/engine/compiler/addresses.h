// A GPU's instruction takes its address as a register and a constant.
#pragma once

#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// That of a load, a store or an atomic. Null for anything else.
llvm::Value* pointerOf(const llvm::Instruction& access);

/// Where it plainly leads. Global if that is not known.
Space spaceOf(const llvm::Value* pointer);

struct Address {
    llvm::Value* base;
    std::int64_t offset;
};

/// Of a pointer as formAddresses() leaves it.
Address addressOf(llvm::Value* pointer, const llvm::DataLayout& layout);

/// Rewrites each address as an array plus one product at a time, the least changing first, plus a
/// constant. Accesses then share what they have in common, and loops repeat only what changes. Each
/// access gets the alignment that its terms prove.
void formAddresses(llvm::Function& kernel);

} // namespace gpulab::engine
