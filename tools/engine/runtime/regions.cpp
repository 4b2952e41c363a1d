// What a launch's pointers lead to.
#include "engine/runtime/machine.h"

#include <gpulab/base/kernel_source.h>

namespace gpulab::engine {
namespace {

/// Any type suits the start of a buffer, or of local memory that the host asks for.
constexpr std::uint32_t fullAlignment = 128;

/// "float4*" gives 16. A type of the student's own gives 0.
std::uint32_t pointeeBytes(const std::string& type) {
    const std::string pointee = type.ends_with('*') ? type.substr(0, type.size() - 1) : "";
    return static_cast<std::uint32_t>(detail::sizeOfKernelType(pointee));
}

/// Fills in what follows from the region's buffer, once `mayBeWritten` is known.
void attachBuffer(Region& region, const Argument& argument) {
    Buffer& buffer = *argument.buffer;
    region.data = buffer.data() + argument.offset;
    if (region.mayBeWritten || !buffer.isAllSet()) {
        region.marks = buffer.marks() + argument.offset;
    }
    region.bytes = argument.bytes;
    region.incomplete = buffer.incomplete;
    region.argument = &argument;
}

} // namespace

std::uint64_t privateBytesOf(const Kernel& kernel) {
    std::uint64_t bytes = 0;
    for (const Variable& variable : kernel.variables) {
        bytes += variable.space == Space::Private ? variable.bytes : 0;
    }
    return bytes;
}

void Machine::bindArguments(std::span<const Argument> arguments) {
    launch_.regions.resize(firstParameterRegion + arguments.size() + kernel_.variables.size());
    ownRegions_ = launch_.regions.size();
    argumentSlots_.resize(arguments.size() * slotBytes);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const KernelParameter& parameter = kernel_.signature.parameters[i];
        const Argument& argument = arguments[i];
        Region& region = launch_.regions[firstParameterRegion + i];
        region = {.alignment = fullAlignment,
                  .elementBytes = pointeeBytes(parameter.type),
                  .name = parameter.name};
        const std::uint64_t address = addressOfRegion(firstParameterRegion + i);
        std::byte* slot = &argumentSlots_[i * slotBytes];
        if (parameter.kind == ParameterKind::Sampler || !kernel_.byAddress[i]) {
            std::memcpy(slot, argument.value.data(), std::min(argument.value.size(), slotBytes));
        } else if (parameter.kind == ParameterKind::Value) {
            region.space = Space::Constant;
            region.data = reinterpret_cast<std::byte*>(const_cast<char*>(argument.value.data()));
            region.bytes = argument.value.size();
            std::memcpy(slot, &address, sizeof address);
        } else if (parameter.kind == ParameterKind::Local) {
            region.space = Space::Local;
            region.bytes = argument.bytes;
            std::memcpy(slot, &address, sizeof address);
        } else if (argument.buffer) {
            bindBuffer(i, arguments);
        }
    }
}

void Machine::bindBuffer(std::size_t parameter, std::span<const Argument> arguments) {
    const Argument& argument = arguments[parameter];
    const std::vector<KernelParameter>& parameters = kernel_.signature.parameters;
    Region& region = launch_.regions[firstParameterRegion + parameter];
    std::size_t first = parameter; // Pointers to the same memory must compare equal.
    for (std::size_t i = arguments.size(); i-- > 0;) {
        if (arguments[i].buffer == argument.buffer) {
            region.mayBeWritten |= kernel_.writesTo[i];
            if (arguments[i].offset == argument.offset && arguments[i].bytes == argument.bytes &&
                parameters[i].kind == parameters[parameter].kind &&
                parameters[i].kind != ParameterKind::Image) {
                first = i;
            }
        }
    }
    region.space =
        parameters[parameter].kind == ParameterKind::Constant ? Space::Constant : Space::Global;
    attachBuffer(region, argument);
    const std::uint64_t address = addressOfRegion(firstParameterRegion + first);
    std::memcpy(&argumentSlots_[parameter * slotBytes], &address, sizeof address);
}

