// Finds the Region behind one of Oclgrind's addresses.
#pragma once

#include "simulator/launch.h"

#include <unordered_map>

namespace oclgrind {
class Memory;
}

namespace gpulab::simulator {

class Regions {
public:
    Region& add(const oclgrind::Memory* memory, std::size_t address, std::size_t bytes);

    /// An address just before an allocation is taken as that allocation's, at a negative offset.
    Access resolve(const oclgrind::Memory* memory, std::size_t address, std::size_t bytes);

    void remove(const oclgrind::Memory* memory, std::size_t address);
    void forget(const oclgrind::Memory* memory);
    std::vector<Region*> global();

private:
    using Table = std::vector<std::unique_ptr<Region>>;
    Table& tableOf(const oclgrind::Memory* memory);

    std::unordered_map<const oclgrind::Memory*, Table> tables_;
    const oclgrind::Memory* lastMemory_ = nullptr;
    Table* lastTable_ = nullptr;
    std::uint64_t serial_ = 0;
};

} // namespace gpulab::simulator
