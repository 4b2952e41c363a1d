// The addresses of a CUDA program's allocations.
#include "engine/runtime/heap.h"
#include "support/test.h"

#include <random>

using namespace gpulab;

TEST_CASE("heap: a pointer just outside an allocation, or to a freed one, leads to no other") {
    std::mt19937_64 random(1);
    engine::Heap heap;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> live;
    for (int round = 0; round < 20'000; ++round) {
        engine::Allocation allocation;
        const std::uint64_t most = 1ULL << random() % 30; // Some sizes are just short of it.
        const std::uint64_t bytes = allocation.memory.bytes =
            most - random() % (round % 2 == 0 ? most : std::min<std::uint64_t>(most, 4096));
        live.emplace_back(heap.add(allocation), bytes);
        REQUIRE(live.back().first % 256 == 0);

        std::swap(live[random() % live.size()], live.back());
        const auto [address, size] = live.back();
        if (live.size() > 700) {
            heap.free(address);
            live.pop_back();
        }
        for (const std::uint64_t at :
             {address - 4096, address, address + size, address + size + 4096}) {
            REQUIRE(heap.near(at)->address == address);
        }
    }
    CHECK(heap.near(0) == nullptr);
}
