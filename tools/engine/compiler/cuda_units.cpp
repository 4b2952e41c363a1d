#include "engine/compiler/cuda_units.h"

#include "result/cuda_module.h"

#include <llvm/IR/Constants.h>

#include <map>

namespace gpulab::engine {
namespace {

constexpr const char* boundAttribute = "nvvm.maxntid";
constexpr const char* groupsAttribute = "nvvm.minctasm";
constexpr const char* managedAttribute = "gpulab-managed";

/// Older Clangs list in the module what later ones put on each function.
void applyAnnotations(llvm::Module& unit) {
    const llvm::NamedMDNode* annotations = unit.getNamedMetadata("nvvm.annotations");
    for (unsigned i = 0; annotations != nullptr && i < annotations->getNumOperands(); ++i) {
        const llvm::MDNode& note = *annotations->getOperand(i);
        auto* function =
            note.getNumOperands() == 3
                ? llvm::mdconst::dyn_extract_or_null<llvm::Function>(note.getOperand(0))
                : nullptr;
        if (function == nullptr) {
            continue;
        }
        const llvm::StringRef key = cast<llvm::MDString>(note.getOperand(1))->getString();
        if (key == "kernel") {
            function->setCallingConv(llvm::CallingConv::PTX_Kernel);
        } else if (key == "maxntidx" || key == "minctasm") {
            const auto* bound = llvm::mdconst::extract<llvm::ConstantInt>(note.getOperand(2));
            function->addFnAttr(key == "minctasm" ? groupsAttribute : boundAttribute,
                                std::to_string(bound->getZExtValue()));
        }
    }
}

void markVariables(llvm::Module& unit) {
    for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(unit.globals())) {
        if (variable.hasAppendingLinkage()) { // Such as the list of what a linker must keep.
            variable.eraseFromParent();
        } else if (!variable.isDeclaration()) {
            variable.addAttribute(userAttribute);
            if (variable.getSection() == "gpulab_managed") { // See __managed__ in the headers.
                variable.addAttribute(managedAttribute);
            }
        }
    }
}

} // namespace

void prepareCudaUnits(std::span<const std::unique_ptr<llvm::Module>> units) {
    std::map<std::string, std::string> exported;
    for (std::size_t i = 0; i < units.size(); ++i) {
        applyAnnotations(*units[i]);
        markVariables(*units[i]);
        for (llvm::GlobalObject& object : units[i]->global_objects()) {
            if (object.isDeclaration()) {
                continue;
            }
            const std::string name = object.getName().str();
            if (!object.hasLocalLinkage()) {
                exported.try_emplace(name, symbolInUnit(name, i));
            }
            object.setName(symbolInUnit(name, i));
            object.setComdat(nullptr);
            object.setLinkage(llvm::GlobalValue::ExternalLinkage); // Only the host may use it.
        }
    }
    for (const std::unique_ptr<llvm::Module>& unit : units) {
        for (llvm::GlobalObject& object : unit->global_objects()) {
            const auto definition = exported.find(object.getName().str());
            if (object.isDeclaration() && definition != exported.end() &&
                object.getAddressSpace() != localSpace) {
                object.setName(definition->second);
            }
        }
    }
}

std::pair<std::uint64_t, std::uint64_t> launchBoundsOf(const llvm::Function& kernel) {
    const auto number = [&](const char* attribute) {
        return std::strtoull(kernel.getFnAttribute(attribute).getValueAsString().str().c_str(),
                             nullptr, 10);
    };
    return {number(boundAttribute), number(groupsAttribute)};
}

bool isManaged(const llvm::GlobalVariable& variable) {
    return variable.hasAttribute(managedAttribute);
}

} // namespace gpulab::engine
