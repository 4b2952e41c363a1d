// How unset values pass through instructions.
#include "simulator/classify.h"
#include "simulator/oclgrind.h"
#include "simulator/unset_values.h"

#include <llvm/IR/Instructions.h>

namespace gpulab::simulator {
namespace {

std::uint16_t allLanes(unsigned count) {
    return static_cast<std::uint16_t>((1U << count) - 1);
}

std::uint16_t bit(std::uint64_t lane) {
    return static_cast<std::uint16_t>(lane < 16 ? 1U << lane : 0);
}

/// The lanes of a value with `to` lanes that overlap `lanes` of one with `from`.
std::uint16_t reshape(std::uint16_t lanes, unsigned from, unsigned to) {
    std::uint16_t result = 0;
    for (unsigned i = 0; i < from * to; ++i) {
        if ((lanes & bit(i / to)) != 0) {
            result |= bit(i / from);
        }
    }
    return result;
}

bool mixesLanes(const std::string& builtin) {
    return builtin.starts_with("shuffle") || builtin.ends_with("normalize") || builtin == "cross";
}

} // namespace

UnsetValues::Taint& UnsetValues::Taint::operator|=(Taint other) {
    origin = lanes != 0 ? origin : other.origin;
    lanes |= other.lanes;
    return *this;
}

UnsetValues::Taint UnsetValues::Step::operand(std::size_t index) const {
    const int number = index < site.operands.size() ? site.operands[index] : -1;
    return number < 0 || state.values.empty() ? Taint{}
                                              : state.values[static_cast<std::size_t>(number)];
}

void UnsetValues::step(const Launch& launch, const Item& item, const oclgrind::WorkItem& workItem,
                       const Site& site, std::span<const Access> accesses, const Site* returnTo) {
    State& state = states_[item.local];
    if (accesses.empty() && state.values.empty()) {
        return;
    }
    const Step step{launch, item, workItem, site, state};
    if (site.startsBlock) {
        joinChoices(step);
    }
    Taint result;
    if (site.operation == Operation::Branch || site.operation == Operation::Call ||
        site.operation == Operation::Return) {
        followControl(step, returnTo);
    } else {
        result = accesses.empty() ? compute(step) : accessMemory(step, accesses);
    }
    if (result.lanes != 0 || !state.values.empty()) {
        state.values.resize(launch.code.valueCount());
        state.values[site.id] = result;
    }
}

/// Where the arms of a choice on an unset value meet, all that either arm assigns is unset too.
void UnsetValues::joinChoices(const Step& step) {
    auto& choices = step.state.choices;
    step.state.joined = {};
    while (!choices.empty() && choices.back().first->join == step.site.block->block) {
        const auto [choice, taint] = choices.back();
        choices.pop_back();
        step.state.joined |= taint;
        for (const llvm::Value* variable : choice->assigned) {
            Access access = regions_.resolve(step.workItem.getPrivateMemory(),
                                             step.workItem.getOperand(variable).getPointer(), 0);
            access.bytes = access.region != nullptr ? access.region->bytes : 0;
            mark(access, taint.origin);
        }
    }
}

void UnsetValues::followControl(const Step& step, const Site* returnTo) {
    const Site& site = step.site;
    std::vector<Taint>& values = step.state.values;
    if (values.empty()) {
        return;
    }
    if (site.operation == Operation::Call) {
        for (const llvm::Argument& parameter : calleeOf(*site.instruction)->args()) {
            values[static_cast<std::size_t>(step.launch.code.numberOf(&parameter))] =
                step.operand(parameter.getArgNo());
        }
    } else if (site.operation == Operation::Return) {
        if (returnTo != nullptr) {
            values[returnTo->id] = step.operand(0);
        }
    } else if (const Taint condition = step.operand(0); condition.lanes != 0 && site.choice) {
        step.state.choices.emplace_back(&*site.choice, condition);
    } else {
        matters(condition, site, "decides a branch");
    }
}

UnsetValues::Taint UnsetValues::accessMemory(const Step& step, std::span<const Access> accesses) {
    const Site& site = step.site;
    const Access& access = accesses.front();
    const auto usedAsIndex = [&](std::initializer_list<std::size_t> operands) {
        for (const std::size_t index : operands) {
            matters(step.operand(index), site, "is used as an index");
        }
    };
    switch (site.operation) {
    case Operation::Load:
    case Operation::VectorLoad:
        usedAsIndex({0, 1});
        return load(step.launch, step.item, site, access);
    case Operation::Store:
    case Operation::VectorStore:
        usedAsIndex({1, 2});
        store(site, access, step.operand(0));
        return {};
    case Operation::Copy:
        usedAsIndex({0, 1});
        copy(step.launch, step.item, site, access, accesses.back());
        return {};
    case Operation::Atomic: {
        usedAsIndex({0});
        const Taint old = load(step.launch, step.item, site, access);
        Taint stored = site.builtin.ends_with("_xchg") ? Taint{} : old;
        store(site, access, (stored |= step.operand(1)) |= step.operand(2));
        return old;
    }
    default: { // Such as sincos, which also answers through a pointer, and printf.
        const Taint result = compute(step);
        for (const Access& each : accesses) {
            if (each.store) {
                mark(each, result.lanes != 0 ? result.origin : set);
            }
        }
        return result;
    }
    }
}

UnsetValues::Taint UnsetValues::compute(const Step& step) {
    const Site& site = step.site;
    const llvm::Instruction& instruction = *site.instruction;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
        Taint taint = step.operand(
            static_cast<std::size_t>(phi->getBasicBlockIndex(step.item.previousBlock->block)));
        if (step.state.joined.lanes != 0) {
            taint |= {step.state.joined.origin, allLanes(site.lanes)};
        }
        return taint;
    }
    Taint result;
    for (unsigned i = 0; i < site.operands.size(); ++i) {
        if (const Taint taint = step.operand(i); taint.lanes != 0) {
            result |= {taint.origin,
                       mixesLanes(site.builtin)
                           ? allLanes(site.lanes)
                           : reshape(taint.lanes, lanesOf(instruction.getOperand(i)), site.lanes)};
        }
    }
    if (result.lanes == 0) {
        return {};
    }
    if (site.builtin == "select") {
        return choose(step, 2, 1, 0);
    }
    switch (instruction.getOpcode()) {
    case llvm::Instruction::Select:
        return choose(step, 0, 1, 2);
    case llvm::Instruction::ExtractElement:
    case llvm::Instruction::InsertElement:
    case llvm::Instruction::ShuffleVector:
        return rearrange(step);
    case llvm::Instruction::And:
    case llvm::Instruction::Mul: // An integer times zero is zero. A float may be NaN, so it is not.
        for (unsigned i = 0; i < 2; ++i) {
            const oclgrind::TypedValue value = step.workItem.getOperand(instruction.getOperand(i));
            for (unsigned lane = 0; lane < site.lanes; ++lane) {
                if ((step.operand(i).lanes & bit(lane)) == 0 && value.getUInt(lane) == 0) {
                    result.lanes &= static_cast<std::uint16_t>(~bit(lane));
                }
            }
        }
        return result;
    default:
        return result;
    }
}

