// Catches a program in the act of using memory that a non-blocking command has yet to fill.
#pragma once

#include <cstdint>
#include <span>

namespace gpulab::opencl {

struct ClosedPages;

/// Closes the pages that lie wholly within `memory`. The first access is reported to the engine,
/// and opens them again. Memory on a stack is left alone, as is any beyond 64 guards at a time.
class PageGuard {
public:
    PageGuard(std::span<char> memory, std::uint64_t command);
    PageGuard(const PageGuard&) = delete;
    PageGuard& operator=(const PageGuard&) = delete;
    ~PageGuard();

private:
    ClosedPages* pages_ = nullptr;
};

} // namespace gpulab::opencl
