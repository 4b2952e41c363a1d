#include "engine/compiler/flatten.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/optimize.h"
#include "engine/compiler/primitives.h"
#include "engine/compiler/scalarize.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <deque>
#include <map>

namespace gpulab::engine {
namespace {

constexpr std::size_t mostInstructions = 500'000;

/// How much a kernel may grow by inlining its recursive calls, and how deep those may go.
constexpr std::size_t instructionsForRecursion = 30'000, deepestRecursion = 128;

// Each instruction may come to end a block, and to begin another.
static_assert(2 * mostInstructions <= 1U << (Leg::pathShift - 1));

[[noreturn]] void refuseAsTooLong() {
    throw Unsupported("with its calls inlined, it has more than 500,000 instructions, or a call "
                      "that cannot be inlined");
}

llvm::AllocaInst* newVariable(llvm::Function& function, llvm::Type* type) {
    llvm::BasicBlock& entry = function.getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

/// Moves the body of `kernel` into a function that loads its arguments from slots.
FlatKernel makeEntry(llvm::Function& kernel) {
    llvm::Module& module = *kernel.getParent();
    llvm::LLVMContext& context = module.getContext();
    llvm::Type* pointer = llvm::PointerType::get(context, 0);
    FlatKernel flat{llvm::Function::Create(
        llvm::FunctionType::get(llvm::Type::getInt32Ty(context),
                                std::vector(EntryArgumentCount, pointer), false),
        llvm::GlobalValue::ExternalLinkage, "entry", module)};
    flat.function->setSubprogram(kernel.getSubprogram());
    kernel.setSubprogram(nullptr);
    while (!kernel.empty()) {
        llvm::BasicBlock& block = kernel.front();
        block.removeFromParent();
        block.insertInto(flat.function);
    }
    kernel.setLinkage(llvm::GlobalValue::ExternalLinkage);

    llvm::IRBuilder<> builder(&*llvm::find_if(
        flat.function->getEntryBlock(), [](const auto& i) { return !isa<llvm::AllocaInst>(i); }));
    for (llvm::Argument& argument : kernel.args()) {
        llvm::Value* slot =
            builder.CreateConstGEP1_64(builder.getInt8Ty(), flat.function->getArg(SlotsArgument),
                                       argument.getArgNo() * slotBytes);
        llvm::Instruction* value =
            builder.CreateAlignedLoad(argument.getType(), slot, llvm::Align(1));
        flat.arguments.push_back(value);
        if (argument.hasByValAttr()) { // The work-item may change its copy of a struct.
            llvm::Type* type = argument.getParamByValType();
            llvm::AllocaInst* copy = newVariable(*flat.function, type);
            copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
            rememberName(*copy, argument.getName());
            builder.CreateMemCpy(copy, llvm::Align(1), value, llvm::Align(1),
                                 allocatedBytes(type, module));
            value = copy;
        }
        argument.replaceAllUsesWith(value);
    }
    return flat;
}

/// The type of what a maths function stores through its last argument, or null.
llvm::Type* secondResultOf(const llvm::CallInst& call) {
    const std::string name = builtinCalledBy(call);
    if (name == "fract" || name == "modf" || name == "sincos") {
        return call.getType();
    }
    if (name == "frexp" || name == "lgamma_r" || name == "remquo") {
        return call.getType()->getWithNewType(llvm::Type::getInt32Ty(call.getContext()));
    }
    return nullptr;
}

/// Lets such a function run unchecked, like the rest of the maths: a wrapper takes its second
/// result in a variable of its own, and is called once for each result.
void wrapSecondResult(llvm::CallInst& call, llvm::Type* type) {
    llvm::Function* callee = call.getCalledFunction();
    const unsigned last = call.arg_size() - 1;
    const auto wrapper = [&](bool second) {
        llvm::Function* made = llvm::Function::Create(
            llvm::FunctionType::get(second ? type : call.getType(),
                                    callee->getFunctionType()->params().drop_back(), false),
            llvm::GlobalValue::InternalLinkage, "result", callee->getParent());
        llvm::IRBuilder<> builder(llvm::BasicBlock::Create(call.getContext(), "", made));
        llvm::Value* variable = builder.CreateAlloca(type);
        builder.CreateStore(llvm::Constant::getNullValue(type), variable);
        llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(made->args()));
        arguments.push_back(builder.CreatePointerBitCastOrAddrSpaceCast(
            variable, call.getArgOperand(last)->getType()));
        llvm::Value* first = builder.CreateCall(callee, arguments);
        builder.CreateRet(second ? builder.CreateLoad(type, variable) : first);
        return made;
    };
    llvm::IRBuilder<> builder(&call);
    const llvm::SmallVector<llvm::Value*> arguments(call.arg_begin(), call.arg_begin() + last);
    builder.CreateStore(builder.CreateCall(wrapper(true), arguments), call.getArgOperand(last));
    call.replaceAllUsesWith(builder.CreateCall(wrapper(false), arguments));
    call.eraseFromParent();
}

class Inliner {
public:
    void inlineInto(llvm::Function& function) {
        for (llvm::Instruction* instruction : instructionsOf(function)) {
            if (auto* call = dyn_cast<llvm::CallInst>(instruction)) {
                calls_.push_back({call, nullptr});
            }
        }
        size_ = function.getInstructionCount();
        if (size_ > mostInstructions) {
            refuseAsTooLong();
        }
        inlinePlainCalls();
        // The shallowest go first, so that a function that calls itself twice gets evenly deep.
        for (const std::size_t limit = size_ + instructionsForRecursion; !recursive_.empty();) {
            const Call next = recursive_.front();
            recursive_.pop_front();
            if (size_ < limit && depthOf(next) < deepestRecursion) {
                inlineCall(next);
                inlinePlainCalls();
            } else {
                callPrimitive(tooDeepPrimitive, *next.call);
                llvm::changeToUnreachable(next.call);
                std::erase_if(recursive_, [](const Call& other) { return other.gone(); });
            }
        }
    }

private:
    /// A function that has been inlined, and the one that it was called from.
    struct Caller {
        const llvm::Function* function;
        const Caller* outer;
    };

