// How unset values pass through instructions that only compute. abi.h has the form of a shadow.
#pragma once

#include "engine/compiler/abi.h"
#include "engine/compiler/ir.h"

#include <llvm/IR/IRBuilder.h>

namespace gpulab::engine {

/// Emits its code through the builder that it is given.
class Shadows {
public:
    Shadows(llvm::IRBuilder<>& builder, std::deque<LaneMap>& laneMaps)
        : builder_(builder), laneMaps_(laneMaps) {}

    /// The constant 0 for a value that has been given none.
    llvm::Value* of(const llvm::Value* value) const;
    void set(const llvm::Value* value, llvm::Value* shadow) { shadows_[value] = shadow; }
    static bool isClean(const llvm::Value* shadow);

    /// Of the result of `instruction`, from those of its operands.
    llvm::Value* compute(llvm::Instruction& instruction);

    /// Of a value with `lanes` lanes that depends on both, lane by lane.
    llvm::Value* join(llvm::Value* first, llvm::Value* second, unsigned lanes);

    /// Of a value with `lanes` lanes, each of which depends on every lane of `shadow`.
    llvm::Value* spread(llvm::Value* shadow, unsigned lanes);

    /// A bit for each lane of a vector of booleans.
    llvm::Value* bitsOf(llvm::Value* booleans);

private:
    llvm::Value* keep(llvm::Value* shadow, llvm::Value* lanes);
    llvm::Value* rearrange(const LaneMap& map, llvm::Value* first, llvm::Value* second);
    llvm::Value* reshape(llvm::Value* shadow, unsigned from, unsigned to);
    llvm::Value* choose(llvm::Value* test, llvm::Value* ofTest, llvm::Value* ifTrue,
                        llvm::Value* ifFalse);
    llvm::Value* multiply(llvm::Instruction& instruction);
    llvm::Value* moveLanes(llvm::Instruction& instruction);

    llvm::IRBuilder<>& builder_;
    std::deque<LaneMap>& laneMaps_;
    llvm::DenseMap<const llvm::Value*, llvm::Value*> shadows_;
};

/// The address of something of the engine's own, as a constant.
llvm::Value* constantPointer(llvm::IRBuilder<>& builder, const void* address);

/// Calls a function of the engine's own by its address, so that no symbol leads to it.
template <typename Result, typename... Parameters>
llvm::Value* callNative(llvm::IRBuilder<>& builder, Result (*function)(Parameters...),
                        const std::array<llvm::Value*, sizeof...(Parameters)>& arguments) {
    std::vector<llvm::Type*> types;
    types.reserve(arguments.size());
    for (const llvm::Value* argument : arguments) {
        types.push_back(argument->getType());
    }
    llvm::Type* result = builder.getVoidTy();
    if constexpr (!std::is_void_v<Result>) {
        result = builder.getIntNTy(8 * sizeof(Result));
    }
    return builder.CreateCall(llvm::FunctionType::get(result, types, false),
                              constantPointer(builder, reinterpret_cast<const void*>(function)),
                              arguments);
}

} // namespace gpulab::engine
