// Emits the calls of abi.h for accesses to memory and for primitives, and describes their sites.
#pragma once

#include "engine/compiler/shadows.h"
#include "engine/compiler/structure.h"

namespace gpulab::engine {

/// Each function emits ahead of its instruction, where the builder must stand.
class RuntimeCalls {
public:
    RuntimeCalls(Structure& structure, const Hooks& hooks, llvm::IRBuilder<>& builder,
                 Shadows& shadows)
        : structure_(structure), hooks_(hooks), builder_(builder), shadows_(shadows) {}

    /// These leave the instruction in place, to move its value from or to the exchange area.
    Site& load(llvm::LoadInst& load, Operation operation);
    void store(llvm::StoreInst& store, Operation operation, std::uint32_t lanes);

    /// These give the uses of `call` its result, and leave it to be erased.
    void query(llvm::CallInst& call, Query what);
    void primitive(llvm::CallInst& call, Operation operation);

    llvm::Value* inspect(const Site& site, llvm::Value* shadow);
    llvm::Value* call(Site& site, llvm::ArrayRef<llvm::Value*> arguments, llvm::Value* ofOthers,
                      llvm::Value* ofValue);

private:
    Site& addAccess(Operation operation, llvm::Instruction& instruction, llvm::Value* pointer,
                    bool writes);
    void takeShape(Site& site, llvm::Type* type, std::uint32_t lanes) const;
    void describeCopy(llvm::CallInst& call, Site& site);
    void checkMember(llvm::Instruction& access, llvm::Value* pointer, std::uint64_t bytes);
    llvm::Value* context() const { return structure_.function().getArg(ContextArgument); }
    llvm::Value* slot(std::size_t index);
    llvm::Value* addressOf(llvm::Value* pointer);

    Structure& structure_;
    const Hooks& hooks_;
    llvm::IRBuilder<>& builder_;
    Shadows& shadows_;
};

} // namespace gpulab::engine
