#include "engine/compiler/runtime_calls.h"

#include "engine/compiler/compiler.h"
#include "engine/compiler/data_flow.h"
#include "engine/compiler/variables.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>

namespace gpulab::engine {
namespace {

ValueType valueTypeOf(llvm::Type* type, const llvm::Module& module) {
    llvm::Type* lane = type->getScalarType();
    return {lane->isPointerTy()         ? ValueType::Kind::Pointer
            : lane->isFloatingPointTy() ? ValueType::Kind::Float
                                        : ValueType::Kind::Integer,
            lanesOf(type), static_cast<std::uint32_t>(allocatedBytes(lane, module))};
}

void checkFits(llvm::Type* type, const llvm::Instruction& instruction) {
    if (allocatedBytes(type, *instruction.getModule()) > slotBytes || lanesOf(type) > 16) {
        throw Unsupported(placeOf(instruction) + " has a value of a type that no GPU has");
    }
}

/// The size of an element of an asynchronous copy, from the mangled type of its first argument:
/// "PU3AS3f" points to a float, and "PU3AS3Dv4_f" to a float4.
std::uint32_t copiedElementBytes(llvm::StringRef name) {
    llvm::StringRef type = name.split("PU3AS").second.substr(1);
    unsigned lanes = 1;
    if (type.consume_front("Dv") && !type.consumeInteger(10, lanes)) {
        type = type.substr(1);
    }
    const auto isOneOf = [&](llvm::StringRef letters) {
        return !type.empty() && letters.contains(type.front());
    };
    const unsigned bytes = isOneOf("cha") ? 1 : isOneOf("stD") ? 2 : isOneOf("ijf") ? 4 : 8;
    return bytes * static_cast<unsigned>(llvm::PowerOf2Ceil(std::clamp(lanes, 1U, 16U)));
}

bool isStructMember(const llvm::Value* array) {
    if (const auto* variable = dyn_cast<llvm::GlobalVariable>(array)) {
        // Its first member has its own address. Clang also makes a nameless struct of an array
        // whose initial value ends in zeros.
        const auto* type = dyn_cast<llvm::StructType>(variable->getValueType());
        return type != nullptr && !type->isLiteral();
    }
    const auto* step = dyn_cast<llvm::GEPOperator>(array);
    return step != nullptr && step->getSourceElementType()->isStructTy() &&
           step->getNumIndices() == 2;
}

/// The step into the array that `pointer` indexes, if that is a member of a struct. One of a single
/// element may stand for an array of any length.
llvm::GEPOperator* memberArrayOf(llvm::Value* pointer) {
    for (auto* step = dyn_cast<llvm::GEPOperator>(pointer); step != nullptr;
         step = dyn_cast<llvm::GEPOperator>(step->getPointerOperand())) {
        llvm::Type* type = step->getSourceElementType();
        if (type->isArrayTy() && type->getArrayNumElements() > 1 && step->getNumIndices() == 2 &&
            isStructMember(step->getPointerOperand()) &&
            (!isa<llvm::GEPOperator>(step->getPointerOperand()) ||
             cast<llvm::GEPOperator>(step->getPointerOperand())->getResultElementType() == type)) {
            return step;
        }
    }
    return nullptr;
}

/// What the type of an access demands. Where a cast of an array's own address shows Clang that this
/// may not hold, it asks for less, though OpenCL's rule stands.
std::uint32_t alignmentOf(const llvm::Instruction& access, llvm::Type* type, llvm::Align asked) {
    const llvm::Value* array = llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(&access));
    llvm::Type* element =
        isa<llvm::AllocaInst>(array)       ? cast<llvm::AllocaInst>(array)->getAllocatedType()
        : isa<llvm::GlobalVariable>(array) ? cast<llvm::GlobalVariable>(array)->getValueType()
                                           : nullptr;
    while (element != nullptr && element->isArrayTy()) {
        element = element->getArrayElementType();
    }
    const bool isCast = type->isVectorTy() && element != nullptr && !element->isStructTy() &&
                        !access.hasMetadata(builtinMetadata);
    return static_cast<std::uint32_t>(isCast ? allocatedBytes(type, *access.getModule())
                                             : asked.value());
}

/// CUDA's vectors are structs, so `v[i].x + v[i].y` is two loads here and one on a GPU.
void noteVectorMember(Site& site, const llvm::Instruction& access, const llvm::Value* pointer) {
    const auto* step = dyn_cast<llvm::GEPOperator>(pointer);
    if (step == nullptr || step->getNumIndices() != 2 || !step->hasAllConstantIndices() ||
        !isCudaVector(step->getSourceElementType()) || isa<llvm::CallInst>(access)) {
        return;
    }
    const llvm::Module& module = *access.getModule();
    const std::uint64_t bytes = allocatedBytes(step->getSourceElementType(), module);
    const std::uint64_t memberBytes = allocatedBytes(step->getResultElementType(), module);
    const llvm::Value* value = isa<llvm::StoreInst>(access) ? access.getOperand(0) : &access;
    if (bytes <= 16 && allocatedBytes(value->getType(), module) == memberBytes) {
        site.vectorBytes = static_cast<std::uint32_t>(bytes);
        site.offsetInVector = static_cast<std::uint32_t>(
            memberBytes * cast<llvm::ConstantInt>(step->getOperand(2))->getZExtValue() % bytes);
    }
}

} // namespace

