#include "engine/compiler/shadows.h"

namespace gpulab::engine {
namespace {

Shadow applyLaneMap(const LaneMap* map, Shadow first, Shadow second) {
    if ((first | second) == 0) {
        return 0;
    }
    Shadow lanes = 0;
    Shadow origin = 0;
    for (unsigned lane = 0; lane < map->size(); ++lane) {
        const Shadow from = lane < 16 ? first : second;
        if ((from >> (lane % 16) & 1) != 0 && (*map)[lane] != 0) {
            lanes |= (*map)[lane];
            origin = std::max(origin, from & ~laneBits);
        }
    }
    return origin | lanes;
}

bool mixesLanes(const std::string& builtin) {
    return builtin.starts_with("shuffle") || builtin.ends_with("normalize") || builtin == "cross";
}

} // namespace

llvm::Value* constantPointer(llvm::IRBuilder<>& builder, const void* address) {
    return builder.CreateIntToPtr(builder.getInt64(reinterpret_cast<std::uintptr_t>(address)),
                                  llvm::PointerType::get(builder.getContext(), 0));
}

llvm::Value* Shadows::of(const llvm::Value* value) const {
    llvm::Value* shadow = shadows_.lookup(value);
    return shadow != nullptr ? shadow : builder_.getInt32(0);
}

bool Shadows::isClean(const llvm::Value* shadow) {
    const auto* constant = dyn_cast<llvm::ConstantInt>(shadow);
    return constant != nullptr && constant->isZero();
}

llvm::Value* Shadows::join(llvm::Value* first, llvm::Value* second, unsigned lanes) {
    if (isClean(first) || isClean(second)) {
        return isClean(first) ? second : first;
    }
    llvm::Value* higher =
        builder_.CreateSelect(builder_.CreateICmpUGT(first, second), first, second);
    return lanes == 1 ? higher
                      : builder_.CreateOr(
                            higher, builder_.CreateAnd(builder_.CreateOr(first, second), laneBits));
}

llvm::Value* Shadows::spread(llvm::Value* shadow, unsigned lanes) {
    return builder_.CreateSelect(
        builder_.CreateIsNull(shadow), builder_.getInt32(0),
        builder_.CreateOr(builder_.CreateAnd(shadow, ~laneBits), lowLanes(lanes)));
}

llvm::Value* Shadows::bitsOf(llvm::Value* booleans) {
    return builder_.CreateZExt(
        builder_.CreateBitCast(booleans, builder_.getIntNTy(lanesOf(booleans->getType()))),
        builder_.getInt32Ty());
}

llvm::Value* Shadows::keep(llvm::Value* shadow, llvm::Value* lanes) {
    if (isClean(shadow)) {
        return shadow;
    }
    llvm::Value* kept = builder_.CreateAnd(shadow, builder_.CreateOr(lanes, ~laneBits));
    return builder_.CreateSelect(builder_.CreateIsNull(builder_.CreateAnd(kept, laneBits)),
                                 builder_.getInt32(0), kept);
}

llvm::Value* Shadows::rearrange(const LaneMap& map, llvm::Value* first, llvm::Value* second) {
    if (isClean(first) && isClean(second)) {
        return first;
    }
    return callNative(builder_, applyLaneMap,
                      {constantPointer(builder_, &laneMaps_.emplace_back(map)), first, second});
}

/// The lanes of a value with `to` lanes that overlap those of one with `from`.
llvm::Value* Shadows::reshape(llvm::Value* shadow, unsigned from, unsigned to) {
    if (from == to) {
        return shadow;
    }
    if (from == 1 || to == 1 || from > 16 || to > 16) {
        return spread(shadow, to);
    }
    LaneMap map{};
    for (unsigned i = 0; i < from * to; ++i) {
        map[i / to] |= static_cast<std::uint16_t>(1U << (i / from));
    }
    return rearrange(map, shadow, builder_.getInt32(0));
}

llvm::Value* Shadows::choose(llvm::Value* test, llvm::Value* ofTest, llvm::Value* ifTrue,
                             llvm::Value* ifFalse) {
    const unsigned lanes = lanesOf(ifTrue->getType());
    if (!test->getType()->isVectorTy()) {
        return join(builder_.CreateSelect(test, of(ifTrue), of(ifFalse)), reshape(ofTest, 1, lanes),
                    lanes);
    }
    llvm::Value* bits = bitsOf(test);
    llvm::Value* taken = keep(of(ifTrue), bits);
    llvm::Value* other = keep(of(ifFalse), builder_.CreateNot(bits));
    return join(join(taken, other, lanes), ofTest, lanes);
}

/// An integer times zero is zero, and so is one masked with zero. A float may be NaN, so it is not.
llvm::Value* Shadows::multiply(llvm::Instruction& instruction) {
    const auto passes = [&](unsigned which) {
        llvm::Value* shadow = of(instruction.getOperand(which));
        llvm::Value* other = instruction.getOperand(1 - which);
        return isClean(shadow)
                   ? shadow
                   : keep(shadow,
                          builder_.CreateOr(bitsOf(builder_.CreateIsNotNull(other)), of(other)));
    };
    llvm::Value* first = passes(0);
    return join(first, passes(1), lanesOf(instruction.getType()));
}

llvm::Value* Shadows::moveLanes(llvm::Instruction& instruction) {
    const unsigned lanes = lanesOf(instruction.getType());
    llvm::Value* first = of(instruction.getOperand(0));
    if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
        const auto width = static_cast<int>(lanesOf(instruction.getOperand(0)->getType()));
        LaneMap map{};
        for (unsigned lane = 0; lane < lanes; ++lane) {
            if (const int from = shuffle->getMaskValue(lane); from >= 0) {
                map[from / width * 16 + from % width % 16] |=
                    static_cast<std::uint16_t>(1U << lane);
            }
        }
        return rearrange(map, first, of(instruction.getOperand(1)));
    }
    llvm::Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
    llvm::Value* bit = builder_.CreateShl(
        builder_.getInt32(1),
        builder_.CreateAnd(builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty()), 15));
    llvm::Value* result = nullptr;
    if (isa<llvm::ExtractElementInst>(instruction)) {
        result = spread(keep(first, bit), 1);
    } else {
        llvm::Value* added = keep(spread(of(instruction.getOperand(1)), lanes), bit);
        result = join(keep(first, builder_.CreateNot(bit)), added, lanes);
    }
    return join(result, spread(of(index), lanes), lanes);
}

