#include "engine/compiler/instrument.h"

#include "engine/compiler/data_flow.h"
#include "engine/compiler/primitives.h"
#include "engine/compiler/runtime_calls.h"
#include "engine/compiler/unset_analysis.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace gpulab::engine {
namespace {

class Instrumenter {
public:
    Instrumenter(Structure& structure, const Hooks& hooks, const Trips& trips)
        : structure_(structure), trips_(trips), builder_(structure.function().getContext()),
          shadows_(builder_, structure.kernel().laneMaps),
          calls_(structure, hooks, builder_, shadows_), guesses_(findGuesses(structure)) {}

    std::vector<llvm::AllocaInst*> run() {
        findWaits();
        splitAtomics();
        if (!structure_.kernel().isOptimized) {
            unset_ = analyzeUnset(structure_);
        }
        std::vector<std::vector<llvm::Instruction*>> original;
        for (llvm::BasicBlock* block : structure_.blocks()) {
            const auto range = llvm::make_pointer_range(*block);
            original.emplace_back(range.begin(), range.end());
        }
        findComponentStores();
        addShadowVariables();
        for (std::size_t i = 0; i < original.size(); ++i) {
            beginBlock(*structure_.blocks()[i], original[i]);
            for (llvm::Instruction* instruction : original[i]) {
                if (!isa<llvm::PHINode, llvm::AllocaInst>(instruction)) {
                    builder_.SetInsertPoint(instruction);
                    visit(*instruction);
                }
            }
        }
        for (const auto& [phi, shadow] : phis_) {
            for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i) {
                shadow->addIncoming(shadows_.of(phi->getIncomingValue(i)),
                                    phi->getIncomingBlock(i));
            }
        }
        for (llvm::Instruction* instruction : replaced_) {
            instruction->eraseFromParent();
        }
        return added_;
    }

private:
    /// See Site.
    struct AtomicFacts {
        bool checksGuess = false, isForGroup = false, isConsulted = false, polls = false;
        bool isUniform = false;
        std::uint32_t trip = 0;
    };

    void findWaits() {
        for (const llvm::Loop* loop : structure_.loops.getLoopsInPreorder()) {
            const LoopExit exit = analyzeExit(structure_, *loop);
            structure_.loopOf(*loop).retries = exit.retries;
            polls_.insert(exit.waitsOn.begin(), exit.waitsOn.end());
            if (exit.polls && !exit.retries && exit.state.size() <= slotCount) {
                waits_[loop->getHeader()].assign(exit.state.begin(), exit.state.end());
            }
        }
    }

    /// No other work-item runs inside a block, so a load and a store will do.
    void splitAtomics() {
        for (llvm::BasicBlock* block : structure_.blocks()) {
            if (!structure_.blockOf(block).beginsWithAtomic) {
                continue;
            }
            llvm::Instruction& atomic = block->front();
            const AtomicFacts facts{checksGuess(atomic),
                                    atomic.hasMetadata(groupMetadata),
                                    isConsulted(structure_, atomic),
                                    polls_.erase(&atomic),
                                    isUniform(structure_, atomic.getOperand(0)),
                                    trips_.lookup(&atomic)};
            llvm::MDNode* dry = atomic.getMetadata(dryMetadata);
            const std::string wraps = textOf(atomic.getMetadata(wrapsMetadata));
            if (auto* update = dyn_cast<llvm::AtomicRMWInst>(&atomic)) {
                llvm::lowerAtomicRMWInst(update);
            } else {
                llvm::lowerAtomicCmpXchgInst(cast<llvm::AtomicCmpXchgInst>(&atomic));
            }
            llvm::Instruction& store =
                *llvm::find_if(*block, [](auto& i) { return isa<llvm::StoreInst>(i); });
            if (!wraps.empty()) {
                storeWrappingCount(block->front(), store, wraps == "inc");
            }
            block->front().setMetadata(dryMetadata, dry);
            store.setMetadata(dryMetadata, dry);
            atomics_[&block->front()] = atomics_[&store] = facts;
        }
    }