    struct Call {
        llvm::CallInst* call;
        const Caller* caller;
        llvm::WeakVH handle = call;

        bool gone() const { return handle == nullptr; }
    };

    /// How many calls of its function are under way already.
    static std::size_t depthOf(const Call& next) {
        std::size_t depth = 0;
        for (const Caller* caller = next.caller; caller != nullptr; caller = caller->outer) {
            depth += caller->function == next.call->getCalledFunction() ? 1 : 0;
        }
        return depth;
    }

    void inlinePlainCalls() {
        while (!calls_.empty()) {
            const Call next = calls_.back();
            calls_.pop_back();
            if (llvm::Type* type = secondResultOf(*next.call)) {
                wrapSecondResult(*next.call, type);
            } else if (depthOf(next) > 0) {
                recursive_.push_back(next);
            } else if (mustBeChecked(*next.call->getCalledFunction())) {
                inlineCall(next);
            }
        }
    }

    void inlineCall(const Call& next) {
        const Caller& caller =
            callers_.emplace_back(Caller{next.call->getCalledFunction(), next.caller});
        size_ += caller.function->getInstructionCount();
        llvm::InlineFunctionInfo info;
        if (size_ > mostInstructions || !llvm::InlineFunction(*next.call, info).isSuccess()) {
            refuseAsTooLong();
        }
        for (llvm::CallBase* call : info.InlinedCallSites) {
            calls_.push_back({cast<llvm::CallInst>(call), &caller});
        }
    }