llvm::Value* RuntimeCalls::slot(std::size_t index) {
    llvm::Value* exchange = structure_.function().getArg(ExchangeArgument);
    return index == 0
               ? exchange
               : builder_.CreateConstGEP1_64(builder_.getInt8Ty(), exchange, index * slotBytes);
}

llvm::Value* RuntimeCalls::addressOf(llvm::Value* pointer) {
    return builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
}

llvm::Value* RuntimeCalls::inspect(const Site& site, llvm::Value* shadow) {
    return callNative(builder_, hooks_.inspect,
                      {context(), constantPointer(builder_, &site), shadow});
}

llvm::Value* RuntimeCalls::call(Site& site, llvm::ArrayRef<llvm::Value*> arguments,
                                llvm::Value* ofOthers, llvm::Value* ofValue) {
    const llvm::Instruction& here = *builder_.GetInsertPoint();
    if (arguments.size() > slotCount) {
        throw Unsupported(placeOf(here) + " passes more than 64 arguments");
    }
    for (llvm::Value* argument : arguments) {
        checkFits(argument->getType(), here);
        // The runtime reads a whole word, which would stall the CPU after a narrower store.
        llvm::Value* word = argument->getType()->isIntegerTy(32)
                                ? builder_.CreateZExt(argument, builder_.getInt64Ty())
                                : argument;
        builder_.CreateAlignedStore(word, slot(site.arguments.size()), llvm::Align(1));
        site.arguments.push_back(valueTypeOf(argument->getType(), *here.getModule()));
    }
    llvm::Value* shadow = callNative(
        builder_, hooks_.call, {context(), constantPointer(builder_, &site), ofOthers, ofValue});
    if (isMeeting(site.operation) || endsWorkItem(site.operation)) {
        structure_.waits.emplace_back(cast<llvm::Instruction>(shadow), &site);
        return builder_.CreateLoad(builder_.getInt32Ty(), slot(1));
    }
    return shadow;
}

Site& RuntimeCalls::addAccess(Operation operation, llvm::Instruction& instruction,
                              llvm::Value* pointer, bool writes) {
    Site& site = structure_.addSite(operation, instruction);
    Kernel& kernel = structure_.kernel();
    const llvm::Value* root = rootOf(structure_, pointer);
    site.parameter = structure_.parameterOf(root);
    site.writes = writes;
    site.mayBeLocal = root == nullptr || !root->getType()->isPointerTy() ||
                      root->getType()->getPointerAddressSpace() == localSpace;
    if (writes && site.parameter != none) {
        kernel.writesTo[site.parameter] = true;
    } else if (writes && root == nullptr) {
        kernel.writesTo.assign(kernel.writesTo.size(), true);
        kernel.writesAnywhere = true;
    } else if (const auto* variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(root);
               writes && variable != nullptr) {
        kernel.writtenVariables.push_back(deviceAddressOf(*variable));
    }
    if (operation == Operation::Load || operation == Operation::Store) {
        noteVectorMember(site, instruction, pointer);
    }
    site.isCounted = operation != Operation::AtomicStore && operation <= Operation::Fill &&
                     !llvm::isa_and_nonnull<llvm::AllocaInst>(root);
    return site;
}

