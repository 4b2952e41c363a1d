#include "engine/compiler/optimize.h"

#include "engine/compiler/addresses.h"
#include "engine/compiler/compiler.h"
#include "engine/compiler/instruction_costs.h"
#include "engine/compiler/primitives.h"
#include "engine/compiler/wide_accesses.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#if LLVM_VERSION_MAJOR >= 17
#include <llvm/TargetParser/Triple.h>
#else
#include <llvm/ADT/Triple.h>
#endif

namespace gpulab::engine {
namespace {

/// The instructions that a loop may grow to, unasked and after `#pragma unroll`, and a kernel.
constexpr std::size_t mostUnrolled = 4096, mostUnrolledOnRequest = 16000, mostInKernel = 40000;
constexpr std::size_t mostOfInlinedBuiltin = 80, mostOfPartlyUnrolled = 200;
constexpr unsigned partialUnrolling = 4;
constexpr const char* hiddenDivisor = "gpulab.divisor.";

#if LLVM_VERSION_MAJOR >= 18
const std::string combine = "instcombine<no-verify-fixpoint>";
#else
const std::string combine = "instcombine";
#endif

/// None of the passes here copies a block for some of the lanes, as jump threading does. Lanes that
/// part at a branch therefore meet again where the source has them meet.
void runPasses(llvm::Function& kernel, const std::string& passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(llvm::wrap(kernel.getParent()),
                                       ("function(" + passes + ")").c_str(), nullptr, options);
    LLVMDisposePassBuilderOptions(options);
    if (error != nullptr) {
        throw Unsupported("LLVM cannot optimise it: " + llvm::toString(llvm::unwrap(error)));
    }
}

/// Keeps the passes to `kernel`. A call with another convention than its function's would be
/// deleted.
void isolate(llvm::Function& kernel) {
    for (llvm::Function& function : *kernel.getParent()) {
        function.setCallingConv(llvm::CallingConv::C);
        if (&function != &kernel && !function.isDeclaration()) {
            function.removeFnAttr(llvm::Attribute::AlwaysInline);
            function.addFnAttr(llvm::Attribute::NoInline);
            function.addFnAttr(llvm::Attribute::OptimizeNone);
        }
    }
    kernel.removeFnAttr(llvm::Attribute::OptimizeNone);
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
            call->setCallingConv(llvm::CallingConv::C);
        }
    }
}

void markAsPure(llvm::CallInst& call) {
    llvm::Function& function = *call.getCalledFunction();
    function.removeFnAttr(llvm::Attribute::Convergent);
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
    call.setAttributes({});
}

/// A GPU has these as 32-bit registers, and its compiler knows their ranges.
llvm::Value* narrowQuery(llvm::CallInst& call, Query what) {
    llvm::IRBuilder<> builder(&call);
    const llvm::MDNode* required = call.getFunction()->getMetadata("reqd_work_group_size");
    const auto* dimension =
        call.arg_size() == 1 ? dyn_cast<llvm::ConstantInt>(call.getArgOperand(0)) : nullptr;
    if (what == Query::LocalSize && required != nullptr && dimension != nullptr &&
        dimension->getZExtValue() < required->getNumOperands()) {
        const auto index = static_cast<unsigned>(dimension->getZExtValue());
        return builder.CreateZExtOrTrunc(
            llvm::mdconst::extract<llvm::ConstantInt>(required->getOperand(index)), call.getType());
    }
    const std::string name = builtinCalledBy(call);
    const llvm::SmallVector<llvm::Value*> arguments(call.args());
    llvm::CallInst* narrow = builder.CreateCall(
        call.getModule()->getOrInsertFunction(
            "_Z" + std::to_string(name.size()) + name + ".narrow",
            llvm::FunctionType::get(builder.getInt32Ty(), call.getFunctionType()->params(), false)),
        arguments);
    markAsPure(*narrow);
    narrow->getCalledFunction()->setSpeculatable();
    const bool isInGroup = what == Query::LocalId || what >= Query::Warp;
    const std::uint64_t end = what == Query::LocalSize ? 1025 : isInGroup ? 1024 : 1ULL << 31;
    narrow->setMetadata(llvm::LLVMContext::MD_range,
                        llvm::MDBuilder(call.getContext()).createRange({32, 0}, {32, end}));
    return builder.CreateZExtOrTrunc(narrow, call.getType());
}

