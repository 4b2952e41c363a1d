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

void findLocalOfCalledKernel(Structure& structure) {
    const std::string& caller = structure.kernel().signature.name;
    for (const llvm::Instruction& instruction : llvm::instructions(structure.function())) {
        for (const llvm::Value* operand : instruction.operand_values()) {
            const auto* array =
                operand->getType()->isPointerTy()
                    ? dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(operand))
                    : nullptr;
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

} // namespace

void lint(Structure& structure, bool assumesFiniteMath) {
    if (assumesFiniteMath) {
        findTestForNan(structure);
    }
    if (structure.kernel().language == Language::OpenCl) {
        findLocalOfCalledKernel(structure);
    }
}

} // namespace gpulab::engine