void RuntimeCalls::takeShape(Site& site, llvm::Type* type, std::uint32_t lanes) const {
    const llvm::Module& module = *structure_.function().getParent();
    site.lanes = lanesOf(type);
    site.bytes = static_cast<std::uint32_t>(module.getDataLayout().getTypeStoreSize(type));
    site.laneBytes = site.bytes / site.lanes;
    site.isFloat = type->isFPOrFPVectorTy();
    site.usedLanes = lanes & lowLanes(site.lanes);
    site.partial = site.usedLanes != lowLanes(site.lanes);
}

void RuntimeCalls::checkMember(llvm::Instruction& access, llvm::Value* pointer,
                               std::uint64_t bytes) {
    llvm::GEPOperator* step = memberArrayOf(pointer);
    if (step == nullptr) {
        return;
    }
    llvm::Type* array = step->getSourceElementType();
    const std::uint64_t length = allocatedBytes(array, *access.getModule());
    llvm::Value* start = addressOf(step->getPointerOperand());
    llvm::Value* offset = builder_.CreateSub(addressOf(pointer), start);
    if (bytes > length || length > none) {
        return;
    }
    Site& site = structure_.addSite(Operation::Member, access);
    site.bytes = static_cast<std::uint32_t>(length);
    site.laneBytes = static_cast<std::uint32_t>(length / array->getArrayNumElements());
    if (isa<llvm::Instruction>(step->getPointerOperand())) {
        site.name = step->getPointerOperand()->getName().split('.').first.rtrim("0123456789").str();
    }
    site.writes = isa<llvm::StoreInst>(access);
    builder_.CreateStore(offset, slot(0));
    inspect(site,
            shadows_.bitsOf(builder_.CreateICmpUGT(offset, builder_.getInt64(length - bytes))));
}

Site& RuntimeCalls::load(llvm::LoadInst& load, Operation operation) {
    llvm::Value* pointer = load.getPointerOperand();
    checkFits(load.getType(), load);
    checkMember(load, pointer, allocatedBytes(load.getType(), *load.getModule()));
    Site& site = addAccess(operation, load, pointer, operation == Operation::Atomic);
    takeShape(site, load.getType(), usedLanesOf(load));
    site.alignment = alignmentOf(load, load.getType(), load.getAlign());
    site.isVolatile = load.isVolatile();
    shadows_.set(&load, callNative(builder_, hooks_.load[Hooks::variantFor(site)],
                                   {context(), constantPointer(builder_, &site), addressOf(pointer),
                                    shadows_.of(pointer)}));
    load.setOperand(0, slot(0));
    load.setAlignment(llvm::Align(1));
    load.setAtomic(llvm::AtomicOrdering::NotAtomic);
    load.dropUnknownNonDebugMetadata();
    return site;
}

void RuntimeCalls::store(llvm::StoreInst& store, Operation operation, std::uint32_t lanes) {
    llvm::Value* pointer = store.getPointerOperand();
    llvm::Value* value = store.getValueOperand();
    checkFits(value->getType(), store);
    if (operation == Operation::Store) {
        checkMember(store, pointer, allocatedBytes(value->getType(), *store.getModule()));
    }
    Site& site = addAccess(operation, store, pointer, true);
    takeShape(site, value->getType(), lanes);
    site.alignment = alignmentOf(store, value->getType(), store.getAlign());
    site.isVolatile = store.isVolatile();
    store.setOperand(1, slot(0));
    store.setAlignment(llvm::Align(1));
    store.setAtomic(llvm::AtomicOrdering::NotAtomic);
    builder_.SetInsertPoint(store.getNextNode());
    callNative(builder_, hooks_.store[Hooks::variantFor(site)],
               {context(), constantPointer(builder_, &site), addressOf(pointer),
                shadows_.of(pointer), shadows_.of(value)});
}