    /// CUDA's atomicInc and atomicDec count between 0 and the value that they are given.
    static void storeWrappingCount(llvm::Value& old, llvm::Instruction& store, bool upward) {
        llvm::IRBuilder<> builder(&store);
        llvm::Value* limit = store.getOperand(0);
        llvm::Value* one = llvm::ConstantInt::get(old.getType(), 1);
        llvm::Value* next = upward ? builder.CreateAdd(&old, one) : builder.CreateSub(&old, one);
        llvm::Value* wraps = builder.CreateICmpUGE(upward ? &old : next, limit);
        llvm::Value* restart = upward ? llvm::Constant::getNullValue(old.getType()) : limit;
        store.setOperand(0, builder.CreateSelect(wraps, restart, next));
    }

    void findComponentStores() {
        for (llvm::Instruction* instruction : instructionsOf(structure_.function())) {
            auto* store = dyn_cast<llvm::StoreInst>(instruction);
            if (const auto part = store != nullptr ? asComponentStore(*store) : std::nullopt) {
                components_[store] = components_[part->load] = part->lanes;
            } else if (!structure_.kernel().isOptimized && isLoadForSwizzle(*instruction)) {
                components_[instruction] = 0;
            }
        }
    }

    llvm::AllocaInst* addShadowVariable(Shadow first) {
        llvm::BasicBlock& entry = structure_.function().getEntryBlock();
        llvm::IRBuilder<> builder(&entry, entry.begin());
        added_.push_back(builder.CreateAlloca(builder.getInt32Ty()));
        builder.CreateStore(builder.getInt32(first), added_.back());
        return added_.back();
    }

    static Shadow unassignedShadowOf(const llvm::AllocaInst& variable) {
        return unassigned | lowLanes(lanesOf(variable.getAllocatedType()));
    }

    void addShadowVariables() {
        for (llvm::AllocaInst* variable : structure_.plainVariables()) {
            if (unset_.mayBeUnset.contains(variable)) {
                shadowVariables_[variable] = addShadowVariable(unassignedShadowOf(*variable));
            }
            // Left undefined, it would take on whatever value suits the compiler.
            llvm::IRBuilder<>(variable->getNextNode())
                .CreateStore(llvm::Constant::getNullValue(variable->getAllocatedType()), variable);
        }
        for (const auto& [branch, choice] : unset_.choices) {
            shadowVariables_[branch] = addShadowVariable(0);
            choicesEndingAt_[choice.join].push_back(branch);
        }
    }

    llvm::Value* loadShadow(const llvm::Value* owner) {
        llvm::AllocaInst* shadow = shadowVariables_.lookup(owner);
        return shadow != nullptr
                   ? static_cast<llvm::Value*>(builder_.CreateLoad(builder_.getInt32Ty(), shadow))
                   : builder_.getInt32(0);
    }

    void storeShadow(const llvm::Value* owner, llvm::Value* value) {
        if (llvm::AllocaInst* shadow = shadowVariables_.lookup(owner)) {
            builder_.CreateStore(value, shadow);
        }
    }

    void beginBlock(llvm::BasicBlock& block, const std::vector<llvm::Instruction*>& original) {
        const std::size_t firstPhi = phis_.size();
        for (llvm::Instruction* instruction : original) {
            if (isa<llvm::PHINode>(instruction) && unset_.mayBeUnset.contains(instruction)) {
                builder_.SetInsertPoint(instruction);
                phis_.emplace_back(cast<llvm::PHINode>(instruction),
                                   builder_.CreatePHI(builder_.getInt32Ty(), 2));
            }
        }
        builder_.SetInsertPoint(&block, block.getFirstInsertionPt());
        llvm::Value* decided = joinChoices(block);
        for (std::size_t i = firstPhi; i < phis_.size(); ++i) {
            const unsigned lanes = lanesOf(phis_[i].first->getType());
            shadows_.set(phis_[i].first,
                         shadows_.join(phis_[i].second, shadows_.spread(decided, lanes), lanes));
        }
        if (const auto wait = waits_.find(&block); wait != waits_.end()) {
            std::vector<llvm::Value*> state;
            for (llvm::Instruction* part : wait->second) {
                auto* variable = dyn_cast<llvm::AllocaInst>(part);
                state.push_back(variable != nullptr
                                    ? builder_.CreateLoad(variable->getAllocatedType(), variable)
                                    : part);
            }
            calls_.call(structure_.addSite(Operation::Poll, *block.getTerminator()), state,
                        builder_.getInt32(0), builder_.getInt32(0));
        }
    }

