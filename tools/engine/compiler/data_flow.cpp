#include "engine/compiler/data_flow.h"

#include "engine/compiler/abi.h"
#include "engine/compiler/primitives.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace gpulab::engine {
namespace {

using Values = llvm::SetVector<llvm::Value*>;

bool isAtomic(const llvm::Value* value) {
    return isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(value);
}

bool isSharedLoad(const Structure& structure, llvm::Value* value) {
    auto* load = dyn_cast<llvm::LoadInst>(value);
    if (load == nullptr || structure.kernel().language == Language::OpenCl) {
        return load != nullptr && load->getPointerAddressSpace() != privateSpace;
    }
    // A pointer's type does not say in CUDA where it leads.
    return structure.parameterOf(load) == none &&
           !llvm::isa_and_nonnull<llvm::AllocaInst>(rootOf(structure, load->getPointerOperand()));
}

/// The loads and stores of a private variable and of its parts.
std::vector<llvm::Instruction*> accessesOf(llvm::AllocaInst* variable) {
    std::vector<llvm::Instruction*> accesses;
    for (std::vector<llvm::Value*> open{variable}; !open.empty();) {
        llvm::Value* pointer = open.back();
        open.pop_back();
        for (llvm::User* user : pointer->users()) {
            if (isa<llvm::GetElementPtrInst>(user)) {
                open.push_back(user);
            } else if (llvm::getLoadStorePointerOperand(user) == pointer) {
                accesses.push_back(cast<llvm::Instruction>(user));
            }
        }
    }
    return accesses;
}

/// All that depends on `source`, short of what atomics return.
Values dependentsOf(llvm::Instruction* source) {
    Values reached;
    reached.insert(source);
    for (std::size_t i = 0; i < reached.size(); ++i) { // It grows.
        llvm::Value* value = reached[i];
        if (auto* variable = dyn_cast<llvm::AllocaInst>(value)) {
            for (llvm::Instruction* access : accessesOf(variable)) {
                if (isa<llvm::LoadInst>(access)) {
                    reached.insert(access);
                }
            }
        } else if (auto* store = dyn_cast<llvm::StoreInst>(value)) {
            if (llvm::AllocaInst* target = privateVariableOf(store->getPointerOperand())) {
                reached.insert(target);
            }
        } else if (value == source || !isAtomic(value)) {
            reached.insert(value->user_begin(), value->user_end());
        }
    }
    return reached;
}

/// All in `loop` that `values` depend on, with the private variables on the way.
Values sourcesOf(Values values, const llvm::Loop& loop) {
    for (std::size_t i = 0; i < values.size(); ++i) { // It grows.
        auto* instruction = dyn_cast<llvm::Instruction>(values[i]);
        if (auto* variable = dyn_cast_or_null<llvm::AllocaInst>(instruction)) {
            for (llvm::Instruction* access : accessesOf(variable)) {
                if (isa<llvm::StoreInst>(access) && loop.contains(access)) {
                    values.insert(access);
                }
            }
        } else if (instruction != nullptr && loop.contains(instruction)) {
            values.insert(instruction->value_op_begin(), instruction->value_op_end());
        }
    }
    return values;
}

bool decidesBranch(const Values& dependents) {
    return llvm::any_of(dependents, [](const llvm::Value* value) {
        return isa<llvm::BranchInst, llvm::SwitchInst>(value);
    });
}

bool isGuessFor(const Structure& structure, llvm::Instruction& load, const Values& dependents,
                llvm::Instruction& atomic) {
    auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&atomic);
    if (exchange != nullptr && dependents.contains(exchange->getCompareOperand())) {
        return decidesBranch(dependentsOf(exchange)); // Else a failure goes unnoticed.
    }
    const bool hasEffect = llvm::any_of(dependents, [](llvm::Value* value) {
        auto* store = dyn_cast<llvm::StoreInst>(value);
        return isAtomic(value) ||
               (store != nullptr && privateVariableOf(store->getPointerOperand()) == nullptr);
    });
    return !hasEffect && decidesBranch(dependents) &&
           structure.dominators.dominates(&load, &atomic) &&
           !structure.postDominators.dominates(atomic.getParent(), load.getParent());
}

bool picksByOrder(const llvm::Instruction& instruction) {
    const std::string name = builtinCalledBy(instruction);
    return isa<llvm::MinMaxIntrinsic>(instruction) || name == "min" || name == "max";
}