    bool mustBeChecked(llvm::Function& function) {
        if (function.hasFnAttribute(userAttribute)) {
            return true;
        }
        if (function.isDeclaration() || isPrimitive(unmangled(function.getName()))) {
            return false;
        }
        const bool takesPointer =
            llvm::any_of(function.args(), [](const auto& a) { return a.getType()->isPointerTy(); });
        if (!takesPointer && !reachesRuntime(function)) {
            return false;
        }
        llvm::MDNode* mark = llvm::MDNode::get(function.getContext(), {});
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            instruction.setMetadata(builtinMetadata, mark);
        }
        return true;
    }

    bool reachesRuntime(llvm::Function& function) {
        const auto [known, added] = reaches_.try_emplace(&function, false);
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            const auto* call = dyn_cast<llvm::CallInst>(&instruction);
            llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
            if (!added || known->second) {
                break;
            }
            known->second = callee != nullptr && !callee->isIntrinsic() &&
                            (isPrimitive(unmangled(callee->getName())) || reachesRuntime(*callee));
        }
        return known->second;
    }

    std::vector<Call> calls_;
    std::deque<Call> recursive_;
    std::deque<Caller> callers_;
    std::size_t size_ = 0;
    std::map<llvm::Function*, bool> reaches_;
};

/// What comes from CUDA's headers or the standard library gets the line of the student's call.
void hideLibraryLines(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        const llvm::DILocation* location = instruction.getDebugLoc().get();
        const llvm::DISubprogram* called = nullptr;
        while (location != nullptr && location->getInlinedAt() != nullptr &&
               isInLibrary(*location)) {
            called = location->getScope()->getSubprogram();
            location = location->getInlinedAt();
        }
        if (called != nullptr) {
            llvm::MDNode* name =
                textNode(function.getContext(), called->getName().split('<').first);
            instruction.setDebugLoc(location);
            instruction.setMetadata(builtinMetadata, name);
            instruction.setMetadata(calledMetadata, name);
        }
    }
}

/// Turns the uses of a whole struct that was loaded into accesses of a copy, which lies at `from`.
void splitUses(llvm::Instruction& whole, llvm::Value* from) {
    for (llvm::User* user : llvm::make_early_inc_range(whole.users())) {
        auto* instruction = cast<llvm::Instruction>(user);
        llvm::IRBuilder<> builder(instruction);
        if (auto* store = dyn_cast<llvm::StoreInst>(user)) {
            builder.CreateMemCpy(store->getPointerOperand(), store->getAlign(), from,
                                 llvm::Align(1),
                                 allocatedBytes(whole.getType(), *whole.getModule()));
        } else if (auto* extract = dyn_cast<llvm::ExtractValueInst>(user)) {
            llvm::SmallVector<llvm::Value*> indices{builder.getInt32(0)};
            for (const unsigned index : extract->indices()) {
                indices.push_back(builder.getInt32(index));
            }
            llvm::Value* member = builder.CreateGEP(whole.getType(), from, indices);
            if (extract->getType()->isAggregateType()) {
                splitUses(*extract, member);
            } else {
                extract->replaceAllUsesWith(
                    builder.CreateAlignedLoad(extract->getType(), member, llvm::Align(1)));
            }
        }
        if (!instruction->use_empty() || instruction->isTerminator() ||
            isa<llvm::CallInst>(instruction)) {
            throw Unsupported(placeOf(*instruction) +
                              " uses a struct in a way that it cannot check");
        }
        instruction->eraseFromParent();
    }
}

/// A struct that a function returns is one value, whose members could not be unset one by one.
void splitStructs(llvm::Function& function) {
    std::vector<llvm::LoadInst*> loads;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (isa<llvm::LoadInst>(instruction) && instruction.getType()->isAggregateType()) {
            loads.push_back(cast<llvm::LoadInst>(&instruction));
        }
    }
    for (llvm::LoadInst* load : loads) {
        llvm::AllocaInst* copy = newVariable(function, load->getType());
        llvm::IRBuilder<>(load).CreateMemCpy(copy, llvm::Align(1), load->getPointerOperand(),
                                             load->getAlign(),
                                             allocatedBytes(load->getType(), *load->getModule()));
        splitUses(*load, copy);
        load->eraseFromParent();
    }
}

