// The lengths of the sequences for divisions and maths functions are round figures for the fast
// paths of NVIDIA's compiler.
#include "engine/compiler/instruction_costs.h"

#include "engine/compiler/addresses.h"
#include "engine/compiler/primitives.h"

#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace gpulab::engine {
namespace {

using Code = llvm::Instruction;

struct MathsCost {
    float plain, special;
};

constexpr MathsCost fastMaths{1, 1}, otherMaths{24, 1}, exactDivision{8, 1};

const std::map<std::string_view, MathsCost>& mathsCosts() {
    static const std::map<std::string_view, MathsCost> costs{
        {"fabs", {0, 0}},   {"fmin", {1, 0}},  {"fmax", {1, 0}},    {"minnum", {1, 0}},
        {"maxnum", {1, 0}}, {"fma", {1, 0}},   {"fmuladd", {1, 0}}, {"copysign", {1, 0}},
        {"floor", {0, 1}},  {"ceil", {0, 1}},  {"trunc", {0, 1}},   {"rint", {0, 1}},
        {"round", {2, 1}},  {"sqrt", {6, 1}},  {"rsqrt", {3, 1}},   {"exp", {7, 1}},
        {"exp2", {3, 1}},   {"exp10", {8, 1}}, {"log", {20, 0}},    {"log2", {20, 0}},
        {"log10", {21, 0}}, {"sin", {18, 2}},  {"cos", {18, 2}},    {"tan", {22, 3}},
        {"tanh", {12, 2}},  {"pow", {60, 2}},  {"powr", {50, 2}}};
    return costs;
}

bool isFastBuiltin(std::string_view name) {
    return name.starts_with("native_") || name.starts_with("half_");
}

Issued integerOperations(float count, float special = 0) {
    return {.all = count + special, .integer = count, .special = special};
}

/// For each lane of `type`. A function of doubles has a polynomial twice as long.
Issued floatOperations(const llvm::Type* type, MathsCost cost) {
    const auto lanes = static_cast<float>(lanesOf(type));
    const bool isDouble = type->getScalarType()->isDoubleTy();
    const float plain = lanes * cost.plain * (isDouble && cost.plain > 1 ? 2.0F : 1.0F);
    return {.all = plain + lanes * cost.special,
            .fp32 = isDouble ? 0 : plain,
            .fp64 = isDouble ? plain : 0,
            .special = lanes * cost.special};
}

/// The 32-bit words of a value.
float wordsOf(const llvm::Type* type) {
    return static_cast<float>(lanesOf(type) * (type->getScalarSizeInBits() > 32 ? 2 : 1));
}

Issued ofIntegerDivision(const llvm::Instruction& division) {
    const float words = wordsOf(division.getType());
    const float isRemainder =
        division.getOpcode() == Code::URem || division.getOpcode() == Code::SRem;
    if (isa<llvm::Constant>(division.getOperand(1))) {
        return integerOperations(words * (3 + isRemainder));
    }
    return integerOperations(words * 16, 3 * static_cast<float>(lanesOf(division.getType())));
}

bool isCall(const llvm::User* user, Operation first, Operation last) {
    const auto operation = operationNamed(builtinCalledBy(*cast<llvm::Instruction>(user)));
    return operation >= first && operation <= last;
}

} // namespace

bool hasOwnCost(std::string_view builtin) {
    return isFastBuiltin(builtin) || mathsCosts().contains(builtin);
}

InstructionCosts::InstructionCosts(const Structure& structure) : structure_(structure) {
    std::vector<const llvm::Instruction*> all;
    for (const llvm::BasicBlock* block : structure.blocks()) {
        llvm::append_range(all, llvm::make_pointer_range(*block));
    }
    for (const llvm::Instruction* instruction : all) {
        const auto* copy = dyn_cast<llvm::MemCpyInst>(instruction);
        const auto query = queryNamed(builtinCalledBy(*instruction));
        const bool isSize = query >= Query::GlobalSize && query <= Query::Dimensions;
        if (copy != nullptr && structure.parameterOf(copy->getRawSource()) != none) {
            given_.insert(copy); // Of a struct that is passed by value.
            given_.insert(copy->getRawDest());
        } else if (structure.parameterOf(instruction) != none || isSize ||
                   ((isa<llvm::LoadInst, llvm::GetElementPtrInst>(instruction) ||
                     instruction->isCast()) &&
                    llvm::all_of(instruction->operand_values(),
                                 [&](auto* v) { return isGiven(*v); }) &&
                    (!isa<llvm::LoadInst>(instruction) ||
                     spaceOf(pointerOf(*instruction)) == Space::Private ||
                     spaceOf(pointerOf(*instruction)) == Space::Constant))) {
            given_.insert(instruction);
        }
    }
    for (const llvm::Instruction* instruction : llvm::reverse(all)) {
        const auto isForLane = [&](const llvm::Use& use) {
            return choosesLane_.contains(use.getUser()) ||
                   (use.getOperandNo() > 0 &&
                    isCall(use.getUser(), Operation::Shuffle, Operation::Shuffle));
        };
        if (!instruction->use_empty() && !instruction->mayReadOrWriteMemory() &&
            !isa<llvm::PHINode>(instruction) && llvm::all_of(instruction->uses(), isForLane)) {
            choosesLane_.insert(instruction);
        } else if (foldsIntoUsers(*instruction)) {
            folded_.insert(instruction);
        }
    }
}

bool InstructionCosts::isGiven(const llvm::Value& value) const {
    return isa<llvm::Constant, llvm::Argument>(value) || given_.contains(&value) ||
           choosesLane_.contains(&value);
}

bool InstructionCosts::isFolded(const llvm::Instruction& instruction) const {
    return folded_.contains(&instruction);
}

