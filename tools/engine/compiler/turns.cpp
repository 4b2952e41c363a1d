#include "engine/compiler/turns.h"

#include "engine/compiler/abi.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace gpulab::engine {
namespace {

class TurnSplitter {
public:
    explicit TurnSplitter(Structure& structure)
        : structure_(structure), function_(structure.function()), builder_(function_.getContext()) {
    }

    void run() {
        // Splitting a block keeps the phis of its successors true, so they are all made first.
        std::vector<llvm::Value*> goesRound;
        for (llvm::BasicBlock* block : structure_.blocks()) {
            goesRound.push_back(askIfGoingRound(*block));
            if (auto* end = dyn_cast<llvm::ReturnInst>(block->getTerminator())) {
                builder_.SetInsertPoint(end);
                leave(structure_.blockOf(block).id, 0);
                end->eraseFromParent();
            }
        }
        for (const Block& block : structure_.kernel().blocks) {
            beginBlock(*structure_.blocks()[block.id], block, goesRound[block.id]);
        }
        for (const auto& [call, site] : structure_.waits) {
            builder_.SetInsertPoint(call->getNextNode());
            pause(site->block, nullptr);
        }
        demoteValues();
        moveVariablesToFrame();
        addDispatch();
    }

private:
    llvm::Value* at(EntryArgument base, std::size_t offset) {
        return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), function_.getArg(base), offset);
    }

    llvm::Value* loadWord(llvm::Value* pointer) {
        return builder_.CreateLoad(builder_.getInt64Ty(), pointer);
    }

    /// Returns the sum.
    llvm::Value* add(llvm::Value* pointer, std::uint64_t amount) {
        llvm::Value* sum = builder_.CreateAdd(loadWord(pointer), builder_.getInt64(amount));
        builder_.CreateStore(sum, pointer);
        return sum;
    }

    llvm::Value* inPass(std::size_t depth, std::size_t member) {
        return at(FrameArgument, offsetOfPass(depth) + member);
    }

    /// All ones if control has come back to `block`, and else 0. Null if it never does.
    llvm::Value* askIfGoingRound(llvm::BasicBlock& block) {
        const auto isLater = [&](const llvm::BasicBlock* from) {
            return structure_.blockOf(from).id >= structure_.blockOf(&block).id;
        };
        if (llvm::none_of(llvm::predecessors(&block), isLater)) {
            return nullptr;
        }
        builder_.SetInsertPoint(&block, block.begin());
        llvm::PHINode* answer = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        for (llvm::BasicBlock* from : llvm::predecessors(&block)) {
            answer->addIncoming(builder_.getInt32(isLater(from) ? ~0U : 0), from);
        }
        return answer;
    }

    void countPass(std::size_t depth, llvm::Value* goesRound) {
        llvm::Value* counter = inPass(depth, offsetof(LoopPass, iteration));
        llvm::Value* iteration = builder_.CreateAnd(
            builder_.CreateAdd(builder_.CreateLoad(builder_.getInt32Ty(), counter),
                               builder_.getInt32(1)),
            goesRound);
        builder_.CreateStore(iteration, counter);
        llvm::Value* own =
            builder_.CreateMul(builder_.CreateZExt(iteration, builder_.getInt64Ty()),
                               builder_.getInt64((mixHash(0, depth) | 1) << Leg::pathShift));
        llvm::Value* outer = loadWord(inPass(depth - 1, offsetof(LoopPass, path)));
        builder_.CreateStore(builder_.CreateAdd(outer, own),
                             inPass(depth, offsetof(LoopPass, path)));
    }

    void beginBlock(llvm::BasicBlock& code, const Block& block, llvm::Value* goesRound) {
        builder_.SetInsertPoint(&code, code.getFirstInsertionPt());
        if (block.isHeader) {
            countPass(block.depth, goesRound);
        }
        llvm::Value* steps = add(at(ExchangeArgument, offsetof(Exchange, steps)), block.steps);
        if (block.givesWay) {
            pause(block.id, nullptr);
        } else if (goesRound != nullptr) {
            llvm::Value* limit = loadWord(at(ExchangeArgument, offsetof(Exchange, endOfSlice)));
            pause(block.id, builder_.CreateICmpUGT(steps, limit));
        }
        add(at(RunsArgument, block.id * sizeof(std::uint64_t)), 1);
        llvm::Value* blocks = at(ExchangeArgument, offsetof(Exchange, blocksOfLeg));
        if (block.bit == 1) {
            beginLeg(block, loadWord(blocks));
            builder_.CreateStore(builder_.getInt64(1), blocks);
        } else {
            add(blocks, block.bit);
        }
    }

    void beginLeg(const Block& first, llvm::Value* blocksOfLast) {
        llvm::Value* cursor = at(ExchangeArgument, offsetof(Exchange, nextLeg));
        llvm::Value* next = builder_.CreateLoad(cursor->getType(), cursor);
        const auto fromNext = [&](std::size_t bytes) {
            return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), next, bytes);
        };
        llvm::Value* path = loadWord(inPass(first.depth, offsetof(LoopPass, path)));
        builder_.CreateStore(blocksOfLast, fromNext(offsetof(Leg, blocks) - sizeof(Leg)));
        builder_.CreateStore(builder_.CreateOr(path, Leg::keyOf(first)), next);
        builder_.CreateStore(fromNext(sizeof(Leg)), cursor);
    }

    void leave(std::uint32_t block, std::size_t resumeAt) {
        builder_.CreateStore(builder_.getInt64(resumeAt),
                             at(FrameArgument, offsetof(Frame, resumeAt)));
        builder_.CreateRet(builder_.getInt32(block));
    }

    /// Where the builder stands, and only if `condition` holds, unless that is null.
    void pause(std::uint32_t block, llvm::Value* condition) {
        llvm::BasicBlock* before = builder_.GetInsertBlock();
        llvm::BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint());
        resumes_.push_back(after);
        before->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(before);
        if (condition != nullptr) {
            auto* exit = llvm::BasicBlock::Create(function_.getContext(), "", &function_);
            builder_.CreateCondBr(condition, exit, after);
            builder_.SetInsertPoint(exit);
        }
        leave(block, resumes_.size());
        builder_.SetInsertPoint(after, after->begin());
    }

    /// Unoptimised machine code would keep such values in memory in any case.
    void demoteValues() {
        for (llvm::Instruction* instruction : instructionsOf(function_)) {
            if (!isa<llvm::AllocaInst>(instruction) &&
                instruction->isUsedOutsideOfBlock(instruction->getParent())) {
                llvm::DemoteRegToStack(*instruction);
            }
        }
    }

    void moveVariablesToFrame() {
        Kernel& kernel = structure_.kernel();
        std::size_t end =
            offsetOfPass(std::ranges::max(kernel.blocks, {}, &Block::depth).depth + 1);
        for (llvm::Instruction* instruction : instructionsOf(function_)) {
            auto* variable = dyn_cast<llvm::AllocaInst>(instruction);
            if (variable == nullptr) {
                continue;
            }
            const std::size_t bytes =
                allocatedBytes(variable->getAllocatedType(), *function_.getParent());
            const std::size_t offset = llvm::alignTo(end, std::clamp<std::size_t>(bytes, 1, 16));
            end = offset + bytes;
            for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
                builder_.SetInsertPoint(cast<llvm::Instruction>(use.getUser()));
                use.set(at(FrameArgument, offset));
                if (auto* load = dyn_cast<llvm::LoadInst>(use.getUser())) {
                    load->setAlignment(llvm::Align(1));
                } else if (auto* store = dyn_cast<llvm::StoreInst>(use.getUser())) {
                    store->setAlignment(llvm::Align(1));
                }
            }
            variable->eraseFromParent();
        }
        kernel.frameBytes = llvm::alignTo(end, 16);
    }

    void addDispatch() {
        llvm::BasicBlock* start = &function_.getEntryBlock();
        builder_.SetInsertPoint(
            llvm::BasicBlock::Create(function_.getContext(), "", &function_, start));
        llvm::SwitchInst* dispatch =
            builder_.CreateSwitch(loadWord(at(FrameArgument, offsetof(Frame, resumeAt))), start);
        for (std::size_t i = 0; i < resumes_.size(); ++i) {
            dispatch->addCase(builder_.getInt64(i + 1), resumes_[i]);
        }
    }

    Structure& structure_;
    llvm::Function& function_;
    llvm::IRBuilder<> builder_;
    std::vector<llvm::BasicBlock*> resumes_;
};

} // namespace

void splitIntoTurns(Structure& structure) {
    TurnSplitter(structure).run();
}

} // namespace gpulab::engine