void Machine::bindVariables() {
    auto region = launch_.regions.end() - std::ssize(kernel_.variables);
    for (const Variable& variable : kernel_.variables) {
        *region++ = {
            .data = reinterpret_cast<std::byte*>(const_cast<char*>(variable.initialValue.data())),
            .bytes = variable.isDynamic ? launch_.grid.dynamicLocalBytes : variable.bytes,
            .space = variable.space,
            .alignment = variable.alignment,
            .elementBytes = variable.elementBytes,
            .name = variable.name,
            .shape = variable.shape};
    }
    std::uint32_t number = 0;
    for (Region& each : launch_.regions) {
        each.address = addressOfRegion(number);
        each.number = number++;
        each.mayBeWritten |= each.space == Space::Local || each.space == Space::Private;
        localBytes_ += each.space == Space::Local ? each.bytes : 0;
    }
    privateBytes_ = privateBytesOf(kernel_);
    recentRegions_.fill(&launch_.regions.front());
}

/// Lets the regions of local and private memory lead to that of the running group.
void Machine::placeGroupMemory() {
    std::byte* nextLocal = group_.localData.get();
    std::byte* nextPrivate = group_.privateData.get();
    for (std::size_t number = 0; number < ownRegions_; ++number) {
        Region& each = launch_.regions[number];
        if (each.space == Space::Local || each.space == Space::Private) {
            const bool local = each.space == Space::Local;
            std::byte*& next = local ? nextLocal : nextPrivate;
            each.data = std::exchange(next, next + each.bytes);
            each.marks = reinterpret_cast<Mark*>(each.data + (local ? localBytes_ : privateBytes_));
        }
    }
}

/// Notes which allocations the kernel may write to, and what its parameters call them.
void Machine::traceCudaPointers(std::span<const Argument> arguments) {
    const auto noteWrite = [&](const Allocation* allocation) {
        if (allocation != nullptr) {
            writtenBuffers_.insert(allocation->memory.buffer.get());
        }
    };
    for (const std::uint64_t address : kernel_.writtenVariables) {
        noteWrite(cuda_.heap->near(address));
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string& value = arguments[i].value; // A struct may hold several pointers.
        for (std::size_t at = 0; at + sizeof(void*) <= value.size(); at += sizeof(void*)) {
            const Allocation* allocation = cuda_.heap->near(wordAt<std::uint64_t>(&value[at]));
            namesOfAllocations_.try_emplace(allocation, kernel_.signature.parameters[i].name);
            noteWrite(kernel_.writesTo[i] ? allocation : nullptr);
        }
    }
}

const Region& Machine::bindAllocation(const Allocation& allocation) {
    const Region*& known = regionOfAllocation_[&allocation];
    if (known != nullptr) {
        return *known;
    }
    const auto number = static_cast<std::uint32_t>(launch_.regions.size());
    Region& region = launch_.regions.emplace_back(Region{
        .address = allocation.address,
        .space = allocation.isConstant ? Space::Constant : Space::Global,
        .isFreed = !allocation.memory.buffer,
        .number = number,
        .alignment = 1U << std::countr_zero(allocation.address | fullAlignment),
        .elementBytes = allocation.elementBytes,
        .name = allocation.name.empty() ? namesOfAllocations_[&allocation] : allocation.name});
    if (!region.isFreed) {
        region.mayBeWritten =
            !allocation.isConstant &&
            (kernel_.writesAnywhere || writtenBuffers_.contains(allocation.memory.buffer.get()));
        attachBuffer(region, allocation.memory);
    }
    for (Observer* observer : observers_) {
        observer->addRegion(region);
    }
    known = &region;
    return region;
}

/// The one that the address lies in or has strayed from, or null.
const Region* Machine::regionAt(std::uint64_t address) {
    // With no recent region no access takes the short way, which tells nobody its value.
    const Region* forgotten = &launch_.regions.front();
    const Region*& recent =
        valueWatcher_ == nullptr ? recentRegions_[recentIndexOf(address)] : forgotten;
    if (address - recent->address < recent->bytes) {
        return recent;
    }
    if (const std::uint64_t number = regionNumberOf(address); number > 0 && number < ownRegions_) {
        return recent = &launch_.regions[number];
    }
    const Allocation* allocation = cuda_.heap != nullptr ? cuda_.heap->near(address) : nullptr;
    return allocation != nullptr ? recent = &bindAllocation(*allocation) : nullptr;
}

} // namespace gpulab::engine
