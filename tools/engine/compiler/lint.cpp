#include "engine/compiler/lint.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace gpulab::engine {
namespace {

void findTestForNan(Structure& structure) {
    for (const llvm::Instruction& instruction : llvm::instructions(structure.function())) {
        const std::string name = builtinCalledBy(instruction);
        if (name == "isnan" || name == "isinf" || name == "isfinite" || name == "isunordered" ||
            name == "isordered") {
            structure.kernel().warnings.push_back(
                {.kind = FindingKind::UndefinedBehavior,
                 .message = "the kernel calls " + name +
                            ", but its build options promise that there is no NaN or infinity",
                 .places = {structure.placeOf(instruction)},
                 .advice = "With -cl-fast-relaxed-math or -cl-finite-math-only, a GPU's compiler "
                           "may drop this test. Test the operands beforehand, or leave the option "
                           "out."});
            return;
        }
    }
}

/// The global variable that an operand points into, or null.
const llvm::GlobalVariable* globalBehind(const llvm::Value* operand) {
    return operand->getType()->isPointerTy()
               ? dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(operand))
               : nullptr;
}

void findLocalOfCalledKernel(Structure& structure) {
    const std::string& caller = structure.kernel().signature.name;
    for (const llvm::Instruction& instruction : llvm::instructions(structure.function())) {
        for (const llvm::Value* operand : instruction.operand_values()) {
            const llvm::GlobalVariable* array = globalBehind(operand);
            if (array == nullptr || array->getAddressSpace() != localSpace) {
                continue;
            }
            const std::string owner = array->getName().split('.').first.str();
            const llvm::Function* other = array->getParent()->getFunction(owner);
            if (owner != caller && other != nullptr && isKernel(*other)) {
                structure.kernel().findings.push_back(
                    {.kind = FindingKind::UndefinedBehavior,
                     .message = "kernel '" + caller + "' calls kernel '" + owner +
                                "', which declares the local array `" + sourceNameOf(*array) + "`",
                     .places = {structure.placeOf(instruction)},
                     .advice =
                         "OpenCL leaves it to each driver what becomes of a called kernel's "
                         "local memory. Declare the array in the kernel that is launched, and "
                         "pass a pointer to a plain function."});
                return;
            }
        }
    }
}

void findAliasedDynamicArrays(Structure& structure) {
    std::string first;
    for (const llvm::Instruction& instruction : llvm::instructions(structure.function())) {
        for (const llvm::Value* operand : instruction.operand_values()) {
            const llvm::GlobalVariable* array = globalBehind(operand);
            const std::string name =
                array != nullptr && array->isDeclaration() ? sourceNameOf(*array) : "";
            if (!name.empty() && !first.empty() && name != first) {
                structure.kernel().warnings.push_back(
                    {.kind = FindingKind::UndefinedBehavior,
                     .message = "`" + first + "` and `" + name +
                                "` are both `extern __shared__`, so they are the same memory",
                     .places = {structure.placeOf(instruction)},
                     .advice = "If that is not meant, declare one array, and let a pointer to the "
                               "second part begin where the first ends."});
                return;
            }
            first = first.empty() ? name : first;
        }
    }
}

} // namespace

void lint(Structure& structure, bool assumesFiniteMath) {
    if (assumesFiniteMath) {
        findTestForNan(structure);
    }
    if (structure.kernel().language == Language::OpenCl) {
        findLocalOfCalledKernel(structure);
    } else {
        findAliasedDynamicArrays(structure);
    }
}

} // namespace gpulab::engine