bool InstructionCosts::foldsIntoUsers(const llvm::Instruction& instruction) const {
    const auto* user =
        instruction.hasOneUse() ? cast<llvm::Instruction>(instruction.user_back()) : nullptr;
    // An instruction has room for one more operation: a multiply-add, or a sum of three.
    const auto goesInto = [&](std::initializer_list<unsigned> codes) {
        return user != nullptr && user->getParent() == instruction.getParent() &&
               !isFolded(*user) && llvm::is_contained(codes, user->getOpcode()) &&
               llvm::none_of(user->operand_values(), [&](const llvm::Value* other) {
                   return folded_.contains(other) && isa<llvm::BinaryOperator>(other);
               });
    };
    const auto isAddress = [](const llvm::User* each) {
        return isa<llvm::GetElementPtrInst>(each);
    };
    switch (instruction.getOpcode()) {
    case Code::GetElementPtr:
        return cast<llvm::GetElementPtrInst>(instruction).hasAllConstantIndices();
    case Code::Mul:
    case Code::Shl:
        return llvm::all_of(instruction.users(), isAddress) || goesInto({Code::Add});
    case Code::Add:
        return goesInto({Code::Add, Code::Sub});
    case Code::FMul:
        return goesInto({Code::FAdd, Code::FSub});
    case Code::ExtractElement:
    case Code::InsertElement:
        return isa<llvm::Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
    case Code::ShuffleVector:
    case Code::ExtractValue:
    case Code::InsertValue:
    case Code::FNeg:
    case Code::Freeze:
        return true;
    default:
        return instruction.isCast() &&
               (instruction.getOpcode() == Code::BitCast ||
                (!instruction.getType()->isFPOrFPVectorTy() &&
                 !instruction.getOperand(0)->getType()->isFPOrFPVectorTy()));
    }
}

Issued InstructionCosts::ofAccess(const llvm::Instruction& access) const {
    const Space space = spaceOf(pointerOf(access));
    if (space == Space::Private) { // An array that is indexed at run time lies in memory.
        const float words = wordsOf(isa<llvm::StoreInst>(access) ? access.getOperand(0)->getType()
                                                                 : access.getType());
        return {.all = 1, .privateWords = words};
    }
    return {.all = space == Space::Constant ? 1.0F : 0.0F};
}

Issued InstructionCosts::ofCall(const llvm::CallInst& call) const {
    std::string name = builtinCalledBy(call);
    if (const auto query = queryNamed(name)) {
        return integerOperations(query == Query::GlobalId ? 3 : 1);
    }
    if (const auto operation = operationNamed(name)) {
        const bool exchanges = operation >= Operation::Shuffle && operation <= Operation::Match;
        const bool usesImage =
            operation == Operation::ReadImage || operation == Operation::WriteImage;
        const float words = exchanges ? wordsOf(call.getArgOperand(0)->getType()) : 0;
        return {.all = std::max(words, 1.0F),
                .exchanges = words,
                .privateWords = usesImage ? 4.0F : 0.0F};
    }
    if (name.starts_with("llvm.")) {
        name = name.substr(5, name.find('.', 5) - 5);
    }
    if (!call.getType()->isFPOrFPVectorTy()) {
        return integerOperations(wordsOf(call.getType()));
    }
    if (name.ends_with("length") || name.ends_with("distance") || name.ends_with("normalize")) {
        const auto lanes = static_cast<float>(lanesOf(call.getArgOperand(0)->getType()));
        const float root = name.starts_with("fast_") ? 0 : mathsCosts().at("sqrt").plain;
        return floatOperations(call.getType()->getScalarType(),
                               {(name.ends_with("length") ? lanes : 2 * lanes) + root, 1});
    }
    const auto known = mathsCosts().find(name);
    const MathsCost cost = known != mathsCosts().end() ? known->second : otherMaths;
    const bool isFast = isFastBuiltin(name) || (call.hasApproxFunc() && cost.plain > 2);
    return floatOperations(call.getType(), isFast ? fastMaths : cost);
}

Issued InstructionCosts::of(const llvm::Instruction& instruction) const {
    if (isFolded(instruction) || isGiven(instruction) ||
        isa<llvm::PHINode, llvm::AllocaInst>(instruction)) {
        return {};
    }
    if (pointerOf(instruction) != nullptr) {
        return ofAccess(instruction);
    }
    if (const auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
        return ofCall(*call);
    }
    if (instruction.isTerminator()) { // Control falls through to one successor.
        return {.all = instruction.getNumSuccessors() == 1 ? 0.0F : 1.0F};
    }
    const llvm::Type* type = instruction.getOperand(0)->getType();
    if (instruction.isIntDivRem()) {
        return ofIntegerDivision(instruction);
    }
    if (instruction.isCast()) { // To or from floating point.
        return floatOperations(type, {0, 1});
    }
    if (instruction.getOpcode() == Code::FDiv || instruction.getOpcode() == Code::FRem) {
        // OpenCL's division need not be exact, and says so.
        const bool isExact = !instruction.hasApproxFunc() && !instruction.hasAllowReciprocal() &&
                             !instruction.hasMetadata(llvm::LLVMContext::MD_fpmath);
        return floatOperations(type, isExact ? exactDivision : MathsCost{2, 1});
    }
    if (type->isFPOrFPVectorTy()) {
        return floatOperations(type, {1, 0});
    }
    if (isa<llvm::SelectInst>(instruction)) {
        type = instruction.getType();
    }
    // A comparison can take in the result of another.
    return type->isIntOrIntVectorTy(1) ? Issued() : integerOperations(wordsOf(type));
}

} // namespace gpulab::engine
