#include "simulator/classify.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <set>

namespace gpulab::simulator {
namespace {

using llvm::dyn_cast;
using llvm::isa;

constexpr unsigned constantSpace = 2;

/// Follows a pointer back to a kernel's parameter or a variable, through the private variables in
/// which unoptimised code keeps every pointer. Returns null if there are several candidates.
const llvm::Value* rootOf(const llvm::Value* pointer) {
    const llvm::Value* root = nullptr;
    std::set<const llvm::Value*> seen;
    for (std::vector open{pointer}; !open.empty();) {
        const llvm::Value* value = open.back()->stripPointerCasts();
        open.pop_back();
        if (!seen.insert(value).second) {
            continue;
        }
        const auto* load = dyn_cast<llvm::LoadInst>(value);
        const auto* parameter = dyn_cast<llvm::Argument>(value);
        if (const auto* step = dyn_cast<llvm::GEPOperator>(value)) {
            open.push_back(step->getPointerOperand());
        } else if (load != nullptr && isa<llvm::AllocaInst>(load->getPointerOperand())) {
            for (const llvm::User* user : load->getPointerOperand()->users()) {
                if (const auto* store = dyn_cast<llvm::StoreInst>(user)) {
                    open.push_back(store->getValueOperand());
                } else if (!isa<llvm::LoadInst>(user)) {
                    return nullptr;
                }
            }
        } else if (root == nullptr &&
                   (isa<llvm::AllocaInst>(value) || isa<llvm::GlobalVariable>(value) ||
                    (parameter != nullptr &&
                     parameter->getParent()->getCallingConv() == llvm::CallingConv::SPIR_KERNEL))) {
            root = value;
        } else {
            return nullptr;
        }
    }
    return root;
}

void readsFrom(Site& site, const llvm::Value* pointer) {
    site.source = rootOf(pointer);
    site.readsConstant = pointer->getType()->getPointerAddressSpace() == constantSpace;
}

void takeShapeOf(Site& site, const llvm::Value* value) {
    site.lanes = lanesOf(value);
    site.laneBytes = site.lanes > 1 ? value->getType()->getScalarSizeInBits() / 8 : 0;
}

/// `a[i].x` loads the whole vector when unoptimised. A real compiler loads what is used.
std::uint32_t usedLanesOf(const llvm::Instruction& load) {
    std::uint32_t used = 0;
    for (const llvm::User* user : load.users()) {
        const auto* extract = dyn_cast<llvm::ExtractElementInst>(user);
        const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(user);
        if (extract != nullptr && isa<llvm::ConstantInt>(extract->getIndexOperand())) {
            used |=
                1U << (llvm::cast<llvm::ConstantInt>(extract->getIndexOperand())->getZExtValue() %
                       32);
        } else if (shuffle != nullptr && isa<llvm::UndefValue>(shuffle->getOperand(1))) {
            for (const int lane : shuffle->getShuffleMask()) {
                used |= lane >= 0 ? 1U << lane : 0;
            }
        } else {
            return ~0U;
        }
    }
    return used;
}

/// Oclgrind splits `out[i] = (float4)(a, b, c, d)` into four stores, which a GPU does as one.
void noteComponent(Site& site, const llvm::StoreInst& store) {
    const auto* step = dyn_cast<llvm::GetElementPtrInst>(store.getPointerOperand());
    if (step == nullptr || step->getNumIndices() < 2) {
        return;
    }
    const llvm::SmallVector<llvm::Value*, 4> outer(step->idx_begin(), step->idx_end() - 1);
    llvm::Type* whole =
        llvm::GetElementPtrInst::getIndexedType(step->getSourceElementType(), outer);
    const auto* lane = dyn_cast<llvm::ConstantInt>((step->idx_end() - 1)->get());
    if (whole != nullptr && whole->isVectorTy() && lane != nullptr) {
        site.vectorBytes =
            static_cast<unsigned>(store.getModule()->getDataLayout().getTypeAllocSize(whole));
        site.componentOffset =
            static_cast<unsigned>(lane->getZExtValue()) * whole->getScalarSizeInBits() / 8;
    }
}

/// "_Z6vload4mPU3AS1Kf" gives "vload4".
std::string unmangled(llvm::StringRef name) {
    std::size_t length = 0;
    return name.consume_front("_Z") && !name.consumeInteger(10, length)
               ? name.substr(0, length).str()
               : name.str();
}

unsigned operationsOfBuiltin(const std::string& name, const llvm::CallInst& call) {
    if (name == "mad" || name == "fma" || name == "mad24" || name.starts_with("llvm.fma") ||
        name.starts_with("llvm.fmuladd")) {
        return 2 * lanesOf(&call);
    }
    if (name == "dot") {
        return 2 * lanesOf(call.getArgOperand(0)) - 1;
    }
    for (const char* moves : {"get_", "convert_", "shuffle", "select", "printf", "read_image"}) {
        if (name.starts_with(moves)) {
            return 0;
        }
    }
    return lanesOf(&call);
}

void classifyCall(Site& site, const llvm::CallInst& call, const llvm::Function& callee) {
    site.builtin = unmangled(callee.getName());
    const std::string& name = site.builtin;
    if (!callee.isDeclaration()) {
        site.operation = Operation::Call;
    } else if (name == "barrier" || name == "work_group_barrier" || name == "wait_group_events") {
        site.operation = Operation::Barrier;
    } else if (const auto* copy = dyn_cast<llvm::MemTransferInst>(&call)) {
        site.operation = Operation::Copy;
        readsFrom(site, copy->getRawSource());
        site.target = rootOf(copy->getRawDest());
        site.pieceBytes =
            std::clamp(static_cast<unsigned>(copy->getDestAlign().valueOrOne().value()), 4U, 16U);
    } else if (const auto* fill = dyn_cast<llvm::MemSetInst>(&call)) {
        site.operation = Operation::Fill;
        site.target = rootOf(fill->getRawDest());
    } else if (name.starts_with("vload")) {
        site.operation = Operation::VectorLoad;
        readsFrom(site, call.getArgOperand(1));
    } else if (name.starts_with("vstore")) {
        site.operation = Operation::VectorStore;
        site.target = rootOf(call.getArgOperand(2));
        takeShapeOf(site, call.getArgOperand(0));
    } else if (name.starts_with("atom") && call.getArgOperand(0)->getType()->isPointerTy()) {
        site.operation = Operation::Atomic;
        site.source = site.target = rootOf(call.getArgOperand(0));
    } else if (name.starts_with("async_work_group")) {
        site.operation = Operation::AsyncCopy;
    } else {
        site.operation = Operation::Builtin;
        if (!call.getType()->isVoidTy()) {
            (call.getType()->isFPOrFPVectorTy() ? site.floatOperations : site.integerOperations) =
                operationsOfBuiltin(name, call);
        }
    }
}

} // namespace

const llvm::Function* calleeOf(const llvm::Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr ? dyn_cast<llvm::Function>(call->getCalledOperand()->stripPointerCasts())
                           : nullptr;
}

unsigned lanesOf(const llvm::Value* value) {
    const auto* vector = dyn_cast<llvm::FixedVectorType>(value->getType());
    return vector != nullptr ? vector->getNumElements() : 1;
}

Site classify(const llvm::Instruction& instruction) {
    Site site{.instruction = &instruction};
    takeShapeOf(site, &instruction);
    if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
        site.operation = Operation::Load;
        readsFrom(site, load->getPointerOperand());
        site.isVolatile = load->isVolatile();
        site.usedLanes = site.lanes > 1 ? usedLanesOf(instruction) : ~0U;
    } else if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
        site.operation = Operation::Store;
        site.target = rootOf(store->getPointerOperand());
        takeShapeOf(site, store->getValueOperand());
        noteComponent(site, *store);
    } else if (const llvm::Function* callee = calleeOf(instruction)) {
        classifyCall(site, llvm::cast<llvm::CallInst>(instruction), *callee);
    } else if (isa<llvm::AllocaInst>(instruction)) {
        site.operation = Operation::Allocate;
    } else if (isa<llvm::BranchInst>(instruction) || isa<llvm::SwitchInst>(instruction)) {
        site.operation = Operation::Branch;
    } else if (isa<llvm::ReturnInst>(instruction)) {
        site.operation = Operation::Return;
    } else if (isa<llvm::PHINode>(instruction)) {
        site.operation = Operation::Phi;
    } else if (instruction.isBinaryOp()) {
        (instruction.getType()->isFPOrFPVectorTy() ? site.floatOperations
                                                   : site.integerOperations) = site.lanes;
    }
    return site;
}

} // namespace gpulab::simulator