    /// Returns the shadow of what decided the way into `block`.
    llvm::Value* joinChoices(llvm::BasicBlock& block) {
        llvm::Value* decided = builder_.getInt32(0);
        for (llvm::Instruction* branch : choicesEndingAt_.lookup(&block)) {
            llvm::Value* condition = loadShadow(branch);
            storeShadow(branch, builder_.getInt32(0));
            decided = shadows_.join(decided, condition, 1);
            for (llvm::AllocaInst* variable : unset_.choices[branch].assigned) {
                const unsigned lanes = lanesOf(variable->getAllocatedType());
                llvm::Value* before = loadShadow(variable);
                storeShadow(variable,
                            shadows_.join(before, shadows_.spread(condition, lanes), lanes));
            }
        }
        return decided;
    }

    void visit(llvm::Instruction& instruction) {
        if (auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
            visitLoad(*load);
        } else if (auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
            visitStore(*store);
        } else if (instruction.isTerminator()) {
            visitTerminator(instruction);
        } else if (!visitPrimitive(instruction)) {
            if (unset_.mayBeUnset.contains(&instruction)) {
                shadows_.set(&instruction, shadows_.compute(instruction));
            }
            checkDivision(instruction);
            checkRange(instruction);
        }
    }

    void visitLoad(llvm::LoadInst& load) {
        if (structure_.parameterOf(&load) != none) {
            return;
        }
        if (const llvm::AllocaInst* variable = structure_.plainVariable(load.getPointerOperand())) {
            llvm::Value* shadow = loadShadow(variable);
            if (unset_.earlyReads.contains(&load) && !components_.count(&load)) {
                Site& site = structure_.addSite(Operation::Variable, load);
                site.name = sourceNameOf(*variable);
                shadow = calls_.inspect(site, shadow);
            }
            shadows_.set(&load, shadow);
        } else if (components_.count(&load)) { // The store leaves the other lanes alone.
            load.replaceAllUsesWith(llvm::Constant::getNullValue(load.getType()));
            replaced_.push_back(&load);
        } else {
            const bool isGuess = guesses_.contains(&load) && !atomics_.count(&load);
            Site& site =
                calls_.load(load, atomics_.count(&load) ? Operation::Atomic : Operation::Load);
            site.isGuess = isGuess;
            const AtomicFacts facts = atomics_.lookup(&load);
            site.checksGuess = facts.checksGuess;
            site.isForGroup = facts.isForGroup;
            site.isConsulted = facts.isConsulted;
            site.polls = facts.polls || polls_.contains(&load);
            site.isUniform = facts.isUniform;
            site.trip = atomics_.count(&load) ? facts.trip : trips_.lookup(&load);
        }
    }

    void visitStore(llvm::StoreInst& store) {
        if (const llvm::AllocaInst* variable = structure_.plainVariable(store.getOperand(1))) {
            storeShadow(variable, shadows_.of(store.getValueOperand()));
        } else {
            calls_.store(store, atomics_.count(&store) ? Operation::AtomicStore : Operation::Store,
                         components_.count(&store) ? components_[&store] : laneBits);
        }
    }

    void visitTerminator(llvm::Instruction& end) {
        if (isa<llvm::UnreachableInst>(end)) {
            calls_.call(structure_.addSite(Operation::Trap, end), {}, builder_.getInt32(0),
                        builder_.getInt32(0));
        } else if (end.getNumSuccessors() > 1 &&
                   !Shadows::isClean(shadows_.of(end.getOperand(0)))) {
            llvm::Value* condition = shadows_.of(end.getOperand(0));
            if (unset_.choices.count(&end) != 0) {
                storeShadow(&end, condition);
            } else {
                calls_.inspect(structure_.addSite(Operation::Branch, end), condition);
            }
        }
    }

