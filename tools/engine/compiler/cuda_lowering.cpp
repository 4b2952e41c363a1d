#include "engine/compiler/cuda_lowering.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/primitives.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include <map>
#include <set>

namespace gpulab::engine {
namespace {

/// The name in OpenCL's library of a function of C's, such as "sinf" or LLVM's "llvm.tan.f32".
/// Empty for anything else.
std::string builtinForMaths(const llvm::Function& function) {
    static const std::set<llvm::StringRef> shared{
        "acos",  "acosh",  "asin",   "asinh",   "atan",  "atan2", "atanh",     "cbrt",  "ceil",
        "cos",   "cosh",   "cospi",  "erf",     "erfc",  "exp",   "exp10",     "exp2",  "expm1",
        "fabs",  "fdim",   "floor",  "fma",     "fmax",  "fmin",  "fmod",      "hypot", "ilogb",
        "ldexp", "log",    "log10",  "log1p",   "log2",  "logb",  "nextafter", "pow",   "rint",
        "round", "rsqrt",  "sin",    "sinh",    "sinpi", "sqrt",  "remainder", "tan",   "tanh",
        "trunc", "lgamma", "tgamma", "copysign"};
    std::string types;
    for (const llvm::Type* type : function.getFunctionType()->params()) {
        types += type->isFloatTy()       ? 'f'
                 : type->isDoubleTy()    ? 'd'
                 : type->isIntegerTy(32) ? 'i'
                                         : '?';
    }
    llvm::StringRef name = function.getName();
    if (name.consume_front("llvm.")) {
        name = name.split('.').first;
    } else if (types.starts_with('f') && !name.consume_back("f")) {
        return "";
    }
    name = name == "nearbyint" ? "rint" : name == "scalbn" ? "ldexp" : name;
    return shared.contains(name) && !types.empty() && types.find('?') == std::string::npos
               ? "_Z" + std::to_string(name.size()) + name.str() + types
               : "";
}

/// For others, the headers declare "opencl.min.ii" where OpenCL's library has "_Z3minii". The real
/// name could be that of a function of the student's.
std::string builtinFor(const llvm::Function& function) {
    llvm::StringRef label = function.getName();
    label.consume_front("\1");
    if (!label.consume_front("opencl.")) {
        return builtinForMaths(function);
    }
    const auto [name, types] = label.split('.');
    return "_Z" + std::to_string(name.size()) + name.str() + types.str();
}

void callBuiltins(llvm::Module& program) {
    for (llvm::Function& function : llvm::make_early_inc_range(program)) {
        const std::string name = function.isDeclaration() ? builtinFor(function) : "";
        if (!name.empty()) {
            function.replaceAllUsesWith(
                program.getOrInsertFunction(name, function.getFunctionType()).getCallee());
            function.eraseFromParent();
        }
    }
}

/// The arguments are the operation, its scope, the pointer, the value and, for a compare-and-swap,
/// what to compare with. <gpulab/cuda/atomics.h> numbers the operations alike.
void lowerAtomic(llvm::CallInst& call) {
    using Update = llvm::AtomicRMWInst;
    constexpr std::array operations{Update::Add,  Update::Sub,  Update::FAdd, Update::And,
                                    Update::Or,   Update::Xor,  Update::Min,  Update::Max,
                                    Update::UMin, Update::UMax, Update::Xchg};
    constexpr std::uint64_t increment = operations.size(), decrement = increment + 1;
    const auto constantAt = [&](unsigned index) {
        const auto* number = dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
        return number != nullptr ? number->getZExtValue() : UINT64_MAX;
    };
    if (call.arg_size() < 4 || !call.getArgOperand(2)->getType()->isPointerTy() ||
        call.getArgOperand(3)->getType() != call.getType() || constantAt(0) > decrement + 1 ||
        (call.getType()->isFloatingPointTy() ? call.arg_size() > 4
                                             : !call.getType()->isIntegerTy())) {
        return; // No header makes such a call, and the rules will refuse it.
    }
    llvm::IRBuilder<> builder(&call);
    constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
    const std::uint64_t operation = constantAt(0);
    llvm::Instruction* atomic = nullptr;
    llvm::Value* result = nullptr;
    if (call.arg_size() == 5 && call.getArgOperand(4)->getType() == call.getType()) {
        atomic = builder.CreateAtomicCmpXchg(call.getArgOperand(2), call.getArgOperand(4),
                                             call.getArgOperand(3), {}, relaxed, relaxed);
        result = builder.CreateExtractValue(atomic, 0);
    } else {
        result = atomic =
            builder.CreateAtomicRMW(operations[std::min(operation, increment - 1)],
                                    call.getArgOperand(2), call.getArgOperand(3), {}, relaxed);
    }
    if ((operation == increment || operation == decrement) && call.getType()->isIntegerTy()) {
        atomic->setMetadata(wrapsMetadata,
                            textNode(call.getContext(), operation == increment ? "inc" : "dec"));
    }
    if (constantAt(1) == 0) {
        atomic->setMetadata(groupMetadata, textNode(call.getContext(), ""));
    }
    call.replaceAllUsesWith(result);
    call.eraseFromParent();
}

/// Clang packs printf's arguments into a struct, which loses their types.
void unpackPrint(llvm::CallInst& call) {
    std::map<std::uint64_t, llvm::StoreInst*> stores;
    if (call.arg_size() != 2) {
        return;
    }
    if (auto* block = dyn_cast<llvm::AllocaInst>(call.getArgOperand(1))) {
        for (llvm::User* user : block->users()) {
            auto* member = dyn_cast<llvm::GetElementPtrInst>(user);
            if (member == nullptr || member->getNumIndices() != 2 || !member->hasOneUse() ||
                !member->hasAllConstantIndices()) {
                continue;
            }
            auto* store = dyn_cast<llvm::StoreInst>(member->user_back());
            if (store != nullptr && store->getParent() == call.getParent() &&
                store->comesBefore(&call)) {
                stores[cast<llvm::ConstantInt>(member->getOperand(2))->getZExtValue()] = store;
            }
        }
    }
    std::vector<llvm::Value*> arguments{call.getArgOperand(0)};
    for (const auto& [index, store] : stores) {
        arguments.push_back(store->getValueOperand());
        store->eraseFromParent();
    }
    auto* type = llvm::FunctionType::get(call.getType(), {arguments[0]->getType()}, true);
    call.replaceAllUsesWith(llvm::IRBuilder<>(&call).CreateCall(
        call.getModule()->getOrInsertFunction("printf", type), arguments));
    call.eraseFromParent();
}

/// A thread that has left by `if (…) return;` is gone before its warp goes on. One that only skips
/// some code is not. Clang's names for the blocks tell the two apart.
void markEarlyReturns(llvm::Function& kernel) {
    const auto isNamed = [](const llvm::BasicBlock* block, llvm::StringRef stem) {
        return block->getName().substr(0, stem.size()) == stem;
    };
    for (llvm::BasicBlock& block : kernel) {
        const llvm::BasicBlock* next = block.getSingleSuccessor();
        if (next == nullptr || !isNamed(&block, "if.then") ||
            !isa<llvm::ReturnInst>(next->getTerminator())) {
            continue;
        }
        const bool returns = llvm::any_of(llvm::predecessors(&block), [&](auto* test) {
            return llvm::any_of(llvm::successors(test), [&](auto* other) {
                return other != next && isNamed(other, "if.end");
            });
        });
        if (returns) {
            callPrimitive(leavePrimitive, *block.getTerminator());
        }
    }
}

/// A function's address becomes a number, and a call through a pointer a choice among the
/// functions of its type.
class IndirectCalls {
public:
    explicit IndirectCalls(llvm::Module& program) : program_(program) {
        constexpr std::uint64_t firstNumber = 4096, step = 16;
        for (llvm::Function& function : program) {
            function.removeDeadConstantUsers();
            const auto isAddress = [](llvm::Use& use) {
                const auto* call = dyn_cast<llvm::CallBase>(use.getUser());
                return (call == nullptr || !call->isCallee(&use)) &&
                       !isa<llvm::BlockAddress>(use.getUser());
            };
            if (llvm::any_of(function.uses(), isAddress)) {
                llvm::ConstantInt* number =
                    llvm::ConstantInt::get(llvm::Type::getInt64Ty(program.getContext()),
                                           firstNumber + step * targets_.size());
                function.replaceUsesWithIf(
                    llvm::ConstantExpr::getIntToPtr(number, function.getType()), isAddress);
                targets_.emplace_back(&function, number);
            }
        }
    }