void RuntimeCalls::query(llvm::CallInst& call, Query what) {
    if (!call.getType()->isIntegerTy() ||
        (call.arg_size() > 0 && !call.getArgOperand(0)->getType()->isIntegerTy(32))) {
        throw Unsupported(placeOf(call) + " calls a built-in with types that it does not have");
    }
    llvm::Value* answer =
        callNative(builder_, hooks_.query,
                   {context(), builder_.getInt32(static_cast<std::uint32_t>(what)),
                    call.arg_size() > 0 ? call.getArgOperand(0) : builder_.getInt32(0)});
    call.replaceAllUsesWith(builder_.CreateZExtOrTrunc(answer, call.getType()));
}

/// Describes `site` and, for a copy, the site of its store.
void RuntimeCalls::describeCopy(llvm::CallInst& call, Site& site) {
    const auto* length = dyn_cast<llvm::ConstantInt>(call.getArgOperand(2));
    const auto describe = [&](Site& one, unsigned argument) {
        one.bytes = length != nullptr && length->getZExtValue() <= 4096
                        ? static_cast<std::uint32_t>(length->getZExtValue())
                        : 0;
        one.alignment =
            static_cast<std::uint32_t>(call.getParamAlign(argument).valueOrOne().value());
        one.pieceBytes = std::clamp(one.alignment, 4U, 16U);
    };
    describe(site, site.operation == Operation::Copy ? 1 : 0);
    if (site.operation == Operation::Copy) {
        describe(addAccess(Operation::Store, call, call.getArgOperand(0), true), 0);
    }
}

void RuntimeCalls::primitive(llvm::CallInst& call, Operation operation) {
    std::vector<llvm::Value*> arguments(call.arg_begin(), call.arg_end());
    const std::string name = builtinCalledBy(call);
    const bool writes = operation == Operation::Fill || operation == Operation::AsyncCopy ||
                        operation == Operation::WriteImage;
    const unsigned pointer = operation == Operation::Copy ? 1 : 0;
    Site& site = (writes || operation == Operation::Copy) && !arguments.empty()
                     ? addAccess(operation, call, arguments[pointer], writes)
                     : structure_.addSite(operation, call);
    site.name = call.hasMetadata(calledMetadata) ? textOf(call.getMetadata(calledMetadata)) : name;
    site.hasMask = name.starts_with("__gpulab_masked_");
    if (operation == Operation::Copy || operation == Operation::Fill) {
        describeCopy(call, site);
    } else if (operation == Operation::AsyncCopy) {
        site.parameter = none; // It reads one array and writes another.
        site.bytes = copiedElementBytes(call.getCalledFunction()->getName());
        if (arguments.size() == 4) {
            arguments.insert(arguments.begin() + 3, builder_.getInt64(1));
        }
    } else if (operation == Operation::Forget) {
        arguments = {arguments.back()};
    }

    const bool isExchange = operation >= Operation::Shuffle && operation <= Operation::Ballot;
    const std::size_t passedOn = operation == Operation::Fill || operation == Operation::Barrier ? 1
                                 : operation == Operation::WriteImage                            ? 2
                                 : isExchange                                                    ? 0
                                              : arguments.size();
    llvm::Value* ofValue = builder_.getInt32(0);
    llvm::Value* ofOthers = ofValue;
    for (std::size_t i = 0; i < arguments.size() && operation != Operation::Print; ++i) {
        if (i == passedOn) {
            ofValue = shadows_.of(arguments[i]);
        } else {
            ofOthers = shadows_.join(ofOthers, shadows_.of(arguments[i]), 1);
        }
    }
    llvm::Value* shadow = this->call(site, arguments, ofOthers, ofValue);
    if (!call.getType()->isVoidTy()) {
        checkFits(call.getType(), call);
        llvm::Value* result = builder_.CreateAlignedLoad(call.getType(), slot(0), llvm::Align(1));
        shadows_.set(result, shadows_.spread(shadow, lanesOf(call.getType())));
        call.replaceAllUsesWith(result);
    }
}

} // namespace gpulab::engine
