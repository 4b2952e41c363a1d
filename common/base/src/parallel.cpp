#include <gpulab/base/parallel.h>

#include <atomic>
#include <future>
#include <vector>

namespace gpulab {

void parallelFor(std::size_t count, unsigned threads,
                 const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    const auto takeWork = [&] {
        try {
            for (std::size_t index = next++; index < count; index = next++) {
                work(index);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> pool(threads);
    for (std::future<void>& thread : pool) {
        thread = std::async(std::launch::async, takeWork);
    }
    for (std::future<void>& thread : pool) {
        thread.get();
    }
}

} // namespace gpulab