/// Whether `value` may be something loaded, and can be nothing else but a constant.
bool isOnlyMoved(const Structure& structure, llvm::Value* value) {
    constexpr std::size_t mostSteps = 512;
    bool isLoaded = false;
    Values seen;
    seen.insert(value);
    for (std::size_t i = 0; i < seen.size() && i < mostSteps; ++i) { // It grows.
        auto* step = dyn_cast<llvm::Instruction>(seen[i]);
        if (step == nullptr) {
            continue;
        }
        auto* variable =
            isa<llvm::LoadInst>(step) ? privateVariableOf(step->getOperand(0)) : nullptr;
        // The upper half of a key that is packed with its value.
        const bool unpacks = step->getOpcode() == llvm::Instruction::LShr &&
                             step->getType()->isIntegerTy(64) &&
                             isa<llvm::Constant>(step->getOperand(1));
        if (variable != nullptr) {
            for (llvm::Instruction* access : accessesOf(variable)) {
                seen.insert(isa<llvm::StoreInst>(access) ? access->getOperand(0) : step);
            }
            isLoaded |=
                llvm::any_of(variable->users(), [](auto* u) { return isa<llvm::MemCpyInst>(u); });
        } else if (isSharedLoad(structure, step)) {
            isLoaded = true;
        } else if (step->isCast() || unpacks || isa<llvm::ExtractElementInst>(step)) {
            seen.insert(step->getOperand(0));
        } else if (isa<llvm::PHINode, llvm::SelectInst>(step) || picksByOrder(*step)) {
            seen.insert(std::next(step->value_op_begin(), isa<llvm::SelectInst>(step) ? 1 : 0),
                        step->value_op_end());
        } else {
            return false;
        }
    }
    return isLoaded && seen.size() <= mostSteps;
}

} // namespace

bool ordersLoadedValues(const Structure& structure, llvm::Instruction& instruction) {
    const auto* comparison = dyn_cast<llvm::CmpInst>(&instruction);
    return (comparison != nullptr ? comparison->isRelational() : picksByOrder(instruction)) &&
           isOnlyMoved(structure, instruction.getOperand(0)) &&
           isOnlyMoved(structure, instruction.getOperand(1));
}

std::optional<ComponentStore> asComponentStore(llvm::StoreInst& store) {
    auto* change = dyn_cast<llvm::Instruction>(store.getValueOperand());
    if (change == nullptr || !isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(change)) {
        return std::nullopt;
    }
    auto* load = dyn_cast<llvm::LoadInst>(change->getOperand(0));
    if (load == nullptr || load->getPointerOperand() != store.getPointerOperand() ||
        load->getType() != change->getType() || !load->hasOneUse() || !change->hasOneUse() ||
        change->getNextNode() != &store || load->getParent() != store.getParent()) {
        return std::nullopt;
    }
    for (const llvm::Instruction* between = load->getNextNode(); between != change;
         between = between->getNextNode()) {
        if (between->mayWriteToMemory()) {
            return std::nullopt;
        }
    }
    const unsigned width = lanesOf(load->getType());
    if (isa<llvm::InsertElementInst>(change)) {
        const auto* lane = dyn_cast<llvm::ConstantInt>(change->getOperand(2));
        return lane != nullptr && lane->getZExtValue() < width
                   ? std::optional(ComponentStore{load, 1U << lane->getZExtValue()})
                   : std::nullopt;
    }
    std::uint32_t lanes = 0;
    for (unsigned lane = 0; lane < width; ++lane) {
        const int from = cast<llvm::ShuffleVectorInst>(change)->getMaskValue(lane);
        if (from >= static_cast<int>(width)) {
            lanes |= 1U << lane;
        } else if (from != static_cast<int>(lane)) {
            return std::nullopt;
        }
    }
    return ComponentStore{load, lanes};
}

bool isLoadForSwizzle(const llvm::Instruction& instruction) {
    if (!isa<llvm::LoadInst>(instruction) || !instruction.use_empty() ||
        !instruction.getType()->isVectorTy()) {
        return false;
    }
    const llvm::Instruction* next = instruction.getNextNode();
    next = isa<llvm::ShuffleVectorInst>(next) ? next->getNextNode() : next;
    return isa<llvm::StoreInst>(next) && next->getOperand(1) == instruction.getOperand(0);
}

std::uint32_t usedLanesOf(const llvm::LoadInst& load) {
    const std::uint32_t all = lowLanes(lanesOf(load.getType()));
    std::uint32_t used = 0;
    for (const llvm::User* user : load.users()) {
        const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(user);
        const auto* lane = isa<llvm::ExtractElementInst>(user)
                               ? dyn_cast<llvm::ConstantInt>(user->getOperand(1))
                               : nullptr;
        if (lane != nullptr) {
            used |= 1U << (lane->getZExtValue() % 16);
        } else if (shuffle != nullptr && isa<llvm::UndefValue>(shuffle->getOperand(1))) {
            for (const int from : shuffle->getShuffleMask()) {
                used |= from >= 0 ? 1U << from : 0;
            }
        } else {
            return all;
        }
    }
    return (used & all) != 0 ? used & all : all;
}

