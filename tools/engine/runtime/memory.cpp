// Regions, accesses, and the marks of unset values.
#include "engine/runtime/machine.h"

#include <gpulab/base/kernel_source.h>

#include <algorithm>

namespace gpulab::engine {
namespace {

/// Any type suits the start of a buffer, or of local memory that the host asks for.
constexpr std::uint32_t fullAlignment = 128;

Mark originIn(Shadow shadow) {
    return static_cast<Mark>(shadow >> originShift);
}

/// "float4*" gives 16. A type of the student's own gives 0.
std::uint32_t pointeeBytes(const std::string& type) {
    const std::string pointee = type.ends_with('*') ? type.substr(0, type.size() - 1) : "";
    return static_cast<std::uint32_t>(detail::sizeOfKernelType(pointee));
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
    regionCount_ = launch_.regions.size();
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
    Buffer& buffer = *argument.buffer;
    region.space =
        parameters[parameter].kind == ParameterKind::Constant ? Space::Constant : Space::Global;
    region.data = buffer.data() + argument.offset;
    if (region.mayBeWritten || !buffer.isAllSet()) {
        region.marks = buffer.marks() + argument.offset;
    }
    region.bytes = argument.bytes;
    region.incomplete = buffer.incomplete;
    region.argument = &argument;
    const std::uint64_t address = addressOfRegion(firstParameterRegion + first);
    std::memcpy(&argumentSlots_[parameter * slotBytes], &address, sizeof address);
}

void Machine::placeRegions() {
    auto region = launch_.regions.end() - std::ssize(kernel_.variables);
    for (const Variable& variable : kernel_.variables) {
        *region++ = {
            .data = reinterpret_cast<std::byte*>(const_cast<char*>(variable.initialValue.data())),
            .bytes = variable.bytes,
            .space = variable.space,
            .alignment = variable.alignment,
            .elementBytes = variable.elementBytes,
            .name = variable.name};
    }
    for (const Region& each : launch_.regions) {
        localBytes_ += each.space == Space::Local ? each.bytes : 0;
    }
    privateBytes_ = privateBytesOf(kernel_);
    localData_ = ZeroedArray<std::byte>(2 * localBytes_);
    privateData_ = ZeroedArray<std::byte>(2 * privateBytes_ * launch_.items.size());

    std::byte* nextLocal = localData_.get();
    std::byte* nextPrivate = privateData_.get();
    std::uint32_t number = 0;
    for (Region& each : launch_.regions) {
        each.number = number++;
        if (each.space == Space::Local || each.space == Space::Private) {
            const bool local = each.space == Space::Local;
            std::byte*& next = local ? nextLocal : nextPrivate;
            each.data = std::exchange(next, next + each.bytes);
            each.marks = reinterpret_cast<Mark*>(each.data + (local ? localBytes_ : privateBytes_));
            each.mayBeWritten = true;
        }
    }
}

Machine::Target Machine::locate(const Site& site, std::uint64_t address, std::uint64_t bytes,
                                bool store) {
    const std::uint64_t number = address >> regionShift;
    const std::uint64_t offset = offsetOf(address);
    Target target{{&site, item_, nullptr, static_cast<std::int64_t>(offset), bytes, store}};
    if (number == 0 || number >= regionCount_) {
        return target;
    }
    const Region& region = launch_.regions[number];
    target.access.region = &region;
    if (offset <= region.bytes && bytes <= region.bytes - offset &&
        (!store || region.mayBeWritten)) {
        const std::uint64_t at = offset + (region.space == Space::Private ? privateOffset_ : 0);
        target.data = region.data + at;
        target.marks = region.marks != nullptr ? region.marks + at : nullptr;
    }
    return target;
}

/// Tells the observers if the access cannot be made as it is. Returns whether to make it.
bool Machine::admit(const Target& target) {
    const Access& access = target.access;
    if (target.data == nullptr) {
        for (Observer* observer : observers_) {
            observer->strayAccess(access);
        }
        return false;
    }
    if (!isAligned(*access.site, *access.region, access.offset)) {
        for (Observer* observer : observers_) {
            observer->misalignedAccess(access);
        }
    }
    return true;
}

void Machine::announce(const Access& access) {
    if (access.region->space == Space::Private) {
        return;
    }
    if (nextAccess_ == std::to_address(accesses_.end())) {
        const std::size_t count = accesses_.size();
        accesses_.resize(2 * count + 64);
        nextAccess_ = &accesses_[count];
    }
    *nextAccess_ = access;
    nextAccess_++->leg = currentLeg();
}

void Machine::announceStore(Access access) {
    countChange(!access.keepsValue);
    if (access.site->operation == Operation::AtomicStore) {
        access.site = atomicSite_;
        access.atomic = true;
    }
    announce(access);
}

void Machine::publishAccesses() {
    if (nextAccess_ != accesses_.data()) {
        for (Observer* observer : watchers_) {
            observer->accesses({accesses_.data(), nextAccess_});
        }
        nextAccess_ = accesses_.data();
    }
}

[[gnu::noinline]] Shadow Machine::load(const Site& site, std::uint64_t address, Shadow ofAddress) {
    if (ofAddress != 0) {
        use(ofAddress, site, UnsetUse::Index);
    }
    const bool atomic = site.operation == Operation::Atomic;
    Target target = locate(site, address, site.bytes, atomic);
    target.access.atomic = atomic;
    if (!admit(target)) {
        std::memset(slot(0), 0, site.bytes);
        return 0;
    }
    if (atomic) { // The observers hear of it with its store, when its effect is known.
        atomicSite_ = &site;
    } else {
        announce(target.access);
    }
    return loadLanes(target);
}

Shadow Machine::loadLanes(const Target& target) {
    const Site& site = *target.access.site;
    std::memcpy(slot(0), target.data, site.bytes);
    if (target.marks == nullptr && !target.access.region->incomplete) {
        return 0;
    }
    if (!site.partial && shadowOfBytes(target, 0, site.bytes) == 0) {
        return 0;
    }
    Shadow origin = 0;
    Shadow lanes = 0;
    for (std::uint32_t lane = 0; lane < site.lanes; ++lane) {
        if ((site.usedLanes >> lane & 1) != 0) {
            const Shadow one = shadowOfBytes(target, lane * site.laneBytes, site.laneBytes);
            origin = std::max(origin, one & ~laneBits);
            lanes |= (one & 1) << lane;
        }
    }
    return origin | lanes;
}

/// Of a value of one lane that is made of these bytes.
Shadow Machine::shadowOfBytes(const Target& target, std::uint64_t begin, std::uint64_t count) {
    if (target.access.region->incomplete) {
        return Shadow{unknownMark} << originShift | 1;
    }
    if (target.marks == nullptr) {
        return 0;
    }
    std::uint64_t at = begin;
    while (at + 8 <= begin + count && wordAt<std::uint64_t>(target.marks + at) == ~0ULL) {
        at += 8;
    }
    for (; at < begin + count; ++at) {
        if (const Mark mark = target.marks[at]; mark != setMark) {
            Access first = target.access;
            first.offset += static_cast<std::int64_t>(at);
            return Shadow{mark == neverWritten ? originOf(first) : mark} << originShift | 1;
        }
    }
    return 0;
}

[[gnu::noinline]] void Machine::store(const Site& site, std::uint64_t address, Shadow ofAddress,
                                      Shadow ofValue) {
    Target target = locate(site, address, site.bytes, true);
    if (site.operation == Operation::Store) {
        if (ofAddress != 0) {
            use(ofAddress, site, UnsetUse::Index);
        }
        admit(target);
    }
    if (target.data != nullptr) {
        storeLanes(target, ofValue);
        announceStore(target.access);
    }
}

void Machine::storeLanes(Target& target, Shadow ofValue) {
    const Site& site = *target.access.site;
    const bool whole = !site.partial && ofValue == 0;
    const std::uint32_t bytes = whole ? site.bytes : site.laneBytes;
    target.access.keepsValue = true;
    for (std::uint32_t lane = 0; lane < (whole ? 1 : site.lanes); ++lane) {
        if ((site.usedLanes >> lane & 1) != 0) {
            const std::size_t at = std::size_t{lane} * bytes;
            target.access.keepsValue &= std::memcmp(target.data + at, slot(0) + at, bytes) == 0;
            std::memcpy(target.data + at, slot(0) + at, bytes);
            std::memset(target.marks + at, (ofValue >> lane & 1) != 0 ? originIn(ofValue) : setMark,
                        bytes);
        }
    }
    if ((ofValue & site.usedLanes) != 0) {
        noteGarbage(target, originIn(ofValue));
    }
}

/// A store that is no instruction of its own. With null for `data`, the bytes are there already.
void Machine::writeBytes(Target& target, const std::byte* data, Shadow ofValue) {
    if (data != nullptr) {
        target.access.keepsValue = std::memcmp(target.data, data, target.access.bytes) == 0;
        std::memmove(target.data, data, target.access.bytes);
    }
    std::memset(target.marks, ofValue != 0 ? originIn(ofValue) : setMark, target.access.bytes);
    if (ofValue != 0) {
        noteGarbage(target, originIn(ofValue));
    }
    announceStore(target.access);
}

/// A struct's assignment, or one element of an asynchronous copy.
void Machine::moveBytes(const Target& from, Target& to) {
    const bool canRead = admit(from);
    if (canRead) {
        announce(from.access);
    }
    if (!admit(to)) {
        return;
    }
    if (to.access.pending) {
        announce(to.access);
        return;
    }
    std::vector<Mark> marks;
    if (canRead && shadowOfBytes(from, 0, from.access.bytes) != 0) {
        for (std::uint64_t at = 0; at < from.access.bytes; ++at) {
            const Shadow shadow = shadowOfBytes(from, at, 1);
            marks.push_back(shadow != 0 ? originIn(shadow) : setMark);
        }
    }
    writeBytes(to, canRead ? from.data : nullptr, 0);
    if (!marks.empty()) {
        std::ranges::copy(marks, to.marks);
        noteGarbage(to, std::ranges::min(marks));
    }
}

void Machine::noteGarbage(const Target& target, Mark origin) {
    if (const Argument* argument = target.access.region->argument) {
        argument->buffer->holdsGarbage = true;
        for (Observer* observer : observers_) {
            observer->unsetUse(origin, *target.access.site,
                               argument->buffer->isOutput ? UnsetUse::StoreInOutput
                                                          : UnsetUse::Store);
        }
    }
}

Mark Machine::originOf(const Access& source) {
    const Site& site = *source.site;
    auto& [region, origin] = originOfSite_[site.id];
    if (origin != 0 && region == source.region) {
        return origin;
    }
    const SourceLocation& place = kernel_.lines[site.line];
    const std::string name =
        source.region != nullptr ? launch_.arrayName(site, source.region) : site.name;
    // When the numbers run out, the last one stands for all further places.
    const auto next =
        static_cast<Mark>(std::min<std::size_t>(origins_.size() + 1, unknownMark - 1));
    const auto [entry, added] = origins_.try_emplace({place.file, place.line, name}, next);
    if (added && origins_.size() == next) {
        for (Observer* observer : observers_) {
            observer->unsetValue(next, source);
        }
    }
    region = source.region;
    origin = entry->second;
    return origin;
}

void Machine::use(Shadow shadow, const Site& site, UnsetUse how) {
    if (originIn(shadow) == unknownMark) {
        stopFindingFaults();
        return;
    }
    for (Observer* observer : observers_) {
        observer->unsetUse(originIn(shadow), site, how);
    }
}

/// The real data might lead elsewhere, so what follows proves nothing. It is still counted.
void Machine::stopFindingFaults() {
    const auto findsFaults = [](const Observer* observer) { return observer->findsFaults(); };
    if (!std::exchange(guessing_, true)) {
        std::erase_if(observers_, findsFaults);
        for (Observer* observer : watchers_) {
            if (findsFaults(observer) && nextAccess_ != accesses_.data()) {
                observer->accesses({accesses_.data(), nextAccess_});
            }
        }
        std::erase_if(watchers_, findsFaults);
    }
}

} // namespace gpulab::engine
