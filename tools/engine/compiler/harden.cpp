#include "engine/compiler/harden.h"

#include "engine/compiler/compiler.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace gpulab::engine {
namespace {

void dropUnused(llvm::Module& module, const llvm::Function& entry) {
    for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) {
        node.eraseFromParent();
    }
    for (llvm::Function& function : module) {
        if (function.hasFnAttribute(userAttribute)) {
            function.deleteBody();
        }
    }
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (llvm::GlobalObject& object : llvm::make_early_inc_range(module.global_objects())) {
            object.removeDeadConstantUsers();
            if (&object != &entry && object.use_empty()) {
                object.eraseFromParent();
                dropped = true;
            }
        }
    }
}

/// A CPU traps on a divisor of 0, and on the lowest number over -1.
void guardDivision(llvm::Instruction& division, llvm::IRBuilder<>& builder) {
    llvm::Value* divisor = division.getOperand(1);
    llvm::Type* type = divisor->getType();
    llvm::Value* traps = builder.CreateIsNull(divisor);
    if (division.getOpcode() == llvm::Instruction::SDiv ||
        division.getOpcode() == llvm::Instruction::SRem) {
        const auto lowest = llvm::APInt::getSignedMinValue(type->getScalarSizeInBits());
        llvm::Value* isLowest =
            builder.CreateICmpEQ(division.getOperand(0), llvm::ConstantInt::get(type, lowest));
        llvm::Value* negates = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
        traps = builder.CreateOr(traps, builder.CreateAnd(isLowest, negates));
    }
    division.setOperand(1, builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

bool hasSafeDivisor(const llvm::Instruction& division) {
    const auto* divisor = dyn_cast<llvm::ConstantInt>(division.getOperand(1));
    return divisor != nullptr && !divisor->isZero() && !divisor->isMinusOne();
}

/// A GPU shifts every bit out where the count is too large. A CPU takes the count's low bits.
void clampShift(llvm::Instruction& shift) {
    llvm::Value* count = shift.getOperand(1);
    const unsigned width = shift.getType()->getScalarSizeInBits();
    if (const auto* known = dyn_cast<llvm::ConstantInt>(count);
        known != nullptr && known->getValue().ult(width)) {
        return;
    }
    llvm::IRBuilder<> builder(&shift);
    llvm::Constant* most = llvm::ConstantInt::get(shift.getType(), width - 1);
    llvm::Value* isTooLarge = builder.CreateICmpUGT(count, most);
    shift.setOperand(1, builder.CreateSelect(isTooLarge, most, count));
    if (shift.getOpcode() != llvm::Instruction::AShr) {
        shift.setOperand(0, builder.CreateSelect(isTooLarge,
                                                 llvm::Constant::getNullValue(shift.getType()),
                                                 shift.getOperand(0)));
    }
}

void hardenInstruction(llvm::Instruction& instruction) {
    llvm::IRBuilder<> builder(&instruction);
    llvm::Value* replacement = nullptr;
    llvm::Type* type = instruction.getType();
    instruction.dropPoisonGeneratingFlags();
    instruction.dropUnknownNonDebugMetadata();
    if (isa<llvm::FPMathOperator>(instruction)) {
        instruction.copyFastMathFlags(llvm::FastMathFlags());
    }
    if (auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
        call->setCallingConv(llvm::CallingConv::C);
        call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
        if (call->getIntrinsicID() == llvm::Intrinsic::fmuladd) { // A GPU always fuses.
            replacement = builder.CreateIntrinsic(
                llvm::Intrinsic::fma, {type},
                {call->getArgOperand(0), call->getArgOperand(1), call->getArgOperand(2)});
        }
    } else if (isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) { // And it saturates.
        replacement = builder.CreateIntrinsic(
            isa<llvm::FPToSIInst>(instruction) ? llvm::Intrinsic::fptosi_sat
                                               : llvm::Intrinsic::fptoui_sat,
            {type, instruction.getOperand(0)->getType()}, {instruction.getOperand(0)});
    } else if (instruction.isIntDivRem() && !hasSafeDivisor(instruction)) {
        guardDivision(instruction, builder);
    } else if (instruction.isShift()) {
        clampShift(instruction);
    }
    if (replacement != nullptr) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
    }
}

} // namespace

void harden(llvm::Module& module, llvm::Function& entry) {
    llvm::StripDebugInfo(module);
    dropUnused(module, entry);
    for (llvm::GlobalObject& object : module.global_objects()) {
        const auto* function = dyn_cast<llvm::Function>(&object);
        if (object.isDeclaration() && (function == nullptr || !function->isIntrinsic())) {
            throw Unsupported("it needs `" + unmangled(object.getName()) + "`, which is missing");
        }
        if (!object.isDeclaration() && &object != &entry) {
            object.setLinkage(llvm::GlobalValue::PrivateLinkage);
            object.setComdat(nullptr);
        }
    }
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        if (!function.isDeclaration()) { // The attributes name the GPU, and allow fast maths.
            function.setCallingConv(llvm::CallingConv::C);
            function.setAttributes(
                function.getAttributes().removeFnAttributes(module.getContext()));
            function.addFnAttr(llvm::Attribute::NoUnwind);
            for (llvm::Instruction* instruction : instructionsOf(function)) {
                hardenInstruction(*instruction);
            }
        }
    }
}

std::size_t stackBytesOf(llvm::Module& module) {
    // Each value may be spilled, and so may the steps that it is computed in.
    std::size_t bytes = 0;
    for (llvm::Function& function : module) {
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            const auto* slot = dyn_cast<llvm::AllocaInst>(&instruction);
            llvm::Type* type = slot != nullptr ? slot->getAllocatedType() : instruction.getType();
            bytes += 32 + (type->isSized() ? 8 * allocatedBytes(type, module) : 0);
        }
    }
    return bytes;
}

} // namespace gpulab::engine