void lowerTrivialCalls(llvm::Function& function) {
    for (llvm::Instruction* instruction : instructionsOf(function)) {
        const std::string name = builtinCalledBy(*instruction);
        if (name == samplerInitializer) {
            instruction->replaceAllUsesWith(
                llvm::IRBuilder<>(instruction)
                    .CreateIntToPtr(instruction->getOperand(0), instruction->getType()));
        }
        if (name == samplerInitializer || (hasNoEffect(name) && instruction->use_empty()) ||
            isa<llvm::FenceInst>(instruction)) {
            instruction->eraseFromParent();
        }
    }
}

/// Makes the blocks as long as they can be, except where a work-item may have to wait.
void shapeBlocks(llvm::Function& function) {
    for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) {
        llvm::MergeBlockIntoPredecessor(&block);
    }
    for (llvm::Instruction* instruction : instructionsOf(function)) {
        const auto operation = operationNamed(builtinCalledBy(*instruction));
        if (isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
            instruction->getParent()->splitBasicBlock(instruction->getIterator());
        } else if (operation && isMeeting(*operation)) {
            instruction->getParent()->splitBasicBlock(std::next(instruction->getIterator()));
        }
    }
}

std::map<LineKey, LoopsOfLine> loopsOfLinesIn(llvm::Function& function) {
    const llvm::DominatorTree dominators(function);
    const llvm::LoopInfo loops(dominators);
    const auto lineOf = [](const llvm::Loop* loop) {
        const llvm::DebugLoc start = loop->getStartLoc();
        return start ? static_cast<int>(start.getLine()) : 0;
    };
    std::map<LineKey, LoopsOfLine> lines;
    for (const llvm::BasicBlock& block : function) {
        const llvm::Loop* loop = loops.getLoopFor(&block);
        if (loop == nullptr) {
            continue;
        }
        const LoopsOfLine around{lineOf(loop->getOutermostLoop()), lineOf(loop)};
        for (const llvm::Instruction& instruction : block) {
            if (const llvm::DILocation* place = instruction.getDebugLoc().get()) {
                lines.try_emplace({place->getFile(), place->getLine()}, around);
            }
        }
    }
    return lines;
}

void inlineCalls(llvm::Function& function, Language language) {
    Inliner().inlineInto(function);
    llvm::EliminateUnreachableBlocks(function);
    lowerTrivialCalls(function);
    splitStructs(function);
    if (language == Language::Cuda) {
        hideLibraryLines(function);
    }
}

} // namespace

FlatKernel flatten(llvm::Module& module, Language language, const std::string& kernel, Form form) {
    // From Clang 21 on, a kernel only calls another function, which has its body.
    llvm::Function* inner = module.getFunction("__clang_ocl_kern_imp_" + kernel);
    llvm::Function& body = inner != nullptr && inner->hasFnAttribute(userAttribute)
                               ? *inner
                               : *module.getFunction(kernel);
    FlatKernel flat;
    if (form == Form::Optimized) { // The optimiser must see which parameters are `restrict`.
        inlineCalls(body, language);
        auto loopsOfLines = loopsOfLinesIn(body);
        optimize(body);
        flat = makeEntry(body);
        flat.loopsOfLines = std::move(loopsOfLines);
        lowerTrivialCalls(*flat.function);
        splitStructs(*flat.function);
    } else {
        flat = makeEntry(body);
        inlineCalls(*flat.function, language);
        flat.loopsOfLines = loopsOfLinesIn(*flat.function);
        if (language == Language::Cuda) {
            scalarize(*flat.function);
        }
    }
    shapeBlocks(*flat.function);
    return flat;
}

} // namespace gpulab::engine