UnsetValues::Taint UnsetValues::rearrange(const Step& step) {
    const llvm::Instruction& instruction = *step.site.instruction;
    const auto laneTaint = [&](std::size_t operand, std::uint64_t from, std::uint64_t to) {
        const Taint taint = step.operand(operand);
        return (taint.lanes & bit(from)) != 0 ? Taint{taint.origin, bit(to)} : Taint{};
    };
    Taint result;
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
        const unsigned width = lanesOf(instruction.getOperand(0));
        for (unsigned lane = 0; lane < step.site.lanes; ++lane) {
            if (const int from = shuffle->getMaskValue(lane); from >= 0) {
                result |= laneTaint(static_cast<unsigned>(from) / width,
                                    static_cast<unsigned>(from) % width, lane);
            }
        }
        return result;
    }
    const unsigned last = instruction.getNumOperands() - 1;
    if (const Taint index = step.operand(last); index.lanes != 0) {
        return {index.origin, allLanes(step.site.lanes)};
    }
    const std::uint64_t lane = step.workItem.getOperand(instruction.getOperand(last)).getUInt();
    if (llvm::isa<llvm::ExtractElementInst>(instruction)) {
        return laneTaint(0, lane, 0);
    }
    result = step.operand(0);
    result.lanes &= static_cast<std::uint16_t>(~bit(lane));
    return result |= laneTaint(1, 0, lane);
}

UnsetValues::Taint UnsetValues::choose(const Step& step, unsigned condition, unsigned ifTrue,
                                       unsigned ifFalse) {
    const llvm::Value* test = step.site.instruction->getOperand(condition);
    const oclgrind::TypedValue value = step.workItem.getOperand(test);
    const Taint unsetTest = step.operand(condition);
    Taint result{unsetTest.origin, reshape(unsetTest.lanes, lanesOf(test), step.site.lanes)};
    // The built-in function goes by the top bit of each lane of a vector.
    const bool bySign = value.num > 1 && step.site.operation == Operation::Builtin;
    for (unsigned lane = 0; lane < step.site.lanes; ++lane) {
        const std::int64_t flag = value.getSInt(value.num > 1 ? lane : 0);
        const Taint chosen = step.operand((bySign ? flag < 0 : flag != 0) ? ifTrue : ifFalse);
        result |= {chosen.origin, static_cast<std::uint16_t>(chosen.lanes & bit(lane))};
    }
    return result;
}

} // namespace gpulab::simulator