/// What takes the place of a built-in's call, or null.
llvm::Value* simplerFormOf(llvm::CallInst& call, const std::string& name) {
    llvm::IRBuilder<> builder(&call);
    const auto argument = [&](unsigned index) { return call.getArgOperand(index); };
    if (const auto query = queryNamed(name);
        query && query != Query::Clock && call.getType()->isIntegerTy()) {
        return narrowQuery(call, *query);
    }
    if ((name == "mad" || name == "fma") && call.arg_size() == 3) {
        return builder.CreateIntrinsic(llvm::Intrinsic::fmuladd, {call.getType()},
                                       {argument(0), argument(1), argument(2)});
    }
    if (name == "mul24" || name == "mad24") {
        llvm::Value* product = builder.CreateMul(argument(0), argument(1));
        return name == "mul24" ? product : builder.CreateAdd(product, argument(2));
    }
    return nullptr;
}

/// Tells the optimiser what it may do with each built-in. Returns whether it has inlined any.
bool exposeBuiltins(llvm::Function& kernel) {
    bool inlined = false;
    for (llvm::Instruction* instruction : instructionsOf(kernel)) {
        // CUDA's fast forms, such as __expf, are the exact ones in the engine's headers.
        if (isa<llvm::FPMathOperator>(instruction) &&
            textOf(instruction->getMetadata(calledMetadata)).starts_with("__")) {
            instruction->setHasApproxFunc(true);
        }
        const std::string name = builtinCalledBy(*instruction);
        if (name.empty()) {
            continue;
        }
        auto& call = cast<llvm::CallInst>(*instruction);
        llvm::Function& callee = *call.getCalledFunction();
        const auto operation = operationNamed(name);
        if (callee.getName().contains(".narrow")) {
            continue;
        }
        if (llvm::Value* simpler = simplerFormOf(call, name)) {
            call.replaceAllUsesWith(simpler);
            call.eraseFromParent();
        } else if (operation == Operation::Leave) {
            call.eraseFromParent();
        } else if (operation >= Operation::Shuffle && operation <= Operation::Ballot) {
            callee.setOnlyAccessesInaccessibleMemory();
            callee.setConvergent();
        } else if (callee.isDeclaration() || isPrimitive(name)) {
            continue;
        } else if (hasOwnCost(name) || callee.getInstructionCount() > mostOfInlinedBuiltin ||
                   callee.size() > 1) { // Its branches would seem to be the kernel's own.
            markAsPure(call);
        } else {
            llvm::InlineFunctionInfo info;
            inlined |= llvm::InlineFunction(call, info).isSuccess();
        }
    }
    return inlined;
}

/// LLVM knows nothing of the memories of a GPU unless it is told that they are apart.
void separateSpaces(llvm::Function& kernel) {
    llvm::LLVMContext& context = kernel.getContext();
    llvm::MDBuilder metadata(context);
    llvm::MDNode* domain = metadata.createAnonymousAliasScopeDomain();
    llvm::MDNode* local = llvm::MDNode::get(context, metadata.createAnonymousAliasScope(domain));
    llvm::MDNode* global = llvm::MDNode::get(context, metadata.createAnonymousAliasScope(domain));
    for (llvm::Instruction& access : llvm::instructions(kernel)) {
        const llvm::Value* pointer = pointerOf(access);
        const Space space = pointer != nullptr ? spaceOf(pointer) : Space::Private;
        const auto add = [&](unsigned kind, llvm::MDNode* scope) {
            access.setMetadata(kind, llvm::MDNode::concatenate(access.getMetadata(kind), scope));
        };
        if (space == Space::Constant && isa<llvm::LoadInst>(access)) {
            access.setMetadata(llvm::LLVMContext::MD_invariant_load,
                               llvm::MDNode::get(context, {}));
        } else if (space != Space::Private) {
            add(llvm::LLVMContext::MD_alias_scope, space == Space::Local ? local : global);
            add(llvm::LLVMContext::MD_noalias, space == Space::Local ? global : local);
        }
    }
}

