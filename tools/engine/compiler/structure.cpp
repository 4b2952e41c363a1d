#include "engine/compiler/structure.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/data_flow.h"
#include "engine/compiler/primitives.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

namespace gpulab::engine {
namespace {

/// The race check keeps a site's id in 16 bits.
constexpr std::size_t mostSites = 0xFFFF;

void addCost(const llvm::Instruction& instruction, LineCost& cost) {
    ++cost.instructions;
    unsigned operations = 0;
    const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
    if (instruction.isBinaryOp() || (update != nullptr && update->isFloatingPointOperation())) {
        operations = lanesOf(instruction.getType());
    } else if (isa<llvm::CallInst>(instruction) && !instruction.getType()->isVoidTy()) {
        operations =
            operationsOfBuiltin(builtinCalledBy(instruction), cast<llvm::CallInst>(instruction));
    }
    if (instruction.getType()->isFPOrFPVectorTy()) {
        cost.floatOperations += operations;
    } else if (!instruction.hasMetadata(builtinMetadata)) { // Such as vload's own arithmetic.
        cost.integerOperations += operations;
    }
}

/// Whether no order of the atomics can be told from another: they all do one thing, such as adding,
/// and nobody looks at what they return.
bool atomicsCommute(const std::vector<llvm::BasicBlock*>& blocks) {
    std::set<llvm::AtomicRMWInst::BinOp> operations;
    for (const llvm::BasicBlock* block : blocks) {
        const auto* update = dyn_cast<llvm::AtomicRMWInst>(&block->front());
        if (isa<llvm::AtomicCmpXchgInst>(block->front()) ||
            (update != nullptr && !update->use_empty())) {
            return false;
        }
        if (update != nullptr) {
            operations.insert(update->getOperation());
        }
    }
    return operations.size() <= 1 && llvm::none_of(operations, [](auto operation) {
               return operation == llvm::AtomicRMWInst::Xchg ||
                      llvm::AtomicRMWInst::isFPOperation(operation);
           });
}

} // namespace

Structure::Structure(const FlatKernel& flat, Kernel& kernel)
    : dominators(*flat.function), postDominators(*flat.function), loops(dominators), flat_(flat),
      kernel_(kernel) {
    llvm::append_range(blocks_, llvm::ReversePostOrderTraversal(flat.function));
    kernel.blocks.resize(blocks_.size());
    for (std::uint32_t id = 0; id < blocks_.size(); ++id) {
        kernel.blocks[id].id = id;
        described_[blocks_[id]] = &kernel.blocks[id];
    }
    for (const llvm::Loop* loop : loops) {
        describeLoop(*loop, none);
    }
    for (llvm::BasicBlock* block : blocks_) {
        describeBlock(*block);
    }
    if (!atomicsCommute(blocks_)) {
        for (Block& block : kernel.blocks) {
            block.givesWay = block.beginsWithAtomic;
        }
    }
}

void Structure::describeLoop(const llvm::Loop& loop, std::uint32_t parent) {
    const auto number = static_cast<std::uint32_t>(kernel_.loops.size());
    kernel_.loops.push_back(
        {blockOf(loop.getHeader()).id, parent, lineOf(loop.getStartLoc().get())});
    blockOf(loop.getHeader()).isHeader = true;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        blockOf(block).loop = number;
        ++blockOf(block).depth;
    }
    for (const llvm::Loop* inner : loop) {
        describeLoop(*inner, number);
    }
    kernel_.loops[number].end = static_cast<std::uint32_t>(kernel_.loops.size());
}

