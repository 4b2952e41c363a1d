// Accesses, and the marks of unset values.
#include "engine/runtime/machine.h"

#include <algorithm>

namespace gpulab::engine {
namespace {

/// A GPU maps memory in pages of this size, and notices no access that stays within them.
constexpr std::uint64_t devicePageBytes = 2 << 20;

Mark originIn(Shadow shadow) {
    return static_cast<Mark>(shadow >> originShift);
}

} // namespace

Machine::Target Machine::locate(const Site& site, std::uint64_t address, std::uint64_t bytes,
                                bool store) {
    const Region* found = regionAt(address);
    const std::uint64_t offset = address - (found != nullptr ? found->address : 0);
    Target target{{&site, item_, found, static_cast<std::int64_t>(offset), bytes, store}};
    target.access.leg = currentLeg();
    if (found == nullptr) {
        return target;
    }
    const Region& region = *found;
    if (offset <= region.bytes && bytes <= region.bytes - offset &&
        (!store || region.mayBeWritten)) {
        const std::uint64_t at = offset + (region.space == Space::Private ? privateOffset_ : 0);
        target.data = region.data + at;
        target.marks = region.marks != nullptr ? region.marks + at : nullptr;
        if (undo_ != nullptr && store && region.argument != nullptr && !site.isDry) {
            undo_->save(target.data, bytes);
            undo_->save(target.marks, bytes);
        }
        if (valueWatcher_ != nullptr && store && region.space != Space::Private) {
            valueWatcher_->beforeStore(target.access);
        }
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
        const Region* region = access.region;
        if (region == nullptr || region->isFreed ||
            access.offset + devicePageBytes > region->bytes + 2 * devicePageBytes) {
            giveUp(LaunchFault::IllegalAddress);
        }
        return false;
    }
    if (!isAligned(*access.site, *access.region, access.offset)) {
        for (Observer* observer : observers_) {
            observer->misalignedAccess(access);
        }
        if (access.offset % access.site->alignment != 0) {
            giveUp(LaunchFault::MisalignedAddress);
        }
    }
    return true;
}

/// CUDA ends the launch, once the round is over. What OpenCL does is not defined, so it goes on.
void Machine::giveUp(LaunchFault fault) {
    if (launch_.isCuda() && fault_ == LaunchFault::None && !guessing_) {
        fault_ = fault;
    }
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
    *nextAccess_++ = access;
    if (valueWatcher_ != nullptr) {
        valueWatcher_->afterAccess(access);
    }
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

[[gnu::noinline]] void Machine::rehearseInFull(const Site& site, std::uint64_t address,
                                               bool store) {
    const bool atomicLoad = site.operation == Operation::Atomic;
    Target target = locate(site, address, site.bytes, store);
    if (target.data == nullptr) { // Either the kernel is at fault, or its data is not the real one.
        std::memset(slot(0), 0, site.bytes);
        guessing_ = true;
        return;
    }
    if (store) {
        target.access.keepsValue = site.isDry || std::memcmp(target.data, slot(0), site.bytes) == 0;
        if (!target.access.keepsValue) {
            std::memcpy(target.data, slot(0), site.bytes);
        }
        return announceStore(target.access);
    }
    if (!site.isDry) {
        std::memcpy(slot(0), target.data, site.bytes);
        guessing_ |= target.access.region->incomplete;
    }
    if (atomicLoad) {
        atomicSite_ = &site;
    } else {
        announce(target.access);
    }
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
    if (const Argument* argument = target.access.region->argument; argument && !undo_) {
        argument->buffer->holdsGarbage |= origin != unknownMark;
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