std::size_t sizeOf(const llvm::Loop& loop) {
    std::size_t size = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        size += block->size();
    }
    return size;
}

/// 0 if they are not known. For a short loop over a private array, a bound will do: unrolled, it
/// leaves that array in registers.
unsigned passesOf(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    constexpr unsigned mostByBound = 8;
    if (const unsigned passes = evolution.getSmallConstantTripCount(&loop); passes > 0) {
        return passes;
    }
    const bool usesPrivateArray = llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
        return llvm::any_of(*block, [](const llvm::Instruction& access) {
            return pointerOf(access) != nullptr && spaceOf(pointerOf(access)) == Space::Private;
        });
    });
    const unsigned bound = evolution.getSmallConstantMaxTripCount(&loop);
    return usesPrivateArray && bound <= mostByBound ? bound : 0;
}

void setUnrolling(llvm::Loop& loop, const char* how, unsigned count = 0) {
    llvm::LLVMContext& context = loop.getHeader()->getContext();
    llvm::SmallVector<llvm::Metadata*> words{llvm::MDString::get(context, how)};
    if (count > 0) {
        words.push_back(llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(context).getInt32(count)));
    }
    loop.setLoopID(llvm::makePostTransformationMetadata(
        context, loop.getLoopID(), {"llvm.loop.unroll."}, {llvm::MDNode::get(context, words)}));
}

/// Marks the innermost loops whose passes are known. Returns whether there are any. A loop with a
/// remainder would part lanes that the source keeps together, so the others stay as they are, and
/// the model allows for their unrolling by itself.
bool chooseUnrolling(llvm::Function& kernel) {
    const llvm::TargetLibraryInfoImpl functions{
        llvm::Triple(kernel.getParent()->getTargetTriple())};
    llvm::TargetLibraryInfo library(functions);
    llvm::AssumptionCache assumptions(kernel);
    llvm::DominatorTree dominators(kernel);
    llvm::LoopInfo loops(dominators);
    llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
    std::size_t total = kernel.getInstructionCount();
    bool any = false;
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
        const llvm::TransformationMode wish = llvm::hasUnrollTransformation(loop);
        if (wish == llvm::TM_SuppressedByUser) {
            continue;
        }
        const std::size_t size = sizeOf(*loop);
        const unsigned passes = passesOf(*loop, evolution);
        const std::size_t most =
            wish == llvm::TM_ForcedByUser ? mostUnrolledOnRequest : mostUnrolled;
        const bool mayGrow = total + size * passes <= mostInKernel;
        if (passes > 0 && mayGrow && size * passes <= most) {
            if (loop->isInnermost() || wish == llvm::TM_ForcedByUser) {
                setUnrolling(*loop, "llvm.loop.unroll.full");
                total += size * passes;
                any = true;
            }
        } else if (passes > 0 && passes % partialUnrolling == 0 && size <= mostOfPartlyUnrolled &&
                   loop->isInnermost()) {
            setUnrolling(*loop, "llvm.loop.unroll.count", partialUnrolling);
            any = true;
        } else if (wish == llvm::TM_ForcedByUser && loop->isInnermost()) {
            setUnrolling(*loop, "gpulab.unroll.later");
        }
    }
    return any;
}