    void lower(llvm::CallInst& call) {
        llvm::Function*& choice = choices_[call.getFunctionType()];
        if (choice == nullptr) {
            choice = makeChoice(call.getFunctionType(), call.getCalledOperand()->getType());
        }
        llvm::SmallVector<llvm::Value*> arguments(call.args());
        arguments.push_back(call.getCalledOperand());
        call.replaceAllUsesWith(llvm::IRBuilder<>(&call).CreateCall(choice, arguments));
        call.eraseFromParent();
    }

private:
    /// Its last parameter is the pointer.
    llvm::Function* makeChoice(llvm::FunctionType* type, llvm::Type* pointer) {
        llvm::SmallVector<llvm::Type*> parameters(type->param_begin(), type->param_end());
        parameters.push_back(pointer);
        llvm::Type* resultType = type->getReturnType();
        llvm::Function* choice =
            llvm::Function::Create(llvm::FunctionType::get(resultType, parameters, false),
                                   llvm::GlobalValue::InternalLinkage, "choice", program_);
        choice->addFnAttr(userAttribute);
        const auto newBlock = [&] {
            return llvm::BasicBlock::Create(program_.getContext(), "", choice);
        };
        llvm::IRBuilder<> builder(newBlock());
        llvm::Value* result = resultType->isVoidTy() ? nullptr : builder.CreateAlloca(resultType);
        llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(choice->args()));
        llvm::BasicBlock* nowhere = newBlock();
        llvm::BasicBlock* end = newBlock();
        llvm::SwitchInst* dispatch = builder.CreateSwitch(
            builder.CreatePtrToInt(arguments.pop_back_val(), builder.getInt64Ty()), nowhere);
        for (const auto& [target, number] : targets_) {
            if (target->getFunctionType() == type && !target->isDeclaration() &&
                !isKernel(*target)) {
                builder.SetInsertPoint(newBlock());
                dispatch->addCase(number, builder.GetInsertBlock());
                llvm::CallInst* call = builder.CreateCall(target, arguments);
                call->setAttributes(target->getAttributes());
                if (result != nullptr) {
                    builder.CreateStore(call, result);
                }
                builder.CreateBr(end);
            }
        }
        builder.SetInsertPoint(nowhere);
        builder.CreateUnreachable();
        builder.SetInsertPoint(end);
        builder.CreateRet(result != nullptr ? builder.CreateLoad(resultType, result) : nullptr);
        return choice;
    }

