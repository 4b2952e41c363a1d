#include "simulator/launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace gpulab::simulator {
namespace {

std::string coordinates(std::size_t index, const std::array<std::size_t, 3>& extent,
                        std::size_t dimensions) {
    const std::array parts{index % extent[0], index / extent[0] % extent[1],
                           index / extent[0] / extent[1]};
    return dimensions == 1
               ? std::to_string(index)
               : fmt::format("({})", fmt::join(parts.begin(), parts.begin() + dimensions, ","));
}

} // namespace

void Path::enter(const Block& block) {
    while (!frames_.empty() && frames_.back().loop != nullptr &&
           frames_.back().loop != block.loop && !frames_.back().loop->contains(block.loop)) {
        frames_.pop_back();
    }
    if (!block.header) {
        return;
    }
    if (!frames_.empty() && frames_.back().loop == block.loop) {
        frames_.back().hash = mix(frames_.back().hash, 1);
        ++frames_.back().iteration;
    } else {
        frames_.push_back({block.loop, nullptr, mix(hash(), ~std::uint64_t{block.id}), 0});
    }
}

const Site* Path::leaveFunction() {
    while (!frames_.empty()) {
        if (const Site* site = frames_.pop_back_val().call) {
            return site;
        }
    }
    return nullptr;
}

std::optional<unsigned> Path::iteration() const {
    for (const Frame& frame : llvm::reverse(frames_)) {
        if (frame.loop != nullptr) {
            return frame.iteration;
        }
    }
    return std::nullopt;
}

const llvm::BasicBlock* Path::longestLoop() const {
    const auto* longest = std::ranges::max_element(frames_, {}, &Frame::iteration);
    return longest != frames_.end() && longest->loop != nullptr ? longest->loop->getHeader()
                                                                : nullptr;
}

const Site* Path::outermostCall() const {
    const auto* found =
        std::ranges::find_if(frames_, [](const Frame& f) { return f.call != nullptr; });
    return found != frames_.end() ? found->call : nullptr;
}

std::string Launch::itemName(std::uint32_t number, bool withGroup) const {
    return "work-item " + coordinates(number % itemsPerGroup(), groupSize, dimensions) +
           (withGroup ? " of group " + coordinates(number / itemsPerGroup(), groups, dimensions)
                      : "");
}

const llvm::Value* Launch::variableOf(const Site& site, const Access& access) {
    const llvm::Value* known = access.store ? site.target : site.source;
    return known != nullptr || access.region == nullptr ? known : access.region->owner;
}

const Window* Launch::windowOf(const Site& site, const Access& access) const {
    const llvm::Value* known = access.store ? site.target : site.source;
    const Window* best = nullptr;
    for (const Window& window : windows) {
        const bool holds = access.offset >= window.begin &&
                           access.offset + static_cast<std::int64_t>(access.bytes) <= window.end;
        if (window.region == access.region &&
            (known != nullptr ? window.parameter == known : best == nullptr || holds)) {
            best = &window;
        }
    }
    return best;
}

std::pair<std::int64_t, std::int64_t> Launch::indexOf(const Site& site,
                                                      const Access& access) const {
    std::size_t bytes = declaredElementBytes(variableOf(site, access));
    if (bytes == 0) {
        bytes = site.laneBytes != 0 ? site.laneBytes : access.bytes;
    }
    const auto element = static_cast<std::int64_t>(bytes);
    const Window* window = windowOf(site, access);
    const std::int64_t offset = access.offset - (window != nullptr ? window->begin : 0);
    const std::int64_t length = window != nullptr ? window->end - window->begin
                                                  : static_cast<std::int64_t>(access.region->bytes);
    return {(offset < 0 ? offset - element + 1 : offset) / element, length / element};
}

std::size_t declaredElementBytes(const llvm::Value* variable) {
    llvm::Type* type = nullptr;
    const llvm::Module* module = nullptr;
    if (const auto* slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(variable)) {
        type = slot->getAllocatedType();
        module = slot->getModule();
    } else if (const auto* global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(variable)) {
        type = global->getValueType();
        module = global->getParent();
    } else if (const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(variable)) {
        // From LLVM 15 on, a pointer does not say what it points to.
        type = parameter->getType()->getNumContainedTypes() == 1
                   ? parameter->getType()->getContainedType(0)
                   : nullptr;
        module = parameter->getParent()->getParent();
    }
    while (type != nullptr && type->isArrayTy()) {
        type = type->getArrayElementType();
    }
    return type != nullptr && type->isSized()
               ? static_cast<std::size_t>(module->getDataLayout().getTypeAllocSize(type))
               : 0;
}

} // namespace gpulab::simulator