/// LLVM can tell that a distance which doubles is a power of two, and makes a mask of `id %
/// distance`. NVIDIA's compiler divides, and courses teach that it does.
void hideDivisors(llvm::Function& kernel) {
    for (llvm::Instruction* division : instructionsOf(kernel)) {
        llvm::Value* divisor = division->isIntDivRem() ? division->getOperand(1) : nullptr;
        if (divisor != nullptr && !isa<llvm::Constant>(divisor) &&
            divisor->getType()->isIntegerTy()) {
            llvm::Type* type = divisor->getType();
            const std::string name = hiddenDivisor + std::to_string(type->getIntegerBitWidth());
            llvm::CallInst* hidden = llvm::IRBuilder<>(division).CreateCall(
                kernel.getParent()->getOrInsertFunction(name, type, type), divisor);
            markAsPure(*hidden);
            hidden->getCalledFunction()->setSpeculatable();
            division->setOperand(1, hidden);
        }
    }
}

enum class Divisors : std::uint8_t { Constant, All };

void revealDivisors(llvm::Function& kernel, Divisors which) {
    for (llvm::Instruction* call : instructionsOf(kernel)) {
        if (builtinCalledBy(*call).starts_with(hiddenDivisor) &&
            (which == Divisors::All || isa<llvm::Constant>(call->getOperand(0)))) {
            call->replaceAllUsesWith(call->getOperand(0));
            call->eraseFromParent();
        }
    }
}

void markUnaliasedLoads(llvm::Function& kernel) {
    for (llvm::Instruction& load : llvm::instructions(kernel)) {
        if (isa<llvm::LoadInst>(load)) {
            const auto* array =
                dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(pointerOf(load), 0));
            if (array != nullptr && array->hasNoAliasAttr()) {
                load.setMetadata(unaliasedMetadata, textNode(kernel.getContext(), ""));
            }
        }
    }
}

/// What has been moved out of a loop has lost its line, and gets that of what it is for.
void restoreLines(llvm::Function& kernel) {
    const auto hasLine = [](const llvm::Instruction& instruction) {
        return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
    };
    const std::vector<llvm::Instruction*> all = instructionsOf(kernel);
    for (llvm::Instruction* instruction : llvm::reverse(all)) {
        for (llvm::User* user : instruction->users()) {
            if (!hasLine(*instruction) && hasLine(*cast<llvm::Instruction>(user))) {
                instruction->setDebugLoc(cast<llvm::Instruction>(user)->getDebugLoc());
            }
        }
    }
}

} // namespace

void optimize(llvm::Function& kernel) {
    constexpr int deepestBuiltins = 4, deepestLoops = 6;
    for (int depth = 0; exposeBuiltins(kernel) && depth < deepestBuiltins;) {
        ++depth;
    }
    isolate(kernel);
    splitComponentStores(kernel);
    runPasses(kernel, "sroa,early-cse,simplifycfg");
    expandCopies(kernel);
    separateSpaces(kernel);
    hideDivisors(kernel);
    const std::string tidy = "sroa," + combine + ",simplifycfg,early-cse<memssa>";
    runPasses(kernel, tidy + ",loop-mssa(loop-rotate,licm),simplifycfg," + combine);
    revealDivisors(kernel, Divisors::Constant);
    for (int depth = 0; depth < deepestLoops && chooseUnrolling(kernel); ++depth) {
        // The copies are one block before anything is combined, so that they keep their order.
        runPasses(
            kernel,
            "loop-unroll<O2;no-partial;no-peeling;no-runtime;upperbound>,simplifycfg,instsimplify");
        revealDivisors(kernel, Divisors::Constant);
        runPasses(kernel, tidy);
    }
    runPasses(kernel, "gvn<no-pre;no-load-pre>,loop-mssa(licm),dse,adce," + tidy);
    revealDivisors(kernel, Divisors::All);
    narrowLoads(kernel);
    formAddresses(kernel);
    runPasses(kernel, "early-cse,loop-mssa(licm),early-cse,adce");
    markUnaliasedLoads(kernel);
    joinAccesses(kernel);
    runPasses(kernel, "instsimplify,adce");
    restoreLines(kernel);
}

} // namespace gpulab::engine