void Structure::describeBlock(llvm::BasicBlock& basicBlock) {
    Block& block = blockOf(&basicBlock);
    std::map<std::uint32_t, LineCost> costs;
    for (llvm::Instruction& instruction : basicBlock) {
        if (auto* slot = dyn_cast<llvm::AllocaInst>(&instruction)) {
            if (!slot->getAllocatedType()->isAggregateType() && llvm::isAllocaPromotable(slot)) {
                plainVariables_.push_back(slot);
                isPlain_.insert(slot);
            }
            continue;
        }
        ++block.steps;
        const std::uint32_t line = lineOf(instruction);
        const bool onlyJumps = instruction.isTerminator() && instruction.getNumSuccessors() == 1;
        if (line != 0 && !onlyJumps && (block.lines.empty() || block.lines.back() != line)) {
            block.lines.push_back(line);
        }
        LineCost& cost = costs[line];
        addCost(instruction, cost);
        cost.comparisons +=
            ordersLoadedValues(*this, instruction) ? lanesOf(instruction.getType()) : 0;
        const auto operation = operationNamed(builtinCalledBy(instruction));
        block.endsWithMeeting |= operation && isMeeting(*operation);
        const bool isBarrier =
            operation == Operation::Barrier || operation == Operation::GridBarrier;
        block.endsWithBarrier |= isBarrier || operation == Operation::WaitForCopies;
        if (isBarrier) {
            const auto* flags = dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
            block.ordersLocalMemory =
                flags != nullptr && Fences::of(flags->getLimitedValue()).local;
        }
    }
    for (auto& [line, cost] : costs) {
        cost.line = line;
        block.floatOperations += cost.floatOperations;
        block.costs.push_back(cost);
    }
    block.beginsWithAtomic = isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(basicBlock.front());
    for (const llvm::BasicBlock* next : llvm::successors(&basicBlock)) {
        block.successors.push_back(blockOf(next).id);
        blockOf(next).predecessors.push_back(block.id);
    }
    if (block.successors.size() > 1) {
        block.branchLine = lineOf(basicBlock.getTerminator()->getDebugLoc().get());
    }
}

std::uint32_t Structure::parameterOf(const llvm::Value* value) const {
    const auto found = llvm::find(flat_.arguments, value);
    return found != flat_.arguments.end()
               ? static_cast<std::uint32_t>(found - flat_.arguments.begin())
               : none;
}

llvm::AllocaInst* Structure::plainVariable(llvm::Value* pointer) const {
    return isPlain_.contains(pointer) ? cast<llvm::AllocaInst>(pointer) : nullptr;
}

std::uint32_t Structure::lineOf(const llvm::DILocation* location) {
    if (location == nullptr || location->getLine() == 0) {
        return 0;
    }
    const auto [entry, added] =
        lines_.try_emplace({location->getFile(), location->getLine()}, kernel_.lines.size());
    if (added) {
        kernel_.lines.push_back({fileOf(*location), static_cast<int>(location->getLine())});
        const auto loop = flat_.loopsOfLines.find(entry->first);
        kernel_.loopsOfLines.push_back(loop != flat_.loopsOfLines.end() ? loop->second
                                                                        : LoopsOfLine());
    }
    return entry->second;
}

std::uint32_t Structure::lineOf(const llvm::Instruction& instruction) {
    return lineOf(instruction.getDebugLoc().get());
}

SourceLocation Structure::placeOf(const llvm::Instruction& instruction) {
    return kernel_.place(lineOf(instruction));
}

Site& Structure::addSite(Operation operation, const llvm::Instruction& instruction) {
    if (kernel_.sites.size() >= mostSites) {
        throw Unsupported("with its calls inlined, it has more than 65,535 accesses and checks");
    }
    Site& site = kernel_.sites.emplace_back();
    site.operation = operation;
    site.id = static_cast<std::uint32_t>(kernel_.sites.size() - 1);
    site.block = blockOf(instruction.getParent()).id;
    site.isDry = instruction.hasMetadata(dryMetadata);
    site.isCopy = instruction.hasMetadata(copyMetadata);
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    site.line = lineOf(location);
    while (location != nullptr && location->getInlinedAt() != nullptr) {
        location = location->getInlinedAt();
        site.callLine = lineOf(location);
    }
    return site;
}

} // namespace gpulab::engine
