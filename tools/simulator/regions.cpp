#include "simulator/regions.h"

#include "simulator/oclgrind.h"

namespace gpulab::simulator {

Region& Regions::add(const oclgrind::Memory* memory, std::size_t address, std::size_t bytes) {
    Table& table = tableOf(memory);
    const std::size_t index = memory->extractBuffer(address);
    table.resize(std::max(table.size(), index + 1));
    table[index] = std::make_unique<Region>();
    Region& region = *table[index];
    const unsigned space = memory->getAddressSpace();
    region.space = space == oclgrind::AddrSpacePrivate ? Space::Private
                   : space == oclgrind::AddrSpaceLocal ? Space::Local
                                                       : Space::Global;
    region.bytes = bytes;
    region.serial = ++serial_;
    return region;
}

Access Regions::resolve(const oclgrind::Memory* memory, std::size_t address, std::size_t bytes) {
    const Table& table = tableOf(memory);
    std::size_t index = memory->extractBuffer(address);
    Access access{.offset = static_cast<std::int64_t>(memory->extractOffset(address)),
                  .bytes = bytes};
    if (access.offset >= (1LL << 31)) {
        const auto range = static_cast<std::int64_t>(memory->extractOffset(~std::size_t{0})) + 1;
        if (access.offset >= range / 2) {
            access.offset -= range;
            ++index;
        }
    }
    access.region = index < table.size() ? table[index].get() : nullptr;
    return access;
}

void Regions::remove(const oclgrind::Memory* memory, std::size_t address) {
    const auto table = tables_.find(memory);
    const std::size_t index = memory->extractBuffer(address);
    if (table != tables_.end() && index < table->second.size()) {
        table->second[index].reset();
    }
}

void Regions::forget(const oclgrind::Memory* memory) {
    tables_.erase(memory);
    lastMemory_ = nullptr;
}

std::vector<Region*> Regions::global() {
    std::vector<Region*> all;
    for (const auto& [memory, table] : tables_) {
        for (const auto& region : table) {
            if (region && region->space == Space::Global) {
                all.push_back(region.get());
            }
        }
    }
    std::ranges::sort(all, {}, &Region::serial);
    return all;
}

Regions::Table& Regions::tableOf(const oclgrind::Memory* memory) {
    if (memory != lastMemory_) {
        lastTable_ = &tables_[memory];
        lastMemory_ = memory;
    }
    return *lastTable_;
}

} // namespace gpulab::simulator