    llvm::Module& program_;
    std::vector<std::pair<llvm::Function*, llvm::ConstantInt*>> targets_;
    std::map<llvm::FunctionType*, llvm::Function*> choices_;
};

/// `asm volatile("" ::: "memory")` only speaks to an optimiser.
bool isEmptyAssembly(const llvm::CallInst& call) {
    const auto* code = dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
    return code != nullptr && code->getAsmString().empty() && call.getType()->isVoidTy();
}

} // namespace

void lowerCuda(llvm::Module& program) {
    callBuiltins(program);
    IndirectCalls indirectCalls(program);
    std::vector<llvm::CallInst*> calls;
    for (llvm::Function& function : program) {
        if (isKernel(function)) {
            markEarlyReturns(function);
        }
        for (llvm::Instruction* instruction : instructionsOf(function)) {
            if (auto* call = dyn_cast<llvm::CallInst>(instruction)) {
                calls.push_back(call);
            }
        }
    }
    for (llvm::CallInst* call : calls) {
        const std::string builtin = builtinCalledBy(*call);
        if (builtin == "__gpulab_atomic") {
            lowerAtomic(*call);
        } else if (builtin == "vprintf") {
            unpackPrint(*call);
        } else if (isEmptyAssembly(*call)) {
            call->eraseFromParent();
        } else if (!call->isInlineAsm() && !isa<llvm::Function>(call->getCalledOperand()) &&
                   !call->getFunctionType()->isVarArg()) {
            indirectCalls.lower(*call);
        }
    }
}

} // namespace gpulab::engine