llvm::Value* rootOf(const Structure& structure, llvm::Value* pointer) {
    llvm::Value* root = nullptr;
    Values seen;
    seen.insert(pointer);
    for (std::size_t i = 0; i < seen.size(); ++i) { // It grows.
        llvm::Value* value = seen[i];
        auto* load = dyn_cast<llvm::LoadInst>(value);
        if (isa<llvm::ConstantPointerNull>(value)) { // Every variable starts as that.
            continue;
        }
        if (isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::BitCastOperator>(value)) {
            seen.insert(cast<llvm::User>(value)->getOperand(0));
        } else if (isa<llvm::PHINode, llvm::SelectInst>(value)) {
            auto* choice = cast<llvm::User>(value);
            seen.insert(std::next(choice->value_op_begin(), isa<llvm::SelectInst>(value) ? 1 : 0),
                        choice->value_op_end());
        } else if (load != nullptr && structure.plainVariable(load->getOperand(0)) != nullptr) {
            for (llvm::User* user : load->getPointerOperand()->users()) {
                if (auto* store = dyn_cast<llvm::StoreInst>(user)) {
                    seen.insert(store->getValueOperand());
                }
            }
        } else if (root == nullptr && (isa<llvm::AllocaInst, llvm::GlobalVariable>(value) ||
                                       structure.parameterOf(value) != none)) {
            root = value;
        } else {
            return nullptr;
        }
    }
    return root;
}

bool checksGuess(const llvm::Instruction& atomic) {
    using Update = llvm::AtomicRMWInst;
    const auto* update = dyn_cast<Update>(&atomic);
    return isa<llvm::AtomicCmpXchgInst>(atomic) ||
           (update != nullptr &&
            llvm::is_contained(std::array{Update::Min, Update::Max, Update::UMin, Update::UMax},
                               update->getOperation()));
}

bool isConsulted(const Structure& structure, llvm::Instruction& atomic) {
    return llvm::any_of(dependentsOf(&atomic), [&](llvm::Value* value) {
        auto* store = dyn_cast<llvm::StoreInst>(value);
        return store != nullptr ? structure.plainVariable(store->getPointerOperand()) == nullptr
                                : isa<llvm::BranchInst, llvm::SwitchInst, llvm::CallInst>(value);
    });
}

llvm::DenseSet<const llvm::Instruction*> findGuesses(const Structure& structure) {
    std::vector<llvm::Instruction*> atomics = instructionsOf(structure.function());
    std::erase_if(atomics, [](const llvm::Instruction* i) { return !checksGuess(*i); });
    llvm::DenseSet<const llvm::Instruction*> guesses;
    for (llvm::Instruction& load : llvm::instructions(structure.function())) {
        if (!atomics.empty() && isSharedLoad(structure, &load)) {
            const Values dependents = dependentsOf(&load);
            if (llvm::any_of(atomics, [&](llvm::Instruction* atomic) {
                    return isGuessFor(structure, load, dependents, *atomic);
                })) {
                guesses.insert(&load);
            }
        }
    }
    return guesses;
}

bool isUniform(const Structure& structure, llvm::Value* value) {
    Values sources;
    sources.insert(value);
    for (std::size_t i = 0; i < sources.size(); ++i) { // It grows.
        auto* source = dyn_cast<llvm::Instruction>(sources[i]);
        if (source == nullptr || structure.parameterOf(source) != none) {
            continue;
        }
        const auto query = queryNamed(builtinCalledBy(*source));
        if (isa<llvm::PHINode>(source) || source->mayReadFromMemory() ||
            (query && (query < Query::GroupId || query > Query::Dimensions))) {
            return false;
        }
        sources.insert(source->value_op_begin(), source->value_op_end());
    }
    return true;
}

LoopExit analyzeExit(const Structure& structure, const llvm::Loop& loop) {
    Values branches;
    Values exits;
    std::vector<llvm::Instruction*> polls;
    for (llvm::BasicBlock* block : loop.blocks()) {
        if (block->getTerminator()->getNumSuccessors() > 1) {
            branches.insert(block->getTerminator()->getOperand(0));
            if (loop.isLoopExiting(block)) {
                exits.insert(block->getTerminator()->getOperand(0));
            }
        }
        for (llvm::Instruction& instruction : *block) {
            if ((isAtomic(&instruction) ||
                 (instruction.isVolatile() && isSharedLoad(structure, &instruction))) &&
                structure.loops.getLoopFor(block) == &loop) {
                polls.push_back(&instruction);
            }
        }
    }
    LoopExit exit;
    const Values sources = polls.empty() ? Values() : sourcesOf(branches, loop);
    const Values sourcesOfExits = polls.empty() ? Values() : sourcesOf(exits, loop);
    Values given;
    for (llvm::Instruction* poll : polls) {
        if (sources.contains(poll)) {
            exit.polls = true;
            given.insert(std::next(poll->value_op_begin()), poll->value_op_end());
            if (isAtomic(poll) || sourcesOfExits.contains(poll)) {
                exit.waitsOn.push_back(poll);
            }
        }
    }
    exit.retries = llvm::any_of(sourcesOf(given, loop), [&](llvm::Value* value) {
        return (isAtomic(value) || isSharedLoad(structure, value)) &&
               loop.contains(cast<llvm::Instruction>(value));
    });
    for (llvm::Value* value : sources) {
        if (auto* store = dyn_cast<llvm::StoreInst>(value)) {
            if (llvm::AllocaInst* variable = structure.plainVariable(store->getPointerOperand())) {
                exit.state.insert(variable);
            }
        } else if (auto* phi = dyn_cast<llvm::PHINode>(value);
                   phi != nullptr && phi->getParent() == loop.getHeader()) {
            exit.state.insert(phi);
        }
    }
    return exit;
}

} // namespace gpulab::engine