llvm::Value* Shadows::compute(llvm::Instruction& instruction) {
    const unsigned lanes = lanesOf(instruction.getType());
    const std::string builtin = builtinCalledBy(instruction);
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    if (isa<llvm::SelectInst>(instruction)) {
        return choose(operand(0), of(operand(0)), operand(1), operand(2));
    }
    if (builtin == "select") { // For vectors, it goes by the top bit of each lane.
        llvm::Value* zero = llvm::Constant::getNullValue(operand(2)->getType());
        return choose(lanes > 1 ? builder_.CreateICmpSLT(operand(2), zero)
                                : builder_.CreateICmpNE(operand(2), zero),
                      of(operand(2)), operand(1), operand(0));
    }
    if (isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(
            instruction)) {
        return moveLanes(instruction);
    }
    if (instruction.getOpcode() == llvm::Instruction::And ||
        instruction.getOpcode() == llvm::Instruction::Mul) {
        return multiply(instruction);
    }
    llvm::Value* result = builder_.getInt32(0);
    for (llvm::Value* value : instruction.operand_values()) {
        result = join(result,
                      mixesLanes(builtin) ? spread(of(value), lanes)
                                          : reshape(of(value), lanesOf(value->getType()), lanes),
                      lanes);
    }
    return result;
}

} // namespace gpulab::engine
