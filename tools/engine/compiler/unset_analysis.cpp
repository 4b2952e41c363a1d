#include "engine/compiler/unset_analysis.h"

#include "engine/compiler/data_flow.h"
#include "engine/compiler/primitives.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace gpulab::engine {
namespace {

bool onlyComputes(const Structure& structure, llvm::BasicBlock& block, Choice& choice) {
    for (llvm::Instruction& instruction : block) {
        const auto operation = operationNamed(builtinCalledBy(instruction));
        if (isa<llvm::StoreInst>(instruction)) {
            llvm::AllocaInst* variable = structure.plainVariable(instruction.getOperand(1));
            if (variable == nullptr) {
                return false;
            }
            choice.assigned.insert(variable);
        } else if (operation && operation != Operation::Forget &&
                   operation != Operation::ReadImage && operation != Operation::QueryImage) {
            return false;
        }
    }
    return true;
}

std::optional<Choice> choiceAt(const Structure& structure, llvm::BasicBlock& fork) {
    const auto* node = structure.postDominators.getNode(&fork);
    if (node == nullptr || node->getIDom() == nullptr || node->getIDom()->getBlock() == nullptr) {
        return std::nullopt;
    }
    Choice choice{node->getIDom()->getBlock(), {}};
    llvm::DenseSet<llvm::BasicBlock*> seen{choice.join};
    std::vector<llvm::BasicBlock*> open(llvm::succ_begin(&fork), llvm::succ_end(&fork));
    while (!open.empty()) {
        llvm::BasicBlock* block = open.back();
        open.pop_back();
        if (seen.insert(block).second) {
            if (block == &fork || !onlyComputes(structure, *block, choice)) {
                return std::nullopt;
            }
            open.insert(open.end(), llvm::succ_begin(block), llvm::succ_end(block));
        }
    }
    return choice;
}

void findEarlyReads(const Structure& structure, llvm::AllocaInst& variable,
                    std::vector<llvm::Value*>& sources, UnsetAnalysis& analysis) {
    std::vector<llvm::Instruction*> assignments;
    for (llvm::User* user : variable.users()) {
        auto* store = dyn_cast<llvm::StoreInst>(user);
        if (store != nullptr && !asComponentStore(*store)) {
            assignments.push_back(store);
        }
    }
    for (llvm::User* user : variable.users()) {
        auto* load = dyn_cast<llvm::LoadInst>(user);
        if (load != nullptr && llvm::none_of(assignments, [&](const llvm::Instruction* store) {
                return structure.dominators.dominates(store, load);
            })) {
            analysis.earlyReads.insert(load);
            sources.push_back(&variable);
        }
    }
}

bool bringsValueIn(const Structure& structure, llvm::Instruction& instruction) {
    if (isa<llvm::LoadInst>(instruction)) {
        return structure.plainVariable(instruction.getOperand(0)) == nullptr &&
               structure.parameterOf(&instruction) == none;
    }
    const auto operation = operationNamed(builtinCalledBy(instruction));
    return operation == Operation::Shuffle || operation == Operation::Ballot ||
           operation == Operation::Match || operation == Operation::ReadImage ||
           mayDivideByZero(instruction);
}

} // namespace

bool mayDivideByZero(const llvm::Instruction& instruction) {
    if (!instruction.isIntDivRem()) {
        return false;
    }
    const auto* divisor = dyn_cast<llvm::ConstantInt>(instruction.getOperand(1));
    return divisor == nullptr || divisor->isZero();
}

UnsetAnalysis analyzeUnset(const Structure& structure) {
    UnsetAnalysis analysis;
    std::vector<llvm::Value*> open;
    for (llvm::AllocaInst* variable : structure.plainVariables()) {
        findEarlyReads(structure, *variable, open, analysis);
    }
    for (llvm::Instruction& instruction : llvm::instructions(structure.function())) {
        if (bringsValueIn(structure, instruction)) {
            open.push_back(&instruction);
        }
    }
    while (!open.empty()) {
        auto* value = cast<llvm::Instruction>(open.back());
        open.pop_back();
        if (!analysis.mayBeUnset.insert(value).second) {
            continue;
        }
        for (llvm::User* user : value->users()) {
            if (!isa<llvm::StoreInst>(user)) {
                open.push_back(user);
            } else if (llvm::AllocaInst* variable = structure.plainVariable(user->getOperand(1))) {
                open.push_back(variable);
            }
        }
        if (const auto choice = isa<llvm::BranchInst, llvm::SwitchInst>(value)
                                    ? choiceAt(structure, *value->getParent())
                                    : std::nullopt) {
            open.insert(open.end(), choice->assigned.begin(), choice->assigned.end());
            for (llvm::PHINode& phi : choice->join->phis()) {
                open.push_back(&phi);
            }
            analysis.choices[value] = *choice;
        }
    }
    return analysis;
}

} // namespace gpulab::engine
