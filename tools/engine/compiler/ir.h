// Small questions about LLVM's code that several passes ask.
#pragma once

#include "engine/compiler/kernel.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace gpulab::engine {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// The address spaces of the target that Clang compiles for.
constexpr unsigned privateSpace = 0, globalSpace = 1, localSpace = 3, constantSpace = 4;

/// Functions from the program's own text have this attribute. All others are built-ins.
constexpr const char* userAttribute = "gpulab-user";

/// Instructions that come from the body of a built-in have this metadata.
constexpr const char* builtinMetadata = "gpulab.builtin";

/// What the front end for CUDA knows of an instruction or a variable, for the later passes.
constexpr const char* calledMetadata = "gpulab.called";   ///< The function that the student named.
constexpr const char* copyMetadata = "gpulab.copy";       ///< See Site::isCopy.
constexpr const char* groupMetadata = "gpulab.group";     ///< See Site::isForGroup.
constexpr const char* wrapsMetadata = "gpulab.wraps";     ///< An exchange that is "inc" or "dec".
constexpr const char* addressMetadata = "gpulab.address"; ///< Of a DeviceVariable, in decimal.

/// See Site::isDry.
constexpr const char* dryMetadata = "gpulab.dry";

llvm::MDNode* textNode(llvm::LLVMContext& context, llvm::StringRef text);

/// Empty for null.
std::string textOf(const llvm::MDNode* node);

bool isKernel(const llvm::Function& function);

/// "_Z6vload4mPU3AS1Kf" gives "vload4".
std::string unmangled(llvm::StringRef name);

/// "_Z3sumIfEvPT_.0" gives "sum<float>", and "_ZZ3sumPfE4tile.0" gives "sum(float*)::tile".
std::string demangledName(llvm::StringRef symbol);

/// The name of the built-in or intrinsic that `instruction` calls. Empty for anything else.
std::string builtinCalledBy(const llvm::Instruction& instruction);

/// The student's name for a variable.
std::string sourceNameOf(const llvm::Value& variable);

/// Marks each private variable of `function` with that name, which inlining would blur.
void rememberNames(llvm::Function& function);
void rememberName(llvm::Instruction& variable, llvm::StringRef name);

unsigned lanesOf(const llvm::Type* type);
std::uint64_t allocatedBytes(llvm::Type* type, const llvm::Module& module);

/// The private variable that `pointer` plainly points into, or null.
llvm::AllocaInst* privateVariableOf(llvm::Value* pointer);

/// A copy of the list, for a pass that changes it.
std::vector<llvm::Instruction*> instructionsOf(llvm::Function& function);

/// OpenCL's files go by their names alone, and CUDA's by their paths.
std::string fileOf(const llvm::DILocation& location);

/// Whether it lies in a header of CUDA's or of the standard library.
bool isInLibrary(const llvm::DILocation& location);

/// Whether it is one of CUDA's types that a GPU loads whole, such as float4.
bool isCudaVector(const llvm::Type* type);

/// "kernel.cl:12:5", or the name of its function if it has no line.
std::string placeOf(const llvm::Instruction& instruction);

} // namespace gpulab::engine
