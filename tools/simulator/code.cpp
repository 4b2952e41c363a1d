#include "simulator/code.h"

#include "simulator/classify.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

namespace gpulab::simulator {
namespace {

bool onlyComputes(const llvm::BasicBlock& block, Choice& choice) {
    for (const llvm::Instruction& instruction : block) {
        const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        if (store != nullptr && llvm::isa<llvm::AllocaInst>(store->getPointerOperand())) {
            choice.assigned.push_back(store->getPointerOperand());
        } else if (instruction.mayWriteToMemory()) {
            return false;
        }
    }
    return true;
}

std::optional<Choice> choiceAt(const llvm::BasicBlock& fork, const llvm::PostDominatorTree& tree) {
    const auto* node = tree.getNode(&fork);
    if (node == nullptr || node->getIDom() == nullptr || node->getIDom()->getBlock() == nullptr) {
        return std::nullopt;
    }
    Choice choice{node->getIDom()->getBlock(), {}};
    std::set<const llvm::BasicBlock*> seen{choice.join};
    std::vector<const llvm::BasicBlock*> open(llvm::succ_begin(&fork), llvm::succ_end(&fork));
    while (!open.empty()) {
        const llvm::BasicBlock* block = open.back();
        open.pop_back();
        if (seen.insert(block).second) {
            if (block == &fork || !onlyComputes(*block, choice)) {
                return std::nullopt;
            }
            open.insert(open.end(), llvm::succ_begin(block), llvm::succ_end(block));
        }
    }
    return choice;
}

unsigned lineOf(const llvm::Instruction& instruction, Lines& lines) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr || location->getLine() == 0) {
        return 0;
    }
    const llvm::StringRef file = location->getFilename();
    return lines.numberOf(file.substr(file.rfind('/') + 1).str(),
                          static_cast<int>(location->getLine()));
}

} // namespace

unsigned Lines::numberOf(const std::string& file, int line) {
    const auto [entry, added] = numbers_.try_emplace({file, line}, places_.size());
    if (added) {
        places_.push_back({file, line});
    }
    return entry->second;
}

SourceLocation Lines::place(unsigned number, std::string note) const {
    return {places_[number].file, places_[number].line, std::move(note)};
}

struct Code::Analyses {
    explicit Analyses(llvm::Function& function)
        : dominators(function), postDominators(function), loops(dominators) {}

    llvm::DominatorTree dominators;
    llvm::PostDominatorTree postDominators;
    llvm::LoopInfo loops;
};

Code::Code(const llvm::Function& kernel, Lines& lines) {
    addFunction(kernel, lines);
    for (std::size_t i = 0; i < sites_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows
        if (sites_[i].operation == Operation::Call) {
            addFunction(*calleeOf(*sites_[i].instruction), lines);
        }
    }
    for (const auto& [function, analyses] : analyses_) {
        for (const llvm::Argument& parameter : function->args()) {
            numbers_.try_emplace(&parameter, static_cast<int>(numbers_.size()));
        }
    }
    for (Site& site : sites_) {
        for (const llvm::Value* operand : site.instruction->operand_values()) {
            site.operands.push_back(numberOf(operand));
        }
    }
}

Code::~Code() = default;

int Code::numberOf(const llvm::Value* value) const {
    const auto found = numbers_.find(value);
    return found != numbers_.end() ? found->second : -1;
}

bool Code::precedes(const Site& earlier, const Site& later) const {
    const llvm::Function* function = earlier.instruction->getFunction();
    return function == later.instruction->getFunction() &&
           analyses_.at(function)->dominators.dominates(earlier.instruction, later.instruction);
}

void Code::addFunction(const llvm::Function& function, Lines& lines) {
    std::unique_ptr<Analyses>& analyses = analyses_[&function];
    if (analyses) {
        return;
    }
    analyses = std::make_unique<Analyses>(const_cast<llvm::Function&>(function));
    for (const llvm::BasicBlock& basicBlock : function) {
        Block& block = blocks_.emplace_back();
        block.block = &basicBlock;
        block.loop = analyses->loops.getLoopFor(&basicBlock);
        block.header = analyses->loops.isLoopHeader(&basicBlock);
        block.id = static_cast<unsigned>(blocks_.size() - 1);
        for (const llvm::Instruction& instruction : basicBlock) {
            Site& site = sites_.emplace_back(classify(instruction));
            site.block = &block;
            site.id = static_cast<unsigned>(sites_.size() - 1);
            site.line = lineOf(instruction, lines);
            site.startsBlock = block.lines.empty();
            if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) {
                site.choice = choiceAt(basicBlock, analyses->postDominators);
            }
            block.lines.push_back(site.line);
            sitesByInstruction_[&instruction] = &site;
            numbers_[&instruction] = static_cast<int>(site.id);
        }
    }
}

std::string nameOf(const llvm::Value* variable) {
    if (variable == nullptr || !variable->hasName()) {
        return "an array";
    }
    llvm::StringRef name = variable->getName();
    if (name == "retval") {
        return "the function's result";
    }
    // A kernel's local array is "kernel.array", and a parameter's copy is "parameter.addr".
    if (llvm::isa<llvm::GlobalVariable>(variable) && name.contains('.')) {
        name = name.split('.').second;
    }
    name = name.split('.').first;
    // The second variable of one name in a function gets a number after it.
    if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(variable)) {
        for (const llvm::Instruction& other : *slot->getParent()) {
            if (&other != slot && llvm::isa<llvm::AllocaInst>(other) &&
                other.getName() == name.rtrim("0123456789")) {
                name = other.getName();
            }
        }
    }
    return "`" + name.str() + "`";
}

} // namespace gpulab::simulator
