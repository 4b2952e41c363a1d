// The kit's one thread pool.
#pragma once

#include <cstddef>
#include <functional>

namespace gpulab {

/// Calls `work` with each index below `count`, on `threads` threads, and waits for them. After an
/// exception no more indices are begun, and it is thrown again here.
void parallelFor(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

} // namespace gpulab
