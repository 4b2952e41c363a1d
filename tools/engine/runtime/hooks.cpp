// The functions that a kernel's code calls, with the short way that most accesses take.
#include "engine/runtime/machine.h"

namespace gpulab::engine {
namespace {

Machine& machineOf(void* context) {
    return *static_cast<Machine*>(context);
}

template <std::size_t bytes>
bool isSet(const Mark* marks) {
    static constexpr auto set = [] {
        std::array<Mark, bytes> all{};
        all.fill(setMark);
        return all;
    }();
    return std::memcmp(marks, set.data(), bytes) == 0;
}

template <std::size_t bytes>
Shadow loadHook(void* context, const Site* site, std::uint64_t address, Shadow ofAddress) {
    if constexpr (bytes == 0) {
        return machineOf(context).load(*site, address, ofAddress);
    } else {
        return machineOf(context).loadWhole<bytes>(*site, address, ofAddress);
    }
}

template <std::size_t bytes>
void storeHook(void* context, const Site* site, std::uint64_t address, Shadow ofAddress,
               Shadow ofValue) {
    if constexpr (bytes == 0) {
        machineOf(context).store(*site, address, ofAddress, ofValue);
    } else {
        machineOf(context).storeWhole<bytes>(*site, address, ofAddress, ofValue);
    }
}

} // namespace

/// Null unless the access is in order, and there is room to record it.
template <std::size_t bytes>
[[gnu::always_inline]] inline const Region*
Machine::plainRegion(const Site& site, std::uint64_t address, bool store) const {
    const Region* region = recentRegions_[recentIndexOf(address)];
    const std::uint64_t offset = address - region->address;
    const bool isPlain = offset < region->bytes && offset + bytes <= region->bytes &&
                         (!store || region->mayBeWritten) && isAligned(site, *region, offset) &&
                         nextAccess_ != std::to_address(accesses_.end());
    return isPlain ? region : nullptr;
}

template <std::size_t bytes>
[[gnu::always_inline]] inline Shadow Machine::loadWhole(const Site& site, std::uint64_t address,
                                                        Shadow ofAddress) {
    const bool atomic = site.operation == Operation::Atomic;
    const Region* region = plainRegion<bytes>(site, address, atomic);
    if (region == nullptr || ofAddress != 0 || region->incomplete) [[unlikely]] {
        return load(site, address, ofAddress);
    }
    const std::uint64_t offset = address - region->address;
    const bool isPrivate = region->space == Space::Private;
    const std::uint64_t at = offset + (isPrivate ? privateOffset_ : 0);
    if (region->marks != nullptr && !isSet<bytes>(region->marks + at)) [[unlikely]] {
        return load(site, address, ofAddress);
    }
    std::memcpy(slot(0), region->data + at, bytes);
    if (atomic) {
        atomicSite_ = &site;
    } else if (!isPrivate) {
        *nextAccess_++ = {.site = &site,
                          .item = item_,
                          .region = region,
                          .offset = static_cast<std::int64_t>(offset),
                          .bytes = bytes,
                          .leg = currentLeg()};
    }
    return 0;
}

template <std::size_t bytes>
[[gnu::always_inline]] inline void Machine::storeWhole(const Site& site, std::uint64_t address,
                                                       Shadow ofAddress, Shadow ofValue) {
    const Region* region = plainRegion<bytes>(site, address, true);
    if (region == nullptr || ofAddress != 0 || ofValue != 0) [[unlikely]] {
        return store(site, address, ofAddress, ofValue);
    }
    const std::uint64_t offset = address - region->address;
    const bool isPrivate = region->space == Space::Private;
    const std::uint64_t at = offset + (isPrivate ? privateOffset_ : 0);
    const bool keepsValue = std::memcmp(region->data + at, slot(0), bytes) == 0;
    std::memcpy(region->data + at, slot(0), bytes);
    std::memset(region->marks + at, setMark, bytes);
    countChange(!keepsValue);
    if (!isPrivate) {
        const bool atomic = site.operation == Operation::AtomicStore;
        *nextAccess_++ = {.site = atomic ? atomicSite_ : &site,
                          .item = item_,
                          .region = region,
                          .offset = static_cast<std::int64_t>(offset),
                          .bytes = bytes,
                          .store = true,
                          .atomic = atomic,
                          .keepsValue = keepsValue,
                          .leg = currentLeg()};
    }
}

[[gnu::always_inline]] inline void Machine::rehearse(const Site& site, std::uint64_t address,
                                                     bool store) {
    const Region* region = recentRegions_[recentIndexOf(address)];
    const std::uint64_t offset = address - region->address;
    if (!site.isDry || site.operation > Operation::Store || offset >= region->bytes ||
        offset + site.bytes > region->bytes || region->space == Space::Private ||
        nextAccess_ == std::to_address(accesses_.end())) [[unlikely]] {
        return rehearseInFull(site, address, store);
    }
    *nextAccess_++ = {.site = &site,
                      .item = item_,
                      .region = region,
                      .offset = static_cast<std::int64_t>(offset),
                      .bytes = site.bytes,
                      .store = store,
                      .leg = currentLeg()};
}

std::uint64_t Machine::query(Query what, std::uint32_t dimension) const {
    const Grid& grid = launch_.grid;
    if (dimension > 2) {
        return what == Query::GlobalSize || what == Query::LocalSize || what == Query::GroupCount;
    }
    const std::uint64_t local = localIds_[item_->local][dimension];
    const std::uint64_t items = launch_.items.size();
    switch (what) {
    case Query::GlobalId:
        return grid.offset[dimension] + group_.id[dimension] * grid.groupSize[dimension] + local;
    case Query::LocalId:
        return local;
    case Query::GroupId:
        return group_.id[dimension];
    case Query::GlobalSize:
        return grid.groups[dimension] * grid.groupSize[dimension];
    case Query::LocalSize:
        return grid.groupSize[dimension];
    case Query::GroupCount:
        return grid.groups[dimension];
    case Query::GlobalOffset:
        return grid.offset[dimension];
    case Query::Dimensions:
        return grid.dimensions;
    case Query::Warp:
        return item_->warp;
    case Query::Lane:
        return item_->lane;
    case Query::WarpSize:
        return std::min<std::uint64_t>(launch_.warpWidth, items - (item_->local - item_->lane));
    case Query::WarpWidth:
        return std::min<std::uint64_t>(launch_.warpWidth, items);
    case Query::Clock:
        return exchange_.steps;
    case Query::IsCooperative:
        return grid.cooperative ? 1 : 0;
    case Query::WarpCount:
        break;
    }
    return launch_.warpCount();
}

const HookSets& runtimeHooks() {
    static constexpr Hooks checked{
        {loadHook<0>, loadHook<1>, loadHook<2>, loadHook<4>, loadHook<8>, loadHook<16>},
        {storeHook<0>, storeHook<1>, storeHook<2>, storeHook<4>, storeHook<8>, storeHook<16>},
        [](void* context, Query what, std::uint32_t dimension) {
            return machineOf(context).query(what, dimension);
        },
        [](void* context, const Site* site, Shadow shadow) {
            return shadow != 0 ? machineOf(context).inspect(*site, shadow) : 0;
        },
        [](void* context, const Site* site, Shadow ofOthers, Shadow ofValue) {
            return machineOf(context).call(*site, ofOthers, ofValue);
        }};
    static constexpr HookSets hooks = [] {
        Hooks optimized = checked;
        optimized.load.fill([](void* context, const Site* site, std::uint64_t address, Shadow) {
            machineOf(context).rehearse(*site, address, false);
            return Shadow{0};
        });
        optimized.store.fill([](void* context, const Site* site, std::uint64_t address, Shadow,
                                Shadow) { machineOf(context).rehearse(*site, address, true); });
        return HookSets{checked, optimized};
    }();
    return hooks;
}

} // namespace gpulab::engine
