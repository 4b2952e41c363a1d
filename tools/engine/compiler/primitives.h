// The built-ins that only the engine can supply, and what the others cost.
#pragma once

#include "engine/compiler/abi.h"
#include "engine/compiler/ir.h"

namespace gpulab::engine {

/// These take the unmangled name of a built-in.
std::optional<Query> queryNamed(std::string_view name);
std::optional<Operation> operationNamed(std::string_view name);

/// Fences, prefetches and hints to the optimiser, which change nothing here.
bool hasNoEffect(std::string_view name);

bool isPrimitive(std::string_view name);

/// Whether an intrinsic only computes a value, and so may run unchecked.
bool isArithmeticIntrinsic(std::string_view name);

/// Makes a constant sampler from its flags.
constexpr std::string_view samplerInitializer = "__translate_sampler_initializer";

/// The passes for CUDA put in calls of these.
constexpr std::string_view leavePrimitive = "__gpulab_leave";
constexpr std::string_view tooDeepPrimitive = "__gpulab_too_deep";

/// Emits a call of one that takes and gives nothing.
void callPrimitive(std::string_view name, llvm::Instruction& before);

/// The arithmetic operations that a call of a built-in stands for.
unsigned operationsOfBuiltin(std::string_view name, const llvm::CallInst& call);

} // namespace gpulab::engine