    bool visitPrimitive(llvm::Instruction& instruction) {
        const std::string name = builtinCalledBy(instruction);
        const auto query = queryNamed(name);
        const auto operation = operationNamed(name);
        if (!query && !operation) {
            return false;
        }
        auto& call = cast<llvm::CallInst>(instruction);
        const llvm::AllocaInst* variable =
            operation == Operation::Forget
                ? structure_.plainVariable(call.getArgOperand(call.arg_size() - 1))
                : nullptr;
        if (query) {
            calls_.query(call, *query);
        } else if (variable != nullptr) {
            storeShadow(variable, builder_.getInt32(unassignedShadowOf(*variable)));
        } else {
            calls_.primitive(call, *operation);
        }
        replaced_.push_back(&call);
        return true;
    }

    /// The quotient is some value, so it is followed like an unset one.
    void checkDivision(llvm::Instruction& instruction) {
        if (!mayDivideByZero(instruction)) {
            return;
        }
        llvm::Value* divisor = instruction.getOperand(1);
        llvm::Value* zeros = builder_.CreateAnd(shadows_.bitsOf(builder_.CreateIsNull(divisor)),
                                                builder_.CreateNot(shadows_.of(divisor)));
        llvm::Value* shadow =
            calls_.inspect(structure_.addSite(Operation::Division, instruction), zeros);
        shadows_.set(&instruction, shadows_.join(shadows_.of(&instruction), shadow,
                                                 lanesOf(instruction.getType())));
    }

    void checkRange(llvm::Instruction& instruction) {
        const std::string name = builtinCalledBy(instruction);
        if (name != "mul24" && name != "mad24") {
            return;
        }
        const bool isUnsigned = cast<llvm::CallInst>(instruction)
                                    .getCalledFunction()
                                    ->getName()
                                    .contains('j'); // As in "_Z5mul24jj".
        llvm::Value* outside = builder_.getInt32(0);
        for (llvm::Value* factor : {instruction.getOperand(0), instruction.getOperand(1)}) {
            const auto constant = [&](unsigned value) {
                return llvm::ConstantInt::get(factor->getType(), value);
            };
            llvm::Value* large = builder_.CreateICmpUGE(
                builder_.CreateAdd(factor, constant(isUnsigned ? 0 : 1U << 23)),
                constant(1U << 24));
            outside = builder_.CreateOr(
                outside, builder_.CreateAnd(shadows_.bitsOf(large),
                                            builder_.CreateNot(shadows_.of(factor))));
        }
        Site& site = structure_.addSite(Operation::Range, instruction);
        site.name = name;
        calls_.inspect(site, outside);

        // libclc drops the top bits. The whole product is as valid, and draws no further findings.
        llvm::Value* whole =
            builder_.CreateMul(instruction.getOperand(0), instruction.getOperand(1));
        if (name == "mad24") {
            whole = builder_.CreateAdd(whole, instruction.getOperand(2));
        }
        shadows_.set(whole, shadows_.of(&instruction));
        instruction.replaceAllUsesWith(whole);
        replaced_.push_back(&instruction);
    }

    Structure& structure_;
    const Trips& trips_;
    llvm::IRBuilder<> builder_;
    Shadows shadows_;
    RuntimeCalls calls_;
    llvm::DenseSet<const llvm::Instruction*> guesses_;
    UnsetAnalysis unset_;
    llvm::DenseMap<const llvm::BasicBlock*, std::vector<llvm::Instruction*>> waits_;
    llvm::DenseSet<const llvm::Instruction*> polls_;
    llvm::DenseMap<const llvm::Instruction*, AtomicFacts> atomics_;
    llvm::DenseMap<const llvm::Instruction*, std::uint32_t> components_;
    /// For a variable, and for the condition of a choice by its branch.
    llvm::DenseMap<const llvm::Value*, llvm::AllocaInst*> shadowVariables_;
    llvm::DenseMap<const llvm::BasicBlock*, std::vector<llvm::Instruction*>> choicesEndingAt_;
    std::vector<std::pair<llvm::PHINode*, llvm::PHINode*>> phis_; ///< Each with its shadow.
    std::vector<llvm::AllocaInst*> added_;
    std::vector<llvm::Instruction*> replaced_;
};

} // namespace

std::vector<llvm::AllocaInst*> instrument(Structure& structure, const Hooks& hooks,
                                          const Trips& trips) {
    return Instrumenter(structure, hooks, trips).run();
}

} // namespace gpulab::engine
